//! `rows_replaced`, `rows_modified` and `rows_cleaned`: the counts of a row comparison that the user asked for.

use std::cmp::Reverse;

use hashbrown::HashMap;

use crate::detect::signals::Turnover;
use crate::detect::{Context, affected};
use crate::model::{Change, ChangeKind, Evidence, RowEvidence};
use crate::text::{counted, grouped, percent, some_quoted};

pub(super) fn replaced(context: &Context<'_>) -> Vec<Change> {
    let Some(rows) = context.rows else { return Vec::new() };
    let RowEvidence { added, removed, .. } = *rows;
    if added + removed == 0 {
        return Vec::new();
    }
    let is_keyed = !rows.key.is_empty();
    let removed_share = removed as f64 / rows.old_rows.max(1) as f64;
    let matched_by = if is_keyed { format!("By the key {}", some_quoted(&rows.key)) } else { "By whole rows".into() };
    let loss = if removed == 0 {
        "none removed".into()
    } else {
        format!("{} removed ({} of the old rows)", grouped(removed), percent(removed_share))
    };
    let description = format!("{matched_by}, {} added and {loss}", counted(added, "row"));
    let evidence = Evidence::RowsReplaced {
        added,
        removed,
        replaced_share: (added + removed) as f64 / rows.new_rows.max(1) as f64,
        removed_share: if is_keyed { Some(removed_share) } else { None },
    };
    let turnover = Turnover { came: added, went: removed, new_rows: rows.new_rows };
    let change = Change::of_dataset(ChangeKind::RowsReplaced, description).with(evidence);
    let change = change.showing_in(affected::by_key(context, &rows.key));
    vec![Change { within_chance: removed > 0 && turnover.explains(removed) && !context.key_repeats(), ..change }]
}

pub(super) fn modified(context: &Context<'_>) -> Vec<Change> {
    let Some(rows) = context.rows else { return Vec::new() };
    let modified = rows.revised - rows.cleaned;
    if modified == 0 {
        return Vec::new();
    }
    let mut columns: Vec<_> = rows.columns.iter().filter(|column| column.modified > 0).collect();
    columns.sort_by_key(|column| Reverse(column.modified));
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let share = modified as f64 / rows.kept as f64;
    let description = format!(
        "{} modified ({} of those in both versions), in {}",
        counted(modified, "row"),
        percent(share),
        some_quoted(&names)
    );
    let counts: HashMap<&str, u64> = columns.iter().map(|column| (column.name.as_str(), column.modified)).collect();
    let mut shows_in = affected::named(context, &names);
    for column in &mut shows_in {
        let count = counts[column.new_name.as_str()];
        let share = count as f64 / rows.kept as f64;
        column.evidence = Some(Evidence::RowsModified { rows: count, share, columns: Vec::new() });
    }
    let columns = columns.iter().map(|column| (column.name.clone(), column.modified)).collect();
    let evidence = Evidence::RowsModified { rows: modified, share, columns };
    vec![Change::of_dataset(ChangeKind::RowsModified, description).with(evidence).showing_in(shows_in)]
}

pub(super) fn cleaned(context: &Context<'_>) -> Vec<Change> {
    let Some(rows) = context.rows.filter(|rows| rows.cleaned > 0) else { return Vec::new() };
    let cleaned_columns = rows.columns.iter().filter(|column| column.mismatches > column.modified);
    let columns: Vec<String> = cleaned_columns.map(|column| column.name.clone()).collect();
    let description =
        format!("{} had gaps filled or padding removed, in {}", counted(rows.cleaned, "row"), some_quoted(&columns));
    let shows_in = affected::named(context, &columns);
    let evidence = Evidence::RowsCleaned { rows: rows.cleaned, columns };
    vec![Change::of_dataset(ChangeKind::RowsCleaned, description).with(evidence).showing_in(shows_in)]
}
