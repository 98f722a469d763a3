//! What a row comparison adds to a report.

use super::{RowDiff, RowFilter};
use crate::detect::{Matched, lost_uniqueness};
use crate::model::{Change, ChangeKind};
use crate::text::{counted, grouped, percent, some_quoted};

impl RowDiff {
    pub(crate) fn changes(&self) -> Vec<Change> {
        [self.lost_uniqueness(), self.replaced(), self.modified(), self.cleaned()].into_iter().flatten().collect()
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let repeats = &self.summary().duplicate_keys;
        let repeated = (repeats.old + repeats.new > 0).then(|| {
            let counts = format!("{} old and {} new", grouped(repeats.old), grouped(repeats.new));
            format!("the key is not unique: {counts} rows repeat one; identical rows were paired first, and the rest in the order of their values")
        });
        let tolerated: u64 = self.0.merged.columns.iter().map(|column| column.tolerated).sum();
        let tolerated =
            (tolerated > 0).then(|| format!("took {} within tolerance as none", counted(tolerated, "difference")));
        [self.0.window_note.clone(), repeated, tolerated].into_iter().flatten().collect()
    }

    /// Columns that differ in no row beyond their tolerance. Their profiles differ only by that noise.
    pub(crate) fn equal_within_tolerance(&self) -> impl Iterator<Item = &str> {
        let covers_all = self.covers_all_rows() && self.summary().left_only + self.summary().right_only == 0;
        let columns = self.columns().zip(&self.0.merged.columns).enumerate();
        columns
            .filter(move |(index, (_, tally))| {
                covers_all && tally.tolerated > 0 && self.count(RowFilter::Column(*index)) == 0
            })
            .map(|(_, (name, _))| name)
    }

    pub(crate) fn covers_all_rows(&self) -> bool {
        self.0.plan.cursor.is_none()
    }

    /// Whether the comparison has seen a difference in this column, tolerated or not.
    pub(crate) fn accounts_for(&self, column: &str) -> bool {
        let place = self.columns().position(|name| name == column);
        place.is_some_and(|place| self.count(RowFilter::Column(place)) + self.0.merged.columns[place].tolerated > 0)
    }

    pub(crate) fn matched(&self) -> impl Iterator<Item = (&str, Matched<'_>)> {
        const FEWEST_ROWS: u64 = 8;
        let (fields, matched) = (&self.0.plan.fields, self.summary().equal + self.summary().unequal);
        let is_most = move |rows: u64| rows >= FEWEST_ROWS && rows * 2 > matched;
        fields.iter().zip(&self.0.merged.columns).map(move |(field, tally)| {
            let swapped_with =
                tally.swaps.filter(|(_, rows)| is_most(*rows)).map(|(other, _)| fields[other as usize].name.as_str());
            let moves = if is_most(tally.moved) { &tally.moves[..] } else { &[] };
            (field.name.as_str(), Matched { tolerance: field.bounds.nearest(), moves, swapped_with })
        })
    }

    fn lost_uniqueness(&self) -> Option<Change> {
        let repeats = &self.summary().duplicate_keys;
        (repeats.old == 0 && repeats.new > 0 && self.summary().old > 0).then(|| match self.key() {
            [column] => lost_uniqueness(column, repeats.new),
            key => {
                let description = format!(
                    "The key {} was unique, and now repeats in {}",
                    some_quoted(key),
                    counted(repeats.new, "row")
                );
                Change { also_about: key.to_vec(), ..Change::of_dataset(ChangeKind::UniquenessLost, description) }
                    .with_metric("repeated_rows", repeats.new as f64)
            }
        })
    }

    fn replaced(&self) -> Option<Change> {
        let summary = self.summary();
        let (added, removed) = (summary.right_only, summary.left_only);
        let removed_share = removed as f64 / summary.old.max(1) as f64;
        let matched_by = if self.key().is_empty() {
            "By whole rows".into()
        } else {
            format!("By the key {}", some_quoted(self.key()))
        };
        let description = match (added, removed) {
            (0, 0) => return None,
            (_, 0) => format!("{matched_by}, {} added and none removed", counted(added, "row")),
            _ => format!(
                "{matched_by}, {} added and {} removed ({} of the old rows)",
                counted(added, "row"),
                grouped(removed),
                percent(removed_share)
            ),
        };
        let change = Change::of_dataset(ChangeKind::RowsReplaced, description)
            .with_metric("rows_added", added as f64)
            .with_metric("rows_removed", removed as f64);
        let change = change.with_percentage("replaced_pct", (added + removed) as f64 / summary.new.max(1) as f64);
        // Without a key, an edited row also shows as one removed.
        Some(if self.key().is_empty() { change } else { change.with_percentage("removed_pct", removed_share) })
    }

    fn modified(&self) -> Option<Change> {
        let summary = self.summary();
        let (modified, matched) = (summary.unequal - self.0.merged.cleaned, summary.equal + summary.unequal);
        let counts = self.columns().zip(&self.0.merged.columns).map(|(name, tally)| (name, tally.in_modified_rows));
        let mut columns: Vec<(&str, u64)> = counts.filter(|(_, count)| *count > 0).collect();
        columns.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let names: Vec<&str> = columns.iter().map(|(name, _)| *name).collect();
        let share = modified as f64 / matched as f64;
        (modified > 0).then(|| {
            let description = format!(
                "{} modified ({} of those in both versions), in {}",
                counted(modified, "row"),
                percent(share),
                some_quoted(&names)
            );
            let change =
                Change::of_dataset(ChangeKind::RowsModified, description).with_metric("rows_modified", modified as f64);
            change
                .with_percentage("modified_pct", share)
                .with_detail("columns", columns.into_iter().collect::<serde_json::Value>())
        })
    }

    fn cleaned(&self) -> Option<Change> {
        let cleaned = self.0.merged.cleaned;
        let columns = self.columns().zip(&self.0.merged.columns).enumerate();
        let names: Vec<&str> = columns
            .filter(|(index, (_, tally))| self.count(RowFilter::Column(*index)) > tally.in_modified_rows)
            .map(|(_, (name, _))| name)
            .collect();
        (cleaned > 0).then(|| {
            let description =
                format!("{} had gaps filled or padding removed, in {}", counted(cleaned, "row"), some_quoted(&names));
            Change::of_dataset(ChangeKind::RowsCleaned, description)
                .with_metric("rows_cleaned", cleaned as f64)
                .with_detail("columns", names)
        })
    }
}
