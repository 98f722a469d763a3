//! JSON's grammar. Written by hand so that numbers keep every digit and strings are not copied.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::error::Error;
use crate::model::value::{Cell, LogicalType, number};
use crate::source::limits;

/// A fault, and its offset in the text.
pub(super) type Fault = (usize, Error);

pub(super) enum Scalar<'a> {
    Null,
    Bool(&'a [u8]),
    Number(&'a [u8]),
    String(Cow<'a, [u8]>),
}

pub(super) struct Parser<'a> {
    bytes: &'a [u8],
    pub position: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// `bytes` must be UTF-8.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0, depth: 0 }
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.bytes.get(self.position) {
            self.position += 1;
        }
        self.bytes.get(self.position).copied()
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.position += usize::from(found);
        found
    }

    #[cold]
    pub fn expected(&mut self, what: &str) -> Fault {
        if self.peek().is_none() {
            let error = Error::damaged(format_args!("the JSON is cut short where {what} should follow"));
            return (self.bytes.trim_ascii_end().len(), error.advise("copy or export it again"));
        }
        let ahead = &self.bytes[self.position..];
        let found = String::from_utf8_lossy(
            ahead[..ahead.len().min(16)].split(|byte| *byte == b'\n').next().unwrap_or_default(),
        );
        let error =
            Error::damaged(format_args!("invalid JSON: expected {what}, found {}", crate::text::quoted(&found)));
        (self.position, error.advise("mend it there, or export the file again"))
    }

    /// Calls `item` for each member or element, the opening bracket being next.
    #[inline]
    pub fn sequence(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        if self.depth == limits::JSON_DEPTH {
            let error = Error::limit(format_args!(
                "the JSON is nested more than {} levels deep, which is the limit",
                limits::JSON_DEPTH
            ));
            return Err((self.position, error.advise("flatten the records")));
        }
        self.depth += 1;
        self.position += 1;
        if !self.eat(close) {
            item(self)?;
            while self.eat(b',') {
                item(self)?;
            }
            if !self.eat(close) {
                return Err(self.expected(if close == b'}' { "',' or '}'" } else { "',' or ']'" }));
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// A member's name and its colon.
    #[inline]
    pub fn key(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a name in double quotes"));
        }
        let key = self.string()?;
        if self.eat(b':') { Ok(key) } else { Err(self.expected("':'")) }
    }

    #[inline]
    pub fn scalar(&mut self) -> Result<Scalar<'a>, Fault> {
        if self.peek() == Some(b'"') {
            return self.string().map(Scalar::String);
        }
        let rest = &self.bytes[self.position..];
        let length =
            rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+')).count();
        let scalar = match &rest[..length] {
            // Python writes NaN and Infinity unless told not to.
            b"null" | b"NaN" => Scalar::Null,
            word @ (b"true" | b"false") => Scalar::Bool(word),
            word if is_number(word) || matches!(word, b"Infinity" | b"-Infinity") => Scalar::Number(word),
            _ => return Err(self.expected("a value")),
        };
        self.position += length;
        Ok(scalar)
    }

    #[inline]
    fn string(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        let open = self.position;
        let (mut end, mut escaped) = (open + 1, false);
        loop {
            end += self
                .bytes
                .get(end..)
                .and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest))
                .ok_or_else(|| unclosed(open))?;
            match self.bytes[end] {
                b'"' => break,
                b'\\' => (end, escaped) = (end + 2, true),
                _ => return Err(unclosed(open)),
            }
        }
        self.position = end + 1;
        if !escaped {
            return Ok(Cow::Borrowed(&self.bytes[open + 1..end]));
        }
        match serde_json::from_slice::<String>(&self.bytes[open..=end]) {
            Ok(text) => Ok(Cow::Owned(text.into_bytes())),
            Err(_) => Err((
                open,
                Error::damaged("invalid JSON: a string has a malformed escape").advise("write a backslash as \\\\"),
            )),
        }
    }

    /// Writes the next value so that equal content gives equal text: no spaces, one spelling of
    /// each number and string, members sorted, and null members left out.
    pub fn write_canonical(&mut self, out: &mut Vec<u8>) -> Result<(), Fault> {
        match self.peek() {
            Some(b'[') => {
                out.push(b'[');
                self.sequence(b']', |parser| parser.write_canonical(out).map(|()| out.push(b',')))?;
                close_list(out, b']');
            }
            Some(b'{') => {
                let mut members = BTreeMap::new();
                self.sequence(b'}', |parser| {
                    let (key, mut value) = (parser.key()?, Vec::new());
                    parser.write_canonical(&mut value)?;
                    members.insert(key.into_owned(), value);
                    Ok(())
                })?;
                write_members(members, out);
            }
            _ => match self.scalar()? {
                Scalar::Null => out.extend_from_slice(b"null"),
                Scalar::Bool(word) => out.extend_from_slice(word),
                Scalar::Number(digits) => match number::parse(digits) {
                    Some(number) => {
                        out.extend(Cell::number(&number).spell(&LogicalType::FLOAT64).unwrap_or_default().bytes())
                    }
                    None => out.extend_from_slice(digits),
                },
                Scalar::String(text) => write_string(&text, out),
            },
        }
        Ok(())
    }
}

/// Ends a list whose every item was followed by a comma.
pub(in crate::source) fn close_list(out: &mut Vec<u8>, bracket: u8) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}

pub(in crate::source) fn write_members(members: BTreeMap<Vec<u8>, Vec<u8>>, out: &mut Vec<u8>) {
    out.push(b'{');
    for (key, value) in members.into_iter().filter(|(_, value)| value != b"null") {
        write_string(&key, out);
        out.push(b':');
        out.extend(value);
        out.push(b',');
    }
    close_list(out, b'}');
}

pub(in crate::source) fn write_string(text: &[u8], out: &mut Vec<u8>) {
    // Writing a string to memory cannot fail.
    let _ = serde_json::to_writer(out, &String::from_utf8_lossy(text));
}

#[cold]
fn unclosed(open: usize) -> Fault {
    (
        open,
        Error::damaged("invalid JSON: a string is never closed")
            .advise("the file may be cut short; copy or export it again"),
    )
}

#[inline]
fn is_number(word: &[u8]) -> bool {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let unsigned = word.strip_prefix(b"-").unwrap_or(word);
    let rest = unsigned.strip_prefix(b"0").or_else(|| after_digits(unsigned));
    let rest = rest.and_then(|rest| rest.strip_prefix(b".").map_or(Some(rest), after_digits));
    match rest {
        Some([b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..]) => {
            after_digits(exponent).is_some_and(<[u8]>::is_empty)
        }
        Some(rest) => rest.is_empty(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::canonical;

    #[test]
    fn equal_content_is_equal_text() {
        let text =
            canonical(br#"[ {"b": 1.50, "a": "\u00e9", "c": null}, 7.0, [], 12345678901234567890123 ]"#).unwrap();
        assert_eq!(String::from_utf8(text).unwrap(), r#"[{"a":"é","b":1.5},7,[],12345678901234567890123]"#);
    }

    #[test]
    fn malformed_json_has_no_canonical_form() {
        for text in ["[1,]", "[01]", "[1.]", "{'a':1}", "[\"a", "[tru]", "[1] x", "[\"\\"] {
            assert_eq!(canonical(text.as_bytes()), None, "{text}");
        }
    }
}
