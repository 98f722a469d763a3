//! Findings on the dataset as a whole: its rows, its set of columns, its layout.

use crate::model::value::number::DecimalMark;
use crate::model::{Change, ChangeKind, Layout, Pair, Pairing, plain_name};
use crate::text::{counted, grouped, percent, quoted, some_quoted};

pub(super) fn row_count(old: u64, new: u64) -> Option<Change> {
    let share = if old == 0 { 1.0 } else { old.abs_diff(new) as f64 / old as f64 };
    let (kind, verb, metric) = match new.cmp(&old) {
        std::cmp::Ordering::Equal => return None,
        std::cmp::Ordering::Greater => (ChangeKind::RowCountIncreased, "added", "increase_pct"),
        std::cmp::Ordering::Less => (ChangeKind::RowCountDecreased, "lost", "decrease_pct"),
    };
    let description = format!(
        "{} {verb} ({}): from {} to {}",
        counted(old.abs_diff(new), "row"),
        percent(share),
        grouped(old),
        grouped(new)
    );
    let change =
        Change::of_dataset(kind, description).with_metric("old_rows", old as f64).with_metric("new_rows", new as f64);
    Some(
        change
            .with_metric("delta", new as f64 - old as f64)
            .with_percentage("change_pct", share)
            .with_percentage(metric, share),
    )
}

/// `omits_nulls` says, by side, that a null may be left out, which moves its column to where it first appears.
pub(super) fn columns(pairing: &Pairing<'_>, omits_nulls: [bool; 2]) -> Vec<Change> {
    let removed = pairing.removed.iter().map(|(_, column)| {
        Change::of_column(ChangeKind::ColumnRemoved, &column.name, "was removed")
            .with_detail("dtype", column.logical.dtype())
    });
    let added = pairing.added.iter().map(|(_, column)| {
        let predicate = if column.values() == 0 {
            "was added, with no values".into()
        } else {
            format!("was added ({})", column.logical)
        };
        let change = Change::of_column(ChangeKind::ColumnAdded, &column.name, crate::text::printable(&predicate));
        change.with_metric("null_ratio", column.null_ratio()).with_detail("dtype", column.logical.dtype())
    });
    let renamed = pairing.pairs.iter().filter(|pair| pair.is_renamed()).map(rename);
    let has_a_place = |pair: &&Pair<'_>| {
        [pair.old, pair.new].iter().zip(omits_nulls).all(|(column, omits)| !omits || column.nulls == Some(0))
    };
    let placed: Vec<_> = pairing.pairs.iter().filter(has_a_place).copied().collect();
    removed.chain(added).chain(renamed).chain(reordering(&placed)).collect()
}

fn rename(pair: &Pair<'_>) -> Change {
    let (old, new) = (&pair.old.name, &pair.new.name);
    let remark = if old.to_lowercase() == new.to_lowercase() {
        "; only the case of its name changed"
    } else if old.split_whitespace().flat_map(str::chars).eq(new.split_whitespace().flat_map(str::chars)) {
        "; only the spacing of its name changed"
    } else if plain_name(old) == plain_name(new) {
        "; only the case or spacing of its name changed"
    } else if pair.same_values() == Some(true) {
        "; its values are the same"
    } else {
        ""
    };
    Change::of_rename(old, new, remark)
}

/// Columns that come and go move no others: only the order of those in both versions counts.
fn reordering(pairs: &[Pair<'_>]) -> Option<Change> {
    let mut before: Vec<_> = pairs.iter().map(|pair| pair.old_view.column).collect();
    before.sort_unstable();
    let moved: Vec<_> = pairs
        .iter()
        .zip(before)
        .filter(|(pair, place)| pair.old_view.column != *place)
        .map(|(pair, _)| pair.name())
        .collect();
    let description = format!("Columns were reordered; in new places are {}", some_quoted(&moved));
    (!moved.is_empty())
        .then(|| Change::of_dataset(ChangeKind::ColumnsReordered, description).with_detail("columns", moved))
}

pub(super) fn layout(old: &Layout, new: &Layout) -> Option<Change> {
    fn moved<T: PartialEq>(what: &str, old: Option<T>, new: Option<T>, spell: impl Fn(T) -> String) -> Option<String> {
        old.zip(new)
            .filter(|(old, new)| old != new)
            .map(|(old, new)| format!("{what} from {} to {}", spell(old), spell(new)))
    }
    let differences: Vec<_> = [
        moved("the delimiter", old.delimiter, new.delimiter, |delimiter| {
            if delimiter == '\t' { "a tab".into() } else { quoted(&delimiter.to_string()) }
        }),
        moved("the encoding", Some(&old.encoding), Some(&new.encoding), |name| {
            crate::text::printable(name).into_owned()
        }),
        moved("the decimal mark", old.decimal_mark, new.decimal_mark, |mark| {
            if mark == DecimalMark::Comma { "a comma" } else { "a point" }.into()
        }),
        moved("thousands separators", old.grouped_digits, new.grouped_digits, |grouped| {
            if grouped { "used" } else { "unused" }.into()
        }),
    ]
    .into_iter()
    .flatten()
    .collect();
    (!differences.is_empty()).then(|| {
        Change::of_dataset(ChangeKind::LayoutChanged, format!("The layout changed: {}", differences.join("; ")))
    })
}
