//! A rectangle of cells, and its notation: `B3:F40`.

/// Counted from 0, with both ends included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Area {
    pub top: u32,
    pub left: u32,
    pub bottom: u32,
    pub right: u32,
}

impl Area {
    pub const WHOLE_SHEET: Self = Self { top: 0, left: 0, bottom: u32::MAX, right: u32::MAX };

    /// A side that is left out is open, as in `B:F`, `3:40` and `B3:F`.
    pub fn parse(text: &str) -> Option<Self> {
        let (start, end) = text.split_once(':')?;
        let (top, left) = parse_corner(start)?;
        let (bottom, right) = parse_corner(end)?;
        let area = Self {
            top: top.unwrap_or(0),
            left: left.unwrap_or(0),
            bottom: bottom.unwrap_or(u32::MAX),
            right: right.unwrap_or(u32::MAX),
        };
        if area.top <= area.bottom && area.left <= area.right { Some(area) } else { None }
    }

    pub fn contains(self, row: u32, column: u32) -> bool {
        (self.top..=self.bottom).contains(&row) && self.has_column(column)
    }

    pub fn has_column(self, column: u32) -> bool {
        (self.left..=self.right).contains(&column)
    }

    pub fn is_wide(self) -> bool {
        self.right > self.left
    }

    /// Its part within `frame`, counted from the corner of that. `None` if it starts outside.
    pub fn within(self, frame: Self) -> Option<Self> {
        if !frame.contains(self.top, self.left) || self.bottom < self.top || self.right < self.left {
            return None;
        }
        Some(Self {
            top: self.top - frame.top,
            left: self.left - frame.left,
            bottom: self.bottom.min(frame.bottom) - frame.top,
            right: self.right.min(frame.right) - frame.left,
        })
    }
}

/// The row and the column, of which one may be left out.
fn parse_corner(text: &str) -> Option<(Option<u32>, Option<u32>)> {
    let text = text.replace('$', "").to_ascii_uppercase();
    let digits = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let letters = &text[..text.len() - digits.len()];
    if text.is_empty() || letters.len() > 3 {
        return None;
    }
    let row = if digits.is_empty() { None } else { Some(digits.parse::<u32>().ok()?.checked_sub(1)?) };
    let column = letters.bytes().fold(0, |number, letter| number * 26 + u32::from(letter - b'A') + 1);
    Some((row, column.checked_sub(1)))
}

#[cfg(test)]
mod tests {
    use super::Area;

    #[test]
    fn a_range_is_read_as_a_spreadsheet_writes_it() {
        assert_eq!(Area::parse("$b$3:AA40"), Some(Area { top: 2, left: 1, bottom: 39, right: 26 }));
        assert_eq!(Area::parse("B3:F"), Some(Area { top: 2, left: 1, bottom: u32::MAX, right: 5 }));
        for wrong in ["B3", "F3:B4", "A0:B1", ":", "A1:Bé", "AAAA1:AAAB2", "A1:B99999999999"] {
            assert_eq!(Area::parse(wrong), None, "{wrong}");
        }
    }
}
