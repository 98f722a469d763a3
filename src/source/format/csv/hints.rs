//! What the options, an earlier pass and the other version say about a text.

use super::tokenizer::Quoting;
use crate::model::{Edition, Precedent};
use crate::source::ReadOptions;

/// What is known before looking.
#[derive(Debug, Clone)]
pub(super) struct Hints {
    pub forced_delimiter: Option<u8>,
    pub usual_delimiter: u8,
    pub header_row: Option<usize>,
    /// The width of a worksheet, whose rows are stored without their trailing empty cells.
    pub sheet_width: Option<usize>,
    pub edition: Edition,
    /// The usual way, until the rows show another.
    pub quoting: Quoting,
    pub precedent: Precedent,
}

impl Hints {
    pub fn new(usual_delimiter: u8, options: &ReadOptions) -> Self {
        Self {
            forced_delimiter: options.delimiter,
            usual_delimiter,
            header_row: options.header_row,
            sheet_width: None,
            edition: options.edition,
            quoting: Quoting::Doubled,
            precedent: Precedent::default(),
        }
    }
}
