//! Recognises a last row that sums up the others, which is layout and no data.

use super::sample::is_value;
use super::tokenizer::Tokenizer;
use crate::model::Edition;
use crate::model::value::number::{self, DecimalMark};
use crate::model::value::{Span, trim};

const TOTAL_LABELS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "totale",
    "totaal",
    "total général",
    "total general",
    "合計",
];
const FURTHER_LABELS: [&str; 28] = [
    "合计",
    "总计",
    "總計",
    "総計",
    "总和",
    "합계",
    "총계",
    "итого",
    "всего",
    "всього",
    "insgesamt",
    "gesamtsumme",
    "totaux",
    "totales",
    "total geral",
    "totalt",
    "summa",
    "i alt",
    "yhteensä",
    "razem",
    "ogółem",
    "suma",
    "celkem",
    "összesen",
    "toplam",
    "σύνολο",
    "المجموع",
    "jumlah",
];
/// How far a total may be from the sum of the rounded figures above it.
const ROUNDING: f64 = 0.002;

/// The rows of a file's last chunk.
pub(super) struct LastRows<'a> {
    pub tokenizer: &'a Tokenizer<'a>,
    /// `width` to a row.
    pub spans: &'a [Span],
    pub width: usize,
    /// No rows came in earlier chunks.
    pub is_whole_file: bool,
    pub edition: Edition,
}

impl LastRows<'_> {
    /// Whether the last is labelled as a total, and is one.
    pub fn end_in_total(&self) -> bool {
        let Some((last, column)) = self.label_place() else { return false };
        if self.is_total_label(last, column) {
            return self.is_derived(last, column);
        }
        // Many names start so, and only an exact sum will do.
        let may_be_total = starts_like_a_total(&self.label(last, column));
        self.edition >= Edition::SECOND && may_be_total && self.is_whole_file && self.has_sum(last, column)
    }

    /// Whether the last is labelled as a total, whatever its figures are.
    pub fn end_in_label(&self) -> bool {
        self.label_place().is_some_and(|(last, column)| self.is_total_label(last, column))
    }

    /// The last row and the column of its label, if it has only numbers beside it and no other row has that label.
    fn label_place(&self) -> Option<(usize, usize)> {
        let last = (self.spans.len() / self.width).checked_sub(1).filter(|last| *last >= 2)?;
        let column = (0..self.width).find(|column| !self.cell(last, *column).is_empty())?;
        let label = self.cell(last, column);
        let has_words = (column + 1..self.width).any(|column| is_word(self.cell(last, column)));
        if has_words || (0..last).any(|row| self.cell(row, column) == label) { None } else { Some((last, column)) }
    }

    fn label(&self, row: usize, column: usize) -> String {
        String::from_utf8_lossy(self.cell(row, column)).trim_end_matches(':').to_lowercase()
    }

    fn is_total_label(&self, row: usize, column: usize) -> bool {
        let label = self.label(row, column);
        TOTAL_LABELS.contains(&label.as_str())
            || (self.edition >= Edition::SECOND && FURTHER_LABELS.contains(&label.trim_end_matches('：')))
    }

    /// A company can be called Total. A true total has its label among numbers, or is a sum.
    fn is_derived(&self, last: usize, label_column: usize) -> bool {
        let has_figures = (label_column + 1..self.width).any(|column| is_value(self.cell(last, column)));
        !has_figures || (0..last).all(|row| is_value(self.cell(row, label_column))) || self.has_sum(last, label_column)
    }

    fn has_sum(&self, last: usize, label_column: usize) -> bool {
        let mut figures = (label_column + 1..self.width).filter(|column| is_value(self.cell(last, *column)));
        figures.any(|column| {
            self.is_sum(last, column, DecimalMark::Point) || self.is_sum(last, column, DecimalMark::Comma)
        })
    }

    fn is_sum(&self, last: usize, column: usize, mark: DecimalMark) -> bool {
        let value = |row| {
            let (nearest, _) = number::parse_marked(self.cell(row, column), mark)?.into_float();
            Some(nearest)
        };
        let Some(total) = value(last) else { return false };
        let sum: f64 = (0..last).filter_map(value).sum();
        // The rows of earlier chunks are not at hand, and may make up the rest.
        (total - sum).abs() <= ROUNDING * sum.abs() || (!self.is_whole_file && total.abs() > sum.abs())
    }

    fn cell(&self, row: usize, column: usize) -> &[u8] {
        trim(self.tokenizer.cell(self.spans[row * self.width + column]))
    }
}

pub(in crate::source) fn may_label_a_total(text: &str) -> bool {
    let label = text.trim().trim_end_matches([':', '：']).to_lowercase();
    TOTAL_LABELS.contains(&label.as_str()) || FURTHER_LABELS.contains(&label.as_str()) || starts_like_a_total(&label)
}

/// Such as "Total, all regions" and "All", in lower case.
fn starts_like_a_total(label: &str) -> bool {
    label == "all" || ["total ", "total,", "all "].iter().any(|start| label.starts_with(start))
}

fn is_word(cell: &[u8]) -> bool {
    cell.iter().any(u8::is_ascii_alphabetic) && !is_value(cell)
}
