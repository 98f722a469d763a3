//! The shape of a text: its punctuation, and the kind of each run between, but no letter or digit.

const SYMBOLS: usize = 16;
/// The rest of a long text says nothing more about its format.
const EXAMINED_BYTES: usize = 96;
const SHORTEST_DIGEST: usize = 16;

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
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// One symbol a byte: punctuation as itself, and for runs `9` digits, `a` lower case, `A` upper
/// case, `w` words, `x` letters and digits mixed, `h` hexadecimal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Shape(u128);

impl Shape {
    pub fn of(text: &[u8]) -> Self {
        let mut rest = &text[..text.len().min(EXAMINED_BYTES)];
        let class = |byte: &u8| CLASSES[usize::from(*byte)];
        let is_digest = rest.len() >= SHORTEST_DIGEST
            && rest.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-')
            && rest.iter().any(u8::is_ascii_alphabetic);
        let mut shape = Self(0);
        while let Some(first) = rest.first().filter(|_| !shape.is_full()) {
            if class(first) == 0 {
                shape.push_punctuation(*first);
                rest = &rest[1..];
                continue;
            }
            let (mut length, mut classes, mut switches, mut digits) = (0, 0, 0, class(first) == DIGIT);
            while let Some(found) = rest.get(length).map(class).filter(|found| *found != 0) {
                switches += u32::from((found == DIGIT) != digits);
                (length, classes, digits) = (length + 1, classes | found, found == DIGIT);
            }
            rest = &rest[length..];
            let letters = match classes & (LOWER | UPPER) {
                LOWER => b'a',
                UPPER => b'A',
                _ => b'w',
            };
            match (is_digest, switches, digits) {
                (true, ..) => shape.push(b'h'),
                (_, 0, true) => shape.push(b'9'),
                (_, 0, false) => shape.push_word(letters),
                (_, 1, true) => [letters, b'9'].into_iter().for_each(|symbol| shape.push(symbol)),
                (_, 1, false) => [b'9', letters].into_iter().for_each(|symbol| shape.push(symbol)),
                _ => shape.push(b'x'),
            }
        }
        shape
    }

    fn is_full(self) -> bool {
        self.0 >> (8 * (SYMBOLS - 1)) != 0
    }

    fn push(&mut self, symbol: u8) {
        if !self.is_full() {
            self.0 = self.0 << 8 | u128::from(symbol);
        }
    }

    fn push_punctuation(&mut self, byte: u8) {
        let symbol = if byte.is_ascii_graphic() { byte } else { b' ' };
        if self.0 as u8 != symbol {
            self.push(symbol);
        }
    }

    /// Words with only spaces between them are one run, however many there are.
    fn push_word(&mut self, case: u8) {
        match (self.0 as u16).to_be_bytes() {
            [before @ (b'a' | b'A' | b'w'), b' '] => {
                self.0 = self.0 >> 16 << 8 | u128::from(if before == case { case } else { b'w' })
            }
            _ => self.push(case),
        }
    }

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
