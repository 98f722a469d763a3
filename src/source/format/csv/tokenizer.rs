//! Splits delimited text into fields, 32 bytes at a time.
//!
//! A quote opens a quoted field only at the start of a field, so `5" disk` is plain text.

use memchr::{memchr, memchr2, memrchr2};
use wide::u8x32;

use crate::error::Error;
use crate::model::value::Span;

const BLOCK: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// One space follows each delimiter.
    pub spaced: bool,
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
    /// The delimiters and line ends not yet passed in the block at `block_start`.
    stops: u32,
    block_start: usize,
    /// Fields that had doubled quotes. Their spans point past the end of `bytes`, into this.
    unescaped: Vec<u8>,
}

impl<'a> Tokenizer<'a> {
    pub fn new(bytes: &'a [u8], dialect: Dialect) -> Self {
        let mut tokenizer = Self { bytes, dialect, position: 0, stops: 0, block_start: 0, unescaped: Vec::new() };
        tokenizer.load_block(0);
        tokenizer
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

    /// Appends the fields of the next record, but no more than `most`, and says whether there was one.
    #[inline]
    pub fn record(&mut self, fields: &mut Vec<Span>, most: usize) -> Result<bool, UnclosedQuote> {
        let mut start = self.position;
        if start >= self.bytes.len() {
            return Ok(false);
        }
        let full = fields.len() + most;
        loop {
            let (field, end) = if self.bytes.get(start) == Some(&b'"') {
                self.quoted(start)?
            } else {
                let end = self.next_stop();
                (Span::new(start, end), end)
            };
            if fields.len() < full {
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
                Some(b'\r') if self.bytes.get(start) == Some(&b'\n') => start = self.next_stop() + 1,
                _ => {}
            }
            self.position = start;
            return Ok(true);
        }
    }

    /// The field whose quote opens at `open`, and the offset of the delimiter or line end after it.
    fn quoted(&mut self, open: usize) -> Result<(Span, usize), UnclosedQuote> {
        let (close, doubled) = closing_quote(self.bytes, open).ok_or(UnclosedQuote { offset: open })?;
        match close.checked_sub(self.block_start) {
            Some(passed) if passed < BLOCK => self.stops &= u32::MAX << passed,
            _ => self.load_block(close),
        }
        let end = self.next_stop();
        let content = &self.bytes[open + 1..close];
        if end > close + 1 && !self.bytes[close + 1..end].trim_ascii().is_empty() {
            // On one line this is text that starts with a quotation, and is kept as written.
            return match memchr2(b'\n', b'\r', content) {
                Some(_) => Err(UnclosedQuote { offset: open }),
                None => Ok((Span::new(open, end), end)),
            };
        }
        if !doubled {
            return Ok((Span::new(open + 1, close), end));
        }
        let start = self.bytes.len() + self.unescaped.len();
        let mut rest = content;
        while let Some(quote) = memchr(b'"', rest) {
            self.unescaped.extend_from_slice(&rest[..=quote]);
            rest = &rest[quote + 2..];
        }
        self.unescaped.extend_from_slice(rest);
        Ok((Span::new(start, self.bytes.len() + self.unescaped.len()), end))
    }

    /// Passes the next delimiter or line end and gives its offset, or the length of the text.
    #[inline]
    fn next_stop(&mut self) -> usize {
        while self.stops == 0 {
            if self.block_start + BLOCK >= self.bytes.len() {
                return self.bytes.len();
            }
            self.load_block(self.block_start + BLOCK);
        }
        let offset = self.block_start + self.stops.trailing_zeros() as usize;
        self.stops &= self.stops - 1;
        offset
    }

    #[inline]
    fn load_block(&mut self, start: usize) {
        let rest = &self.bytes[start..];
        let block = u8x32::from_array(rest.first_chunk().copied().unwrap_or_else(|| {
            // A quote is never a stop, whatever the delimiter.
            let mut padded = [b'"'; BLOCK];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        }));
        let is = |byte| block.simd_eq(u8x32::splat(byte));
        self.stops = (is(self.dialect.delimiter) | is(b'\n') | is(b'\r')).to_bitmask();
        self.block_start = start;
    }
}

/// The quote that closes the one at `open`, and whether doubled quotes lie between.
#[inline]
fn closing_quote(bytes: &[u8], open: usize) -> Option<(usize, bool)> {
    let mut from = open + 1;
    let mut doubled = false;
    loop {
        let quote = from + memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some((quote, doubled));
        }
        from = quote + 2;
        doubled = true;
    }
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
        let Some((close, _)) = closing_quote(bytes, quote) else { return found };
        from = close + 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const COMMA: Dialect = Dialect { delimiter: b',', spaced: false };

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
