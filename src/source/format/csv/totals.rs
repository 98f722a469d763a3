//! Recognises a last row that sums up the others, which is layout and no data.

use super::sample::is_value;
use super::tokenizer::Tokenizer;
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
}

impl LastRows<'_> {
    /// Whether the last is labelled "Total" with only numbers beside it, where no other row has that label.
    pub fn end_in_total(&self) -> bool {
        let rows = self.spans.len() / self.width;
        if rows < 3 {
            return false;
        }
        let last = rows - 1;
        let Some(label_column) = (0..self.width).find(|column| !self.cell(last, *column).is_empty()) else {
            return false;
        };
        let label = self.cell(last, label_column);
        let word = String::from_utf8_lossy(label).trim_end_matches(':').to_lowercase();
        TOTAL_LABELS.contains(&word.as_str())
            && (label_column + 1..self.width).all(|column| !is_word(self.cell(last, column)))
            && (0..last).all(|row| self.cell(row, label_column) != label)
            && self.is_derived(last, label_column)
    }

    /// A company can be called Total. A true total has its label among numbers, or is a sum.
    fn is_derived(&self, last: usize, label_column: usize) -> bool {
        let figures: Vec<usize> =
            (label_column + 1..self.width).filter(|column| is_value(self.cell(last, *column))).collect();
        if figures.is_empty() || (0..last).all(|row| is_value(self.cell(row, label_column))) {
            return true;
        }
        figures.iter().any(|&column| {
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

fn is_word(cell: &[u8]) -> bool {
    cell.iter().any(u8::is_ascii_alphabetic) && !is_value(cell)
}
