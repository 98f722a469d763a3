//! `outliers_introduced`.

use crate::detect::context::{Column, Context};
use crate::detect::signals::Outliers;
use crate::model::value::Family;
use crate::model::{Change, ChangeKind, Evidence};
use crate::text::percent;

pub(super) fn introduced(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let movement = column.signals.movement.as_ref()?;
    let outliers = movement.outliers?;
    let range = format!("{} to {}", pair.old.spell(movement.old.least()), pair.old.spell(movement.old.most()));
    let (share, predicate) = match outliers {
        Outliers::Placeholder { share, value } => {
            (share, format!("holds {value} in {} of its values, outside its old range of {range}", percent(share)))
        }
        Outliers::FarOut { share, farthest } => {
            let farthest = if farthest.is_infinite() { "infinity".into() } else { pair.new.spell(farthest) };
            let some = percent(share);
            (
                share,
                format!("has {some} or more of its values far outside its old range of {range}, as far as {farthest}"),
            )
        }
    };
    Some(Change::of_column(ChangeKind::OutliersIntroduced, pair.name(), predicate).with(Evidence::Outliers { share }))
}

/// Such a column has no distribution left to compare.
pub(super) fn all_infinite(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let values_were_read = pair.new.any_fingerprint().is_some();
    if pair.new.family() != Family::Number || pair.old.range.is_none() || pair.new.range.is_some() || !values_were_read
    {
        return None;
    }
    let change = Change::of_column(
        ChangeKind::OutliersIntroduced,
        pair.name(),
        "had finite values, and now has only infinite ones",
    );
    Some(change.with(Evidence::Outliers { share: 1.0 }))
}
