//! Turns `--bounded` into a filter where both versions are in databases, so that only the window is fetched.

use std::cmp::Ordering;

use super::Options;
use crate::error::Result;
use crate::model::value::literal::order;
use crate::model::{Filter, Side};
use crate::source::{Greatest, Source, greatest_value};

/// The options with the window among their filter. `None` if only the rows can show where it is.
pub(super) fn narrow(sources: [&Source; 2], options: &Options) -> Result<Option<Options>> {
    let (Some(cursor), Some(window)) = (&options.rows.cursor, &options.rows.bounded) else { return Ok(None) };
    // A profile that may be stored must be of the whole.
    if options.offers_profiles || !sources.iter().all(|source| source.is_in_database()) {
        return Ok(None);
    }
    let name = format!("\"{}\"", cursor.replace('"', "\"\""));
    let with_cursor = with_filter(options, format!("{name} is not null").parse()?);

    let mut values = Vec::new();
    for (side, source) in Side::BOTH.into_iter().zip(sources) {
        let read = with_cursor.for_side(side).read;
        let Some(column) = read.scope.filter.as_ref().and_then(|filter| filter.columns().first()) else {
            return Ok(None);
        };
        match greatest_value(source, column, &read)? {
            Greatest::Value(value) => values.push(value),
            Greatest::NoValue => {}
            Greatest::Unknown => return Ok(None),
        }
    }
    // A cursor of the wrong type is reported where the rows are compared.
    let cells: Option<Vec<_>> = values.iter().map(|value| value.as_cell(window.family())).collect();
    let greatest = cells.into_iter().flatten().max_by(|a, b| order(*a, *b).unwrap_or(Ordering::Equal));
    let Some(start) = greatest.and_then(|greatest| window.start(greatest)) else { return Ok(None) };
    Ok(Some(with_filter(options, format!("{name} >= {start}").parse()?)))
}

/// The columns of `filter` come first.
fn with_filter(options: &Options, filter: Filter) -> Options {
    let mut options = options.clone();
    options.scope.filter = Some(match &options.scope.filter {
        Some(own) => filter.and(own),
        None => filter,
    });
    options
}
