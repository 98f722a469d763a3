//! One cause reads as one finding, with what follows from it folded in.

use hashbrown::HashMap;

use super::Report;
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

pub(crate) struct Story<'a> {
    pub standing: Standing,
    pub finding: &'a Finding,
    pub effects: Vec<&'a Finding>,
}

impl Story<'_> {
    /// The rule that it met, and the findings that follow from it.
    pub fn rule(&self) -> String {
        let rule = self.finding.rule.as_ref().map_or(self.finding.change.kind.to_string(), ToString::to_string);
        let effects: Vec<_> = self.effects.iter().map(|effect| effect.change.kind.id()).collect();
        if effects.is_empty() { rule } else { format!("{rule}, which explains {}", effects.join(", ")) }
    }
}

impl Report {
    /// By standing. An effect that the rules rate above its cause stands alone, since it decides the bump.
    pub(crate) fn stories(&self) -> Vec<Story<'_>> {
        let alone = |finding| Story { standing: Standing::of(finding), finding, effects: Vec::new() };
        let (causes, effects): (Vec<_>, Vec<_>) =
            self.findings.iter().partition(|finding| finding.change.explained_by.is_none());
        let mut stories: Vec<Story<'_>> = causes.into_iter().map(alone).collect();
        let mut places = HashMap::new();
        for (place, change) in stories.iter().map(|story| &story.finding.change).enumerate() {
            places.extend(
                change
                    .column
                    .iter()
                    .chain(&change.also_about)
                    .map(|column| ((Some(change.kind), Some(column.as_str())), place)),
            );
        }
        for effect in effects {
            match places
                .get(&(effect.change.explained_by, effect.change.column()))
                .filter(|place| stories[**place].standing <= Standing::of(effect))
            {
                Some(place) => stories[*place].effects.push(effect),
                None => stories.push(alone(effect)),
            }
        }
        stories.sort_by_key(|story| story.standing);
        stories
    }
}

pub(super) fn by_standing<'s, 'a>(stories: &'s [Story<'a>]) -> impl Iterator<Item = (Standing, &'s [Story<'a>])> {
    stories.chunk_by(|a, b| a.standing == b.standing).map(|group| (group[0].standing, group))
}
