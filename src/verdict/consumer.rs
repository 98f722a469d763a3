//! Which findings reach those who read only some columns, and the bump that this makes for them.

use hashbrown::HashSet;
use serde::Serialize;

use super::{Finding, Gate, Rules, Severity};
use crate::error::{Error, Result};
use crate::model::{Change, ChangeKind, Evidence, Pairing, Scope, Update};
use crate::text::{counted, grouped, quoted, suggestion};

/// A team or program that reads some columns of a dataset.
#[derive(Debug, Clone, PartialEq)]
pub struct Consumer {
    name: String,
    columns: Vec<String>,
    /// They count too, and the data need not have them.
    optional_columns: Vec<String>,
}

/// What a change means to one consumer.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Impact {
    name: String,
    bump: Option<Severity>,
    #[serde(skip)]
    findings: Vec<Finding>,
}

/// A consumer's columns, by the names that they have in either version.
#[derive(Debug, Clone)]
pub(crate) struct ColumnsRead {
    name: String,
    columns: HashSet<String>,
    /// Each of them is proven to hold the values that it held.
    has_same_values: bool,
}

impl Consumer {
    /// A column is named as in either version, in any case. A nested record stands for its fields.
    pub fn new(name: impl Into<String>, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), columns: columns.into_iter().map(Into::into).collect(), optional_columns: Vec::new() }
    }

    /// As the settings spell it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same consumer, for data that need not have its columns.
    pub(crate) fn unchecked(&self) -> Self {
        Self { name: self.name.clone(), columns: Vec::new(), optional_columns: self.listed().cloned().collect() }
    }

    /// Each reads what either list says. The `earlier` one may have the mistake that the later one mends.
    pub(crate) fn united(later: &[Self], earlier: &[Self]) -> Vec<Self> {
        let mut all = later.to_vec();
        for consumer in earlier {
            match all.iter_mut().find(|known| known.name == consumer.name) {
                Some(known) => known.optional_columns.extend(consumer.listed().cloned()),
                None => all.push(consumer.unchecked()),
            }
        }
        all
    }

    /// A misspelt column would be reached by nothing, and so pass every gate.
    pub(crate) fn check_against(&self, columns: &[&str]) -> Result<()> {
        match self.columns.iter().find(|listed| !columns.iter().any(|column| stands_for(listed, column))) {
            Some(unknown) => Err(Error::usage(format_args!(
                "the consumer {} reads {}, and there is no such column",
                quoted(&self.name),
                quoted(unknown)
            ))
            .advise(suggestion(unknown, columns))),
            None => Ok(()),
        }
    }

    pub(crate) fn reads(&self, column: &str) -> bool {
        self.listed().any(|listed| stands_for(listed, column))
    }

    pub(crate) fn among(&self, pairing: &Pairing<'_>) -> ColumnsRead {
        let paired = pairing.pairs.iter().map(|pair| [&pair.old.name, &pair.new.name]);
        let unpaired = pairing.removed.iter().chain(&pairing.added).map(|placed| [&placed.column.name; 2]);
        let read = paired.chain(unpaired).filter(|names| names.iter().any(|name| self.reads(name)));
        let columns: HashSet<_> = read.flatten().cloned().collect();
        let mut own_pairs = pairing.pairs.iter().filter(|pair| columns.contains(&pair.new.name));
        let has_same_values = own_pairs.all(|pair| pair.same_values() == Some(true));
        ColumnsRead { name: self.name.clone(), columns, has_same_values }
    }

    fn listed(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().chain(&self.optional_columns)
    }
}

/// The values of a list are compared as a whole, so a field in it, as `items[].price`, stands for all of it.
fn stands_for(listed: &str, column: &str) -> bool {
    Scope::is_chosen_by(listed, column)
        || listed.split_once("[]").is_some_and(|(list, _)| Scope::is_chosen_by(list, column))
}

impl ColumnsRead {
    pub fn impact(&self, findings: &[Finding], update: Option<&Update>, rules: &Rules) -> Impact {
        let key = update.map(Update::key).unwrap_or_default();
        let mut findings: Vec<_> = findings.iter().filter_map(|finding| self.share_of(finding, key, rules)).collect();
        if findings.iter().all(|finding| finding.change.column.is_some() && finding.severity().is_none()) {
            findings.extend(update.and_then(|update| self.turnover(update)).map(|change| rules.classify(change)));
        }
        Impact { name: self.name.clone(), bump: findings.iter().filter_map(Finding::severity).max(), findings }
    }

    /// A report leaves out that rows came and went once it tells of any column, though that may be somebody else's.
    fn turnover(&self, update: &Update) -> Option<Change> {
        let (added, removed) = (update.added()?, update.removed()?);
        // Without a key, an edit to any column shows as a row that went.
        if removed == 0 || (update.key().is_empty() && self.has_same_values) {
            return None;
        }
        let description = format!("{} came and {} went", counted(added, "row"), grouped(removed));
        Some(Change::of_dataset(ChangeKind::ValuesChanged, description).with(Evidence::Turnover { added, removed }))
    }

    /// The finding as it is for this consumer. `None` if it does not reach them.
    fn share_of(&self, finding: &Finding, key: &[String], rules: &Rules) -> Option<Finding> {
        use ChangeKind as Kind;
        let change = &finding.change;
        // Rows that went or repeat do so in every column, whichever one showed it.
        let is_about_whole_rows = match change.kind {
            Kind::HistoryLost | Kind::SeriesLost | Kind::WindowMoved | Kind::RowsDuplicated | Kind::RowsReplaced => {
                true
            }
            Kind::UniquenessLost => change.column.as_ref().is_none_or(|column| key.contains(column)),
            _ => change.column.is_none() && change.shows_in.is_empty(),
        };
        if is_about_whole_rows || change.column.iter().chain(&change.also_about).any(|name| self.columns.contains(name))
        {
            return Some(finding.clone());
        }
        let own: Vec<_> = change.shows_in.iter().filter(|column| self.columns.contains(&column.new_name)).collect();
        if own.is_empty() {
            return None;
        }
        // A rule may be stricter on a column that only others read.
        let judged = rules.classify(change.clone().showing_in(own.into_iter().cloned().collect()));
        Some(Finding { acceptance: finding.acceptance.clone(), ..judged })
    }
}

impl Impact {
    /// Of a change that is no finding and spares nobody, as when the dataset is deleted.
    pub(crate) fn on_all(consumers: &[Consumer], bump: Option<Severity>) -> Vec<Self> {
        consumers.iter().map(|consumer| Self { name: consumer.name.clone(), bump, findings: Vec::new() }).collect()
    }

    /// The graver of each consumer's impacts, in the order in which the consumers first come.
    pub(crate) fn gravest<'a>(impacts: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let gravity = |impact: &Self| (impact.bump, impact.reaches(Gate::Any));
        let mut gravest: Vec<Self> = Vec::new();
        for impact in impacts {
            match gravest.iter_mut().find(|known| known.name == impact.name) {
                Some(known) if gravity(impact) > gravity(known) => known.clone_from(impact),
                Some(_) => {}
                None => gravest.push(impact.clone()),
            }
        }
        gravest
    }

    /// The consumer's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `None` if nothing that counts reaches the consumer.
    pub fn bump(&self) -> Option<Severity> {
        self.bump
    }

    /// The findings that reach the consumer, each with its severity for them.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(crate) fn reaches(&self, gate: Gate) -> bool {
        gate.is_reached_by(self.bump) || self.findings.iter().any(|finding| gate.refuses(finding))
    }
}

/// Refuses a name for `--consumer` that is none of the `known` ones.
pub(crate) fn check_consumer(name: &str, known: &[&str]) -> Result<()> {
    if known.contains(&name) {
        return Ok(());
    }
    let hint = if known.is_empty() {
        "list its columns under [datasets.NAME.consumers] in datasemver.toml; `diff OLD NEW` needs --config too".into()
    } else {
        suggestion(name, known)
    };
    Err(Error::usage(format_args!("there is no consumer {}", quoted(name))).of("--consumer").advise(hint))
}
