//! Aligns two versions whose rows are both at hand. The rows also have the last word on renames.

use super::Options;
use crate::error::Result;
use crate::execution::rows::RowOptions;
use crate::execution::{Aligned, Executor};
use crate::model::{Note, Pairing, Profile};
use crate::source::Dataset;

pub(super) fn align_data<'a>(
    executor: &mut dyn Executor,
    datasets: [&Dataset; 2],
    [old, new]: [&'a Profile; 2],
    mut pairing: Pairing<'a>,
    Options { rows: options, scope, .. }: &Options,
) -> Result<(Pairing<'a>, Aligned)> {
    let without_key = RowOptions { key: Vec::new(), tolerances: Vec::new(), full: true, ..options.clone() };
    if pairing.has_open_renames() {
        let options = if lost_key(&pairing, options).is_some() { &without_key } else { options };
        let agreements = executor.compare_unpaired_columns(datasets, &pairing, options)?;
        pairing = Pairing::with_rows(old, new, scope, &agreements);
    }
    let aligned = match lost_key(&pairing, options) {
        Some(name) => {
            Aligned { note: Some(Note::KeyLost(name.into())), ..executor.align(datasets, &pairing, &without_key)? }
        }
        None => executor.align(datasets, &pairing, options)?,
    };
    Ok((pairing, aligned))
}

/// A column of the key that was removed, or that took the place of removed ones. That is a change to report.
/// Any other name that the versions do not share is a mistake, and is refused later.
fn lost_key<'o>(pairing: &Pairing<'_>, options: &'o RowOptions) -> Option<&'o str> {
    if pairing.removed.is_empty() || options.key.iter().any(|name| pairing.check_exists(name).is_err()) {
        return None;
    }
    options.key.iter().find(|name| pairing.find_shared(name).is_err()).map(String::as_str)
}
