//! Counts the rows that were skipped or mended. Counts merge in any order, so the notes do not depend on timing.

use std::collections::BTreeMap;

use crate::model::{ReadNote, Remark, SetAside};

#[derive(Debug, Clone, Default)]
pub(in crate::source) struct Remarks {
    tallies: BTreeMap<Remark, Tally>,
    pub set_aside: Vec<SetAside>,
}

#[derive(Debug, Clone, Copy)]
struct Tally {
    count: u64,
    first_line: u64,
}

impl Remarks {
    /// `line` is asked for only once for each kind, as it is costly to count.
    pub fn add(&mut self, remark: Remark, line: impl FnOnce() -> u64) {
        let tally = self.tallies.entry(remark).or_insert_with(|| Tally { count: 0, first_line: line() });
        tally.count += 1;
    }

    pub fn merge(&mut self, other: Self) {
        for aside in other.set_aside {
            aside.add_to(&mut self.set_aside);
        }
        for (remark, Tally { count, first_line }) in other.tallies {
            let tally = self.tallies.entry(remark).or_insert(Tally { count: 0, first_line });
            tally.count += count;
            tally.first_line = tally.first_line.min(first_line);
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = ReadNote> {
        self.tallies.iter().map(|(&remark, &Tally { count, first_line })| ReadNote::Rows { remark, count, first_line })
    }
}
