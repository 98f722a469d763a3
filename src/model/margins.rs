//! What a reader decided about the edges of a table, so that the other version can be read alike.

use serde::{Deserialize, Serialize};

use super::Fingerprint;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Margins {
    /// Each row that was skipped right under the header.
    pub under_header: Vec<Fingerprint>,
    /// The first cell of each total and note that was skipped below the data.
    pub below_data: Vec<Fingerprint>,
    /// The last row is labelled as a total, but is no sum and was read as data.
    pub keeps_total: bool,
}

impl Margins {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// How the other version was read.
#[derive(Debug, Clone, Default)]
pub(crate) struct Precedent {
    pub names: Vec<String>,
    pub margins: Margins,
    /// It is not delimited text, so the line ends within its values are as they were written.
    pub keeps_line_ends: bool,
}
