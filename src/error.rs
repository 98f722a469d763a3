//! The one error type: what went wrong, where, and what to do about it.
//!
//! Every part of it is made printable as it is set, so text from the data cannot drive a terminal.

use std::any::Any;
use std::fmt;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::text::printable;

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call could not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, sheet, table or revision does not exist.
    NotFound,
    /// The operating system refused a read or a write, or the network failed.
    Io,
    /// The input is cut short, malformed, or not what its name says.
    Damaged,
    /// The input is sound, but of a kind or version that this build cannot read.
    Unsupported,
    /// The input is past a stated limit.
    Limit,
    /// A rules file is wrong.
    Rules,
    /// A contract is malformed.
    Contract,
    /// An option is wrong, or does not fit the data.
    Usage,
    /// A database could not be reached or refused the query.
    Database,
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    Cancelled,
    /// A web server or a bucket refused the login, or the access.
    Denied,
}

/// A failure, with its source, place, cause and way out.
///
/// It displays as `source, place: cause`, safe to print on a terminal. It never holds a password.
#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    kind: ErrorKind,
    origin: Option<String>,
    place: Option<String>,
    cause: String,
    hint: Option<String>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            origin: None,
            place: None,
            cause: printable(&cause.to_string()).into_owned(),
            hint: None,
        }))
    }

    pub(crate) fn damaged(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Damaged, cause)
    }

    pub(crate) fn usage(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, cause)
    }

    pub(crate) fn limit(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    /// Names the source, unless a more exact one (a part of a folder) is named already.
    pub(crate) fn of(mut self, origin: impl fmt::Display) -> Self {
        self.0.origin.get_or_insert_with(|| printable(&origin.to_string()).into_owned());
        self
    }

    /// Names the line, row or column, unless a more exact place is named already.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.place.get_or_insert_with(|| printable(&place.to_string()).into_owned());
        self
    }

    pub(crate) fn on_line(self, line: u64) -> Self {
        self.at(format_args!("line {line}"))
    }

    /// Puts a line before the place within a value that stands on it.
    pub(crate) fn within_line(mut self, line: u64) -> Self {
        match self.0.place.take() {
            Some(place) => self.at(format_args!("line {line}, {place}")),
            None => self.on_line(line),
        }
    }

    /// Gives the way out, in place of any that was given before.
    pub(crate) fn advise(mut self, hint: impl fmt::Display) -> Self {
        self.0.hint = Some(printable(&hint.to_string()).into_owned());
        self
    }

    /// What went wrong, without where.
    pub(crate) fn cause(&self) -> &str {
        &self.0.cause
    }

    /// In one line, with the way out.
    pub(crate) fn with_hint(&self) -> String {
        match self.hint() {
            Some(hint) => format!("{self}; {hint}"),
            None => self.to_string(),
        }
    }

    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file, URL or option at fault.
    pub fn origin(&self) -> Option<&str> {
        self.0.origin.as_deref()
    }

    /// The line, row or column at fault.
    pub fn place(&self) -> Option<&str> {
        self.0.place.as_deref()
    }

    /// The way out.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.origin(), self.place()) {
            (Some(origin), Some(place)) => write!(f, "{origin}, {place}: ")?,
            (Some(only), None) | (None, Some(only)) => write!(f, "{only}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // One of ours that had to pass through `Read`.
        let error = match error.downcast::<Self>() {
            Ok(own) => return own,
            Err(error) => error,
        };
        match error.kind() {
            io::ErrorKind::NotFound => {
                Self::new(ErrorKind::NotFound, "no such file or folder").advise("check the path")
            }
            io::ErrorKind::PermissionDenied => {
                Self::new(ErrorKind::Io, "permission denied").advise("check who may read and write there")
            }
            io::ErrorKind::StorageFull => Self::new(ErrorKind::Io, "the disk is full")
                .advise("free some space, or point TMPDIR (TMP on Windows) at a larger disk"),
            _ => Self::new(ErrorKind::Io, error),
        }
    }
}

/// Runs a call into another crate's decoder that panics on some malformed input, and makes that an error.
///
/// It blames the file, so `work` must hold no logic of ours: a panic there is our bug, and is reported as one.
pub(crate) fn contain_panic<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    panic_as_error(work, |reason| {
        Error::damaged(format_args!("the decoder gave up ({reason})"))
            .advise("the file is damaged or uses a rare feature; write it again from its origin")
    })
}

pub(crate) fn panic_as_error<T, E: From<Error>>(
    work: impl FnOnce() -> Result<T, E>,
    error: impl FnOnce(&str) -> Error,
) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(error(panic_message(&*payload)).into()))
}

fn panic_message(payload: &(dyn Any + Send)) -> &str {
    if let Some(formatted) = payload.downcast_ref::<String>() {
        return formatted;
    }
    payload.downcast_ref::<&str>().copied().unwrap_or("no reason given")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = contain_panic::<(), Error>(|| panic!("index {}", 7)).unwrap_err();
        assert_eq!(error.of("a.parquet").to_string(), "a.parquet: the decoder gave up (index 7)");
    }

    #[test]
    fn escapes_in_data_never_reach_the_message() {
        let error = Error::damaged("bad \x1b[31m").of("a\nb").on_line(3);
        assert_eq!(error.to_string(), r"a\nb, line 3: bad \u{1b}[31m");
    }
}
