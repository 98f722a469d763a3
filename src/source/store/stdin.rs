//! Standard input as a store. It can be read only once, so it is copied whole.

use std::io::{self, IsTerminal};

use super::blob::Blob;
use super::object::Object;
use crate::error::{Error, Result};

pub(super) fn open() -> Result<Object> {
    Ok(Object::File(Blob::copy_of(io::stdin().lock())?))
}

/// Nobody types a dataset in, so waiting for one would look like a hang.
pub(in crate::source) fn check_is_piped() -> Result<()> {
    if io::stdin().is_terminal() {
        return Err(Error::usage("nothing is piped to standard input").advise("pipe the data in, or name a file"));
    }
    Ok(())
}
