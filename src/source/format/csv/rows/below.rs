//! Takes the totals and notes off the end of a file's last chunk.

use super::{Parser, RaggedRow};
use crate::model::value::trim;
use crate::model::{Edition, Fingerprint, Remark};
use crate::source::format::csv::aside;
use crate::source::format::csv::footer::{self, Line};
use crate::source::format::csv::sample::{Sample, is_value};
use crate::source::format::csv::totals::LastRows;

const MOST_FOOTER_LINES: usize = 10;

impl Parser<'_> {
    pub(super) fn drop_what_is_below_the_data(&mut self) {
        self.drop_closing_line();
        self.drop_footer();
        if self.hints.edition >= Edition::SECOND {
            self.drop_notes();
        }
        self.drop_total();
        self.drop_what_the_other_version_did();
    }

    fn cells(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        self.spans[row * self.width..][..self.width].iter().map(|span| trim(self.tokenizer.cell(*span)))
    }

    /// Notes such as "Source: …" after a blank line: a few lines with words in one cell only.
    fn drop_footer(&mut self) {
        let Some(&first) = self.after_blanks.last() else { return };
        let has_long_row = self.long_rows.last().is_some_and(|long| long.row >= first);
        if first == 0 || first > self.starts.len() || self.starts.len() - first > MOST_FOOTER_LINES || has_long_row {
            return;
        }
        let is_prose = |row| {
            let mut filled = self.cells(row).filter(|cell| !cell.is_empty());
            filled.next().is_some_and(|cell| !is_value(cell) && cell.contains(&b' ')) && filled.next().is_none()
        };
        if (first..self.starts.len()).all(is_prose) {
            self.drop_rows_from(first, Remark::FooterLine);
        }
    }

    /// Notes that hold separators, or that no blank line sets apart.
    fn drop_notes(&mut self) {
        let rows = self.starts.len();
        let first = rows.saturating_sub(footer::MOST_LINES + 1);
        let Some(lines) = (first..rows).map(|row| self.line(row)).collect::<Option<Vec<Line>>>() else { return };
        let count = footer::count(&lines, self.preamble.dialect.aligned);
        self.drop_rows_from(rows - count, Remark::FooterLine);
    }

    /// A row with all of its fields, however many.
    fn line(&self, row: usize) -> Option<Line> {
        let sample = Sample { text: &self.chunk.bytes[self.starts[row]..], is_whole: true, most_records: 1 };
        let record = sample.records(self.preamble.dialect).pop()?;
        let is_ragged = !(self.named_width..=self.width).contains(&record.cells.len());
        Some(Line { record, follows_blank: self.after_blanks.binary_search(&row).is_ok(), is_ragged })
    }

    fn drop_total(&mut self) {
        let is_whole_file = self.chunk.line_at(0) == self.preamble.body_line;
        let edition = self.hints.edition;
        let rows =
            LastRows { tokenizer: &self.tokenizer, spans: &self.spans, width: self.width, is_whole_file, edition };
        let is_long = self.long_rows.iter().any(|long| long.row + 1 == self.starts.len());
        if !is_long && !self.hints.precedent.margins.keeps_total && rows.end_in_total() {
            self.ending.drops_total = true;
            self.drop_rows_from(self.starts.len() - 1, Remark::TotalRow);
        } else {
            self.ending.keeps_total = rows.end_in_label();
        }
    }

    fn drop_what_the_other_version_did(&mut self) {
        // Each label stands for one line, so that rows of data which share it stay.
        let mut labels = self.hints.precedent.margins.below_data.clone();
        labels.retain(|label| !self.ending.skipped.contains(label));
        while let Some(last) = self.starts.len().checked_sub(1) {
            let label = self.label(last);
            let Some(place) = labels.iter().position(|known| *known == label) else {
                self.ending.last_kept = Some(label);
                return;
            };
            labels.swap_remove(place);
            let has_figures = self.cells(last).any(is_value);
            self.ending.keeps_total = false;
            self.drop_rows_from(last, if has_figures { Remark::TotalRow } else { Remark::FooterLine });
        }
    }

    fn label(&self, row: usize) -> Fingerprint {
        let cell = self.cells(row).find(|cell| !cell.is_empty()).unwrap_or_default();
        aside::fingerprint(cell, self.preamble.dialect.delimiter)
    }

    /// What psql and chat programs put after a table.
    fn drop_closing_line(&mut self) {
        let Some(&RaggedRow { row: last, fields: 1 }) = self.short_rows.last() else { return };
        if last + 1 != self.starts.len() {
            return;
        }
        let is_count = |cell: &[u8]| cell.starts_with(b"(") && (cell.ends_with(b" rows)") || cell == b"(1 row)");
        if self.cells(last).next().is_some_and(|cell| cell == b"```" || is_count(cell)) {
            self.drop_rows_from(last, Remark::FooterLine);
        }
    }

    fn drop_rows_from(&mut self, first: usize, remark: Remark) {
        for row in first..self.starts.len() {
            let start = self.starts[row];
            let length = self.line(row).map_or(0, |line| line.record.end);
            self.remarks.add(remark, || self.chunk.line_at(start));
            self.ending.skipped.push(self.label(row));
            self.set_aside(start..start + length);
        }
        self.starts.truncate(first);
        self.spans.truncate(first * self.width);
    }
}
