//! What a profile keeps of its periods, so that an update can be judged when the old rows are gone.
//!
//! A fingerprint is a sum, so it splits by period. `stretch` holds those parts, and `coarsen` makes
//! them few enough to store. `overlap` lays two versions' parts side by side, `periods` and `losses`
//! find where in time rows came and went, and `align` puts that together. `subtraction` tells what it can of
//! the added rows when neither version's rows are at hand.

mod align;
mod calendar;
mod coarsen;
mod losses;
mod overlap;
mod periods;
mod stretch;
mod subtraction;

pub(crate) use align::{DigestAlignment, align_digests};
pub(crate) use stretch::{Digest, GREATEST_PERIOD, PeriodUnit, Stretch, Totals};
pub(crate) use subtraction::added_by_subtraction;
