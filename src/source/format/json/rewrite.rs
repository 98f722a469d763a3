//! Writes a table of any other shape to a temporary file as JSON Lines, so that one parser reads all records.

use std::io::{self, BufReader, Read, Write};

use super::canonical::write_string;
use super::cursor::{Cursor, Place};
use super::header::{Header, read_cells};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::scratch::ScratchWriter;
use crate::source::format::text_input::TextInput;
use crate::source::limits;
use crate::text::{counted, quoted};

/// The column that holds the keys of the rows. It comes first.
pub(super) const KEY_COLUMN: &str = "_key";
/// Shared among the columns that are read side by side.
const COLUMN_BUFFERS_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keys {
    Absent,
    /// 0, 1, 2 and so on, which say nothing.
    Positions,
    Meaningful,
}

pub(super) struct Rewriter<'a> {
    input: &'a TextInput,
    progress: &'a Progress,
    lines: ScratchWriter,
    /// The members of the row being written, each followed by a comma.
    row: Vec<u8>,
    rows: u64,
    keys: Keys,
}

impl<'a> Rewriter<'a> {
    pub fn new(input: &'a TextInput, progress: &'a Progress) -> Self {
        Self { input, progress, lines: ScratchWriter::default(), row: Vec::new(), rows: 0, keys: Keys::Absent }
    }

    pub fn finish(self) -> Result<(TextInput, Keys)> {
        Ok((TextInput::trusted(self.lines.finish()?.into()), self.keys))
    }

    /// `keys` is an array with one element for each row.
    pub fn arrays(&mut self, rows: Place, header: &Header, keys: Option<Place>) -> Result<()> {
        let mut cursor = self.enter(rows, b'[')?;
        let mut keys = keys.map(|place| self.enter(place, b'[')).transpose()?;
        let mut to_skip = header.skipped_rows;
        while cursor.has_item(b']')? {
            let line = cursor.place.line;
            let cells = read_cells(&mut cursor)?;
            if to_skip > 0 {
                to_skip -= 1;
                continue;
            }
            if cells.len() != header.names.len() {
                let values = counted(cells.len() as u64, "value");
                let columns = counted(header.names.len() as u64, "column");
                return Err(Error::damaged(format_args!("row {} has {values} for {columns}", self.rows + 1))
                    .on_line(line)
                    .advise("give every row a value for each column, with null for a gap"));
            }
            if let Some(keys) = &mut keys
                && keys.has_item(b']')?
            {
                self.key(&keys.value()?);
            }
            for (name, cell) in header.names.iter().zip(&cells) {
                self.cell(name, cell);
            }
            self.end_row()?;
        }
        Ok(())
    }

    pub fn list(&mut self, list: Place, name: &str) -> Result<()> {
        let mut cursor = self.enter(list, b'[')?;
        while cursor.has_item(b']')? {
            self.cell(name, &cursor.value()?);
            self.end_row()?;
        }
        Ok(())
    }

    pub fn keyed_rows(&mut self, object: Place) -> Result<()> {
        let mut cursor = self.enter(object, b'{')?;
        while cursor.has_item(b'}')? {
            self.key(&key_as_value(&cursor.key()?));
            cursor.enter(b'{')?;
            while cursor.has_item(b'}')? {
                let name = cursor.key()?;
                self.cell(&name, &cursor.value()?);
                limits::check_record(self.row.len())?;
            }
            self.end_row()?;
        }
        Ok(())
    }

    /// The columns are copied one after another, and then read side by side.
    pub fn columns(&mut self, object: Place) -> Result<()> {
        let mut cursor = self.enter(object, b'{')?;
        let mut copy = ScratchWriter::default();
        let mut columns = Vec::new();
        let mut rows = None;
        while cursor.has_item(b'}')? {
            let (name, start) = (cursor.key()?, copy.len());
            let length = copy_column(&mut cursor, &mut copy)?;
            if *rows.get_or_insert(length) != length {
                return Err(unlike_keys(&name));
            }
            columns.push((name, start));
            limits::check_columns(columns.len())?;
            self.progress.check()?;
        }
        let copy = copy.finish()?;
        let buffer_bytes = COLUMN_BUFFERS_BYTES / columns.len().max(1);
        let mut readers: Vec<_> =
            columns.iter().map(|(_, start)| BufReader::with_capacity(buffer_bytes, copy.reader_from(*start))).collect();
        for _ in 0..rows.unwrap_or(0) {
            let mut row_key = None;
            for ((name, _), reader) in columns.iter().zip(&mut readers) {
                let key = read_piece(reader)?;
                if row_key.is_none() && !key.is_empty() {
                    self.key(&key);
                }
                if *row_key.get_or_insert_with(|| key.clone()) != key {
                    return Err(unlike_keys(name));
                }
                self.cell(name, &read_piece(reader)?);
                limits::check_record(self.row.len())?;
            }
            self.end_row()?;
        }
        Ok(())
    }

    fn enter(&self, place: Place, bracket: u8) -> Result<Cursor> {
        let mut cursor = Cursor::at(self.input, place)?;
        cursor.enter(bracket)?;
        Ok(cursor)
    }

    fn key(&mut self, value: &[u8]) {
        let is_position = value == itoa::Buffer::new().format(self.rows).as_bytes();
        self.keys = if is_position && self.keys != Keys::Meaningful { Keys::Positions } else { Keys::Meaningful };
        self.cell(KEY_COLUMN, value);
    }

    fn cell(&mut self, name: &str, value: &[u8]) {
        write_string(name.as_bytes(), &mut self.row);
        self.row.push(b':');
        self.row.extend_from_slice(value);
        self.row.push(b',');
    }

    fn end_row(&mut self) -> Result<()> {
        self.row.pop();
        for piece in [b"{", &self.row[..], b"}\n"] {
            self.lines.write_all(piece)?;
        }
        self.row.clear();
        self.rows += 1;
        self.progress.check()
    }
}

/// JSON quotes every name, so a key that is a whole number is taken for one.
fn key_as_value(key: &str) -> Vec<u8> {
    if key.parse::<i64>().is_ok_and(|number| number.to_string() == key) {
        return key.into();
    }
    let mut text = Vec::new();
    write_string(key.as_bytes(), &mut text);
    text
}

/// Copies the key and the value of each row, and counts the rows. In an array, the keys are empty.
fn copy_column(cursor: &mut Cursor, copy: &mut ScratchWriter) -> Result<u64> {
    let is_keyed = cursor.peek()? == Some(b'{');
    let (open, close) = if is_keyed { (b'{', b'}') } else { (b'[', b']') };
    let mut rows = 0;
    cursor.enter(open)?;
    while cursor.has_item(close)? {
        let key = if is_keyed { key_as_value(&cursor.key()?) } else { Vec::new() };
        write_piece(copy, &key)?;
        write_piece(copy, &cursor.value()?)?;
        rows += 1;
    }
    Ok(rows)
}

fn write_piece(copy: &mut ScratchWriter, piece: &[u8]) -> io::Result<()> {
    copy.write_all(&(piece.len() as u32).to_le_bytes())?;
    copy.write_all(piece)
}

fn read_piece(copy: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    copy.read_exact(&mut length)?;
    let mut piece = vec![0; u32::from_le_bytes(length) as usize];
    copy.read_exact(&mut piece)?;
    Ok(piece)
}

fn unlike_keys(column: &str) -> Error {
    let cause = format!("the column {} does not have the keys of the first column, in their order", quoted(column));
    Error::new(ErrorKind::Unsupported, cause)
        .advise("write one object for each row, as pandas does with orient=\"records\"")
}
