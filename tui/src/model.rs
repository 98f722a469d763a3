//! What the browser shows, and what it asks of its host. Any text here may hold control characters.

pub trait Host {
    /// Begins a task in the background, in place of any other.
    fn start(&mut self, task: Task);
    /// Never waits.
    fn poll(&mut self) -> Update;
    /// Abandons the task. The last comparison stays.
    fn cancel(&mut self);
    fn chart(&self, column: usize, bins: usize) -> Option<Chart>;
    fn count(&self, filter: Filter) -> u64;
    fn page(&self, filter: Filter, skip: u64, limit: usize) -> Result<Vec<Row>, Failure>;
    fn file_exists(&self, path: &str) -> bool;
}

#[derive(Debug, Clone, PartialEq)]
pub enum Task {
    /// With no key, as the command line says. With an empty one, by whole rows.
    Compare {
        key: Option<Vec<String>>,
    },
    WriteChangelog {
        judgement: usize,
        path: String,
    },
    Export {
        filter: Filter,
        path: String,
    },
}

pub enum Update {
    Working { stage: String, share: f64 },
    Compared(Box<Comparison>),
    Written(String),
    Failed(Failure),
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Comparison {
    /// What happened to the rows, if that is known.
    pub headline: Option<String>,
    pub sources: String,
    pub size: String,
    /// One for each set of rules that can be switched to.
    pub judgements: Vec<Judgement>,
    /// The one that the command line asks for.
    pub first_judgement: usize,
    pub columns: Vec<Column>,
    pub rows: Option<Rows>,
    /// The likeliest first.
    pub key_choices: Vec<KeyChoice>,
    /// Why no key can be chosen.
    pub keyless_reason: Option<String>,
    pub changelog_path: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Major,
    Minor,
    Patch,
    Unclassified,
    Ignored,
    /// No finding, but something that was assumed or skipped.
    #[default]
    Note,
}

#[derive(Debug, Clone, Default)]
pub struct Judgement {
    pub rules_name: String,
    pub bump: Option<Standing>,
    pub verdict: String,
    pub step: String,
    /// By standing.
    pub findings: Vec<Finding>,
    pub rules: Vec<Rule>,
    pub changelog: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Finding {
    pub standing: Standing,
    pub description: String,
    /// Labels and values: its rule, threshold and measurements.
    pub facts: Vec<(String, String)>,
    /// Paragraphs.
    pub explanation: Vec<String>,
    /// Its place in [`Comparison::columns`].
    pub column: Option<usize>,
    /// The rows that it is about, if it is about no column.
    pub rows: Option<Filter>,
}

#[derive(Debug, Clone, Default)]
pub struct Rule {
    pub standing: Standing,
    pub name: String,
    pub origin: String,
    pub meaning: String,
    /// What it matched: a place in [`Judgement::findings`], and a description.
    pub hits: Vec<(usize, String)>,
}

#[derive(Debug, Clone, Default)]
pub struct Column {
    pub name: String,
    pub status: String,
    pub is_changed: bool,
    /// Each as `old → new`, or as one value where both agree.
    pub types: String,
    pub nulls: String,
    pub distinct: String,
    /// A label, the old value and the new.
    pub figures: Vec<[String; 3]>,
    /// Its place in [`Rows::columns`], and how its rows differ, if any do.
    pub mismatches: Option<(usize, String)>,
}

/// Shares of each side's values, old then new. A side without any is `None`.
#[derive(Debug, Clone)]
pub enum Chart {
    Histogram { axis: [String; 2], shares: [Option<Vec<f64>>; 2] },
    Bars(Vec<(String, [Option<f64>; 2])>),
}

#[derive(Debug, Clone, Default)]
pub struct Rows {
    /// The key's come first.
    pub columns: Vec<String>,
    pub key_length: usize,
    pub equal: u64,
}

#[derive(Debug, Clone, Default)]
pub struct KeyChoice {
    pub name: String,
    pub remark: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Changed,
    Removed,
    Added,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    All,
    Kind(Kind),
    /// A place in [`Rows::columns`].
    Column(usize),
}

#[derive(Debug, Clone)]
pub struct Row {
    pub kind: Kind,
    /// A value or null for each column. Empty on the side that lacks the row.
    pub old: Vec<Option<String>>,
    pub new: Vec<Option<String>>,
    /// Rising places of the columns that differ.
    pub changed: Vec<usize>,
}
