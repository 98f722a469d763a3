//! From a chunk of JSON objects to columns, with nested objects as dotted names.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;
use polars_buffer::Buffer;

use super::canonical::write_value;
use super::parser::{Fault, Parser, Scalar};
use crate::error::{Error, Result};
use crate::model::value::{Span, Texts};
use crate::source::format::chunks::Chunk;
use crate::source::format::conflict;
use crate::source::limits;
use crate::source::reader::{Field, Raw, RawBatch, SparseCells, Stated, Tags};
use crate::text::quoted;

/// Cells are listed with their rows, so that many rare keys do not cost rows times keys.
type Cells = Vec<(u32, Span)>;

/// A key is rare if fewer than one in so many rows have it.
const RARE: usize = 8;

pub(super) struct Records {
    rows: usize,
    fields: Arc<[Field]>,
    bytes: Buffer<u8>,
    cells: Vec<Cells>,
}

impl RawBatch for Records {
    fn rows(&self) -> usize {
        self.rows
    }

    fn fields(&self) -> Arc<[Field]> {
        self.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let mut spans = vec![Span::default(); self.rows];
        for (row, span) in &self.cells[index] {
            spans[*row as usize] = *span;
        }
        Ok(Raw::Cells(Texts::Spans { bytes: self.bytes.clone(), spans: spans.into(), stride: 1 }))
    }

    fn sparse_column(&self, index: usize) -> Option<SparseCells> {
        let cells = &self.cells[index];
        if cells.len() * RARE >= self.rows {
            return None;
        }
        let spans = cells.iter().map(|(_, span)| *span).collect();
        Some(SparseCells {
            rows: cells.iter().map(|(row, _)| *row as usize).collect(),
            texts: Texts::Spans { bytes: self.bytes.clone(), spans, stride: 1 },
        })
    }
}

/// Reads objects that follow one another, or, `in_array`, what follows an array's `[` or a comma.
pub(super) fn parse(mut chunk: Chunk, in_array: bool) -> Result<Records> {
    let mut builder = Builder { bytes: &chunk.bytes, ..Builder::default() };
    builder.read_all(in_array, chunk.is_last).map_err(|fault| explain(fault, &chunk))?;
    let Builder { rows, keys, rewritten, .. } = builder;
    limits::check_sparseness(rows as usize, keys.len(), keys.iter().map(|key| key.cells.len()).sum())?;
    chunk.bytes.extend_from_slice(&rewritten);
    let fields =
        keys.iter().map(|key| Field::new(String::from_utf8_lossy(&key.path), Stated::Tags(key.tags))).collect();
    let cells = keys.into_iter().map(|key| key.cells).collect();
    Ok(Records { rows: rows as usize, fields, bytes: chunk.bytes.into(), cells })
}

/// No line of JSON starts with a conflict's marker, so one is enough to name the cause.
fn explain(fault: Fault, chunk: &Chunk) -> Error {
    match conflict::first_opening(&chunk.bytes) {
        Some(offset) => conflict::unresolved(chunk.line_at(offset)),
        None => fault.error.on_line(chunk.line_at(fault.offset)),
    }
}

struct Key {
    path: Vec<u8>,
    tags: Tags,
    cells: Cells,
}

#[derive(Default)]
struct Builder<'a> {
    bytes: &'a [u8],
    rows: u32,
    keys: Vec<Key>,
    by_path: HashMap<Vec<u8>, usize>,
    /// Records mostly list their keys in one order, so this saves the look-up.
    likely_next: usize,
    /// The dotted name of the member being read.
    path: Vec<u8>,
    /// Values that differ from how they are written. Their spans point past the end of `bytes`.
    rewritten: Vec<u8>,
}

impl<'a> Builder<'a> {
    fn read_all(&mut self, in_array: bool, is_last: bool) -> Result<(), Fault> {
        let mut parser = Parser::new(self.bytes);
        loop {
            match parser.peek() {
                None if !(in_array && is_last) => return Ok(()),
                Some(b']') if in_array => {
                    parser.position += 1;
                    return if parser.peek().is_none() && is_last {
                        Ok(())
                    } else {
                        Err(parser.expected("nothing after the array"))
                    };
                }
                Some(b'{') => self.read_object(&mut parser)?,
                None => return Err(parser.expected("']'")),
                Some(_) => {
                    let Fault { offset, error } = parser.expected("an object");
                    let error = error.advise("each row must be an object, such as {\"id\": 1}");
                    return Err(Fault { offset, error });
                }
            }
            self.rows += 1;
            self.likely_next = 0;
            if in_array && !parser.eat(b',') && parser.peek() != Some(b']') {
                return Err(parser.expected("',' or ']'"));
            }
        }
    }

    fn read_object(&mut self, parser: &mut Parser<'a>) -> Result<(), Fault> {
        let prefix = self.path.len();
        parser.sequence(b'}', |parser| {
            let key = parser.key()?;
            self.path.truncate(prefix);
            self.path.extend_from_slice(&key);
            if parser.peek() == Some(b'{') {
                self.path.push(b'.');
                return self.read_object(parser);
            }
            let (span, tag) = self.read_cell(parser)?;
            self.store(span, tag).map_err(|error| Fault { offset: parser.position, error })
        })?;
        self.path.truncate(prefix);
        Ok(())
    }

    /// Reads a value that is no object.
    #[inline]
    fn read_cell(&mut self, parser: &mut Parser<'a>) -> Result<(Span, Tags), Fault> {
        if parser.peek() == Some(b'[') {
            let start = self.end();
            write_value(parser, &mut self.rewritten)?;
            return Ok((Span::new(start, self.end()), Tags::LIST));
        }
        Ok(match parser.scalar()? {
            Scalar::Null => (Span::default(), Tags::NONE),
            Scalar::Bool(word) => (ending_at(parser.position, word), Tags::BOOL),
            Scalar::Number(word) => (ending_at(parser.position, word), Tags::NUMBER),
            Scalar::String(text) if text.is_empty() => (ending_at(parser.position - 1, &text), Tags::NONE),
            Scalar::String(Cow::Borrowed(text)) => (ending_at(parser.position - 1, text), Tags::STRING),
            Scalar::String(Cow::Owned(text)) => {
                self.rewritten.extend_from_slice(&text);
                (ending_at(self.end(), &text), Tags::STRING)
            }
        })
    }

    /// Where the span of the next rewritten value starts.
    fn end(&self) -> usize {
        self.bytes.len() + self.rewritten.len()
    }

    fn store(&mut self, span: Span, tag: Tags) -> Result<()> {
        let index = if self.keys.get(self.likely_next).is_some_and(|key| key.path == self.path) {
            self.likely_next
        } else if let Some(index) = self.by_path.get(&self.path) {
            *index
        } else {
            limits::check_columns(self.keys.len() + 1)?;
            self.by_path.insert(self.path.clone(), self.keys.len());
            self.keys.push(Key { path: self.path.clone(), tags: Tags::NONE, cells: Vec::new() });
            self.keys.len() - 1
        };
        self.likely_next = index + 1;
        let key = &mut self.keys[index];
        if key.cells.last().is_some_and(|(row, _)| *row == self.rows) {
            let name = quoted(&String::from_utf8_lossy(&key.path));
            return Err(Error::damaged(format_args!("one object has two values for {name}"))
                .advise("rename or remove one of them"));
        }
        key.tags |= tag;
        key.cells.push((self.rows, span));
        Ok(())
    }
}

fn ending_at(end: usize, text: &[u8]) -> Span {
    Span::new(end - text.len(), end)
}
