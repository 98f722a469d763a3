//! One side of a comparison, opened: data, or a stored profile.

use super::Options;
use crate::error::{Error, Result};
use crate::execution::engine::Backend;
use crate::execution::profiler::{RowWatcher, collect};
use crate::model::ReadNote;
use crate::model::{ColumnProfile, Profile};
use crate::source;
use crate::source::{Dataset, Opened, Source};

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
        Ok(match source::open(source, &options.read)? {
            Opened::Dataset(table) => Self::Data { table, note: None },
            Opened::Profile(text) => {
                let profile = Profile::from_json(&String::from_utf8_lossy(&text)).map_err(|error| error.of(source))?;
                Self::Stored(Box::new(Profile { source: source.to_string(), ..profile }))
            }
        })
    }

    pub fn table(&self) -> Result<&Dataset> {
        match self {
            Self::Data { table, .. } => Ok(table),
            Self::Stored(profile) => Err(has_no_rows(profile)),
        }
    }

    /// Profiles it alone, with no rows to be aligned afterwards.
    pub fn profile(&mut self, options: &Options) -> Result<Profile> {
        let backend = options.engine.start(options.duckdb_memory_limit.as_deref())?;
        self.profile_with(options, &*backend, None)
    }

    pub(super) fn profile_with(
        &mut self,
        options: &Options,
        backend: &dyn Backend,
        watcher: Option<&dyn RowWatcher>,
    ) -> Result<Profile> {
        let profile = match self {
            Self::Stored(profile) => (**profile).clone(),
            Self::Data { table, note } => {
                if options.schema_only
                    && let Some(footer) = table.footer()?
                {
                    return Ok(Profile::from_footer(table.name(), table.format(), footer));
                }
                let mut profile = collect(table, options.engine, backend, watcher)?;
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
    pub fn adopt_date_order(&mut self, own: &Profile, other: &Profile) -> bool {
        let Self::Data { table, note } = self else { return false };
        let order_of = |column: &ColumnProfile| column.date_spelling?.order();
        let proven = own.columns.iter().filter(|column| column.date_order_assumed).find_map(|assumed| {
            let known =
                other.columns.iter().find(|column| column.name == assumed.name && !column.date_order_assumed)?;
            order_of(known).filter(|order| Some(*order) != order_of(assumed))
        });
        let Some(order) = proven else { return false };
        table.reconsider(|options| options.date_order = Some(order));
        *note = Some(ReadNote::DateOrderOfOtherVersion(order));
        true
    }
}
