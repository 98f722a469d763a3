//! `labels_recoded`: the kept rows' labels went through a mapping.

use crate::detect::context::{Column, Context};
use crate::model::thresholds::{MIN_RECODED_SHARE, MIN_ROWS_PER_SERIES, MIN_SAMPLE};
use crate::model::value::Family;
use crate::model::{Change, ChangeKind, Evidence, MappedLabel};
use crate::text::{quoted, some_of};

const MOST_SHOWN: usize = 4;
/// As many as a profile keeps.
const MOST_LISTED: usize = crate::model::MOST_CATEGORIES;

pub(super) fn recoded(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let kept = column.revised()?;
    let pair = &column.pair;
    if column.kept_signals.is_stamp || !pair.same_family() || pair.new.family() == Family::Time {
        return None;
    }
    if !column.is_judged_as_written() {
        return None;
    }
    // A rare label seems mapped whenever its one or two rows change. One that joins another has moved on, as a status does.
    let mut mapped: Vec<&MappedLabel> = kept
        .mapped_labels
        .iter()
        .filter(|label| label.rows >= MIN_ROWS_PER_SERIES as u64 && !label.is_merged)
        .collect();
    mapped.truncate(MOST_LISTED);
    let is_exchanged =
        |label: &MappedLabel| mapped.iter().any(|other| other.old == label.new && other.new == label.old);
    let exchanged_rows: u64 = mapped.iter().filter(|label| is_exchanged(label)).map(|label| label.rows).sum();
    let rows: u64 = mapped.iter().map(|label| label.rows).sum();

    // Counts grow, and labels such as `3 May` or `week 12` move on, all by one mapping.
    let can_move_on = |label: &&MappedLabel| {
        [&label.old, &label.new].iter().all(|text| text.contains(|letter: char| letter.is_ascii_digit()))
    };
    let is_renaming = pair.new.family() != Family::Number && !mapped.iter().all(can_move_on);
    let is_wide = rows >= MIN_SAMPLE && rows as f64 >= MIN_RECODED_SHARE * kept.rows as f64;
    let explains_the_changes = rows * 2 > kept.changed;
    if !explains_the_changes || !(exchanged_rows >= MIN_SAMPLE || (is_renaming && is_wide)) {
        return None;
    }
    let shown =
        some_of(mapped.iter().map(|label| format!("{} → {}", quoted(&label.old), quoted(&label.new))), MOST_SHOWN);
    let mapping = mapped.iter().map(|label| (label.old.clone(), label.new.clone())).collect();
    let change = Change::of_column(ChangeKind::LabelsRecoded, pair.name(), format!("had its labels recoded: {shown}"));
    Some(change.with(Evidence::Mapping(mapping)))
}
