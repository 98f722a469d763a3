//! The two versions that are compared.

/// Arrays of two are indexed by it: the old version first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Old = 0,
    New = 1,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Old, Self::New];
}
