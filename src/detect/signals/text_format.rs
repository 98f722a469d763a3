//! Whether a text column is written in another way.

use crate::detect::significance::Significance;
use crate::model::thresholds::MAX_SHAPE_OVERLAP;
use crate::model::{ColumnProfile, Pair, TextStats};

pub(in crate::detect) enum TextFormat {
    /// The commonest shape, such as `(9) 9-9`.
    Shape {
        old: String,
        new: String,
    },
    FixedLength {
        old: u64,
        new: u64,
    },
    /// Free text became one value.
    Constant {
        old_distinct: u64,
        value: String,
    },
    /// The longest value, in bytes.
    CutShort {
        old: u64,
        new: u64,
    },
}

impl TextFormat {
    pub fn of(pair: &Pair<'_>, significance: Significance) -> Option<Self> {
        let (old, new) = (pair.old.text.as_ref()?, pair.new.text.as_ref()?);
        if mostly_keeps_its_labels(pair) {
            return None;
        }
        let (old_shape, _) = old.shapes.top.first()?;
        let (new_shape, _) = new.shapes.top.first()?;
        if old_shape != new_shape && old.shapes.overlap(&new.shapes) <= MAX_SHAPE_OVERLAP {
            if !significance.counts_are_significant(&old.shapes.beside(&new.shapes)) {
                return None;
            }
            return Some(Self::Shape { old: old_shape.clone(), new: new_shape.clone() });
        }

        let (old_values, new_values) = (pair.old.values(), pair.new.values());
        // Two fixed lengths have no value in common, which is a distance of 1.
        if has_fixed_length(pair.old, old)
            && has_fixed_length(pair.new, new)
            && old.longest != new.longest
            && significance.distance_is_significant(1.0, old_values, new_values)
        {
            return Some(Self::FixedLength { old: old.longest, new: new.longest });
        }
        // Text that is no category has no value in more than half its rows.
        if let Some(labels) = &pair.new.categories
            && let [(value, _)] = &labels.top[..]
            && pair.old.categories.is_none()
            && significance.distance_is_significant(0.5, old_values, new_values)
        {
            return Some(Self::Constant { old_distinct: pair.old.distinct?, value: value.clone() });
        }
        // The longest tenth of the old values is longer than every new one.
        if new.longest < old.long && significance.extremes_are_significant(old_values / 10, new_values, old_values) {
            return Some(Self::CutShort { old: old.longest, new: new.longest });
        }
        None
    }
}

/// The same labels in another balance are no new format.
fn mostly_keeps_its_labels(pair: &Pair<'_>) -> bool {
    let (Some(old), Some(new)) = (&pair.old.categories, &pair.new.categories) else { return false };
    let known: u64 = new.top.iter().filter(|(label, _)| old.contains(label)).map(|(_, count)| count).sum();
    known * 2 >= new.total()
}

/// One or two labels are of one length by luck.
fn has_fixed_length(column: &ColumnProfile, text: &TextStats) -> bool {
    text.shortest == text.longest && column.distinct > Some(2)
}
