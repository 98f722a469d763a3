//! What each finding means, for `datasemver explain` and the manual.

use std::fmt::Write;

use super::condition::THRESHOLDS;
use super::{Condition, Rules, Selector};
use crate::error::Result;
use crate::model::{Change, ChangeKind};

pub(crate) struct Explanation {
    pub selector: Selector,
    pub meaning: &'static str,
    pub consequence: &'static str,
}

impl Explanation {
    pub fn thresholds(&self) -> impl Iterator<Item = Condition> {
        THRESHOLDS.into_iter().filter(|condition| condition.selector == self.selector)
    }

    /// Its severity under the bundled rules of this name, thresholds included.
    pub fn severity_under(&self, rules: &Rules) -> String {
        let Selector::Kind(kind) = self.selector else {
            let rule = rules.list.iter().find(|rule| rule.condition.selector == self.selector);
            return rule.map_or("that of its kind", |rule| rule.heading()).into();
        };
        let base = rules.classify(Change::of_dataset(kind, String::new())).severity();
        let mut text = base.map_or("unclassified".into(), |severity| severity.to_string());
        let mut raising =
            rules.list.iter().filter(|rule| rule.condition.selector == self.selector && rule.severity > base);
        if let Some(rule) = raising.next() {
            let _ = write!(
                text,
                "; {} if `{}: {}`",
                rule.heading(),
                rule.condition.name,
                rule.threshold.unwrap_or_default()
            );
            if rule.beyond_chance {
                text.push_str(", beyond chance");
            }
        }
        text
    }

    /// A rules file that overrules the default.
    pub fn example(&self) -> String {
        use ChangeKind as Kind;
        let Selector::Kind(kind) = self.selector else {
            return format!("extends: default\nminor:\n  - {}: {{columns: [my_column]}}", self.selector.id());
        };
        let of_dataset = [
            Kind::RowCountIncreased,
            Kind::RowCountDecreased,
            Kind::ColumnsReordered,
            Kind::LayoutChanged,
            Kind::RowsModified,
            Kind::RowsReplaced,
            Kind::RowsCleaned,
            Kind::RowsDuplicated,
            Kind::HistoryLost,
            Kind::WindowMoved,
        ];
        let scope = if of_dataset.contains(&kind) { "" } else { ": {columns: [my_column]}" };
        format!("extends: default\nignore:\n  - {kind}{scope}")
    }
}

pub(crate) fn explain(selector: Selector) -> Explanation {
    let (meaning, consequence) = match selector {
        Selector::Kind(kind) => meaning_and_consequence(kind),
        Selector::ExplainedByUpdate => (
            "Any finding on a whole column that a routine update accounts for: rows came, went or moved as they usually do.",
            "A season or a trend moves a column's figures with no break. A model that was fitted to the old figures may still be off.",
        ),
    };
    Explanation { selector, meaning, consequence }
}

fn meaning_and_consequence(kind: ChangeKind) -> (&'static str, &'static str) {
    use ChangeKind as Kind;
    match kind {
        Kind::ColumnRemoved => {
            ("A column is gone, and no new column holds its values.", "Every query and script that names it fails.")
        }
        Kind::ColumnAdded => (
            "There is a new column.",
            "Readers that select by name are safe. Those that load into a fixed table need the column too.",
        ),
        Kind::ColumnRenamed => (
            "A column has another name: its values show it, or a similar name over similar values does.",
            "To a consumer it is a removal: whatever uses the old name fails.",
        ),
        Kind::ColumnsSwapped => (
            "Two or more columns hold each other's values.",
            "Nothing fails, and every result that uses them is wrong.",
        ),
        Kind::ColumnsReordered => (
            "The columns of both versions stand in another order.",
            "Readers that go by position get the wrong column.",
        ),
        Kind::TypeChangedIncompatible => (
            "A column's type is of another family, a declared type was narrowed, or a time zone was dropped or changed.",
            "Loads fail, or values are cast, cut or moved by hours without a word.",
        ),
        Kind::TypeChangedCompatible => (
            "A type was widened, such as int32 to int64 or date to timestamp, or a column of inferred floats now holds only whole numbers.",
            "Every old value still fits. Strictly typed readers may need the new type.",
        ),
        Kind::NullabilityRelaxed => (
            "A column that was declared required may now be null.",
            "Code that never checked for nulls may meet one in a later version.",
        ),
        Kind::FormatChanged => (
            "Most values of a text column have another shape than before, its values were cut short or all made one, or the dates or timestamps of a text file are spelled another way.",
            "Parsers, patterns and joins on the column stop matching.",
        ),
        Kind::RowCountIncreased => ("There are more rows.", "Totals grow. A sudden jump can be a load that ran twice."),
        Kind::RowCountDecreased => (
            "There are fewer rows.",
            "Totals shrink and references dangle. A large loss is often an export that stopped early.",
        ),
        Kind::NullsIntroduced => (
            "A column's share of nulls rose by a point or more, or its first null came.",
            "Averages, joins and filters leave those rows out.",
        ),
        Kind::NullsFixed => (
            "A column's share of nulls fell by a point or more, or its last null went.",
            "Results become more complete. Check that the gaps were not filled with a placeholder.",
        ),
        Kind::NewCategoryAdded => (
            "A column of up to 200 labels, or of a few integer codes, has a value that it did not have.",
            "Lookups, CASE expressions and encoders do not know it.",
        ),
        Kind::CategoryRemoved => ("A label or code no longer occurs.", "Filters on it come back empty."),
        Kind::CategoryBalanceShift => (
            "The shares of a column's labels moved: a population stability index (psi) of 0.1 or more, and beyond chance.",
            "Models and reports that were fitted to the old mix are off.",
        ),
        Kind::DistributionShift => (
            "A number or time column is distributed differently: a Kolmogorov–Smirnov distance of 0.1 or more, and beyond chance. Identifiers are not tested.",
            "Thresholds, models and comparisons with earlier figures no longer hold.",
        ),
        Kind::ValuesRescaled => (
            "A column holds the same values times one factor, or timestamps moved by one time-zone offset while other columns stayed.",
            "The unit changed and the name did not, so every figure derived from it is wrong.",
        ),
        Kind::OutliersIntroduced => (
            "1% or more of a column's values lie far outside its old range, or outside it on one placeholder such as -1 or -999, beyond chance.",
            "Sums and means are thrown off, while most rows look right.",
        ),
        Kind::PeriodExtended => (
            "A time column keeps its history and runs on: rows were appended.",
            "Nothing old has moved. Reports over all time now cover more.",
        ),
        Kind::MinorStatChange => (
            "A column's mean moved by more than 1%, with no shift of its distribution.",
            "Published figures change a little.",
        ),
        Kind::CardinalityChanged => (
            "The share of a column's values that are distinct moved by 10 points or more.",
            "Groupings get finer or coarser, and joins match more or fewer rows.",
        ),
        Kind::UniquenessLost => {
            ("An identifier that was unique now repeats.", "Joins on it multiply rows, and totals count them twice.")
        }
        Kind::ValuesChanged => (
            "Without a row comparison: a column's values differ, or which values share a row, and no other finding says so.",
            "The data is not what it was, so it needs a version of its own. --key shows the rows.",
        ),
        Kind::RowsModified => (
            "Rows with the same key hold other values.",
            "History was rewritten: copies and cached results are out of date.",
        ),
        Kind::RowsReplaced => (
            "Rows came or went: their keys, or without a key their whole content, are in one version only.",
            "References to the removed rows dangle, even if the row count is the same.",
        ),
        Kind::RowsCleaned => (
            "Rows with the same key differ only in gaps that were filled or padding that was removed.",
            "No value that was there has changed.",
        ),
        Kind::LayoutChanged => (
            "A text file has another delimiter, encoding or notation of numbers.",
            "The data is the same, but readers with fixed settings misread it.",
        ),
        Kind::RequiredColumnAdded => (
            "A contract has a new column that may not be null. Only `contract diff` finds this.",
            "Whatever writes the table without that column now fails.",
        ),
        Kind::GuaranteeWithdrawn => (
            "A contract promises less: a check is gone or looser, or the table moved. Only `contract diff` finds this.",
            "Consumers may now meet values that they were told would never come.",
        ),
        Kind::GuaranteeAdded => (
            "A contract promises more: a check is new or tighter. Only `contract diff` finds this.",
            "Consumers can rely on more, and lose nothing.",
        ),
        Kind::AddedRowsDiffer => (
            "In one column, the added rows are in another unit, a placeholder, emptied, respelled, of another format or another column's values. `details.how` says which.",
            "The latest rows are wrong, and too few to show in any figure over the whole column.",
        ),
        Kind::RowsDuplicated => (
            "Whole rows or keys repeat where they did not: a batch was loaded twice.",
            "Totals count those rows twice, and joins multiply them.",
        ),
        Kind::ValuesMisjoined => (
            "A column has its old values, on other rows.",
            "Every statistic of the column is as it was, and every row is wrong.",
        ),
        Kind::LabelsRecoded => (
            "The labels of the kept rows went through a mapping, which is shown.",
            "Filters and lookups find nothing, or the wrong rows.",
        ),
        Kind::HistoryLost => (
            "Whole periods are gone from the middle of the past, or any row is gone from an update that was declared an append.",
            "Reports on those periods come back empty or too low.",
        ),
        Kind::SeriesLost => (
            "A label that ran through the periods, and had at least 2% of the rows, has none left.",
            "Totals over all series fall, in the past too.",
        ),
        Kind::ColumnEmptied => (
            "A column that had values has none, however few it had.",
            "It is as good as removed, and nothing fails to say so.",
        ),
        Kind::WindowMoved => (
            "The oldest periods went as new ones came.",
            "Whoever needs the dropped periods must keep an earlier version.",
        ),
        Kind::PrecisionLost => (
            "The values of the kept rows were rounded, or their times cut.",
            "Sums drift a little, and values that differed may now be equal.",
        ),
    }
}

/// The tables of `docs/rules.md`.
pub(crate) fn reference() -> Result<String> {
    let bundled = Rules::BUNDLED.iter().map(|name| Rules::bundled(name)).collect::<Result<Vec<_>>>()?;
    let mut text =
        String::from("| Finding | Meaning | default | strict | lenient |\n| --- | --- | --- | --- | --- |\n");
    for explanation in Selector::all().map(explain) {
        let severities: Vec<_> = bundled.iter().map(|rules| explanation.severity_under(rules)).collect();
        let _ = writeln!(
            text,
            "| `{}` | {} | {} |",
            explanation.selector.id(),
            explanation.meaning,
            severities.join(" | ")
        );
    }
    text.push_str("\n| Threshold rule | On the finding | Compares |\n| --- | --- | --- |\n");
    for condition in THRESHOLDS {
        let _ = writeln!(
            text,
            "| `{}` | `{}` | `{}`: {} |",
            condition.name,
            condition.selector.id(),
            condition.metric.unwrap_or_default(),
            condition.unit
        );
    }
    Ok(text)
}
