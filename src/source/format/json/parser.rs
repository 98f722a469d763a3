//! JSON's grammar. Written by hand so that numbers keep every digit and strings are not copied.

use std::borrow::Cow;

use crate::error::Error;
use crate::source::limits;
use crate::text::quoted;

/// An error, and where it is in the text.
pub(super) struct Fault {
    pub offset: usize,
    pub error: Error,
}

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

    #[inline]
    pub fn eat_word(&mut self, word: &[u8]) -> bool {
        let found = self.bytes[self.position..].starts_with(word);
        if found {
            self.position += word.len();
        }
        found
    }

    #[cold]
    pub fn expected(&mut self, what: &str) -> Fault {
        if self.peek().is_none() {
            let error = Error::damaged(format_args!("the JSON is cut short where {what} should follow"));
            return Fault { offset: self.bytes.trim_ascii_end().len(), error: error.advise("copy or export it again") };
        }
        let ahead = &self.bytes[self.position..];
        let shown = ahead.iter().take(16).take_while(|byte| **byte != b'\n').count();
        let found = String::from_utf8_lossy(&ahead[..shown]);
        let error = Error::damaged(format_args!("invalid JSON: expected {what}, found {}", quoted(&found)));
        Fault { offset: self.position, error: error.advise("mend it there, or export the file again") }
    }

    /// Calls `item` for each member or element, the opening bracket being next.
    #[inline]
    pub fn sequence(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        if self.depth == limits::JSON_DEPTH {
            let error = Error::limit(format_args!(
                "the JSON is nested more than {} levels deep, which is the limit",
                limits::JSON_DEPTH
            ));
            return Err(Fault { offset: self.position, error: error.advise("flatten the records") });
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
        let mut end = open + 1;
        let mut escaped = false;
        loop {
            let rest = self.bytes.get(end..).unwrap_or_default();
            end += memchr::memchr3(b'"', b'\\', b'\n', rest).ok_or_else(|| unclosed(open))?;
            match self.bytes[end] {
                b'"' => break,
                b'\\' => {
                    end += 2;
                    escaped = true;
                }
                _ => return Err(unclosed(open)),
            }
        }
        self.position = end + 1;
        if !escaped {
            return Ok(Cow::Borrowed(&self.bytes[open + 1..end]));
        }
        match serde_json::from_slice::<String>(&self.bytes[open..=end]) {
            Ok(text) => Ok(Cow::Owned(text.into_bytes())),
            Err(_) => {
                let error = Error::damaged("invalid JSON: a string has a malformed escape");
                Err(Fault { offset: open, error: error.advise("write a backslash as \\\\") })
            }
        }
    }
}

#[cold]
fn unclosed(open: usize) -> Fault {
    let error = Error::damaged("invalid JSON: a string is never closed");
    Fault { offset: open, error: error.advise("the file may be cut short; copy or export it again") }
}

#[inline]
fn is_number(word: &[u8]) -> bool {
    after_number(word).is_some_and(<[u8]>::is_empty)
}

/// What follows the number that `text` starts with, if it starts with one.
#[inline]
fn after_number(text: &[u8]) -> Option<&[u8]> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let mut rest = match unsigned {
        [b'0', rest @ ..] => rest,
        _ => after_digits(unsigned)?,
    };
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    if let [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] = rest {
        rest = after_digits(exponent)?;
    }
    Some(rest)
}

#[inline]
fn after_digits(text: &[u8]) -> Option<&[u8]> {
    let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if count > 0 { Some(&text[count..]) } else { None }
}
