//! What a caller may say about how sources are read, in place of what would be detected.

use crate::error::{Error, Result};
use crate::memory_limit::MemoryLimit;
use crate::model::value::number::DecimalMark;
use crate::model::value::time::DateOrder;
use crate::model::{Edition, Scope};
use crate::progress::Progress;
use crate::text::quoted;

use super::InputFormat;

/// How sources are read. Whatever is left unset is detected.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format of standard input, and of files whose names do not give one.
    pub format: Option<InputFormat>,
    /// The field separator of delimited text: an ASCII character.
    pub delimiter: Option<u8>,
    /// The encoding of text, by its WHATWG label, such as `windows-1252`. A byte-order mark wins.
    pub encoding: Option<String>,
    /// The row that holds the column names, counted from 1. With 0, there is none.
    pub header_row: Option<usize>,
    /// The order of dates such as `03/01/2025`, in columns whose values do not settle it.
    pub date_order: Option<DateOrder>,
    /// The meaning of numbers such as `1,234`, in columns whose values do not settle it.
    pub decimal_mark: Option<DecimalMark>,
    /// The words that mean null in untyped text, in place of `NA`, `NULL` and the rest.
    pub null_values: Option<Vec<String>>,
    /// Where the work reports how far it is, and learns that it is cancelled.
    pub progress: Progress,
    /// The ceiling on the memory of the whole run.
    pub memory_limit: MemoryLimit,
    /// Fetch every row of a table on Trino and work on it here, where otherwise the cluster does the work.
    pub download: bool,
    /// The latest, unless the data is compared with a profile of an earlier one.
    pub(crate) edition: Edition,
    pub(crate) hints: TypeHints,
    /// The rows and columns that are wanted, by this source's own names. A reader may yield more, but never fewer.
    pub(crate) scope: Scope,
    /// Lets tests prove that no result depends on where batches are cut.
    pub(crate) batch_bytes: Option<usize>,
}

/// What the caller knows of the columns that their own cells cannot show.
#[derive(Debug, Clone, Default)]
pub(crate) struct TypeHints {
    pub keys: Vec<String>,
    /// A contract promises numbers that any consumer can read, so a unit or a mark makes them text.
    pub wants_bare_numbers: bool,
    /// The other version's are codes that only look like numbers.
    pub codes: Vec<String>,
    /// The other version declares booleans, and these may hold `t` and `f`.
    pub booleans: Vec<String>,
}

impl ReadOptions {
    pub(crate) fn undresses_numbers(&self) -> bool {
        self.edition >= Edition::SECOND && !self.hints.wants_bare_numbers
    }

    /// Takes from `other` whatever is unset here.
    pub(crate) fn fall_back_on(&mut self, other: &Self) {
        self.delimiter = self.delimiter.or(other.delimiter);
        self.encoding = self.encoding.take().or_else(|| other.encoding.clone());
        self.header_row = self.header_row.or(other.header_row);
        self.date_order = self.date_order.or(other.date_order);
        self.decimal_mark = self.decimal_mark.or(other.decimal_mark);
        self.null_values = self.null_values.take().or_else(|| other.null_values.clone());
    }

    pub(crate) fn parse_delimiter(text: &str) -> Result<u8> {
        match text.as_bytes() {
            br"\t" | b"tab" => Ok(b'\t'),
            [byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Ok(*byte),
            _ => Err(Error::usage(format_args!("{} cannot be a delimiter", quoted(text)))
                .advise(r"give one ASCII character, or \t, to --delimiter or DATASEMVER_CSV_DELIMITER")),
        }
    }
}
