//! Aligns two versions by their periods, where the rows of one or both are gone, and notes what needed the rows.

use super::Options;
use crate::error::Result;
use crate::execution::{Aligned, Executor};
use crate::model::{
    AddedValues, DigestAlignment, Note, Pair, Pairing, Profile, Rate, Unchecked, added_by_subtraction, align_digests,
};
use crate::source::Dataset;

/// `new_data` is `None` if the new version is a stored profile too.
pub(super) fn align_stored(
    profiles: [&Profile; 2],
    pairing: &Pairing<'_>,
    new_data: Option<(&mut dyn Executor, &Dataset)>,
    options: &Options,
) -> Result<Aligned> {
    let Some(found) = align_digests(profiles, pairing, &options.rows.exclude, options.update.is_some()) else {
        return Ok(Aligned { note: why_not_aligned(profiles), ..Aligned::default() });
    };
    let counts = found.alignment.counts;
    let mut added = Vec::new();
    if let Some((executor, dataset)) = new_data
        && found.later_rows > 0
    {
        added = survey(executor, dataset, profiles[1], pairing, &found)?;
    }
    let unchecked = if counts.added == 0 {
        Unchecked::Nothing
    } else if !added.is_empty() {
        Unchecked::EarlierRows(counts.added - found.later_rows)
    } else if found.only_grew {
        added = added_by_subtraction(pairing, counts.added);
        Unchecked::AllButNullsAndLabels
    } else {
        Unchecked::AddedRows
    };
    let column = pairing.pairs[found.period].name().to_owned();
    let note = Note::AlignedByPeriods { column, unproven_rows: counts.kept - found.proven_rows, unchecked };

    let mut alignment = found.alignment;
    for (column, added) in alignment.columns.iter_mut().zip(added) {
        column.added = Some(added);
    }
    Ok(Aligned { alignment: Some(alignment), note: Some(note), ..Aligned::default() })
}

/// Holds the new version's later rows against its own earlier ones. Where those are not proven to be the old
/// ones, a break between the two is still a fault, though its absence excuses nothing.
fn survey(
    executor: &mut dyn Executor,
    dataset: &Dataset,
    new: &Profile,
    pairing: &Pairing<'_>,
    found: &DigestAlignment,
) -> Result<Vec<AddedValues>> {
    // A digest reads dates that are stated as text as dates, and so must the survey.
    let mut pairs = pairing.pairs.clone();
    let period = &mut pairs[found.period];
    if let Some(untyped) = &new.columns[period.new_view.column].untyped {
        period.new = untyped;
        period.new_view.untyped = true;
    }
    // Only the new version is read, so its own columns say what each is for.
    for pair in &mut pairs {
        pair.old = pair.new;
    }
    let new_side = Pairing { pairs, removed: Vec::new(), added: Vec::new() };
    let mut added = executor.survey_added(dataset, &new_side, found.period, found.last_old_period, found.later_rows)?;
    for (values, pair) in added.iter_mut().zip(&pairing.pairs) {
        allow_for_filled_nulls(&mut values.nulls, pair, found.later_rows);
    }
    Ok(added)
}

/// Figures that come late are null in each version's last rows, and filled in the next. Only the old
/// version's count of nulls still shows that.
fn allow_for_filled_nulls(nulls: &mut Rate, pair: &Pair<'_>, later_rows: u64) {
    let (Some(old), Some(new)) = (pair.old.nulls, pair.new.nulls) else { return };
    let in_earlier_rows = f64::max(new as f64 - nulls.share() * later_rows as f64, 0.0);
    let filled_share = (old as f64 - in_earlier_rows) / later_rows as f64;
    nulls.worst = nulls.worst.max(filled_share.min(1.0));
}

/// A profile of DataSemver 0.8.2 has a note of its own.
fn why_not_aligned([old, new]: [&Profile; 2]) -> Option<Note> {
    if old.is_legacy() || new.is_legacy() {
        return None;
    }
    for (own, other) in [(old, new), (new, old)] {
        if own.detail.digests.is_none() && other.detail.digests.as_ref().is_some_and(|digests| !digests.is_empty()) {
            return Some(Note::NoDigest { source: own.source().to_owned() });
        }
    }
    Some(Note::NoPeriodsInCommon)
}
