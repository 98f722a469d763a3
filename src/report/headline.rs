//! The sentence that says what happened to the rows. It is safe to print.

use crate::model::{Change, ChangeKind, Evidence, RowCounts, Stamp, Update, UpdateKind};
use crate::text::{counted, grouped, quoted, some_quoted};

/// More columns than this are counted, and only the first are named.
const MOST_NAMED: usize = 3;

/// `Added 2025-10-28 (60 rows); revised 'amount' in 40 rows`
pub(super) fn sentence(update: &Update) -> String {
    let mut clauses = Vec::new();
    match update.counts {
        Some(counts) => {
            clauses.extend(turnover(update, counts));
            clauses.extend(revision(update, counts));
            if clauses.is_empty() {
                clauses.push(format!("kept the same {}", counted(counts.kept, "row")));
            }
        }
        None if update.is_declared && update.kind == UpdateKind::Sample => {
            clauses.push("compared as two samples, as declared".into());
        }
        None => clauses.push("the rows did not align, so they were compared as two samples".into()),
    }
    clauses.extend(stamps(&update.stamps));
    let mut sentence = clauses.join("; ");
    // Every first clause begins with a word of our own.
    sentence[..1].make_ascii_uppercase();
    sentence
}

/// `aligned on 'id' (inferred)`. `None` for two samples.
pub(super) fn alignment(update: &Update) -> Option<String> {
    update.counts?;
    if update.key.is_empty() {
        return Some("aligned without a key".into());
    }
    let origin = if update.key_inferred { " (inferred)" } else { "" };
    Some(format!("aligned on {}{origin}", some_quoted(&update.key)))
}

/// Whether the sentence says what this finding says.
pub(super) fn says(update: &Update, change: &Change) -> bool {
    use ChangeKind as Kind;
    if update.counts.is_none() {
        return false;
    }
    match (change.kind, change.column()) {
        (Kind::RowCountIncreased | Kind::RowCountDecreased | Kind::RowsReplaced | Kind::RowsModified, _) => true,
        (Kind::WindowMoved, _) => true,
        (Kind::PeriodExtended, column) => update.added_periods.is_some() && column == update.period_column(),
        (Kind::ValuesChanged, None) => matches!(change.evidence, Evidence::Turnover { .. }),
        (Kind::ValuesChanged, Some(column)) => {
            update.revised_columns.iter().any(|(name, _)| name == column)
                || update.stamps.iter().any(|stamp| stamp.column == column)
        }
        _ => false,
    }
}

/// The rows that came and went.
fn turnover(update: &Update, counts: RowCounts) -> Vec<String> {
    let lost = counts.removed.saturating_sub(counts.removed_copies);
    let mut clauses = Vec::new();
    if counts.added > 0 {
        let rows = counted(counts.added, "row");
        clauses.push(match &update.added_periods {
            Some(periods) => format!("added {periods} ({rows})"),
            None => format!("added {rows}"),
        });
    }
    if lost > 0 {
        let rows = counted(lost, "row");
        clauses.push(match &update.dropped_periods {
            Some(periods) => format!("dropped {periods} ({rows})"),
            None => format!("removed {rows}"),
        });
    }
    // Without a key, an edited row is one that went and one that came.
    let has_periods = update.added_periods.is_some() || update.dropped_periods.is_some();
    if update.key.is_empty() && counts.added > 0 && lost > 0 && !has_periods {
        clauses = vec![format!("replaced {} with {}", counted(lost, "row"), grouped(counts.added))];
    }
    if counts.removed_copies > 0 {
        clauses.push(format!("removed {}", counted(counts.removed_copies, "duplicate row")));
    }
    clauses
}

/// The kept rows that differ.
fn revision(update: &Update, counts: RowCounts) -> Option<String> {
    let verb = if update.kind == UpdateKind::Snapshot { "updated" } else { "revised" };
    let is_stamp = |name: &str| update.stamps.iter().any(|stamp| stamp.column == name);
    let columns: Vec<_> =
        update.revised_columns.iter().map(|(name, _)| name.as_str()).filter(|name| !is_stamp(name)).collect();
    let rows = match counts.revised {
        Some(0) => return None,
        Some(rows) if rows == counts.kept && rows > 1 && counts.added + counts.removed == 0 => {
            format!("all {} rows", grouped(rows))
        }
        Some(rows) => counted(rows, "row"),
        None if counts.some_differ => "some rows".into(),
        None => return None,
    };
    if !columns.is_empty() {
        Some(format!("{verb} {} in {rows}", column_list(&columns)))
    } else if update.revised_columns.is_empty() {
        Some(format!("{verb} {rows}"))
    } else {
        None
    }
}

fn stamps(stamps: &[Stamp]) -> Option<String> {
    let (first, others) = stamps.split_first()?;
    let clause = format!("{} went from {} to {}", quoted(&first.column), first.old, first.new);
    if others.is_empty() {
        return Some(clause);
    }
    let names: Vec<_> = others.iter().map(|stamp| stamp.column.as_str()).collect();
    Some(format!("{clause}, and {} moved too", column_list(&names)))
}

/// `'a'`, `'a' and 'b'`, or `'a', 'b' and 7 more columns`
pub(super) fn column_list(names: &[&str]) -> String {
    let named = if names.len() > MOST_NAMED { MOST_NAMED - 1 } else { names.len() };
    let mut items: Vec<_> = names[..named].iter().map(|name| quoted(name)).collect();
    if named < names.len() {
        items.push(counted((names.len() - named) as u64, "more column"));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::PeriodSpan;

    fn update(kept: u64, revised: u64, added: u64, removed: u64) -> Update {
        Update {
            kind: UpdateKind::Revision,
            is_declared: false,
            key: vec!["id".into()],
            key_inferred: true,
            key_repeats: false,
            counts: Some(RowCounts { kept, revised: Some(revised), added, removed, ..RowCounts::default() }),
            period_column: None,
            added_periods: None,
            dropped_periods: None,
            revised_columns: Vec::new(),
            stamps: Vec::new(),
        }
    }

    fn span(first: &str, last: &str) -> Option<PeriodSpan> {
        Some(PeriodSpan { first: first.into(), last: last.into(), periods: 2 })
    }

    fn columns(names: &str) -> Vec<(String, u64)> {
        names.split(' ').map(|name| (name.to_owned(), 1)).collect()
    }

    #[test]
    fn each_kind_of_update_has_its_sentence() {
        let stamp = Stamp { column: "week".into(), old: "18".into(), new: "19".into() };
        for (update, expected) in [
            (
                Update { added_periods: span("2025", "2025"), revised_columns: columns("a"), ..update(900, 40, 60, 0) },
                "Added 2025 (60 rows); revised 'a' in 40 rows",
            ),
            (
                Update {
                    added_periods: span("2024", "2025"),
                    dropped_periods: span("2001", "2002"),
                    ..update(9, 0, 2, 2)
                },
                "Added 2024 to 2025 (2 rows); dropped 2001 to 2002 (2 rows)",
            ),
            (
                Update { kind: UpdateKind::Snapshot, revised_columns: columns("a b c d"), ..update(1200, 1200, 0, 0) },
                "Updated 'a', 'b' and 2 more columns in all 1,200 rows",
            ),
            (update(9, 0, 1, 3), "Added 1 row; removed 3 rows"),
            (Update { key: Vec::new(), ..update(9, 0, 1, 3) }, "Replaced 3 rows with 1"),
            (
                Update { revised_columns: columns("week"), stamps: vec![stamp], ..update(9, 9, 0, 0) },
                "Kept the same 9 rows; 'week' went from 18 to 19",
            ),
            (
                Update { counts: None, ..update(0, 0, 0, 0) },
                "The rows did not align, so they were compared as two samples",
            ),
        ] {
            assert_eq!(sentence(&update), expected);
        }
    }
}
