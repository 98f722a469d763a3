//! One side of a comparison, opened: data, or a stored profile.

use super::Options;
use crate::error::{Error, Result};
use crate::execution::rows::RowOptions;
use crate::execution::{Executor, LocalExecutor};
use crate::model::value::time::DateOrder;
use crate::model::{Profile, ReadNote, Side};
use crate::settings::decode_text;
use crate::source::{self, Dataset, Opened, Source};

pub(crate) enum Subject {
    Data { table: Box<Dataset>, note: Option<ReadNote> },
    Stored(Box<Profile>),
}

pub(super) fn has_no_rows(profile: &Profile) -> Error {
    Error::usage("a profile holds no rows to compare")
        .of(profile.source())
        .advise("name the data itself, or leave out the row options")
}

impl Subject {
    pub fn open(source: &Source, options: &Options) -> Result<Self> {
        match source::open(source, &options.read)? {
            Opened::Dataset(table) => Ok(Self::Data { table, note: None }),
            Opened::Profile(bytes) => {
                let text = decode_text(&bytes).map_err(|error| error.of(source))?;
                let profile = Profile::from_json(&text).map_err(|error| error.of(source))?;
                Ok(Self::Stored(Box::new(Profile { source: source.to_string(), ..profile })))
            }
        }
    }

    /// An error for a stored profile.
    pub(super) fn require_rows(&self) -> Result<()> {
        match self {
            Self::Data { .. } => Ok(()),
            Self::Stored(profile) => Err(has_no_rows(profile)),
        }
    }

    pub(super) fn data(&self) -> Option<&Dataset> {
        match self {
            Self::Data { table, .. } => Some(table),
            Self::Stored(_) => None,
        }
    }

    /// Profiles it alone, with no rows to be aligned afterwards.
    pub fn profile(&mut self, options: &Options) -> Result<Profile> {
        let backend = options.start_engine()?;
        let no_rows = RowOptions::default();
        let mut executor = LocalExecutor::new(options.engine, &*backend, &no_rows, None, false)?;
        self.profile_with(&mut executor, Side::New, options)
    }

    pub(super) fn profile_with(
        &mut self,
        executor: &mut dyn Executor,
        side: Side,
        options: &Options,
    ) -> Result<Profile> {
        let profile = match self {
            Self::Stored(profile) => Profile::clone(profile),
            Self::Data { table, note } => {
                if options.schema_only
                    && let Some(footer) = table.footer()?
                {
                    return Ok(Profile::from_footer(table.name(), table.format(), footer));
                }
                let mut profile = executor.profile(table, side)?;
                if let Some(note) = note {
                    profile.detail.notes.add(note);
                }
                profile
            }
        };
        Ok(if options.schema_only { profile.into_schema() } else { profile })
    }

    /// Where this side's dates could be read either way and the other's cannot, the other's order
    /// is the better guess. Returns whether this side must be profiled again.
    pub(super) fn adopt_date_order(&mut self, own: &Profile, other: &Profile) -> bool {
        let Self::Data { table, note } = self else { return false };
        let Some(order) = contradicting_date_order(own, other) else { return false };
        table.reconsider(|options| options.date_order = Some(order));
        *note = Some(ReadNote::DateOrderOfOtherVersion(order));
        true
    }
}

/// An order that `other` proves of some column, and that is not the one assumed for it in `own`.
fn contradicting_date_order(own: &Profile, other: &Profile) -> Option<DateOrder> {
    for assumed in own.columns.iter().filter(|column| column.date_order_assumed) {
        let proven = other.columns.iter().find(|column| column.name == assumed.name && !column.date_order_assumed);
        if let Some(order) = proven.and_then(|column| column.date_spelling?.order())
            && assumed.date_spelling.and_then(|spelling| spelling.order()) != Some(order)
        {
            return Some(order);
        }
    }
    None
}
