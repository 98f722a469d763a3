//! Pure functions from two profiles to findings.

mod chance;
mod counts;
mod dataset;
mod distribution;
mod labels;
mod legacy;
mod outliers;
mod rescale;
mod swaps;
mod types;

use crate::model::value::Family;
use crate::model::{Change, ChangeKind, Fingerprint, Pair, Pairing, Profile, View, spell};
use chance::Chance;
pub(crate) use counts::lost_uniqueness;

/// Findings that account for the others on their column, the most telling first.
const CAUSES: [ChangeKind; 8] = [
    ChangeKind::ColumnsSwapped,
    ChangeKind::TypeChangedIncompatible,
    ChangeKind::ValuesRescaled,
    ChangeKind::FormatChanged,
    ChangeKind::OutliersIntroduced,
    ChangeKind::UniquenessLost,
    ChangeKind::CategoryBalanceShift,
    ChangeKind::DistributionShift,
];

/// What the caller knows or wants beyond the two profiles. Columns go by either of their names.
#[derive(Debug, Default)]
pub(crate) struct Scope<'a> {
    /// Columns whose values are not compared.
    pub skipped: hashbrown::HashSet<&'a str>,
    /// The one column that identifies a row.
    pub key: Option<&'a str>,
    /// Rows are compared too, and that says what changed better than a fingerprint can.
    pub rows_compared: bool,
    /// What matched rows show, by column.
    pub matched: hashbrown::HashMap<&'a str, Matched<'a>>,
}

/// Matched rows prove what profiles cannot once rows have come or gone as well.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Matched<'a> {
    /// The absolute and the relative difference that count as none.
    pub tolerance: (f64, f64),
    /// Some old and new values, times in seconds, if most rows have changed in this column.
    pub moves: &'a [(f64, f64)],
    /// The column that it traded values with, in most rows.
    pub swapped_with: Option<&'a str>,
}

pub(crate) struct Findings {
    pub changes: Vec<Change>,
    /// `None` where content could not be compared.
    pub identical: Option<bool>,
}

pub(crate) fn compare(old: &Profile, new: &Profile, pairing: &Pairing<'_>, scope: &Scope<'_>) -> Findings {
    let pairs = &pairing.pairs;
    let mut changes: Vec<Change> = dataset::row_count(old.rows, new.rows).into_iter().collect();
    // An empty JSON array does not say which columns it would have.
    if [old, new].iter().all(|profile| profile.rows > 0 || !profile.columns.is_empty()) {
        changes.extend(dataset::columns(
            pairing,
            [old, new].map(|profile| profile.detail.format == crate::model::Format::Json),
        ));
    }
    let lasting = pairs.iter().filter(|pair| pair.new.logical.family() != Family::Time);
    let others_stayed = lasting.clone().filter(|pair| pair.same_values() == Some(true)).count() * 2 >= lasting.count();
    let differ = Differ { old, new, scope, chance: Chance::among(pairs.len()), others_stayed };
    let mut by_column: Vec<Vec<Change>> = pairs.iter().map(|pair| differ.column(pair)).collect();

    let period_runs_on = by_column.iter().flatten().any(|change| change.kind == ChangeKind::PeriodExtended);
    for (pair, found) in pairs.iter().zip(&mut by_column) {
        found.retain(|change| {
            change.kind != ChangeKind::CategoryBalanceShift || !labels::names_added_periods(pair, period_runs_on)
        });
    }
    let broken: Vec<bool> =
        by_column.iter().map(|found| found.iter().any(|change| CAUSES.contains(&change.kind))).collect();
    let mut swapped = vec![false; pairs.len()];
    for cycle in swaps::find(pairs, &broken, scope)
        .into_iter()
        .filter(|cycle| cycle.iter().all(|index| !differ.skips(&pairs[*index])))
    {
        changes.push(swaps::describe(pairs, &cycle));
        cycle.into_iter().for_each(|index| swapped[index] = true);
    }
    for ((pair, found), swapped) in pairs.iter().zip(&mut by_column).zip(swapped) {
        found.extend((!swapped).then(|| differ.unexplained_change(pair, found)).flatten());
        tell_one_story(found, swapped);
    }
    changes.extend(by_column.into_iter().flatten());

    let same_columns = pairs.iter().map(Pair::same_values).try_fold(true, |all, same| Some(all & same?));
    let rows = row_fingerprint(old, pairs.iter().map(|pair| pair.old_view))
        .zip(row_fingerprint(new, pairs.iter().map(|pair| pair.new_view)));
    let same_rows = rows.filter(|_| pairing.has_same_names()).map(|(old, new)| old == new);
    if same_columns == Some(true) && same_rows == Some(false) && !scope.rows_compared && scope.skipped.is_empty() {
        let description = "Each column holds the same values, but they are paired differently in the rows".into();
        changes.push(Change::of_dataset(ChangeKind::ValuesChanged, description));
    }
    let content_was_read = old.detail.row_fingerprint.is_some() && new.detail.row_fingerprint.is_some();
    let identical =
        if changes.is_empty() && same_columns != Some(false) { same_rows } else { content_was_read.then_some(false) };
    changes.extend(
        old.detail.layout.as_ref().zip(new.detail.layout.as_ref()).and_then(|(old, new)| dataset::layout(old, new)),
    );
    Findings { changes, identical }
}

/// The fingerprint of the rows as `views` see them, if the profile has it.
fn row_fingerprint(profile: &Profile, views: impl Iterator<Item = View>) -> Option<Fingerprint> {
    let twins: Vec<bool> =
        views.filter(|view| profile.columns[view.column].untyped.is_some()).map(|view| view.untyped).collect();
    match (twins.contains(&false), twins.contains(&true)) {
        (_, false) => profile.detail.row_fingerprint,
        (false, true) => profile.detail.untyped_row_fingerprint,
        (true, true) => None,
    }
}

struct Differ<'a> {
    old: &'a Profile,
    new: &'a Profile,
    scope: &'a Scope<'a>,
    chance: Chance,
    others_stayed: bool,
}

impl Differ<'_> {
    fn skips(&self, pair: &Pair<'_>) -> bool {
        self.scope.skipped.contains(pair.old.name.as_str()) || self.scope.skipped.contains(pair.new.name.as_str())
    }

    fn column(&self, pair: &Pair<'_>) -> Vec<Change> {
        let mut found: Vec<Change> =
            types::compare(pair, self.old, self.new).into_iter().chain(types::nullability(pair)).collect();
        let retyped = found.iter().any(|change| change.kind == ChangeKind::TypeChangedIncompatible);
        found.extend(labels::date_spelling(pair));
        if self.skips(pair) || self.old.rows == 0 || self.new.rows == 0 || pair.same_values() == Some(true) {
            return found;
        }
        found.extend(counts::nulls(pair));
        if pair.old.values() == 0
            || pair.new.values() == 0
            || (retyped && pair.old.logical.family() != pair.new.logical.family())
        {
            return found;
        }
        let is_key = self.scope.key.is_some_and(|key| pair.is_named(key));
        let matched = self.scope.matched.get(pair.name()).copied().unwrap_or_default();
        let same_family = pair.old.logical.family() == pair.new.logical.family();
        found.extend(labels::text_shape(pair, self.chance));
        found.extend(counts::uniqueness(pair, self.chance).filter(|_| !is_key));
        if is_key || crate::model::is_identifier(pair.old) {
            found.extend((pair.new.logical.family() == Family::Number).then(|| rescale::factor(pair)).flatten());
        } else {
            found.extend(
                same_family
                    .then(|| distribution::compare(pair, self.chance, self.others_stayed, matched))
                    .into_iter()
                    .flatten(),
            );
            // The balance of integer codes is their distribution, which has had its test.
            found.extend(
                same_family
                    .then(|| labels::compare_categories(pair, self.chance, pair.new.numbers.is_none()))
                    .into_iter()
                    .flatten(),
            );
        }
        found.extend(counts::cardinality(pair).filter(|_| same_family));
        found
    }

    /// Changed data never keeps its version: this is said where nothing else has said it.
    fn unexplained_change(&self, pair: &Pair<'_>, found: &[Change]) -> Option<Change> {
        let says_nothing_of_values = |change: &Change| {
            matches!(change.kind, ChangeKind::TypeChangedCompatible | ChangeKind::NullabilityRelaxed)
                || (change.kind == ChangeKind::FormatChanged && pair.new.text.is_none())
        };
        let unexplained = !self.scope.rows_compared
            && !self.skips(pair)
            && self.old.rows == self.new.rows
            && found.iter().all(says_nothing_of_values);
        let differs = pair.same_values().map_or_else(|| pair.is_legacy() && legacy::values_differ(pair), |same| !same);
        (unexplained && differs).then(|| {
            let stamps = [pair.old, pair.new]
                .map(|column| column.range.filter(|(least, most)| least == most).map(|range| spell(column, range.0)));
            let predicate = match stamps {
                [Some(old), Some(new)] if old != new => format!("changed from {old} to {new}"),
                _ => "has some changed values".into(),
            };
            Change::of_column(ChangeKind::ValuesChanged, pair.name(), predicate)
        })
    }
}

/// Marks the findings on one column that only follow from another.
fn tell_one_story(found: &mut [Change], swapped: bool) {
    let Some(cause) = CAUSES.into_iter().find(|cause| {
        found.iter().any(|change| change.kind == *cause) || (swapped && *cause == ChangeKind::ColumnsSwapped)
    }) else {
        return;
    };
    for change in found.iter_mut().filter(|change| change.kind != cause) {
        let follows = match change.kind {
            ChangeKind::CardinalityChanged | ChangeKind::MinorStatChange => true,
            ChangeKind::NullsIntroduced
            | ChangeKind::NullsFixed
            | ChangeKind::NullabilityRelaxed
            | ChangeKind::UniquenessLost => swapped,
            _ => matches!(
                cause,
                ChangeKind::ColumnsSwapped
                    | ChangeKind::ValuesRescaled
                    | ChangeKind::FormatChanged
                    | ChangeKind::OutliersIntroduced
            ),
        };
        change.explained_by = follows.then_some(cause);
    }
}
