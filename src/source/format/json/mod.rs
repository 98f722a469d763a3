//! JSON: an array of objects, lines of them, or a document that holds a table in some other shape.

mod canonical;
mod choice;
mod cursor;
mod header;
mod items;
mod names;
mod objects;
mod outline;
mod parser;
mod records;
mod rewrite;
mod shape;
mod survey;
mod table;

use std::sync::Arc;

pub(in crate::source) use canonical::{canonical, close_list, write_members, write_string};
pub(crate) use items::observe_items;
pub(crate) use names::is_id;
use outline::Body;
use records::Records;
use table::Table;

use super::chunks::{Chunks, USUAL_BYTES};
use super::conflict;
use super::text_input::TextInput;
use crate::error::Result;
use crate::model::Format;
use crate::model::Layout;
use crate::model::value::number::DecimalMark;
use crate::source::ReadOptions;
use crate::source::reader::{Field, Raw, RawBatch, Reader, SourceInfo, SparseCells, Task, Tasks};

pub(in crate::source) struct Json {
    input: TextInput,
    /// The name says JSON Lines, so an outer object is a record.
    lines: bool,
    /// The member of the outer object that the address names.
    member: Option<String>,
    options: ReadOptions,
    table: Table,
    chunk_bytes: usize,
}

impl Json {
    pub fn open(input: TextInput, lines: bool, member: Option<&str>, options: &ReadOptions) -> Result<Self> {
        let table = Table::find(&input, lines, member, options).map_err(|error| conflict::blame(error, &input))?;
        Ok(Self {
            input,
            lines,
            member: member.map(str::to_owned),
            options: options.clone(),
            table,
            chunk_bytes: options.batch_bytes.unwrap_or(2 * USUAL_BYTES),
        })
    }
}

impl Reader for Json {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let Body { start, length, first_line, in_array, .. } = self.table.body;
        let text = self.table.rewritten.as_ref().unwrap_or(&self.input);
        let cut = if in_array { outline::cut_array } else { outline::cut_lines };
        let body = text.stream()?.skip(start)?.limit(length);
        Ok(Box::new(Chunks::new(body, first_line, self.chunk_bytes, cut).map(move |chunk| {
            let chunk = chunk?;
            Ok(Task::new(chunk.done, move |_| {
                text.validate(&chunk)?;
                let records = records::parse(chunk, in_array)?;
                Ok(Batch { records, hidden: usize::from(self.table.starts_with_positions) })
            }))
        })))
    }

    fn info(&self) -> SourceInfo {
        SourceInfo {
            set_aside: self.table.set_aside.clone(),
            format: Format::Json,
            layout: Some(Layout { encoding: self.input.encoding_name(), ..Layout::default() }),
            spells_dates: true,
            decimal_mark: Some(DecimalMark::Point),
            notes: self.input.note().into_iter().chain(self.table.notes.clone()).collect(),
            ..SourceInfo::default()
        }
    }

    fn revise(&mut self) -> Result<bool> {
        let revised = self.input.revise()?;
        if revised {
            // Offsets count decoded bytes.
            self.table = Table::find(&self.input, self.lines, self.member.as_deref(), &self.options)?;
        }
        Ok(revised)
    }
}

/// Records without their first `hidden` columns.
struct Batch {
    records: Records,
    hidden: usize,
}

impl RawBatch for Batch {
    fn rows(&self) -> usize {
        self.records.rows()
    }

    fn fields(&self) -> Arc<[Field]> {
        let fields = self.records.fields();
        if self.hidden == 0 { fields } else { fields.iter().skip(self.hidden).cloned().collect() }
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        self.records.column(index + self.hidden)
    }

    fn sparse_column(&self, index: usize) -> Option<SparseCells> {
        self.records.sparse_column(index + self.hidden)
    }
}
