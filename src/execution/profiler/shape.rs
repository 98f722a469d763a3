//! The shape of a text: its punctuation, and the kind of each run between, but no letter or digit.
//!
//! `(415) 555-0199` has the shape `(9) 9-9`. Shapes show that a column changed its format, and put
//! none of its values in the profile.

/// As many as fit a `u128`.
pub(super) const SYMBOLS: usize = 16;
/// The rest of a long text says nothing more about its format.
pub(super) const EXAMINED_BYTES: usize = 96;
/// Shorter hexadecimal may well be a word or a code.
pub(super) const SHORTEST_DIGEST: usize = 16;

// The classes of a byte are bits, so that those of a run can be gathered with `|`.
const PUNCTUATION: u8 = 0;
const DIGIT: u8 = 1;
const LOWER: u8 = 2;
const UPPER: u8 = 4;
/// Outside ASCII: a letter whose case is not looked at.
const FOREIGN: u8 = 8;
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'z' => LOWER,
            b'A'..=b'Z' => UPPER,
            0x80.. => FOREIGN,
            _ => PUNCTUATION,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn class_of(byte: u8) -> u8 {
    CLASSES[usize::from(byte)]
}

/// Whether a text looks like a hash or a UUID, whose letters and digits fall at random.
#[inline]
fn is_digest(text: &[u8]) -> bool {
    text.len() >= SHORTEST_DIGEST
        && text.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-')
        && text.iter().any(u8::is_ascii_alphabetic)
}

/// A stretch of letters and digits.
struct Run {
    length: usize,
    /// The classes of all its bytes.
    classes: u8,
    /// How often it changes from letters to digits or back.
    switches: u32,
    ends_in_digit: bool,
}

impl Run {
    /// The run that `text` starts with. Its first byte has the class `first`.
    #[inline]
    fn leading(text: &[u8], first: u8) -> Self {
        let mut run = Self { length: 0, classes: 0, switches: 0, ends_in_digit: first == DIGIT };
        for &byte in text {
            let class = class_of(byte);
            if class == PUNCTUATION {
                break;
            }
            let is_digit = class == DIGIT;
            run.length += 1;
            run.classes |= class;
            run.switches += u32::from(is_digit != run.ends_in_digit);
            run.ends_in_digit = is_digit;
        }
        run
    }
}

/// One symbol a byte: punctuation as itself, and for runs `9` digits, `a` lower case, `A` upper
/// case, `w` words, `x` letters and digits mixed, `h` hexadecimal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::execution) struct Shape(u128);

impl Shape {
    pub fn of(text: &[u8]) -> Self {
        let mut rest = &text[..text.len().min(EXAMINED_BYTES)];
        let is_digest = is_digest(rest);
        let mut shape = Self(0);
        while !rest.is_empty() && !shape.is_full() {
            let class = class_of(rest[0]);
            if class == PUNCTUATION {
                shape.push_punctuation(rest[0]);
                rest = &rest[1..];
                continue;
            }
            let run = Run::leading(rest, class);
            rest = &rest[run.length..];
            if is_digest {
                shape.push(b'h');
            } else {
                shape.push_run(&run);
            }
        }
        shape
    }

    /// From its symbols, which were worked out elsewhere.
    pub(super) fn of_symbols(symbols: &str) -> Self {
        let mut shape = Self(0);
        symbols.bytes().for_each(|symbol| shape.push(symbol));
        shape
    }

    #[inline]
    fn push_run(&mut self, run: &Run) {
        let letters = match run.classes & (LOWER | UPPER) {
            LOWER => b'a',
            UPPER => b'A',
            _ => b'w',
        };
        match run.switches {
            0 if run.ends_in_digit => self.push(b'9'),
            0 => self.push_word(letters),
            1 if run.ends_in_digit => {
                self.push(letters);
                self.push(b'9');
            }
            1 => {
                self.push(b'9');
                self.push(letters);
            }
            _ => self.push(b'x'),
        }
    }

    fn is_full(self) -> bool {
        self.0 >> (8 * (SYMBOLS - 1)) != 0
    }

    fn push(&mut self, symbol: u8) {
        if !self.is_full() {
            self.0 = self.0 << 8 | u128::from(symbol);
        }
    }

    /// A mark that repeats counts once, and all blanks are alike.
    fn push_punctuation(&mut self, byte: u8) {
        let symbol = if byte.is_ascii_graphic() { byte } else { b' ' };
        let last = self.0 as u8;
        if last != symbol {
            self.push(symbol);
        }
    }

    /// Words with only spaces between them are one run, however many there are.
    fn push_word(&mut self, case: u8) {
        let last_two = (self.0 as u16).to_be_bytes();
        match last_two {
            [earlier_case @ (b'a' | b'A' | b'w'), b' '] => {
                let joint_case = if earlier_case == case { case } else { b'w' };
                let before_them = self.0 >> 16;
                self.0 = before_them << 8 | u128::from(joint_case);
            }
            _ => self.push(case),
        }
    }

    /// The shape as profiles and reports spell it.
    pub fn pattern(self) -> String {
        let mut pattern = String::new();
        for symbol in self.0.to_be_bytes().into_iter().skip_while(|symbol| *symbol == 0) {
            match symbol {
                b'w' => pattern.push_str("Aa"),
                b'x' => pattern.push_str("a9a9"),
                b'h' => pattern.push_str("hex"),
                _ => pattern.push(symbol.into()),
            }
        }
        pattern
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_keep_the_format_and_lose_the_value() {
        for (text, pattern) in [
            ("(415) 555-0199", "(9) 9-9"),
            ("user12.7@example.com", "a9.9@a.a"),
            ("São Tomé and Príncipe", "Aa"),
            ("NEW  YORK", "A"),
            ("9f86d081884c7d659a2feaa0c55ad015", "hex"),
            ("550e8400-e29b-41d4-a716-446655440000", "hex-hex-hex-hex-hex"),
            ("SW1A 1AA", "a9a9 9A"),
        ] {
            assert_eq!(Shape::of(text.as_bytes()).pattern(), pattern);
        }
    }
}
