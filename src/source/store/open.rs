//! The one place that knows which store serves which location.

use super::object::Object;
use super::{file_system, git, stdin};
use crate::error::Result;
use crate::source::address::Location;

pub(in crate::source) fn open(location: &Location) -> Result<Object> {
    match location {
        Location::Stdin => stdin::open(),
        Location::Path(path) => file_system::open(path),
        Location::Git { revision, path } => git::open(revision, path),
    }
}
