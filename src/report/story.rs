//! Groups findings as reports show them: a cause once, with its effects folded in.
//!
//! Folding never hides what decides the bump: an effect that the rules rate above its cause stands alone.

use hashbrown::HashMap;
use indexmap::IndexSet;

use crate::model::{Cause, Change, ChangeKind};
use crate::verdict::{Finding, Severity};

/// The headings that findings stand under, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Standing {
    Major,
    Minor,
    /// It counts as a patch.
    Accepted,
    Patch,
    Unclassified,
    Ignored,
}

impl From<Severity> for Standing {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Major => Self::Major,
            Severity::Minor => Self::Minor,
            Severity::Patch => Self::Patch,
        }
    }
}

impl Standing {
    pub fn of(finding: &Finding) -> Self {
        match finding.severity() {
            Some(_) if finding.acceptance.is_some() => Self::Accepted,
            Some(severity) => severity.into(),
            None if finding.is_ignored() => Self::Ignored,
            None => Self::Unclassified,
        }
    }

    /// Whether a list tells such a finding in full, however short it must be.
    pub(super) fn is_never_cut(self) -> bool {
        matches!(self, Self::Major | Self::Accepted)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Major => "Major",
            Self::Minor => "Minor",
            Self::Accepted => "Accepted",
            Self::Patch => "Patch",
            Self::Unclassified => "Unclassified",
            Self::Ignored => "Ignored",
        }
    }
}

/// A finding, and those that follow from it.
#[derive(Clone)]
pub(crate) struct Story<'a> {
    pub standing: Standing,
    pub finding: &'a Finding,
    pub effects: Vec<&'a Finding>,
}

impl<'a> Story<'a> {
    fn new(finding: &'a Finding) -> Self {
        Self { standing: Standing::of(finding), finding, effects: Vec::new() }
    }

    /// Whether the update explains it, and no rule counts it.
    pub fn is_routine(&self) -> bool {
        is_routine(self.finding)
    }

    /// The rule that it met, or else its kind.
    pub(super) fn own_rule(&self) -> String {
        match &self.finding.rule {
            Some(rule) => rule.to_string(),
            None => self.finding.change().kind.to_string(),
        }
    }

    /// The rule that it met, and the kinds of finding that follow from it.
    pub fn rule(&self) -> String {
        let rule = self.own_rule();
        if self.effects.is_empty() {
            return rule;
        }
        let kinds: IndexSet<_> = self.effects.iter().map(|effect| effect.change().kind.id()).collect();
        format!("{rule}, which explains {}", Vec::from_iter(kinds).join(", "))
    }
}

pub(super) fn is_routine(finding: &Finding) -> bool {
    finding.change().explained_by == Some(Cause::Update) && finding.severity().is_none()
}

/// Every finding is in exactly one story. The gravest come first.
pub(super) fn fold(findings: &[Finding]) -> Vec<Story<'_>> {
    let mut stories = Vec::new();
    let mut places = Places::default();
    let mut effects = Vec::new();
    for finding in findings {
        if let Some(Cause::Finding(cause)) = finding.change().explained_by {
            effects.push((cause, finding));
        } else {
            places.record(finding.change(), stories.len());
            stories.push(Story::new(finding));
        }
    }
    for (cause, effect) in effects {
        let standing = Standing::of(effect);
        match places.of_cause(cause, effect.change()) {
            // An effect that was accepted on its own has a reason of its own to show.
            Some(place)
                if stories[place].standing <= standing && stories[place].finding.acceptance == effect.acceptance =>
            {
                places.record(effect.change(), place);
                stories[place].effects.push(effect);
            }
            _ => {
                places.record(effect.change(), stories.len());
                stories.push(Story::new(effect));
            }
        }
    }
    stories.sort_by_key(|story| story.standing);
    stories
}

/// Which story each finding went to.
#[derive(Default)]
struct Places<'a> {
    by_column: HashMap<(ChangeKind, &'a str), usize>,
    first_of_kind: HashMap<ChangeKind, usize>,
}

impl<'a> Places<'a> {
    fn record(&mut self, change: &'a Change, place: usize) {
        for column in change.column.iter().chain(&change.also_about) {
            self.by_column.entry((change.kind, column)).or_insert(place);
        }
        self.first_of_kind.entry(change.kind).or_insert(place);
    }

    /// A cause on the effect's own column comes before one that reaches over the whole dataset.
    fn of_cause(&self, cause: ChangeKind, effect: &'a Change) -> Option<usize> {
        let on_its_column = effect.column().and_then(|column| self.by_column.get(&(cause, column)));
        on_its_column.or(self.first_of_kind.get(&cause)).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::Rules;
    use ChangeKind as Kind;

    fn folded(changes: Vec<Change>) -> Vec<String> {
        let findings: Vec<_> = changes.into_iter().map(|change| Rules::default().classify(change)).collect();
        fold(&findings).iter().map(Story::rule).collect()
    }

    fn effect(kind: Kind, column: &str, cause: Cause) -> Change {
        Change { explained_by: Some(cause), ..Change::of_column(kind, column, "moved") }
    }

    #[test]
    fn a_cause_on_the_dataset_takes_its_effects_on_any_column() {
        let changes = vec![
            effect(Kind::DistributionShift, "a", Cause::Finding(Kind::HistoryLost)),
            effect(Kind::MinorStatChange, "a", Cause::Finding(Kind::DistributionShift)),
            Change::of_dataset(Kind::HistoryLost, String::new()),
        ];
        assert_eq!(folded(changes), ["history_lost, which explains distribution_shift, minor_stat_change"]);
    }

    #[test]
    fn no_finding_is_lost_or_hidden_under_a_milder_one() {
        let changes = vec![
            Change::of_dataset(Kind::WindowMoved, String::new()),
            effect(Kind::DistributionShift, "a", Cause::Finding(Kind::WindowMoved)),
            effect(Kind::DistributionShift, "b", Cause::Update),
            effect(Kind::NullsFixed, "c", Cause::Finding(Kind::ColumnsSwapped)),
        ];
        assert_eq!(folded(changes), ["distribution_shift", "window_moved", "nulls_fixed", "explained_by_update"]);
    }
}
