//! A path that stands for several: `*` is any run of characters within a name, `?` any one, and `**` any folders.

use std::path::{Path, PathBuf};

use regex::Regex;

pub(crate) struct Pattern {
    whole: Regex,
    /// How many names a match has. `None` with `**`.
    pub depth: Option<usize>,
}

impl Pattern {
    /// `None` for a path without a `*`.
    pub fn new(path: &str) -> Option<Self> {
        if !path.contains('*') {
            return None;
        }
        let mut expression = String::new();
        let mut depth = Some(0);
        let mut names = path.split('/').peekable();
        while let Some(name) = names.next() {
            let is_folder = names.peek().is_some();
            // At the end, `**` and `**.csv` reach into any folders too.
            if name == "**" || (name.starts_with("**") && !is_folder) {
                expression += "(?:[^/]+/)*";
                depth = None;
                if is_folder {
                    continue;
                }
            }
            expression += &regex::escape(name).replace(r"\*", "[^/]*").replace(r"\?", "[^/]");
            expression += if is_folder { "/" } else { "" };
            depth = depth.map(|depth| depth + 1);
        }
        Some(Self { whole: Regex::new(&format!("^{expression}$")).ok()?, depth })
    }

    /// The folder before the first name with a `*`, and the pattern of the paths from there.
    pub fn split(path: &Path) -> Option<(PathBuf, Self)> {
        let first = path.iter().position(|name| name.as_encoded_bytes().contains(&b'*'))?;
        let names: Vec<&str> = path.iter().skip(first).map(|name| name.to_str()).collect::<Option<_>>()?;
        Some((path.iter().take(first).collect(), Self::new(&names.join("/"))?))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.whole.is_match(path)
    }

    /// Whether the path matches, or is short enough to be a folder of one that does.
    pub fn may_lead_to_match(&self, path: &str) -> bool {
        self.depth.is_none_or(|depth| path.split('/').count() < depth) || self.matches(path)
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

    #[test]
    fn folders_may_have_wildcards_too() {
        let matched = |pattern: &str| {
            let (folder, pattern) = Pattern::split(pattern.as_ref()).unwrap();
            assert_eq!(folder, Path::new("lake/orders"));
            ["a.csv", "y=1/a.csv", "z=1/a.csv", "y=1/m=2/a.csv"].map(|path| pattern.matches(path))
        };
        assert_eq!(matched("lake/orders/y=*/*.csv"), [false, true, false, false]);
        for at_any_depth in ["**/a.csv", "**", "**.csv"] {
            assert_eq!(matched(&format!("lake/orders/{at_any_depth}")), [true; 4]);
        }
        assert_eq!(matched("lake/orders/y=*/**/*.csv"), [false, true, false, true]);
    }
}
