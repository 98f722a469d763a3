//! What the browser asks of its host, and what it gets back.

use super::{Chart, Comparison, Filter, Judgement, Listing, Query, Row, Tally};

pub trait Host {
    /// Begins a task in the background, in place of any other.
    fn start(&mut self, task: Task);
    /// Never waits.
    fn poll(&mut self) -> Update;
    /// Abandons the task. The last comparison stays.
    fn cancel(&mut self);
    fn chart(&self, column: usize, bins: usize) -> Option<Chart>;
    fn count(&self, filter: Filter) -> u64;
    /// The query is a plain one, or the last that was chosen.
    fn page(&self, query: &Query, skip: u64, limit: usize) -> Result<Vec<Row>, Failure>;
    fn file_exists(&self, path: &str) -> bool;
}

#[derive(Debug, Clone, PartialEq)]
pub enum Task {
    /// What the command line asks for: a comparison, or a listing.
    Begin,
    /// Compares the entry at this place in the listing.
    Open(usize),
    /// Compares again on this key, or by whole rows if it is empty.
    Match(Vec<String>),
    Choose(Query),
    Tally {
        query: Query,
        column: usize,
    },
    Accept {
        id: String,
        reason: String,
    },
    WriteChangelog {
        judgement: usize,
        path: String,
    },
    Export {
        judgement: usize,
        query: Query,
        path: String,
    },
}

impl Task {
    pub fn writes(&self) -> bool {
        matches!(self, Self::Accept { .. } | Self::WriteChangelog { .. } | Self::Export { .. })
    }
}

pub enum Update {
    Working {
        stage: String,
        share: f64,
    },
    Listed(Listing),
    Compared(Box<Comparison>),
    /// With the number of rows that pass.
    Chosen(Query, u64),
    Tallied(Tally),
    /// They take the place of the comparison's.
    Accepted(Vec<Judgement>, String),
    Written(String),
    Failed(Failure),
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub message: String,
    pub hint: Option<String>,
}
