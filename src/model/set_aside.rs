//! The parts of a source that are no rows of its table. Two versions are identical only if these agree too.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Fingerprint;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aside {
    /// Titles, comments, units, totals and footers.
    Lines,
    /// The rest of a JSON document.
    Members,
    /// The other sheets of a workbook, or the cells around a table.
    Sheets,
    /// The row labels that pandas stores.
    Index,
    /// The other files of a folder or an archive.
    Files,
    /// Columns of a type that cannot be read.
    Columns,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SetAside {
    pub kind: Aside,
    /// `None` if it was not read.
    pub fingerprint: Option<Fingerprint>,
}

impl SetAside {
    /// `content` should be the same bytes for the same thing, however it was laid out.
    pub fn of(kind: Aside, content: &[u8]) -> Self {
        Self { kind, fingerprint: Some(Fingerprint(xxh3_64(content))) }
    }

    pub fn unread(kind: Aside) -> Self {
        Self { kind, fingerprint: None }
    }

    /// Adds it to a list that has one entry for each kind. The order of additions has no say.
    pub fn add_to(self, list: &mut Vec<Self>) {
        match list.binary_search_by_key(&self.kind, |known| known.kind) {
            Ok(place) => {
                let both = list[place].fingerprint.zip(self.fingerprint);
                list[place].fingerprint = both.map(|(a, b)| Fingerprint(a.0.wrapping_add(b.0)));
            }
            Err(place) => list.insert(place, self),
        }
    }
}

/// What keeps two versions with the same rows from being identical, as a clause. `None` if nothing does.
pub(crate) fn unlike_asides(old: &[SetAside], new: &[SetAside]) -> Option<String> {
    let mut kinds: Vec<Aside> = old.iter().chain(new).map(|aside| aside.kind).collect();
    kinds.sort();
    kinds.dedup();
    let mut clauses = Vec::new();
    for kind in kinds {
        let [old, new] = [old, new].map(|side| side.iter().find(|aside| aside.kind == kind));
        if [old, new].into_iter().flatten().any(|aside| aside.fingerprint.is_none()) {
            clauses.push(format!("{} were not compared", kind.name()));
        } else if old != new {
            clauses.push(format!("{} differ", kind.name()));
        }
    }
    if clauses.is_empty() { None } else { Some(clauses.join(", and ")) }
}

impl Aside {
    fn name(self) -> &'static str {
        match self {
            Self::Lines => "the lines around the table",
            Self::Members => "the members beside the rows",
            Self::Sheets => "the other sheets",
            Self::Index => "the row labels of pandas",
            Self::Files => "the other files",
            Self::Columns => "the columns that cannot be read",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_read_and_is_equal_goes_untold() {
        let lines = |texts: &[&str]| {
            let mut list = Vec::new();
            texts.iter().for_each(|text| SetAside::of(Aside::Lines, text.as_bytes()).add_to(&mut list));
            list
        };
        assert_eq!(unlike_asides(&lines(&["a", "b"]), &lines(&["b", "a"])), None);
        assert_eq!(unlike_asides(&lines(&["a"]), &[]).unwrap(), "the lines around the table differ");
        let sheets = [SetAside::unread(Aside::Sheets)];
        assert_eq!(unlike_asides(&sheets, &sheets).unwrap(), "the other sheets were not compared");
    }
}
