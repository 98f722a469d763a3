//! Walks through a JSON text of any size, holding no more of it than one buffer.
//!
//! It follows the structure only. The values that become cells are checked by the parser.

use std::io::{BufRead, BufReader};

use super::canonical::write_value;
use super::outline::Nesting;
use super::parser::Parser;
use crate::error::{Error, Result};
use crate::source::format::conflict;
use crate::source::format::stream::{Stream, damage};
use crate::source::format::text_input::TextInput;
use crate::source::limits;
use crate::text::quoted;

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    pub offset: u64,
    pub line: u64,
}

impl Place {
    pub const START: Self = Self { offset: 0, line: 1 };
}

pub(super) struct Cursor {
    text: BufReader<Stream>,
    pub place: Place,
    /// A bracket was just opened, so no comma comes before the next item.
    just_opened: bool,
}

impl Cursor {
    pub fn at(input: &TextInput, place: Place) -> Result<Self> {
        let text = BufReader::with_capacity(BUFFER_BYTES, input.stream()?.skip(place.offset)?);
        Ok(Self { text, place, just_opened: false })
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.text.fill_buf().map_err(damage)?.first().copied() {
                Some(byte) if byte.is_ascii_whitespace() => {
                    self.place.line += u64::from(byte == b'\n');
                    self.advance(1);
                }
                next => return Ok(next),
            }
        }
    }

    fn advance(&mut self, count: usize) {
        self.text.consume(count);
        self.place.offset += count as u64;
    }

    fn expect(&mut self, byte: u8) -> Result<()> {
        let found = self.peek()?;
        if found != Some(byte) {
            return Err(self.unexpected(found, &format!("'{}'", char::from(byte))));
        }
        self.advance(1);
        Ok(())
    }

    fn unexpected(&self, found: Option<u8>, expected: &str) -> Error {
        let error = match found {
            None => Error::damaged("the JSON is cut short: a bracket or a string is never closed")
                .advise("copy or export it again"),
            Some(b'<') => return conflict::unresolved(self.place.line),
            Some(byte) => {
                let found = quoted(&String::from_utf8_lossy(&[byte]));
                Error::damaged(format_args!("invalid JSON: expected {expected}, found {found}"))
                    .advise("mend it there, or export the file again")
            }
        };
        error.on_line(self.place.line)
    }

    /// Steps into the array or object that is next.
    pub fn enter(&mut self, bracket: u8) -> Result<()> {
        self.expect(bracket)?;
        self.just_opened = true;
        Ok(())
    }

    /// Steps to the next element or member. If there is none, steps past `close`.
    pub fn has_item(&mut self, close: u8) -> Result<bool> {
        let is_first = std::mem::take(&mut self.just_opened);
        if !is_first && self.peek()? != Some(close) {
            self.expect(b',')?;
        }
        if self.peek()? == Some(close) {
            self.advance(1);
            return Ok(false);
        }
        Ok(true)
    }

    /// A member's name and its colon.
    pub fn key(&mut self) -> Result<String> {
        let next = self.peek()?;
        if next != Some(b'"') {
            return Err(self.unexpected(next, "a name in double quotes"));
        }
        let written = self.written_value()?;
        self.expect(b':')?;
        serde_json::from_str(&String::from_utf8_lossy(&written)).map_err(|_| {
            Error::damaged("invalid JSON: a name has a malformed escape or a control character")
                .on_line(self.place.line)
                .advise("write a backslash as \\\\")
        })
    }

    /// The next value as it is written, proven to be JSON.
    pub fn value(&mut self) -> Result<Vec<u8>> {
        self.peek()?;
        let line = self.place.line;
        let written = self.written_value()?;
        if simdutf8::basic::from_utf8(&written).is_err() {
            return Err(Error::damaged("these bytes are not UTF-8").on_line(line).advise("name the --encoding"));
        }
        let mut parser = Parser::new(&written);
        write_value(&mut parser, &mut Vec::new()).map_err(|fault| fault.error.on_line(line))?;
        if parser.peek().is_some() {
            return Err(parser.expected("','").error.on_line(line));
        }
        Ok(written)
    }

    fn written_value(&mut self) -> Result<Vec<u8>> {
        let line = self.place.line;
        let mut written = Vec::new();
        self.pass_value(|byte, _| {
            if written.len() <= limits::RECORD_BYTES {
                written.push(byte);
            }
        })?;
        limits::check_record(written.len()).map_err(|error| error.on_line(line))?;
        Ok(written)
    }

    /// Shows each byte of the next value to `see`, and whether it is white space outside a string.
    pub fn pass_value(&mut self, mut see: impl FnMut(u8, bool)) -> Result<()> {
        let first = self.peek()?;
        if matches!(first, None | Some(b',' | b':' | b']' | b'}')) {
            return Err(self.unexpected(first, "a value"));
        }
        let is_word = !matches!(first, Some(b'"' | b'[' | b'{'));
        let mut nesting = Nesting::default();
        loop {
            let buffer = self.text.fill_buf().map_err(damage)?;
            if buffer.is_empty() {
                return Err(self.unexpected(None, "a value"));
            }
            let mut used = 0;
            let mut has_ended = false;
            for &byte in buffer {
                if is_word && (byte.is_ascii_whitespace() || matches!(byte, b',' | b']' | b'}')) {
                    has_ended = true;
                    break;
                }
                let is_outside = nesting.step(byte);
                if is_outside && byte == b'<' {
                    return Err(self.unexpected(Some(byte), "a value"));
                }
                see(byte, is_outside && byte.is_ascii_whitespace());
                used += 1;
                self.place.line += u64::from(byte == b'\n');
                if !is_word && nesting.is_closed() {
                    has_ended = true;
                    break;
                }
            }
            self.advance(used);
            if has_ended {
                return Ok(());
            }
        }
    }
}
