//! Chooses the lines of a report or a changelog entry. What the headline says is not said again, what the
//! update explains is left out, and like findings share a line.
//!
//! However short a list gets, it keeps every major or accepted finding, and shows why the bump is what it is.

use hashbrown::HashMap;

use super::assessment::Assessment;
use super::story::{Standing, Story};
use super::{grouping, headline};
use crate::model::{ChangeKind, Evidence};
use crate::text::{counted, printable};

/// Like findings share a line from this many on.
const LEAST_ALIKE: usize = 3;
/// Each major finding's figures are worth more room.
const LEAST_MAJORS_ALIKE: usize = 4;
const MOST_IDS: usize = 4;
/// The lines of a changelog entry, unless majors need more.
const ENTRY_LINES: usize = 8;
/// The same, where rows were added and nothing else was touched.
const APPEND_ENTRY_LINES: usize = 3;

/// One bullet.
pub(super) struct Line<'a> {
    pub standing: Standing,
    /// Never empty, and all of one kind but in the last line of a full changelog entry.
    pub stories: Vec<Story<'a>>,
}

impl<'a> Line<'a> {
    fn new(story: Story<'a>) -> Self {
        Self { standing: story.standing, stories: vec![story] }
    }

    pub fn first(&self) -> &Story<'a> {
        &self.stories[0]
    }

    /// Names every column of a major finding.
    pub fn text(&self) -> String {
        if self.standing.is_never_cut() { self.text_naming(usize::MAX) } else { self.short_text() }
    }

    pub fn short_text(&self) -> String {
        self.text_naming(grouping::MOST_NAMED)
    }

    fn text_naming(&self, most_named: usize) -> String {
        let changes: Vec<_> = self.stories.iter().map(|story| story.finding.change()).collect();
        let sentence = grouping::sentence(&changes, most_named);
        match self.first().finding.accepted_because().filter(|_| self.standing == Standing::Accepted) {
            Some(reason) => format!("{sentence}. Reason: {}", printable(reason)),
            None => sentence,
        }
    }

    /// The ids of its findings. Past a few, `-v` has the rest.
    pub fn ids(&self) -> Option<String> {
        let mut ids: Vec<&str> =
            self.stories.iter().filter_map(|story| story.finding.id()).take(MOST_IDS + 1).collect();
        if let Some(last) = ids.get_mut(MOST_IDS) {
            *last = "…";
        }
        (!ids.is_empty()).then(|| ids.join(" "))
    }

    /// Its rule and its ids.
    pub fn tag(&self) -> String {
        match self.ids() {
            Some(ids) => format!("{} [{ids}]", self.rule()),
            None => self.rule(),
        }
    }

    fn rule(&self) -> String {
        match &self.stories[..] {
            [story] => story.rule(),
            _ => self.first().own_rule(),
        }
    }
}

/// The lines of a report, the gravest first. With `verbose`, each story has its own.
pub(super) fn of_report(assessment: &Assessment, verbose: bool) -> Vec<Line<'_>> {
    if verbose {
        return assessment.stories().into_iter().map(Line::new).collect();
    }
    group(worth_telling(assessment), LEAST_ALIKE)
}

/// The lines of a changelog entry, the gravest first.
pub(super) fn of_changelog(assessment: &Assessment) -> Vec<Line<'_>> {
    let mut stories = worth_telling(assessment);
    stories.retain(|story| story.finding.severity().is_some());
    let most_lines = most_entry_lines(assessment);
    let lines = group(stories.clone(), LEAST_ALIKE);
    if lines.len() <= most_lines {
        return lines;
    }
    let mut lines = group(stories, 2);
    let accepted: Vec<_> = lines.extract_if(.., |line| line.standing == Standing::Accepted).collect();
    let majors = lines.iter().filter(|line| line.standing == Standing::Major).count();
    let last_place = majors.max(most_lines - 1);
    if lines.len() > last_place + 1 {
        for line in lines.split_off(last_place + 1) {
            lines[last_place].stories.extend(line.stories);
        }
    }
    lines.extend(accepted);
    lines.sort_by_key(|line| line.standing);
    lines
}

/// Splits lines under their headings. No group is empty.
pub(super) fn by_standing<'l, 'a>(lines: &'l [Line<'a>]) -> impl Iterator<Item = (Standing, &'l [Line<'a>])> {
    lines.chunk_by(|a, b| a.standing == b.standing).map(|group| (group[0].standing, group))
}

/// `12 findings that the update explains`, if any are left out for that.
pub(super) fn routine_findings(assessment: &Assessment) -> Option<String> {
    match assessment.stories().iter().filter(|story| story.is_routine()).count() {
        0 => None,
        count => Some(format!("{} that the update explains", counted(count as u64, "finding"))),
    }
}

fn worth_telling(assessment: &Assessment) -> Vec<Story<'_>> {
    let mut told = Vec::new();
    let mut in_headline = Vec::new();
    for story in assessment.stories() {
        let is_said = assessment.update.as_ref().is_some_and(|update| headline::says(update, story.finding.change()));
        if story.is_routine() {
            continue;
        } else if is_said && !story.standing.is_never_cut() {
            in_headline.push(story);
        } else {
            told.push(story);
        }
    }
    // A list of milder findings alone would seem to be the reason for the bump. A count of rows is the last
    // choice: it is net of those that came and went, and so may seem to contradict the headline.
    in_headline
        .sort_by_key(|story| (story.standing, matches!(story.finding.change().evidence, Evidence::RowCount { .. })));
    if let Some(gravest) = told.first()
        && let Some(reason) = in_headline.into_iter().next()
        && reason.standing < gravest.standing
    {
        told.insert(0, reason);
    }
    told
}

/// Findings are alike if they are of one kind, met one rule, and were accepted for one reason or not at all.
fn group(stories: Vec<Story<'_>>, least_alike: usize) -> Vec<Line<'_>> {
    let likeness = |story: &Story<'_>| {
        let reason = story.finding.accepted_because().map(String::from);
        (story.standing, story.finding.change().kind, story.own_rule(), reason)
    };
    let mut counts = HashMap::new();
    for story in stories.iter().filter(|story| grouping::can_share_a_line(story.finding.change())) {
        *counts.entry(likeness(story)).or_insert(0) += 1;
    }
    let mut lines: Vec<Line<'_>> = Vec::new();
    let mut places = HashMap::new();
    for story in stories {
        let least = if story.standing == Standing::Major { LEAST_MAJORS_ALIKE } else { least_alike };
        let has_many_alike = counts.get(&likeness(&story)).is_some_and(|count| *count >= least);
        let mut place = lines.len();
        if has_many_alike && grouping::can_share_a_line(story.finding.change()) {
            place = *places.entry(likeness(&story)).or_insert(place);
        }
        match lines.get_mut(place) {
            Some(line) => line.stories.push(story),
            None => lines.push(Line::new(story)),
        }
    }
    lines
}

/// Without an update there is no headline, and the lines are all that an entry has.
fn most_entry_lines(assessment: &Assessment) -> usize {
    use ChangeKind as Kind;
    let Some(update) = &assessment.update else { return usize::MAX };
    let only_added_rows = update.added() > Some(0) && update.removed() == Some(0) && update.revised() == Some(0);
    let changes_more = assessment.findings.iter().any(|finding| {
        let is_of_schema = matches!(
            finding.change().kind,
            Kind::ColumnAdded
                | Kind::ColumnRemoved
                | Kind::ColumnRenamed
                | Kind::ColumnsReordered
                | Kind::TypeChangedCompatible
                | Kind::TypeChangedIncompatible
                | Kind::NullabilityRelaxed
        );
        is_of_schema || Standing::of(finding) == Standing::Major
    });
    if only_added_rows && !changes_more { APPEND_ENTRY_LINES } else { ENTRY_LINES }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Cause, Change, RowCounts, Update, UpdateKind};
    use crate::verdict::{Rules, Version};
    use ChangeKind as Kind;

    /// Ten rows were added, and `revised` rows differ.
    fn assessment(revised: u64, changes: Vec<Change>) -> Assessment {
        let update = Update {
            kind: UpdateKind::Append,
            is_declared: false,
            key: Vec::new(),
            key_inferred: false,
            key_repeats: false,
            counts: Some(RowCounts { kept: 90, revised: Some(revised), added: 10, ..RowCounts::default() }),
            period_column: None,
            added_periods: None,
            dropped_periods: None,
            revised_columns: Vec::new(),
            stamps: Vec::new(),
        };
        let rules = Rules::default();
        let more_rows = Change::of_dataset(Kind::RowCountIncreased, "10 rows added".into());
        let findings = [more_rows].into_iter().chain(changes).map(|change| rules.classify(change)).collect();
        Assessment { update: Some(update), ..Assessment::new(findings, None, Vec::new(), Version::default()).unwrap() }
    }

    fn on_columns(kind: Kind, count: usize) -> Vec<Change> {
        (0..count).map(|n| Change::of_column(kind, &format!("c{n}"), format_args!("moved by {n}"))).collect()
    }

    fn texts(lines: &[Line<'_>]) -> Vec<String> {
        lines.iter().map(Line::text).collect()
    }

    #[test]
    fn the_headline_is_repeated_only_to_show_the_reason_for_the_bump() {
        let routine = Change { explained_by: Some(Cause::Update), ..on_columns(Kind::DistributionShift, 1).remove(0) };
        let plain = assessment(0, vec![routine]);
        assert_eq!((of_report(&plain, false).len(), of_report(&plain, true).len()), (0, 2));
        let with_minor = assessment(0, on_columns(Kind::NewCategoryAdded, 1));
        assert_eq!(texts(&of_changelog(&with_minor)), ["Column 'c0' moved by 0"]);
        let with_patch = assessment(0, on_columns(Kind::NullsFixed, 1));
        assert_eq!(texts(&of_changelog(&with_patch)), ["10 rows added", "Column 'c0' moved by 0"]);
    }

    #[test]
    fn a_major_line_names_every_column() {
        let changes = [on_columns(Kind::ColumnRemoved, 6), on_columns(Kind::ColumnAdded, 6)].concat();
        assert_eq!(
            texts(&of_changelog(&assessment(0, changes))),
            [
                "6 columns were removed: 'c0', 'c1', 'c2', 'c3', 'c4', 'c5'",
                "6 columns were added: 'c0', 'c1', 'c2', 'c3', 'c4' and 1 more"
            ]
        );
    }

    #[test]
    fn an_entry_is_short_and_drops_no_major() {
        let mild = [
            Kind::NullsIntroduced,
            Kind::NewCategoryAdded,
            Kind::CategoryRemoved,
            Kind::CategoryBalanceShift,
            Kind::CardinalityChanged,
            Kind::PrecisionLost,
            Kind::NullsFixed,
            Kind::MinorStatChange,
            Kind::ValuesChanged,
        ];
        let mild: Vec<_> = mild.into_iter().flat_map(|kind| on_columns(kind, 2)).collect();
        assert_eq!(of_changelog(&assessment(0, mild.clone())).len(), APPEND_ENTRY_LINES);
        let revised = texts(&of_changelog(&assessment(5, mild.clone())));
        assert_eq!(revised[ENTRY_LINES - 1..], ["4 more changes, in 'c0' and 'c1'"]);

        let grave = [Kind::ColumnRemoved, Kind::FormatChanged, Kind::ValuesRescaled];
        let broken = assessment(5, grave.into_iter().flat_map(|kind| on_columns(kind, 3)).chain(mild).collect());
        let standings: Vec<_> = of_changelog(&broken).iter().map(|line| line.standing).collect();
        assert_eq!(standings, [vec![Standing::Major; 9], vec![Standing::Minor]].concat());
    }
}
