//! The phrases that every rendering of a report shares, so that all say a thing alike. All are safe to print.

use super::columns::{ColumnDiff, Status};
use crate::execution::rows::{Key, Mismatches, Segment, Summary, Unit, Value};
use crate::text::{brief, counted, grouped, percent, printable, quoted, some_of, some_quoted};

/// `old → new`, or the one value where they agree or only one exists.
fn step([old, new]: [Option<String>; 2]) -> Option<String> {
    match (old, new) {
        (Some(old), Some(new)) if old != new => Some(format!("{old} → {new}")),
        (old, new) => old.or(new),
    }
}

/// `100 → 120 rows`
pub(super) fn count_step([old, new]: [u64; 2], noun: &str) -> String {
    let counts = step([Some(grouped(old)), Some(grouped(new))]).unwrap_or_default();
    let plural = if new == 1 { "" } else { "s" };
    format!("{counts} {noun}{plural}")
}

impl ColumnDiff {
    pub fn types(&self) -> String {
        let names = self.logical.each_ref().map(|logical| logical.as_ref().map(ToString::to_string));
        printable(&step(names).unwrap_or_default()).into_owned()
    }

    pub fn nulls(&self) -> Option<String> {
        let counted = self.sides().map(|side| side.filter(|column| column.nulls.is_some()));
        step(counted.map(|side| Some(percent(side?.null_ratio()))))
    }

    pub fn distinct(&self) -> Option<String> {
        step(self.sides().map(|side| side?.distinct.map(grouped)))
    }

    /// `added, int64, 2% null, 40 distinct`
    pub fn facts(&self) -> String {
        let mut facts = Vec::new();
        if self.status != Status::Modified {
            facts.push(self.state());
        }
        if self.revised_rows > 0 {
            facts.push(format!("{} revised", counted(self.revised_rows, "row")));
        }
        facts.push(self.types());
        if let Some(nulls) = self.nulls().filter(|nulls| nulls != "0%") {
            facts.push(format!("{nulls} null"));
        }
        if let Some(distinct) = self.distinct() {
            facts.push(format!("{distinct} distinct"));
        }
        facts.join(", ")
    }

    pub fn state(&self) -> String {
        match &self.renamed_from {
            Some(old) => format!("renamed from {}", quoted(old)),
            None => self.status.name().into(),
        }
    }
}

/// For the columns of which there is nothing to tell. They are called unchanged only on proof.
pub(super) fn other_columns(columns: &[&ColumnDiff], noun: &str) -> String {
    let count = counted(columns.len() as u64, noun);
    if columns.iter().all(|column| column.status == Status::Unchanged) {
        format!("{count} unchanged")
    } else {
        format!("Nothing to report in {count}")
    }
}

pub(super) fn row_heading(summary: &Summary) -> String {
    if summary.key.is_empty() {
        "Rows, matched whole".into()
    } else {
        format!("Rows, matched on {}", some_quoted(&summary.key))
    }
}

pub(super) fn row_counts(summary: &Summary) -> String {
    let mut counts = vec![format!("{} equal", grouped(summary.equal))];
    // Without a key, a row that changed is one that went and one that came.
    if !summary.key.is_empty() {
        counts.push(format!("{} changed", grouped(summary.unequal)));
    }
    counts.push(format!("{} removed", grouped(summary.left_only)));
    counts.push(format!("{} added", grouped(summary.right_only)));
    counts.join(", ")
}

/// `All 348 changed rows have region = 'EU', against 12% of all rows`
pub(crate) fn segment(segment: &Segment) -> String {
    let part = if segment.rows == segment.of { "All".into() } else { format!("{} of the", grouped(segment.rows)) };
    let verb = if segment.is_former_value { "had" } else { "have" };
    let column = printable(&segment.column);
    let condition = match (&segment.value, segment.unit) {
        (Value::Null, _) => format!("a null {column}"),
        (given, Unit::Value) => format!("{column} = {}", value(given)),
        (given, Unit::Day) => format!("{column} on {}", value(given)),
        (given, Unit::Month) => format!("{column} in {}", value(given)),
    };
    // The JSON's share is rounded, and some rows do have the value.
    let share = percent(segment.share_of_all.max(f64::MIN_POSITIVE));
    let about = if segment.is_share_exact || share.starts_with("under") { "" } else { "about " };
    format!(
        "{part} {} {} rows {verb} {condition}, against {about}{share} of all rows",
        grouped(segment.of),
        segment.kind
    )
}

pub(crate) fn mismatches(column: &Mismatches) -> String {
    let verb = if column.mismatches == 1 { "differs" } else { "differ" };
    let mut parts = vec![format!("{} {verb}, {} match", grouped(column.mismatches), percent(column.match_pct / 100.0))];
    if let Some(difference) = column.max_difference {
        let unit = if column.is_time { " s" } else { "" };
        parts.push(format!("largest difference {}{unit}", brief(difference)));
    }
    if column.to_null > 0 {
        parts.push(format!("{} to null", grouped(column.to_null)));
    }
    if column.from_null > 0 {
        parts.push(format!("{} from null", grouped(column.from_null)));
    }
    parts.join(", ")
}

fn value(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Literal(text) | Value::Time(text) => text.clone(),
        Value::Text(text) => quoted(text),
    }
}

/// Two long texts are shown from shortly before where they part.
fn change(old: &Value, new: &Value) -> String {
    const SHOWN_BEFORE: usize = 10;
    const MOST_SHOWN: usize = 100;
    if let (Value::Text(old), Value::Text(new)) = (old, new) {
        let shared = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
        if shared > 4 * SHOWN_BEFORE {
            let excerpt = |text: &str| {
                let rest: String = text.chars().skip(shared - SHOWN_BEFORE).take(MOST_SHOWN).collect();
                quoted(&format!("…{rest}"))
            };
            return format!("{} → {}", excerpt(old), excerpt(new));
        }
    }
    format!("{} → {}", value(old), value(new))
}

fn key(key: &Key) -> String {
    match key.len() {
        1 => key.values().map(value).collect(),
        _ => format!("({})", some_of(key.values().map(value), 8)),
    }
}

/// The keys shown, and a count of the rest.
pub(super) fn keys(examples: &[Key], total: u64) -> String {
    let shown = examples.iter().map(key).collect::<Vec<_>>().join(", ");
    match total.saturating_sub(examples.len() as u64) {
        0 => shown,
        _ if examples.is_empty() => grouped(total),
        rest => format!("{shown} and {} more", grouped(rest)),
    }
}

/// `key: old → new`, for each example.
pub(super) fn examples(column: &Mismatches) -> Vec<String> {
    let mut examples = Vec::new();
    for example in &column.examples {
        examples.push(format!("{}: {}", key(&example.key), change(&example.old, &example.new)));
    }
    examples
}

/// A line for the removed rows and one for the added, where there are any.
pub(super) fn unmatched(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    if summary.left_only > 0 {
        lines.push(format!("Removed: {}", keys(&summary.left_only_examples, summary.left_only)));
    }
    if summary.right_only > 0 {
        lines.push(format!("Added: {}", keys(&summary.right_only_examples, summary.right_only)));
    }
    lines
}
