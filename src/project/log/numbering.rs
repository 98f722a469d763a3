//! Gives each version its number: the one that was recorded, or else the next after the last.

use crate::{Severity, Version};

#[derive(Default)]
pub(super) struct Numbering {
    last: Option<Version>,
    last_recorded: Option<Version>,
    /// The gravest bump since `last_recorded`. One release may cover several versions, and raises the number once.
    unreleased: Option<Severity>,
}

impl Numbering {
    pub fn after(version: Version) -> Self {
        Self { last: Some(version), ..Self::default() }
    }

    /// Returns the number, and the one that it deserved if a lower one was recorded.
    pub fn next(&mut self, bump: Option<Severity>, recorded: Option<Version>) -> (Version, Option<Version>) {
        self.unreleased = self.unreleased.max(bump);
        let counted = self.last.map_or(Version::FIRST, |last| last.bumped(bump).unwrap_or(last));
        self.last = recorded.or(Some(counted));
        let Some(recorded) = recorded else { return (counted, None) };
        let unreleased = self.unreleased.take();
        let deserved = self.last_recorded.replace(recorded).and_then(|before| before.bumped(unreleased));
        (recorded, deserved.filter(|deserved| *deserved > recorded))
    }
}
