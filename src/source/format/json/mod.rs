//! JSON: an array of objects, lines of them, or an object that holds such an array.

mod canonical;
mod items;
mod outline;
mod parser;
mod records;

pub(in crate::source) use canonical::{canonical, close_list, write_members, write_string};
pub(crate) use items::observe_items;
use outline::Body;

use super::chunks::{Chunks, USUAL_BYTES};
use super::text_input::TextInput;
use crate::error::Result;
use crate::model::Format;
use crate::model::Layout;
use crate::model::value::number::DecimalMark;
use crate::source::ReadOptions;
use crate::source::reader::{Reader, SourceInfo, Task, Tasks};

pub(in crate::source) struct Json {
    input: TextInput,
    /// The name says JSON Lines, so an outer object is a record.
    lines: bool,
    /// The member of the outer object that the address names.
    member: Option<String>,
    body: Body,
    chunk_bytes: usize,
}

impl Json {
    pub fn open(input: TextInput, lines: bool, member: Option<&str>, options: &ReadOptions) -> Result<Self> {
        let body = outline::locate(&input, lines, member)?;
        Ok(Self {
            input,
            lines,
            member: member.map(str::to_owned),
            body,
            chunk_bytes: options.batch_bytes.unwrap_or(2 * USUAL_BYTES),
        })
    }
}

impl Reader for Json {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let Body { start, length, first_line, in_array, .. } = self.body;
        let cut = if in_array { outline::cut_array } else { outline::cut_lines };
        let body = self.input.stream()?.skip(start)?.limit(length);
        Ok(Box::new(Chunks::new(body, first_line, self.chunk_bytes, cut).map(move |chunk| {
            let chunk = chunk?;
            Ok(Task::new(chunk.done, move |_| {
                self.input.validate(&chunk)?;
                Ok(records::parse(chunk, in_array)?)
            }))
        })))
    }

    fn info(&self) -> SourceInfo {
        SourceInfo {
            set_aside: Vec::new(),
            format: Format::Json,
            layout: Some(Layout { encoding: self.input.encoding_name(), ..Layout::default() }),
            spells_dates: true,
            decimal_mark: Some(DecimalMark::Point),
            notes: [self.input.note(), self.body.note.clone()].into_iter().flatten().collect(),
        }
    }

    fn revise(&mut self) -> Result<bool> {
        let revised = self.input.revise()?;
        if revised {
            // Offsets count decoded bytes.
            self.body = outline::locate(&self.input, self.lines, self.member.as_deref())?;
        }
        Ok(revised)
    }
}
