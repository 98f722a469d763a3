//! The phrases that every rendering of a report shares. All are safe to print.

use super::Report;
use super::columns::{ColumnDiff, Status};
use crate::execution::rows::{Key, Mismatches, Summary, Value};
use crate::model::ColumnProfile;
use crate::text::{brief, grouped, percent, printable, quoted, some_of, some_quoted};

/// `old → new`, or the one value where they agree or only one exists.
fn step([old, new]: [Option<String>; 2]) -> Option<String> {
    match (old, new) {
        (Some(old), Some(new)) if old != new => Some(format!("{old} → {new}")),
        (old, new) => old.or(new),
    }
}

impl Report {
    /// The verdict in a word or two, and the version step that goes with it.
    pub(crate) fn verdict(&self) -> (String, String) {
        match self.bump() {
            Some(bump) => (bump.name().to_uppercase(), format!("{} → {}", self.current_version, self.next_version())),
            None => {
                let reason = match self.identical {
                    Some(true) => "the data is identical",
                    _ if self.findings.is_empty() => "no change was found",
                    _ => "no rule counts what was found",
                };
                ("NO BUMP".into(), format!("stays {}: {reason}", self.current_version))
            }
        }
    }

    pub(crate) fn sources(&self) -> String {
        printable(&format!("{} → {}", self.profiles[0].source(), self.profiles[1].source())).into_owned()
    }

    pub(crate) fn size(&self) -> String {
        let count = |noun: &str, counts: [u64; 2]| {
            let plural = if counts[1] == 1 { "" } else { "s" };
            format!("{} {noun}{plural}", step(counts.map(|count| Some(grouped(count)))).unwrap_or_default())
        };
        let profiles = self.profiles.each_ref();
        let columns = count("column", profiles.map(|profile| profile.columns.len() as u64));
        if profiles[0].is_contract() {
            return columns;
        }
        format!("{}, {columns}", count("row", profiles.map(|profile| profile.rows)))
    }
}

impl ColumnDiff {
    fn step(&self, tell: impl Fn(&ColumnProfile) -> Option<String>) -> Option<String> {
        step(self.sides().map(|side| tell(side?)))
    }

    pub fn types(&self) -> String {
        self.step(|column| Some(printable(&column.logical.to_string()).into_owned())).unwrap_or_default()
    }

    pub fn nulls(&self) -> Option<String> {
        self.step(|column| column.nulls.map(|_| percent(column.null_ratio())))
    }

    pub fn distinct(&self) -> Option<String> {
        self.step(|column| column.distinct.map(grouped))
    }

    pub fn facts(&self) -> String {
        let facts = [
            (self.status != Status::Modified).then(|| self.state()),
            Some(self.types()),
            self.nulls().filter(|nulls| nulls != "0%").map(|nulls| format!("{nulls} null")),
            self.distinct().map(|distinct| format!("{distinct} distinct")),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    pub fn state(&self) -> String {
        self.renamed_from().map_or(self.status.name().into(), |old| format!("renamed from {}", quoted(old)))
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
    let counts = [
        (summary.equal, "equal"),
        (summary.unequal, "changed"),
        (summary.left_only, "removed"),
        (summary.right_only, "added"),
    ];
    let counts = counts.into_iter().filter(|(_, word)| !summary.key.is_empty() || *word != "changed");
    counts.map(|(count, word)| format!("{} {word}", grouped(count))).collect::<Vec<_>>().join(", ")
}

pub(crate) fn mismatches(column: &Mismatches) -> String {
    let verb = if column.mismatches == 1 { "differs" } else { "differ" };
    let unit = if column.is_time { " s" } else { "" };
    let parts = [
        Some(format!("{} {verb}, {} match", grouped(column.mismatches), percent(column.match_pct / 100.0))),
        column.max_difference.map(|difference| format!("largest difference {}{unit}", brief(difference))),
        (column.to_null > 0).then(|| format!("{} to null", grouped(column.to_null))),
        (column.from_null > 0).then(|| format!("{} from null", grouped(column.from_null))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(super) fn value(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Literal(text) | Value::Time(text) => text.clone(),
        Value::Text(text) => quoted(text),
    }
}

/// Two long texts are shown from shortly before where they part.
pub(super) fn change(old: &Value, new: &Value) -> String {
    const SHOWN_BEFORE: usize = 10;
    if let (Value::Text(old), Value::Text(new)) = (old, new) {
        let shared = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
        if shared > 4 * SHOWN_BEFORE {
            let [old, new] = [old, new].map(|text| {
                quoted(&"…".chars().chain(text.chars().skip(shared - SHOWN_BEFORE).take(100)).collect::<String>())
            });
            return format!("{old} → {new}");
        }
    }
    format!("{} → {}", value(old), value(new))
}

pub(super) fn key(key: &Key) -> String {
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

pub(super) fn examples(column: &Mismatches) -> String {
    let examples =
        column.examples.iter().map(|example| format!("{}: {}", key(&example.key), change(&example.old, &example.new)));
    examples.collect::<Vec<_>>().join("; ")
}

/// A line for the removed rows and one for the added, where there are any.
pub(super) fn unmatched(summary: &Summary) -> Vec<String> {
    let sides = [
        ("Removed", &summary.left_only_examples, summary.left_only),
        ("Added", &summary.right_only_examples, summary.right_only),
    ];
    sides
        .into_iter()
        .filter(|side| side.2 > 0)
        .map(|(title, examples, total)| format!("{title}: {}", keys(examples, total)))
        .collect()
}
