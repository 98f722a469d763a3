//! What a CSV of a text column would be read as, so that a table compares with its own export.

use super::values::Counted;
use super::viewed::Viewed;
use crate::error::Result;
use crate::model::value::{Family, LogicalType, NULL_WORDS, Typing};
use crate::model::{ColumnProfile, View};
use crate::source::{ClusterCell, ClusterTable, Dataset, Reading};

/// So many rows show how numbers or dates are dressed.
const ROWS_TO_GUESS_FROM: u64 = 200;

/// The words that are null in this dataset's untyped text.
pub(in crate::execution) fn null_words(dataset: &Dataset) -> Vec<String> {
    dataset.chosen_null_words().map_or_else(|| NULL_WORDS.map(String::from).into(), Vec::from)
}

/// `None` if it would be the same text.
pub(super) fn view_of(stated: &Viewed, counted: &Counted, dataset: &Dataset, table: &ClusterTable) -> Option<Viewed> {
    let mut null_words = null_words(dataset);
    let count_nulls = |words: &[String]| -> u64 {
        let spelled = counted.words().filter(|(word, _)| words.iter().any(|null| null == word));
        counted.of_kind("blank") + spelled.map(|(_, count)| count).sum::<u64>()
    };
    let values = stated.profile.values() - count_nulls(&null_words);
    let are_all = |kinds: &[&str]| kinds.iter().map(|kind| counted.of_kind(kind)).sum::<u64>() == values;
    let types: [(&[&str], LogicalType); 7] = [
        (&[], LogicalType::Null),
        (&["bool"], LogicalType::Bool),
        (&["integer"], LogicalType::INT64),
        (&["integer", "number"], LogicalType::FLOAT64),
        (&["date"], LogicalType::Date),
        (&["date", "timestamp"], LogicalType::timestamp(None)),
        (&["zoned"], LogicalType::timestamp(Some("UTC"))),
    ];
    let logical =
        types.into_iter().find(|(kinds, _)| are_all(kinds)).map_or(LogicalType::STRING, |(_, logical)| logical);

    let family = logical.family();
    // Among short codes, `NA` is one too.
    if family == Family::Text && dataset.chosen_null_words().is_none() && counted.of_kind("code") * 2 > values {
        null_words.retain(|word| word != "NA");
    }
    let spelled_nulls = count_nulls(&null_words);
    if spelled_nulls == 0 && matches!(family, Family::Text | Family::Null) {
        return None;
    }
    let bare = ColumnProfile::bare(stated.profile.name.clone(), logical, Typing::Inferred, stated.profile.rows);
    Some(Viewed {
        view: View { untyped: true, ..stated.view },
        cell: table.cell(stated.view.column, &Reading::Untyped { family, null_words }),
        profile: ColumnProfile { spelled_nulls, required: stated.profile.required, ..bare },
    })
}

/// Whether its values may be numbers or dates in a dress that the cluster is not asked to read, such as `1.234,5`.
pub(super) fn may_be_dressed(counted: &Counted) -> bool {
    let has_digit = |cell: &ClusterCell| matches!(cell, ClusterCell::Text(text) if text.contains(|letter: char| letter.is_ascii_digit()));
    counted.of_kind("text") > 0
        && counted.examples().filter(|cell| has_digit(cell)).count() * 2 >= counted.examples().count()
}

/// Gives those of the `columns` in these places that the first rows show to be dressed an untyped view with a type and
/// no values. Against a CSV, their type is then no change, and their values are reported as not compared.
pub(super) fn type_the_dressed(
    columns: &mut [ColumnProfile],
    places: &[usize],
    dataset: &Dataset,
    table: &ClusterTable,
) -> Result<()> {
    if places.is_empty() {
        return Ok(());
    }
    let first = dataset.first_rows(&table.with_columns(places), ROWS_TO_GUESS_FROM)?;
    for (place, plan) in places.iter().zip(first.columns()) {
        if let Some(variant) =
            plan.untyped.as_ref().filter(|variant| !variant.is_written_plainly() || variant.is_exact())
        {
            let column = &mut columns[*place];
            let bare = ColumnProfile::bare(column.name.clone(), variant.logical.clone(), Typing::Inferred, column.rows);
            column.untyped =
                Some(Box::new(ColumnProfile { notation: variant.written.clone(), ..bare }.without_values()));
        }
    }
    Ok(())
}
