//! A file name that stands for several: `*` is any run of characters, and `?` any one.

use regex::Regex;

pub(crate) struct Pattern(Regex);

impl Pattern {
    /// `None` for a name without a `*`.
    pub fn new(name: &str) -> Option<Self> {
        if !name.contains('*') {
            return None;
        }
        let expression = regex::escape(name).replace(r"\*", "[^/]*").replace(r"\?", "[^/]");
        Regex::new(&format!("^{expression}$")).ok().map(Self)
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

/// The name of the files together: `train-*.csv` gives `train.csv`. Any other name stays as it is.
pub(crate) fn without_wildcards(name: &str) -> String {
    let (Some(first), Some(last), true) = (name.find(['*', '?']), name.rfind(['*', '?']), name.contains('*')) else {
        return name.into();
    };
    format!("{}{}", name[..first].trim_end_matches(['-', '_', '.']), &name[last + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_in_one_folder() {
        let pattern = Pattern::new("train-??-of-*.csv").unwrap();
        let names = ["train-01-of-12.csv", "train-x-01-of-12.csv", "train-01-of-a/b.csv", "train-01-of-12.csv.bak"];
        assert_eq!(names.map(|name| pattern.matches(name)), [true, false, false, false]);
        assert!(Pattern::new("what?.csv").is_none());
        assert_eq!(["train-??-of-*.csv", "what?.csv"].map(without_wildcards), ["train.csv", "what?.csv"]);
    }
}
