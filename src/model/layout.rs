//! What a text file looks like, apart from its data.

use serde::{Deserialize, Serialize};

use super::value::number::DecimalMark;

/// How a text file is laid out. None of it is data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub delimiter: Option<char>,
    pub encoding: String,
    pub decimal_mark: Option<DecimalMark>,
    pub grouped_digits: Option<bool>,
}
