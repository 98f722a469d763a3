//! The files that commands write. Each is shown to the [`Guard`] before the work starts, so none destroys a user's file.

mod guard;
mod kind;

pub(super) use guard::{Force, Guard};
pub(super) use kind::{Kind, ROWS_INDEX_HEADING};
