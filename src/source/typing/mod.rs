//! Gives text its type, from every value.
//!
//! A [`Survey`] records which readings each column's cells allow, [`plan()`] chooses one, and
//! [`decode()`] applies it. A plan is first made from the opening rows. Decoding checks every cell
//! against it, and one that does not fit has the whole source surveyed and read again.

mod cells;
mod conventions;
mod date_trial;
mod decode;
mod dress;
mod infer;
mod null_words;
mod number_trial;
mod partial;
mod plan;
mod strays;
mod survey;
mod trial;
mod variant;

pub(super) use decode::decode;
pub(super) use null_words::NullWords;
pub(crate) use plan::ColumnPlan;
pub(super) use plan::{TypePlan, plan};
pub(super) use survey::Survey;
pub(crate) use variant::Variant;
