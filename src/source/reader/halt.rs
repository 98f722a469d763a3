//! How a pass over the data ends early.
//!
//! The encoding, the cuts between chunks and the types are guessed from the start of a source, so that most data is
//! read once. Every guess is checked as the rest is read, and a wrong one is no error: it restarts the pass.

use crate::error::{Error, Result};

/// Why a pass over the data stopped.
#[derive(Debug)]
pub(crate) enum Halt {
    Failed(Error),
    /// A later row contradicts what the first ones suggested. The pass is run again.
    WrongGuess,
}

pub(crate) type Scan<T> = Result<T, Halt>;

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Halt {
    pub(in crate::source) fn map(self, change: impl FnOnce(Error) -> Error) -> Self {
        match self {
            Self::Failed(error) => Self::Failed(change(error)),
            Self::WrongGuess => Self::WrongGuess,
        }
    }

    /// For a pass that had nothing left to guess.
    pub fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::WrongGuess => Error::damaged("the data changed while it was being read")
                .advise("wait until it is completely written, then run again"),
        }
    }
}
