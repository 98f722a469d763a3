//! Differing rows as CSV. It will be opened in spreadsheets, so no text is left to be taken for a formula.

use std::io::Write;

use crate::error::Result;
use crate::execution::rows::record::Encoded;
use crate::model::value::{Cell, LogicalType};

pub(super) fn is_ascii(cell: Encoded<'_>) -> bool {
    !matches!(cell.cell(), Cell::Text(text) if !text.is_ascii())
}

/// Excel takes a file for UTF-8 only by its byte-order mark. One whose rows are all ASCII needs none.
pub(super) fn write_header(file: &mut impl Write, names: &[String], rows_are_ascii: bool) -> Result<()> {
    if !rows_are_ascii || !names.iter().all(|name| name.is_ascii()) {
        file.write_all("\u{feff}".as_bytes())?;
    }
    let mut line = Line::default();
    for name in names {
        line.push_text(name);
    }
    line.write(file)
}

pub(super) fn write_row<'a>(
    file: &mut impl Write,
    labels: &[String],
    cells: impl Iterator<Item = (Encoded<'a>, &'a LogicalType)>,
) -> Result<()> {
    let mut line = Line::default();
    for label in labels {
        line.push_text(label);
    }
    for (cell, logical) in cells {
        let spelled = cell.spell(logical).unwrap_or_default();
        // A spreadsheet reads -1 as a number, and -inf as a formula.
        if matches!(cell.cell(), Cell::Text(_) | Cell::Float(f64::NEG_INFINITY)) {
            line.push_text(&spelled);
        } else {
            line.push("", &spelled);
        }
    }
    line.write(file)
}

#[derive(Default)]
struct Line(String);

impl Line {
    fn push_text(&mut self, text: &str) {
        let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
        self.push(if is_formula { "'" } else { "" }, text);
    }

    fn push(&mut self, guard: &str, text: &str) {
        // Some spreadsheets split at semicolons and tabs too.
        if text.contains([',', ';', '\t', '"', '\n', '\r']) || text.trim() != text {
            self.0.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
        } else {
            self.0.extend([guard, text]);
        }
        self.0.push(',');
    }

    fn write(mut self, file: &mut impl Write) -> Result<()> {
        self.0.pop();
        self.0.push('\n');
        Ok(file.write_all(self.0.as_bytes())?)
    }
}
