//! Number formats that make a code of a number: `00000` shows 501 as the postcode 00501.

/// Zeros, perhaps in groups as in `000-00-0000`.
pub(super) struct CodeFormat(String);

impl CodeFormat {
    /// `None` for any other format, which only changes how a quantity looks.
    pub fn parse(format: &str) -> Option<Self> {
        let of_positive_numbers = format.split(';').next()?;
        let pattern = of_positive_numbers.replace("\"-\"", "-").replace("\\-", "-");
        let is_zeros = |group: &str| !group.is_empty() && group.bytes().all(|byte| byte == b'0');
        if pattern.len() > 1 && pattern.split('-').all(is_zeros) { Some(Self(pattern)) } else { None }
    }

    pub fn show(&self, number: u64) -> String {
        let mut digits = number.to_string();
        let mut from_the_right = Vec::new();
        for place in self.0.chars().rev() {
            from_the_right.push(if place == '0' { digits.pop().unwrap_or('0') } else { place });
        }
        digits.extend(from_the_right.iter().rev());
        digits
    }
}

#[cfg(test)]
mod tests {
    use super::CodeFormat;

    #[test]
    fn only_zeros_make_a_code() {
        let show = |format, number| CodeFormat::parse(format).map(|format| format.show(number));
        assert_eq!(show("00000", 501).unwrap(), "00501");
        assert_eq!(show("000;@", 12345).unwrap(), "12345");
        assert_eq!(show(r"00000\-0000", 5_011_234).unwrap(), "00501-1234");
        for quantity in ["0", "0.00", "#,##0", "00%", "-00", "General", ""] {
            assert_eq!(show(quantity, 7), None, "{quantity}");
        }
    }
}
