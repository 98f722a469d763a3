//! Resolves the options against both sides' columns.

use super::RowOptions;
use super::lens::Lens;
use super::tolerance::{Bounds, Class, Target, no_relative_time};
use crate::error::{Error, Result};
use crate::model::value::{Family, LogicalType, Typing};
use crate::model::{Pair, Pairing, Side, View};
use crate::source::{Dataset, Variant};
use crate::text::quoted;

/// How one side's column is read.
#[derive(Debug, Clone)]
pub(super) struct Reading {
    pub view: View,
    pub lens: Lens,
    /// The type that its values are spelled as.
    pub logical: LogicalType,
    /// A double or a 64-bit integer cannot hold every value.
    pub needs_text: bool,
    pub nanos_per_tick: Option<i64>,
}

#[derive(Debug, Clone)]
pub(super) struct Field {
    pub name: String,
    /// By [`Side`]. A column that was added or removed has one.
    pub sides: [Option<Reading>; 2],
    pub bounds: Bounds,
}

impl Field {
    pub fn on(&self, side: Side) -> Option<&Reading> {
        self.sides[side as usize].as_ref()
    }

    pub fn logical(&self, side: Side) -> &LogicalType {
        self.on(side).map_or(&LogicalType::Null, |reading| &reading.logical)
    }
}

/// The layout of a record: the key, then the compared columns, then those that are only shown.
#[derive(Debug, Clone)]
pub(super) struct RecordLayout {
    pub fields: Vec<Field>,
    /// Without a key, every compared column counts as part of it.
    pub key_end: usize,
    pub compared_end: usize,
    pub is_keyed: bool,
    /// The cursor, with the window's distance as its bound.
    pub cursor: Option<Field>,
}

impl RecordLayout {
    pub fn new(options: &RowOptions, pairing: &Pairing<'_>, tables: [&Dataset; 2]) -> Result<Self> {
        let mut key: Vec<usize> = Vec::new();
        for name in &options.key {
            let index = pairing.find_shared(name).map_err(|error| error.of("--key"))?;
            if options.exclude.iter().any(|excluded| pairing.pairs[index].is_named(excluded)) {
                return Err(Error::usage(format_args!("{} is part of the key", quoted(name)))
                    .of("--exclude")
                    .advise("a key is always compared; leave it out of one of the two"));
            }
            key.extend((!key.contains(&index)).then_some(index));
        }
        check_tolerances(options, pairing, &key)?;

        let (mut compared, mut shown) = (Vec::new(), Vec::new());
        for (_, pair) in pairing.pairs.iter().enumerate().filter(|(index, _)| !key.contains(index)) {
            let is_excluded = options.exclude.iter().any(|name| pair.is_named(name));
            if is_excluded { &mut shown } else { &mut compared }
                .push(Field { bounds: bounds(options, pair), ..shared(pair, tables) });
        }
        for (side, columns) in [(Side::Old, &pairing.removed), (Side::New, &pairing.added)] {
            for (index, column) in columns {
                let (view, mut sides) = (View { column: *index, untyped: false }, [None, None]);
                let variant = tables[side as usize].variant(view);
                sides[side as usize] = Some(reading(view, variant, variant));
                shown.push(Field { name: column.name.clone(), sides, bounds: Bounds::default() });
            }
        }
        let compared_end = key.len() + compared.len();
        Ok(Self {
            fields: key
                .iter()
                .map(|index| shared(&pairing.pairs[*index], tables))
                .chain(compared)
                .chain(shown)
                .collect(),
            key_end: if key.is_empty() { compared_end } else { key.len() },
            compared_end,
            is_keyed: !key.is_empty(),
            cursor: cursor(options, pairing, tables)?,
        })
    }

    pub fn key(&self) -> &[Field] {
        &self.fields[..self.key_end]
    }

    pub fn compared(&self) -> &[Field] {
        &self.fields[self.key_end..self.compared_end]
    }

    /// Whether rows are compared just as the profiler hashes them.
    pub fn is_plain(&self) -> bool {
        let mut readings = self.fields.iter().flat_map(|field| field.sides.iter().flatten());
        self.compared_end == self.fields.len()
            && self.cursor.is_none()
            && readings.all(|reading| reading.lens == Lens::Plain && !reading.view.untyped)
    }
}

fn reading(view: View, own: &Variant, other: &Variant) -> Reading {
    let lens = Lens::between(own, other);
    let logical = if lens.parses_text() { other } else { own }.logical.clone();
    Reading {
        view,
        lens,
        logical,
        needs_text: lens.parses_text() || own.is_exact(),
        nanos_per_tick: own.nanos_per_tick(),
    }
}

fn shared(pair: &Pair<'_>, [old, new]: [&Dataset; 2]) -> Field {
    let (old, new) = (old.variant(pair.old_view), new.variant(pair.new_view));
    let sides = [reading(pair.old_view, old, new), reading(pair.new_view, new, old)];
    Field { name: pair.name().into(), sides: sides.map(Some), bounds: Bounds::default() }
}

fn is_of(pair: &Pair<'_>, family: Family) -> bool {
    pair.old.logical.family() == family || pair.new.logical.family() == family
}

fn is_in(pair: &Pair<'_>, class: Class) -> bool {
    let has = |class| {
        [pair.old, pair.new].iter().any(|column| match column.logical {
            LogicalType::Int { .. } => class == Class::Integer,
            LogicalType::Decimal { .. } | LogicalType::Numeric => class == Class::Decimal,
            LogicalType::Float { .. } => {
                class == Class::Float || (class == Class::Decimal && column.typing != Typing::Declared)
            }
            LogicalType::Date | LogicalType::Timestamp { .. } => class == Class::Timestamp,
            _ => false,
        })
    };
    has(class) && !(class == Class::Integer && (has(Class::Decimal) || has(Class::Float)))
}

/// Column beats type beats global, and among equals the last one given wins.
fn bounds(options: &RowOptions, pair: &Pair<'_>) -> Bounds {
    let rank = |target: &Target| match target {
        Target::Numbers => is_of(pair, Family::Number).then_some(0),
        Target::Type(class) => is_in(pair, *class).then_some(1),
        Target::Column(name) => pair.is_named(name).then_some(2),
    };
    let [absolute, relative] = [false, true].map(|is_relative| {
        let fitting = options
            .tolerances
            .iter()
            .filter(|tolerance| tolerance.is_relative == is_relative && rank(&tolerance.target).is_some());
        fitting
            .max_by_key(|tolerance| rank(&tolerance.target))
            .map(|tolerance| tolerance.amount.clone())
            .unwrap_or_default()
    });
    Bounds { absolute, relative }
}

fn check_tolerances(options: &RowOptions, pairing: &Pairing<'_>, key: &[usize]) -> Result<()> {
    for tolerance in &options.tolerances {
        let Target::Column(name) = &tolerance.target else { continue };
        let option = if tolerance.is_relative { "--rel-tolerance" } else { "--abs-tolerance" };
        let index = pairing.find_shared(name).map_err(|error| error.of(option))?;
        let pair = &pairing.pairs[index];
        let error = if key.contains(&index) {
            Error::usage(format_args!("{} is part of the key", quoted(name)))
                .advise("keys are matched exactly; leave this tolerance out")
        } else if is_of(pair, Family::Time) && tolerance.is_relative {
            no_relative_time()
        } else if [Family::Number, Family::Time, Family::Null].into_iter().any(|family| is_of(pair, family)) {
            continue;
        } else {
            Error::usage(format_args!("{} holds neither numbers nor times", quoted(name)))
                .advise("--exclude leaves a column's values out")
        };
        return Err(error.of(option));
    }
    Ok(())
}

fn cursor(options: &RowOptions, pairing: &Pairing<'_>, tables: [&Dataset; 2]) -> Result<Option<Field>> {
    let Some(name) = &options.cursor else { return Ok(None) };
    let pair = &pairing.pairs[pairing.find_shared(name).map_err(|error| error.of("--cursor"))?];
    let Some(window) = &options.bounded else { return Ok(None) };
    let wanted = if window.is_duration { Family::Time } else { Family::Number };
    if let Some(unfit) =
        [pair.old, pair.new].iter().find(|column| ![wanted, Family::Null].contains(&column.logical.family()))
    {
        let error = Error::usage(format_args!(
            "{window} does not measure the cursor {}, which is of type {}",
            quoted(name),
            unfit.logical
        ));
        return Err(error.of("--bounded").advise("a time cursor takes 14d, 6h or 30m, and a numeric one a number"));
    }
    Ok(Some(Field {
        bounds: Bounds { absolute: window.distance.clone(), ..Bounds::default() },
        ..shared(pair, tables)
    }))
}
