//! All that a detector may look at. It is built once, and no detector can change it.

use hashbrown::HashMap;

use super::signals::{ItemChange, KeptSignals, Retyping, Signals, classify, item_changes};
use super::significance::Significance;
use crate::model::{
    AddedValues, AlignedColumn, Alignment, KeptColumn, KeptValues, Pair, Pairing, Profile, RowEvidence, Slack,
    UpdateKind, is_named_like_an_id,
};

/// What is known of the rows.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowFacts<'a> {
    /// The comparison that the user asked for.
    pub rows: Option<&'a RowEvidence>,
    pub alignment: Option<&'a Alignment>,
    pub declared: Option<UpdateKind>,
}

pub(crate) struct Context<'a> {
    pub(super) old: &'a Profile,
    pub(super) new: &'a Profile,
    pub(super) pairing: &'a Pairing<'a>,
    /// `None` unless the user asked for rows to be compared.
    pub(super) rows: Option<&'a RowEvidence>,
    /// `None` for two samples.
    pub(super) alignment: Option<&'a Alignment>,
    pub(super) declared: Option<UpdateKind>,
    /// The declared kind, or else the one that the rows show.
    pub(super) kind: UpdateKind,
    /// Some column's values are left out of the comparison.
    pub(super) skips_columns: bool,
    pub(super) significance: Significance,
    /// One for each pair, in the pairing's order.
    pub(super) columns: Vec<Column<'a>>,
    places: HashMap<&'a str, usize>,
}

/// How much of a column can be compared. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    /// Its name, type and spelling. That is all if it is skipped, if a version has no rows, or if its values are the same.
    Schema,
    /// Its nulls too. That is all if a side has no values, if they are of another family, or if they are lists
    /// whose text says nothing.
    Nulls,
    Values,
}

/// A column of both versions.
pub(super) struct Column<'a> {
    pub pair: Pair<'a>,
    pub depth: Depth,
    /// The user left its values out, or they differ only within their tolerance.
    pub is_skipped: bool,
    /// From the comparison that the user asked for.
    pub compared: Option<&'a KeptColumn>,
    /// `None` if it is skipped, or the rows are not aligned.
    pub aligned: Option<&'a AlignedColumn>,
    pub kept_signals: KeptSignals,
    pub retyping: Retyping,
    /// All empty below [`Depth::Values`].
    pub signals: Signals,
    pub item_changes: Vec<ItemChange>,
    /// The numbers in its vectors, as if they were a column.
    pub elements: Option<Box<Column<'a>>>,
}

impl<'a> Column<'a> {
    /// The text of a vector says nothing, nor does that of lists whose fields have changed.
    pub fn is_judged_as_written(&self) -> bool {
        self.item_changes.is_empty() && !self.pair.old.list.is_vector() && !self.pair.new.list.is_vector()
    }

    /// Measures its values, or the numbers in its vectors.
    fn measure(&mut self, is_key: bool, significance: Significance) {
        let tolerance = self.compared.map(|compared| compared.tolerance).unwrap_or_default();
        if self.is_judged_as_written() {
            self.signals = Signals::measure(&self.pair, is_key, tolerance, significance);
        } else {
            self.depth = Depth::Nulls;
            self.elements = self.measure_elements(tolerance, significance).map(Box::new);
        }
    }

    fn measure_elements(&self, tolerance: Slack, significance: Significance) -> Option<Self> {
        if is_named_like_an_id(self.pair.name()) {
            return None;
        }
        let (old, new) = (self.pair.old.list.elements.as_deref()?, self.pair.new.list.elements.as_deref()?);
        let pair = Pair { old, new, ..self.pair };
        Some(Self {
            pair,
            depth: Depth::Values,
            is_skipped: false,
            compared: None,
            aligned: None,
            kept_signals: KeptSignals::default(),
            retyping: Retyping::None,
            signals: Signals::of_elements(&pair, &self.pair, tolerance, significance),
            item_changes: Vec::new(),
            elements: None,
        })
    }

    /// `None` unless some kept rows differ beyond the column's tolerance.
    pub fn revised(&self) -> Option<&'a KeptValues> {
        self.aligned.filter(|aligned| aligned.tally.mismatches > 0)?.kept.as_ref()
    }

    pub fn added(&self) -> Option<&'a AddedValues> {
        self.aligned?.added.as_ref()
    }
}

impl<'a> Context<'a> {
    /// `excluded` names, by either of their names, the columns whose values are not compared.
    pub(crate) fn new(
        [old, new]: [&'a Profile; 2],
        pairing: &'a Pairing<'a>,
        RowFacts { rows, alignment, declared }: RowFacts<'a>,
        excluded: &[String],
    ) -> Self {
        let significance = Significance::among(pairing.pairs.len());
        let compared_columns: HashMap<&str, &KeptColumn> =
            rows.iter().flat_map(|rows| &rows.columns).map(|column| (column.name.as_str(), column)).collect();
        let aligned_columns: HashMap<&str, &AlignedColumn> = alignment
            .iter()
            .flat_map(|alignment| &alignment.columns)
            .map(|column| (column.name.as_str(), column))
            .collect();
        let mut columns = Vec::new();
        for pair in &pairing.pairs {
            let compared = compared_columns.get(pair.name()).copied();
            let is_key = rows.is_some_and(|rows| matches!(&rows.key[..], [key] if pair.is_named(key)));
            let is_skipped =
                excluded.iter().any(|name| pair.is_named(name)) || is_equal_within_tolerance(rows, compared);
            let aligned = if is_skipped { None } else { aligned_columns.get(pair.name()).copied() };
            let retyping = Retyping::of(pair, old.detail.format, new.detail.format);
            let depth =
                if is_skipped || old.rows == 0 || new.rows == 0 { Depth::Schema } else { depth(pair, retyping) };
            let mut column = Column {
                pair: *pair,
                depth,
                is_skipped,
                compared,
                aligned,
                kept_signals: KeptSignals::measure(pair, aligned),
                retyping,
                signals: Signals::default(),
                item_changes: item_changes(pair),
                elements: None,
            };
            if depth == Depth::Values {
                column.measure(is_key, significance);
            }
            columns.push(column);
        }
        let period_runs_on = columns.iter().any(|column| column.signals.extends_a_period());
        for column in &mut columns {
            column.signals.allow_for_added_periods(&column.pair, period_runs_on);
        }
        let skips_columns = !excluded.is_empty() || columns.iter().any(|column| column.is_skipped);
        let kind = declared.unwrap_or_else(|| classify(alignment, columns.iter().map(|column| &column.kept_signals)));
        let places = pairing.pairs.iter().enumerate().map(|(place, pair)| (pair.name(), place)).collect();
        Self { old, new, pairing, rows, alignment, declared, kind, skips_columns, significance, columns, places }
    }

    /// By its new name.
    pub(super) fn column(&self, name: &str) -> Option<&Column<'a>> {
        Some(&self.columns[*self.places.get(name)?])
    }

    /// Whether the new version is known to have rows that the old one had not.
    pub(super) fn rows_arrived(&self) -> bool {
        match self.alignment {
            Some(alignment) => alignment.counts.added > 0,
            // Rows may also fail to align because most are gone, so a new value must show that some came.
            None => self.pairing.pairs.iter().any(Pair::has_new_values),
        }
    }

    /// Rows that share the named key are not separate events, so chance is no model for their loss.
    pub(super) fn key_repeats(&self) -> bool {
        self.rows.is_some_and(|rows| rows.repeats != [0, 0])
    }

    /// Whether the user had every row compared, which says what changed better than a fingerprint can.
    pub(super) fn all_rows_were_compared(&self) -> bool {
        self.rows.is_some_and(|rows| rows.covers_all_rows)
    }
}

fn depth(pair: &Pair<'_>, retyping: Retyping) -> Depth {
    let changed_family = retyping == Retyping::Incompatible && !pair.same_family();
    if pair.same_values() == Some(true) {
        Depth::Schema
    } else if pair.old.values() == 0 || pair.new.values() == 0 || changed_family {
        Depth::Nulls
    } else {
        Depth::Values
    }
}

/// The profiles of such a column differ only by noise that the user has waved through.
fn is_equal_within_tolerance(rows: Option<&RowEvidence>, kept: Option<&KeptColumn>) -> bool {
    let (Some(rows), Some(kept)) = (rows, kept) else { return false };
    rows.covers_all_rows && rows.added + rows.removed == 0 && kept.tolerated > 0 && kept.mismatches == 0
}
