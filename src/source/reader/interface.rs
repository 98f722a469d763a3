//! The trait that every format, database and folder implements. Nothing above it knows how rows are stored.

use hashbrown::HashMap;

use super::batch::Tasks;
use crate::error::Result;
use crate::model::value::number::DecimalMark;
use crate::model::value::time::DateOrder;
use crate::model::{Footer, Format, Layout, Margins, Precedent, ReadNote, SetAside};
use crate::source::options::ReadOptions;

/// Of a dataset in many files, so many are prepared at a time.
pub(in crate::source) const PARTS_AHEAD: usize = 8;

pub(in crate::source) trait Reader: Send + Sync {
    /// Starts again from the first row. There is always a task, even with no rows, to carry the
    /// columns; and every pass cuts the same batches.
    fn tasks(&self) -> Result<Tasks<'_>>;

    fn info(&self) -> SourceInfo;

    /// Its first rows will be read soon, so a remote store may start to fetch them.
    fn prepare(&self) {}

    /// Drops whichever of its own guesses made it return [`WrongGuess`](super::Halt::WrongGuess). False if none did.
    fn revise(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// What it decided about the edges of its table. Complete after a pass.
    fn margins(&self) -> Margins {
        Margins::default()
    }

    /// After a pass, tries what was decided for the other version. False if that changes nothing.
    fn follow(&mut self, _precedent: &Precedent) -> Result<bool> {
        Ok(false)
    }

    /// Learns of options that the other version has changed.
    fn reconsider(&mut self, _options: &ReadOptions) {}

    /// What can be known without reading any rows.
    fn footer(&self) -> Option<Footer> {
        None
    }
}

/// Facts about a source as a whole.
#[derive(Debug, Clone, Default)]
pub(in crate::source) struct SourceInfo {
    /// Sources of one format can express the same types.
    pub format: Format,
    pub layout: Option<Layout>,
    /// Whether the way that dates are written is the source's own, and not ours.
    pub spells_dates: bool,
    /// Set where the format leaves no doubt.
    pub decimal_mark: Option<DecimalMark>,
    /// Set where rows that are left out show it.
    pub date_order: Option<DateOrder>,
    /// The names of columns that it has and does not yield, since they are not wanted.
    pub left_out: Vec<String>,
    /// By name, what tells a column in every version of its table, whatever it is called there.
    pub column_ids: HashMap<String, String>,
    /// By name, where each column is in its worksheet, from 0. Empty for any other source.
    pub sheet_columns: HashMap<String, u32>,
    pub notes: Vec<ReadNote>,
    /// Each has a note too.
    pub set_aside: Vec<SetAside>,
}
