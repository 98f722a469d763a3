//! What a row comparison tells the detectors and the reader, without the rows.

use super::RowFilter;
use super::compared::Compared;
use crate::model::{KeptColumn, Note, RowEvidence};

pub(super) fn gather(compared: &Compared) -> RowEvidence {
    let Compared { layout, merged, summary, .. } = compared;
    let mut columns = Vec::new();
    for (index, (field, tally)) in layout.fields.iter().zip(&merged.columns).enumerate() {
        columns.push(KeptColumn {
            name: field.name.clone(),
            tolerance: field.bounds.slack(),
            mismatches: merged.totals.of(RowFilter::Column(index)),
            modified: tally.in_modified_rows,
            tolerated: tally.tolerated,
            to_null: tally.to_null,
            from_null: tally.from_null,
            swaps: tally.swaps.map(|vote| (layout.fields[vote.partner].name.clone(), vote.lead)),
        });
    }
    RowEvidence {
        key: summary.key.clone(),
        covers_all_rows: layout.cursor.is_none(),
        old_rows: summary.old,
        new_rows: summary.new,
        kept: summary.equal + summary.unequal,
        revised: summary.unequal,
        cleaned: merged.cleaned,
        added: summary.right_only,
        removed: summary.left_only,
        repeats: [summary.duplicate_keys.old, summary.duplicate_keys.new],
        columns,
    }
}

pub(super) fn notes(compared: &Compared) -> Vec<Note> {
    let mut notes = Vec::from_iter(compared.window_note.clone());
    let repeats = &compared.summary.duplicate_keys;
    if repeats.old + repeats.new > 0 {
        notes.push(Note::KeyRepeats { old: repeats.old, new: repeats.new });
    }
    let tolerated: u64 = compared.merged.columns.iter().map(|column| column.tolerated).sum();
    if tolerated > 0 {
        notes.push(Note::Tolerated(tolerated));
    }
    notes
}
