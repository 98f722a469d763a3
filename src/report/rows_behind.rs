//! Which of the differing rows a finding is about.

use super::Report;
use crate::execution::rows::{CellTest, RowDiff, RowFilter, RowKind, RowQuery, RowTest, Sort};
use crate::model::value::Family;
use crate::model::{BatchFault, Change, ChangeKind, ColumnProfile, Evidence, Side};
use crate::text::{printable, quoted, some_quoted};

pub(crate) struct RowsBehind {
    pub query: RowQuery,
    /// The query's tests in words. Empty if it has none.
    pub label: String,
    /// The place of the finding's column among those of the rows.
    pub column: Option<usize>,
}

impl Report {
    /// `None` where no rows are at hand, or the finding is about none.
    pub(crate) fn rows_behind(&self, change: &Change) -> Option<RowsBehind> {
        let rows = self.rows_to_browse()?;
        let Some(name) = change.column.as_ref().or(change.also_about.first()) else {
            if matches!(change.evidence, Evidence::Repeats { .. }) {
                return Some(among_the_new(None));
            }
            let query = RowQuery { filter: of_dataset(change)?, ..RowQuery::default() };
            return Some(RowsBehind { query, label: String::new(), column: None });
        };
        let old = self.columns.iter().find(|column| column.name == *name).and_then(|column| column.old.as_ref());
        let subject = Subject { rows, name, place: rows.columns().position(|known| known == name)?, old };
        if matches!(change.evidence, Evidence::Repeats { .. }) {
            return Some(among_the_new(Some(subject.place)));
        }
        subject.by_evidence(change).or_else(|| subject.by_difference(change.kind))
    }
}

/// What a row repeats may be an equal row, which is not at hand. So the repeats are not told from the other new values.
fn among_the_new(column: Option<usize>) -> RowsBehind {
    let tests = match column {
        Some(column) => {
            vec![RowTest::Touches(column), RowTest::Cell { column, side: Some(Side::New), test: CellTest::Any }]
        }
        None => vec![RowTest::Kind(RowKind::Added)],
    };
    let sort = column.map(|column| Sort { column, by_difference: false, is_descending: false });
    RowsBehind {
        query: RowQuery { filter: RowFilter::All, tests, sort },
        label: "all that is new, which includes the repeats".into(),
        column,
    }
}

fn of_dataset(change: &Change) -> Option<RowFilter> {
    let kind = match change.kind {
        ChangeKind::RowsModified | ChangeKind::RowsCleaned => RowKind::Changed,
        ChangeKind::RowCountIncreased => RowKind::Added,
        ChangeKind::RowCountDecreased | ChangeKind::HistoryLost => RowKind::Removed,
        ChangeKind::RowsReplaced if change.metric("rows_removed") > Some(0.0) => RowKind::Removed,
        ChangeKind::RowsReplaced => RowKind::Added,
        ChangeKind::ValuesChanged => return Some(RowFilter::All),
        _ => return None,
    };
    Some(RowFilter::Kind(kind))
}

/// The column that a finding is about.
struct Subject<'a> {
    rows: &'a RowDiff,
    name: &'a str,
    place: usize,
    old: Option<&'a ColumnProfile>,
}

impl Subject<'_> {
    /// For a finding that names values.
    fn by_evidence(&self, change: &Change) -> Option<RowsBehind> {
        const ALL: RowFilter = RowFilter::All;
        const ADDED: RowFilter = RowFilter::Kind(RowKind::Added);
        const REMOVED: RowFilter = RowFilter::Kind(RowKind::Removed);
        let among = |labels: &[String]| CellTest::Among(labels.iter().cloned().collect());
        let (filter, side, test, predicate) = match &change.evidence {
            Evidence::LabelsLost(labels) => (ALL, Side::Old, among(labels), format!("was {}", some_quoted(labels))),
            Evidence::LabelsGained(labels) => (ALL, Side::New, among(labels), format!("is {}", some_quoted(labels))),
            Evidence::Series { labels, .. } => {
                (REMOVED, Side::Old, among(labels), format!("was {}", some_quoted(labels)))
            }
            Evidence::Mapping(mapping) => {
                let labels: Vec<String> = mapping.iter().map(|(old, _)| old.clone()).collect();
                (ALL, Side::Old, among(&labels), format!("was {}", some_quoted(&labels)))
            }
            Evidence::Periods(span) => (REMOVED, Side::Old, CellTest::InPeriods(span.clone()), format!("was {span}")),
            Evidence::NullShare { old, new } if new < old => (ALL, Side::Old, CellTest::IsGap, "was empty".into()),
            Evidence::NullShare { .. } => (ALL, Side::New, CellTest::IsGap, "is empty".into()),
            Evidence::Outliers { .. } => {
                let (old, (least, most)) = self.old.zip(self.old?.range)?;
                (
                    ALL,
                    Side::New,
                    CellTest::Outside(least, most),
                    format!("is outside {} to {}", old.spell(least), old.spell(most)),
                )
            }
            Evidence::Extended { old_maximum, .. } => {
                let test = CellTest::Outside(f64::NEG_INFINITY, *old_maximum);
                (ALL, Side::New, test, format!("is after {}", self.old?.spell(*old_maximum)))
            }
            Evidence::BadBatch { how: BatchFault::Emptied, .. } => {
                (ADDED, Side::New, CellTest::IsGap, "is empty".into())
            }
            Evidence::BadBatch { how: BatchFault::Format, example: Some(shape), .. } => {
                (ADDED, Side::New, CellTest::HasShape(shape.clone()), format!("has the shape {}", quoted(shape)))
            }
            Evidence::BadBatch { example: Some(value), .. } => {
                (ADDED, Side::New, among(std::slice::from_ref(value)), format!("is {}", quoted(value)))
            }
            Evidence::TextFormat { old, new } if self.had_shape(old) => {
                (ALL, Side::New, CellTest::HasShape(new.clone()), format!("has the shape {}", quoted(new)))
            }
            Evidence::Retyped { old, new } if old.family() != Family::Text && new.family() == Family::Text => {
                (ALL, Side::New, CellTest::IsText, format!("is no {old}"))
            }
            _ if change.kind == ChangeKind::ColumnEmptied => (ALL, Side::New, CellTest::IsGap, "is empty".into()),
            _ => return None,
        };
        let tests = vec![RowTest::Touches(self.place), RowTest::Cell { column: self.place, side: Some(side), test }];
        let label = format!("{} {predicate}", printable(self.name));
        Some(RowsBehind { query: RowQuery { filter, tests, sort: None }, label, column: Some(self.place) })
    }

    fn had_shape(&self, shape: &str) -> bool {
        self.old
            .and_then(|old| old.text.as_ref())
            .is_some_and(|text| text.shapes.top.iter().any(|(known, _)| known == shape))
    }

    /// The rows that changed in it, those that moved furthest first, or else the rows that came and went.
    fn by_difference(&self, kind: ChangeKind) -> Option<RowsBehind> {
        let changed = RowFilter::Column(self.place);
        let is_measured = self.old.is_some_and(|old| matches!(old.family(), Family::Number | Family::Time));
        let query = match kind {
            ChangeKind::AddedRowsDiffer => RowQuery { filter: RowFilter::Kind(RowKind::Added), ..RowQuery::default() },
            _ if self.rows.count(changed) > 0 => {
                let sort = is_measured.then_some(Sort { column: self.place, by_difference: true, is_descending: true });
                RowQuery { filter: changed, tests: Vec::new(), sort }
            }
            _ if is_about_the_schema(kind) => return None,
            _ => RowQuery { tests: vec![RowTest::Touches(self.place)], ..RowQuery::default() },
        };
        let label = if query.tests.is_empty() { "" } else { "the rows that came or went" };
        Some(RowsBehind { query, label: label.into(), column: Some(self.place) })
    }
}

pub(crate) fn is_about_the_schema(kind: ChangeKind) -> bool {
    use ChangeKind::*;
    matches!(
        kind,
        ColumnRemoved
            | ColumnAdded
            | RequiredColumnAdded
            | ColumnRenamed
            | ColumnsReordered
            | TypeChangedCompatible
            | NullabilityRelaxed
    )
}
