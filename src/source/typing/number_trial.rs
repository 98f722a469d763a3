//! Tries a column's cells as numbers with one decimal mark, and records what the type depends on.

use super::trial::{Position, Trial};
use crate::model::value::number::{self, DecimalMark, Number};

/// Fewer than one cell in this many.
const RARE: u64 = 20;
/// What groups digits under either mark: a space, an apostrophe, and the last UTF-8 byte of a no-break space,
/// a narrow one and a curly apostrophe.
const GROUP_SEPARATORS: [u8; 5] = [b' ', b'\'', 0xa0, 0xaf, 0x99];

#[derive(Debug, Clone, Default)]
pub(super) struct NumberTrial {
    pub trial: Trial,
    /// Some number has the decimal mark or an exponent, so the column holds no integers.
    pub has_fraction: bool,
    pub has_groups: bool,
    pub beyond_i64: bool,
    /// Some number has more digits than a double holds.
    pub beyond_double: bool,
    /// The numbers that have a comma are its misfits.
    commas: Trial,
    /// Whole numbers that are long enough to be grouped, and are not.
    ungrouped: u64,
}

impl NumberTrial {
    /// Whether its commas are too few to be a notation: `2,2` among plain codes is a list.
    pub fn has_stray_commas(&self, mark: DecimalMark) -> bool {
        let commas = self.commas.misfits;
        commas > 0 && commas * RARE < self.trial.fits && (mark == DecimalMark::Comma || self.ungrouped > commas)
    }

    pub fn has_commas(&self) -> bool {
        self.commas.misfits > 0 && self.trial.passed()
    }

    /// Counts the numbers that have a comma as misfits after all.
    pub fn refuse_commas(&mut self) {
        self.trial.fits -= self.commas.misfits;
        self.trial.merge(Trial { fits: 0, ..self.commas.clone() });
    }

    /// `plain` is the cell as an ordinary number, which is parsed once for both marks.
    pub fn observe(&mut self, cell: &[u8], plain: Option<&Number>, mark: DecimalMark, position: Position) {
        let (mark_byte, other_mark_byte) = if mark == DecimalMark::Point { (b'.', b',') } else { (b',', b'.') };
        let marked;
        let number = match plain {
            Some(Number::Int(_)) => plain,
            Some(_) if mark == DecimalMark::Point => plain,
            _ => {
                marked = number::parse_marked(cell, mark);
                if marked.is_some() {
                    let groups_digits = |byte: &u8| *byte == other_mark_byte || GROUP_SEPARATORS.contains(byte);
                    self.has_groups |= cell.iter().skip(1).any(groups_digits);
                    self.commas.record(!cell.contains(&b','), position, cell);
                }
                marked.as_ref()
            }
        };
        self.trial.record(number.is_some(), position, cell);
        match number {
            None => {}
            Some(Number::Int(value)) => {
                self.beyond_double |= number::as_integer(*value as f64) != Some(*value);
                self.ungrouped += u64::from(plain.is_some() && value.unsigned_abs() >= 1000);
            }
            Some(number) => {
                let has_fraction = cell.iter().any(|byte| *byte == mark_byte || byte.is_ascii_alphabetic());
                self.has_fraction |= has_fraction;
                self.beyond_i64 |= !has_fraction;
                self.beyond_double |= matches!(number, Number::Exact(..));
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.trial.merge(other.trial);
        self.commas.merge(other.commas);
        self.ungrouped += other.ungrouped;
        self.has_fraction |= other.has_fraction;
        self.has_groups |= other.has_groups;
        self.beyond_i64 |= other.beyond_i64;
        self.beyond_double |= other.beyond_double;
    }
}
