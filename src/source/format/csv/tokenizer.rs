//! Splits delimited text into fields.
//!
//! A quote opens a quoted field only at the start of a field, so `5" disk` is plain text.

use memchr::{memchr, memchr2, memchr3, memrchr2};

use super::stops::Stops;
use crate::error::Error;
use crate::model::value::Span;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// One space follows each delimiter.
    pub spaced: bool,
    /// A run of delimiters is one, and those at the ends of a line are none.
    pub aligned: bool,
    pub quoting: Quoting,
    /// CRLF within quotes is read as LF.
    pub unifies_line_ends: bool,
}

impl Dialect {
    pub const ALIGNED: Self = Self { aligned: true, ..Self::plain(b' ') };

    pub const fn plain(delimiter: u8) -> Self {
        Self { delimiter, spaced: false, aligned: false, quoting: Quoting::Doubled, unifies_line_ends: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    /// A quote within quotes is written twice.
    Doubled,
    /// It may also follow a backslash, and so may a backslash.
    Backslash,
    /// The writer does not quote, so a quote never hides a delimiter or a line end.
    Stray,
}

/// What the quoted fields so far were like.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Seen {
    pub text_after_quote: bool,
    pub line_end: bool,
    pub crlf: bool,
}

/// A quoted field that never closes, or that closes lines later in the middle of another field.
#[derive(Debug, PartialEq)]
pub(super) struct UnclosedQuote {
    pub offset: usize,
}

pub(super) fn unclosed_quote(line: u64) -> Error {
    Error::damaged("a quote is opened and never closed")
        .on_line(line)
        .advise("close the quote, or double it (\"\") if it is part of the text")
}

pub(super) struct Tokenizer<'a> {
    bytes: &'a [u8],
    dialect: Dialect,
    position: usize,
    stops: Stops<'a>,
    /// Fields that had doubled quotes. Their spans point past the end of `bytes`, into this.
    unescaped: Vec<u8>,
    pub seen: Seen,
}

impl<'a> Tokenizer<'a> {
    pub fn new(bytes: &'a [u8], dialect: Dialect) -> Self {
        let stops = Stops::at(0, bytes, dialect.delimiter);
        Self { bytes, dialect, position: 0, stops, unescaped: Vec::new(), seen: Seen::default() }
    }

    pub fn position(&self) -> usize {
        self.position.min(self.bytes.len())
    }

    /// Whether the text ran out before the last record's line end.
    pub fn ended_abruptly(&self) -> bool {
        self.position > self.bytes.len()
    }

    #[inline]
    pub fn cell(&self, span: Span) -> &[u8] {
        match (span.start as usize).checked_sub(self.bytes.len()) {
            Some(start) => &self.unescaped[start..start + (span.end - span.start) as usize],
            None => span.of(self.bytes),
        }
    }

    /// What must be appended to the text for every span to lie within it.
    pub fn into_unescaped(self) -> Vec<u8> {
        self.unescaped
    }

    /// Whether the text has no quotes and no padding, so that [`Self::bare_record`] may be used.
    pub fn is_bare(&self) -> bool {
        !self.dialect.spaced && !self.dialect.aligned && memchr(b'"', self.bytes).is_none()
    }

    /// A short cut for bare text. Appends the next record if it has `width` fields and a line end, and else does nothing.
    #[inline(always)]
    pub fn bare_record(&mut self, fields: &mut Vec<Span>, width: usize) -> bool {
        // Copies stay in registers, and can be thrown away.
        let (bytes, delimiter, mut stops, mut start) = (self.bytes, self.dialect.delimiter, self.stops, self.position);
        let first = fields.len();
        fields.resize(first + width, Span::default());
        let mut delimiters = 0;
        for field in &mut fields[first..] {
            let end = stops.take();
            delimiters += usize::from(bytes.get(end) == Some(&delimiter));
            *field = Span::new(start, end);
            start = end + 1;
        }
        self.position = match bytes[start.saturating_sub(1)..] {
            [b'\n', ..] if delimiters + 1 == width => start,
            [b'\r', b'\n', ..] if delimiters + 1 == width => stops.take() + 1,
            _ => {
                fields.truncate(first);
                return false;
            }
        };
        self.stops = stops;
        true
    }

    /// Appends the fields of the next record, but no more than `most`, and says whether there was one.
    #[inline(always)]
    pub fn record(&mut self, fields: &mut Vec<Span>, most: usize) -> Result<bool, UnclosedQuote> {
        let mut start = self.position;
        if start >= self.bytes.len() {
            return Ok(false);
        }
        let full = fields.len() + most;
        loop {
            let (field, end) = if self.bytes.get(start) == Some(&b'"') && !self.is_stray(start) {
                self.quoted(start)?
            } else {
                let end = self.stops.take();
                (Span::new(start, end), end)
            };
            if self.dialect.aligned && end == start {
                // Padding. A blank line still has its one field.
                if fields.len() + most == full && self.bytes.get(end) != Some(&self.dialect.delimiter) {
                    fields.push(field);
                }
            } else if fields.len() < full {
                fields.push(field);
            } else if !field.is_empty() {
                // The caller must learn whether any surplus field holds something.
                fields[full - 1] = field;
            }
            start = end + 1;
            match self.bytes.get(end) {
                Some(byte) if *byte == self.dialect.delimiter => {
                    start += usize::from(self.dialect.spaced && self.bytes.get(start) == Some(&b' '));
                    continue;
                }
                Some(b'\r') if self.bytes.get(start) == Some(&b'\n') => start = self.stops.take() + 1,
                _ => {}
            }
            self.position = start;
            return Ok(true);
        }
    }

    /// Whether the quote at `open` is text.
    #[inline]
    fn is_stray(&self, open: usize) -> bool {
        if self.dialect.quoting != Quoting::Stray {
            return false;
        }
        let rest = &self.bytes[open..];
        let field = &rest[..memchr3(self.dialect.delimiter, b'\n', b'\r', rest).unwrap_or(rest.len())];
        closing_quote(field, 0, Quoting::Stray).is_none()
    }

    /// The field whose quote opens at `open`, and the offset of the delimiter or line end after it.
    fn quoted(&mut self, open: usize) -> Result<(Span, usize), UnclosedQuote> {
        let Closing { offset: close, has_escapes, has_line_end, has_crlf } =
            closing_quote(self.bytes, open, self.dialect.quoting).ok_or(UnclosedQuote { offset: open })?;
        self.seen.line_end |= has_line_end;
        self.seen.crlf |= has_crlf;
        self.stops.skip_to(close);
        let end = self.stops.take();
        let content = &self.bytes[open + 1..close];
        if end > close + 1 && !self.bytes[close + 1..end].trim_ascii().is_empty() {
            self.seen.text_after_quote = true;
            // On one line this is text that starts with a quotation, and is kept as written.
            return match memchr2(b'\n', b'\r', content) {
                Some(_) => Err(UnclosedQuote { offset: open }),
                None => Ok((Span::new(open, end), end)),
            };
        }
        let is_rewritten = has_escapes || (has_crlf && self.dialect.unifies_line_ends);
        if !is_rewritten {
            return Ok((Span::new(open + 1, close), end));
        }
        let start = self.bytes.len() + self.unescaped.len();
        unescape(content, self.dialect, &mut self.unescaped);
        Ok((Span::new(start, self.bytes.len() + self.unescaped.len()), end))
    }
}

/// The quote that closes a field, and what lies before it.
#[derive(Default)]
struct Closing {
    offset: usize,
    has_escapes: bool,
    has_line_end: bool,
    has_crlf: bool,
}

#[inline]
fn closing_quote(bytes: &[u8], open: usize, quoting: Quoting) -> Option<Closing> {
    let mut closing = Closing::default();
    let mut from = open + 1;
    loop {
        let rest = bytes.get(from..)?;
        let found = match quoting {
            Quoting::Backslash => from + memchr3(b'"', b'\n', b'\\', rest)?,
            Quoting::Doubled | Quoting::Stray => from + memchr2(b'"', b'\n', rest)?,
        };
        from = found + 1;
        match (bytes[found], bytes.get(from)) {
            (b'"', Some(b'"')) | (b'\\', Some(b'"' | b'\\')) => {
                closing.has_escapes = true;
                from += 1;
            }
            (b'"', _) => return Some(Closing { offset: found, ..closing }),
            (b'\n', _) => {
                closing.has_line_end = true;
                closing.has_crlf |= bytes[found - 1] == b'\r';
            }
            _ => {}
        }
    }
}

/// Appends the value that stands between two quotes.
fn unescape(mut content: &[u8], dialect: Dialect, value: &mut Vec<u8>) {
    while let Some(found) = memchr3(b'"', b'\\', b'\r', content) {
        let is_dropped = match content[found..] {
            [b'"', b'"', ..] => true,
            [b'\\', b'"' | b'\\', ..] => dialect.quoting == Quoting::Backslash,
            [b'\r', b'\n', ..] => dialect.unifies_line_ends,
            _ => false,
        };
        let kept = found + usize::from(is_dropped);
        value.extend_from_slice(&content[..found]);
        value.push(content[kept]);
        content = &content[kept + 1..];
    }
    value.extend_from_slice(content);
}

/// The end of the last line that is certainly whole: a final CR may be half of a CRLF.
fn last_line_end(bytes: &[u8]) -> Option<usize> {
    memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes)).map(|offset| offset + 1)
}

/// The last line end with an even number of quotes before it. That is the end of a record unless
/// some quote is plain text, and then the tokeniser finds the piece to end inside a field.
pub(super) fn likely_record_end(bytes: &[u8]) -> Option<usize> {
    let quotes = |piece: &[u8]| memchr::memchr_iter(b'"', piece).count();
    let mut end = last_line_end(bytes)?;
    let mut before = quotes(&bytes[..end]);
    while before % 2 == 1 {
        let earlier = last_line_end(&bytes[..end - 1])?;
        before -= quotes(&bytes[earlier..end]);
        end = earlier;
    }
    Some(end)
}

/// The end of the last whole record, found by following every quote.
pub(super) fn certain_record_end(bytes: &[u8], dialect: Dialect) -> Option<usize> {
    if dialect.quoting == Quoting::Stray {
        return last_line_end(bytes);
    }
    let mut from = 0;
    let mut found = None;
    loop {
        let quote = memchr(b'"', &bytes[from..]).map(|offset| from + offset);
        let plain = &bytes[from..quote.map_or(bytes.len(), |quote| quote + 1)];
        if let Some(end) = last_line_end(plain) {
            found = Some(from + end);
        }
        let Some(quote) = quote else { return found };
        let opens = match bytes[..quote] {
            [] | [.., b'\n' | b'\r'] => true,
            [.., before, b' '] if dialect.spaced => before == dialect.delimiter,
            [.., before] => before == dialect.delimiter,
        };
        if !opens {
            from = quote + 1;
            continue;
        }
        let Some(closing) = closing_quote(bytes, quote, dialect.quoting) else { return found };
        from = closing.offset + 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const COMMA: Dialect = Dialect::plain(b',');

    fn ours(text: &[u8]) -> Result<Vec<Vec<Vec<u8>>>, UnclosedQuote> {
        let (mut tokenizer, mut fields, mut records) = (Tokenizer::new(text, COMMA), Vec::new(), Vec::new());
        while tokenizer.record(&mut fields, 1000)? {
            records.push(fields.drain(..).map(|span| tokenizer.cell(span).to_vec()).collect());
        }
        Ok(records)
    }

    fn independent(mut text: &[u8]) -> Vec<Vec<Vec<u8>>> {
        let (mut reader, mut field, mut record, mut records) =
            (csv_core::Reader::new(), Vec::new(), Vec::new(), Vec::new());
        loop {
            let mut output = [0; 512];
            let (result, read, written) = reader.read_field(text, &mut output);
            text = &text[read..];
            field.extend_from_slice(&output[..written]);
            match result {
                csv_core::ReadFieldResult::Field { record_end } => {
                    record.push(std::mem::take(&mut field));
                    if record_end {
                        records.push(std::mem::take(&mut record));
                    }
                }
                csv_core::ReadFieldResult::End => return records,
                _ => {}
            }
        }
    }

    fn document() -> impl Strategy<Value = String> {
        let field = prop_oneof![
            "([a-zé ][a-z\" ]{0,40})?",
            "[a,\"\r\n ]{0,40}".prop_map(|text| format!("\"{}\"", text.replace('"', "\"\"")))
        ];
        let record =
            (prop::collection::vec(field, 2..6), "\n|\r\n|\r").prop_map(|(fields, end)| fields.join(",") + &end);
        (prop::collection::vec(record, 1..8), any::<bool>()).prop_map(|(records, ended)| {
            let text = records.concat();
            if ended { text } else { text.trim_end_matches(['\r', '\n']).to_owned() }
        })
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn agrees_with_an_independent_tokeniser(text in document()) {
            prop_assert_eq!(ours(text.as_bytes()).unwrap(), independent(text.as_bytes()));
        }

        #[test]
        fn the_short_cut_changes_no_record(text in "([a,]{0,70}(\n|\r\n|\r)|[ab]{0,40},[ab]?,\r?\n){0,8}a?,?", width in 1..4usize) {
            let (mut tokenizer, mut fields, mut records) = (Tokenizer::new(text.as_bytes(), COMMA), Vec::new(), Vec::new());
            while tokenizer.bare_record(&mut fields, width) || tokenizer.record(&mut fields, 1000).unwrap() {
                records.push(fields.drain(..).map(|span| tokenizer.cell(span).to_vec()).collect::<Vec<_>>());
            }
            prop_assert_eq!(records, ours(text.as_bytes()).unwrap());
        }

        #[test]
        fn a_cut_splits_no_record_unnoticed(text in document(), share in 0.0..1.0f64) {
            let text = text.as_bytes();
            let read = &text[..(text.len() as f64 * share) as usize];
            for (end, certain) in [(certain_record_end(read, COMMA), true), (likely_record_end(read), false)] {
                let Some(end) = end else { continue };
                match ours(&text[..end]) {
                    Ok(first) => prop_assert_eq!([first, ours(&text[end..]).unwrap()].concat(), independent(text)),
                    Err(_) => prop_assert!(!certain),
                }
            }
        }
    }

    #[test]
    fn a_stray_quote_does_not_swallow_rows() {
        assert_eq!(ours(b"1,\"a\n2,\"b\"\n"), Err(UnclosedQuote { offset: 2 }));
        assert_eq!(ours(b"\"Big\" Al,1\n").unwrap(), [[b"\"Big\" Al".to_vec(), b"1".to_vec()]]);
    }
}
