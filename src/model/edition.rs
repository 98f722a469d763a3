//! Which way of reading made a profile.
//!
//! A reader that learns something new changes what some files hold, and a profile of such a file would then differ
//! from the file itself. So each such lesson is part of an edition, and data is read by the edition of the
//! profile that it is compared with.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Edition(u32);

impl Edition {
    /// That of every profile which names none.
    pub const FIRST: Self = Self(1);
    /// Comments, footers, notations of numbers, nested rows, merged cells, and empty text as against null.
    pub const SECOND: Self = Self(2);
    pub const LATEST: Self = Self::SECOND;

    pub fn first() -> Self {
        Self::FIRST
    }
}

impl Default for Edition {
    fn default() -> Self {
        Self::LATEST
    }
}
