//! One side of a comparison, opened: data, or a stored profile.

use super::placement::executor_for_one;
use super::{Options, scope};
use crate::error::{Error, Result};
use crate::execution::Executor;
use crate::model::value::Family;
use crate::model::value::time::DateOrder;
use crate::model::{ColumnProfile, Edition, Extent, Profile, ReadNote, Side};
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
        let mut read = options.read.clone();
        read.hints.keys.clone_from(&options.rows.key);
        match source::open(source, &read)? {
            Opened::Dataset(table) => Ok(Self::Data { table, note: None }),
            Opened::Profile(bytes) => {
                let text = decode_text(&bytes).map_err(|error| error.of(source))?;
                let profile = Profile::from_json(&text).map_err(|error| error.of(source))?;
                Ok(Self::Stored(Box::new(Profile { source: source.to_string(), ..profile })))
            }
        }
    }

    /// Opens both. Data is read by the edition of a profile that it is compared with, if that one can read it.
    pub(super) fn open_both(sources: [&Source; 2], options: &Options) -> Result<[Self; 2]> {
        let [for_old, for_new] = &Side::BOTH.map(|side| options.for_side(side));
        let old = Self::open(sources[0], for_old);
        if let Ok(Self::Stored(profile)) = &old {
            let new = Self::open_like(sources[1], profile, for_new)?;
            return Ok([old?, new]);
        }
        let new = Self::open(sources[1], for_new);
        match &new {
            // Standard input cannot be opened twice.
            Ok(Self::Stored(profile)) if profile.edition() < Edition::LATEST && !sources[0].is_stdin() => {
                Ok([Self::open_like(sources[0], profile, for_old)?, new?])
            }
            _ => Ok([old?, new?]),
        }
    }

    fn open_like(source: &Source, profile: &Profile, options: &Options) -> Result<Self> {
        let mut earlier = options.clone();
        earlier.read.edition = profile.edition().min(Edition::LATEST);
        match Self::open(source, &earlier) {
            Err(_) if earlier.read.edition < Edition::LATEST && !source.is_stdin() => Self::open(source, options),
            opened => opened,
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

    pub(super) fn data_mut(&mut self) -> Option<&mut Dataset> {
        match self {
            Self::Data { table, .. } => Some(table),
            Self::Stored(_) => None,
        }
    }

    /// The names of its columns that are not wanted. Complete once it is profiled.
    pub(super) fn left_out(&self, profile: &Profile) -> Vec<String> {
        match self {
            Self::Data { table, .. } => table.left_out(),
            Self::Stored(whole) => scope::left_out(whole, profile),
        }
    }

    /// Profiles it alone, with no rows to be aligned afterwards.
    pub fn profile(&mut self, options: &Options) -> Result<Profile> {
        let backend = options.start_engine()?;
        let mut executor = executor_for_one(&*backend, options)?;
        self.profile_with(&mut executor, Side::New, options)
    }

    pub(super) fn profile_with(
        &mut self,
        executor: &mut dyn Executor,
        side: Side,
        options: &Options,
    ) -> Result<Profile> {
        let profile = match self {
            Self::Stored(profile) => scope::fit(profile, side, options)?.into_owned(),
            Self::Data { table, note } => {
                if options.schema_only
                    && let Some(footer) = table.footer()?
                {
                    let profile = Profile::from_footer(table.name(), table.format(), footer);
                    return Ok(described(profile, table, options));
                }
                let mut profile = described(executor.profile(table, side)?, table, options);
                if let Some(note) = note {
                    profile.detail.notes.add(note);
                }
                profile
            }
        };
        Ok(if options.schema_only { profile.into_schema() } else { profile })
    }

    /// Under `--schema-only`, a footer may declare a field of a list that has no values, and that JSON cannot show.
    /// Against such a side, this gives the profile from the rows.
    pub(super) fn look_inside_lists(
        &mut self,
        executor: &mut dyn Executor,
        side: Side,
        [own, other]: [&Profile; 2],
    ) -> Result<Option<Profile>> {
        let Self::Data { table, .. } = self else { return Ok(None) };
        let is_from_footer = own.columns.iter().any(|column| column.list.declared.is_some())
            && own.columns.iter().all(|column| column.list.observed.is_none());
        let other_declares_none =
            other.columns.iter().any(|column| column.list.declared.is_none() && column.list.observed.is_some());
        if !(own.detail.schema_only && is_from_footer && other_declares_none) {
            return Ok(None);
        }
        Ok(Some(executor.profile(table, side)?.into_schema()))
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

/// With what its values do not show.
fn described(mut profile: Profile, table: &Dataset, options: &Options) -> Profile {
    profile.detail.extent = Extent::of(&options.scope_with_key());
    let mut ids = table.column_ids();
    for column in &mut profile.columns {
        column.id = ids.remove(&column.name);
    }
    profile
}

/// An order that `other` shows for some column, and that is not the one assumed for it in `own`.
fn contradicting_date_order(own: &Profile, other: &Profile) -> Option<DateOrder> {
    for assumed in own.columns.iter().filter(|column| column.date_order_assumed) {
        let proven = other.columns.iter().find(|column| column.name == assumed.name && !column.date_order_assumed);
        let (Some(proven), Some(order)) = (proven, assumed.date_spelling.and_then(|spelling| spelling.order())) else {
            continue;
        };
        let reversed = if order == DateOrder::DayFirst { DateOrder::MonthFirst } else { DateOrder::DayFirst };
        let is_contradicted = match proven.date_spelling.and_then(|spelling| spelling.order()) {
            Some(proven_order) => proven_order == reversed,
            None => fits_better_reversed(assumed, proven).unwrap_or(false),
        };
        if is_contradicted {
            return Some(reversed);
        }
    }
    None
}

/// Whether its first and last date come far nearer to the other version's once days and months trade places.
fn fits_better_reversed(assumed: &ColumnProfile, other: &ColumnProfile) -> Option<bool> {
    const FAR_NEARER: f64 = 4.0;
    let (first, last) = other.range.filter(|_| other.family() == Family::Time)?;
    let distance = |times: &[f64]| {
        let (least, most) =
            times.iter().fold((f64::MAX, f64::MIN), |(least, most), time| (least.min(*time), most.max(*time)));
        (least - first).abs() + (most - last).abs()
    };
    let reverse = |seconds: &f64| {
        let utc = jiff::tz::TimeZone::UTC;
        let time = utc.to_datetime(jiff::Timestamp::from_second(*seconds as i64).ok()?);
        let reversed = time.with().month(time.day()).day(time.month()).build().ok()?;
        Some(utc.to_timestamp(reversed).ok()?.as_second() as f64)
    };
    let as_read = &assumed.grid()?.values;
    let reversed: Vec<f64> = as_read.iter().map(reverse).collect::<Option<_>>()?;
    Some(distance(&reversed) * FAR_NEARER < distance(as_read))
}
