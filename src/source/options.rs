use crate::progress::Progress;
use crate::value::number::DecimalMark;
use crate::value::time::DateOrder;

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
    /// Lets tests prove that no result depends on where batches are cut.
    pub(crate) batch_bytes: Option<usize>,
}
