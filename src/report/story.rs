//! Groups findings as reports show them: a cause once, with its effects folded in.
//!
//! Folding never hides what decides the bump: an effect that the rules rate above its cause stands alone.

use hashbrown::HashMap;

use crate::model::Cause;
use crate::verdict::{Finding, Severity};

/// The headings that findings stand under, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Major,
    Minor,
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
            Some(severity) => severity.into(),
            None if finding.is_ignored() => Self::Ignored,
            None => Self::Unclassified,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Major => "Major",
            Self::Minor => "Minor",
            Self::Patch => "Patch",
            Self::Unclassified => "Unclassified",
            Self::Ignored => "Ignored",
        }
    }
}

/// One line of a report: a finding, and those that follow from it.
pub(crate) struct Story<'a> {
    pub standing: Standing,
    pub finding: &'a Finding,
    pub effects: Vec<&'a Finding>,
}

impl<'a> Story<'a> {
    fn new(finding: &'a Finding) -> Self {
        Self { standing: Standing::of(finding), finding, effects: Vec::new() }
    }

    pub(super) fn description(&self) -> &str {
        self.finding.change().description()
    }

    /// The rule that it met, and the findings that follow from it.
    pub fn rule(&self) -> String {
        let rule = match &self.finding.rule {
            Some(rule) => rule.to_string(),
            None => self.finding.change().kind.to_string(),
        };
        if self.effects.is_empty() {
            return rule;
        }
        let effects: Vec<_> = self.effects.iter().map(|effect| effect.change().kind.id()).collect();
        format!("{rule}, which explains {}", effects.join(", "))
    }
}

/// Every finding is in exactly one story. The gravest come first.
pub(super) fn fold(findings: &[Finding]) -> Vec<Story<'_>> {
    let mut stories = Vec::new();
    let mut place_of_cause = HashMap::new();
    for cause in findings.iter().filter(|finding| finding.change().explained_by.is_none()) {
        let change = cause.change();
        for column in change.column.iter().chain(&change.also_about) {
            place_of_cause.insert((change.kind, Some(column.as_str())), stories.len());
        }
        stories.push(Story::new(cause));
    }
    for effect in findings {
        let Some(Cause::Finding(cause_kind)) = effect.change().explained_by else { continue };
        match place_of_cause.get(&(cause_kind, effect.change().column())) {
            Some(&place) if stories[place].standing <= Standing::of(effect) => stories[place].effects.push(effect),
            _ => stories.push(Story::new(effect)),
        }
    }
    stories.sort_by_key(|story| story.standing);
    stories
}

/// Splits the result of [`fold`] under its headings. No group is empty.
pub(super) fn by_standing<'s, 'a>(stories: &'s [Story<'a>]) -> impl Iterator<Item = (Standing, &'s [Story<'a>])> {
    stories.chunk_by(|a, b| a.standing == b.standing).map(|group| (group[0].standing, group))
}
