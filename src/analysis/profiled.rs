//! One side of a comparison with its profile, and the cases in which the other side has it read again.

use super::{Options, Subject, precedent};
use crate::error::Result;
use crate::execution::Executor;
use crate::model::{Profile, Side};

pub(super) struct Profiled {
    pub subject: Subject,
    pub profile: Profile,
    /// Another version had a say in how it is read, so it serves no comparison with a third.
    pub is_adapted: bool,
}

impl Profiled {
    pub fn new(mut subject: Subject, executor: &mut dyn Executor, side: Side, options: &Options) -> Result<Self> {
        let profile = subject.profile_with(executor, side, options)?;
        Ok(Self { subject, profile, is_adapted: false })
    }

    fn profile_again(&mut self, executor: &mut dyn Executor, side: Side, options: &Options) -> Result<()> {
        self.is_adapted = true;
        self.profile = self.subject.profile_with(executor, side, options)?;
        Ok(())
    }

    /// Returns whether it did.
    fn look_inside_lists(&mut self, executor: &mut dyn Executor, side: Side, other: &Profile) -> Result<bool> {
        let Some(profile) = self.subject.look_inside_lists(executor, side, [&self.profile, other])? else {
            return Ok(false);
        };
        self.profile = profile;
        self.is_adapted = true;
        Ok(true)
    }
}

/// Settles what one version leaves open by what the other shows.
pub(super) fn read_alike(
    executor: &mut dyn Executor,
    old: &mut Profiled,
    new: &mut Profiled,
    options: &Options,
) -> Result<()> {
    if precedent::follow(&mut old.subject, &new.profile)? {
        old.profile_again(executor, Side::Old, options)?;
    }
    if precedent::follow(&mut new.subject, &old.profile)? {
        new.profile_again(executor, Side::New, options)?;
    }
    if old.subject.adopt_date_order(&old.profile, &new.profile) {
        old.profile_again(executor, Side::Old, options)?;
    } else if new.subject.adopt_date_order(&new.profile, &old.profile) {
        new.profile_again(executor, Side::New, options)?;
    }
    if !old.look_inside_lists(executor, Side::Old, &new.profile)? {
        new.look_inside_lists(executor, Side::New, &old.profile)?;
    }
    if old.subject.adopt_types(&old.profile, &new.profile) {
        old.profile_again(executor, Side::Old, options)?;
    }
    if new.subject.adopt_types(&new.profile, &old.profile) {
        new.profile_again(executor, Side::New, options)?;
    }
    Ok(())
}
