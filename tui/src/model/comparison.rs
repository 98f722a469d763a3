//! Two versions of one dataset, compared.

use super::{History, Query, Rows};

#[derive(Debug, Clone, Default)]
pub struct Comparison {
    /// What happened to the rows, if that is known.
    pub headline: Option<String>,
    pub sources: String,
    pub size: String,
    /// Labels and values, for the overview.
    pub facts: Vec<(String, String)>,
    pub history: Option<History>,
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
    /// Why no finding can be accepted.
    pub unacceptable_reason: Option<String>,
    pub changelog_path: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Major,
    Minor,
    Accepted,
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
    /// Those of the overview that depend on the rules.
    pub facts: Vec<(String, String)>,
    /// By standing.
    pub findings: Vec<Finding>,
    pub rules: Vec<Rule>,
    pub changelog: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Finding {
    pub standing: Standing,
    /// What it is accepted by.
    pub id: Option<String>,
    pub description: String,
    /// Labels and values: its rule, threshold and measurements.
    pub facts: Vec<(String, String)>,
    /// Paragraphs.
    pub explanation: Vec<String>,
    /// Its place in [`Comparison::columns`].
    pub column: Option<usize>,
    /// It may have a lead once rows are compared.
    pub is_about_rows: bool,
    pub lead: Option<Lead>,
}

/// The way to the rows behind a finding.
#[derive(Debug, Clone, Default)]
pub struct Lead {
    pub query: Query,
    /// The place in [`Rows::columns`] of the one to show first.
    pub column: Option<usize>,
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
pub struct KeyChoice {
    pub name: String,
    pub remark: String,
}
