//! From a JSON text of any known shape to records, and to an account of what else it holds.

use super::cursor::{Cursor, Place};
use super::header::Header;
use super::outline::{self, Body};
use super::rewrite::{KEY_COLUMN, Keys, Rewriter};
use super::shape::Shape;
use super::survey::{Candidate, Survey};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Aside, Edition, Fingerprint, ReadNote, SetAside};
use crate::source::ReadOptions;
use crate::source::format::text_input::TextInput;

pub(super) struct Table {
    /// The text that `body` lies in, where that is not the file's own.
    pub rewritten: Option<TextInput>,
    pub body: Body,
    /// The first column only numbers the rows, and is no data.
    pub starts_with_positions: bool,
    pub notes: Vec<ReadNote>,
    pub set_aside: Vec<SetAside>,
}

impl Table {
    /// `wanted` names the member that holds the rows. With `lines`, an object is always a record.
    pub fn find(input: &TextInput, lines: bool, wanted: Option<&str>, options: &ReadOptions) -> Result<Self> {
        let mut cursor = Cursor::at(input, Place::START)?;
        match cursor.peek()? {
            Some(b'{') if !lines => {}
            Some(b'[') if !lines && wanted.is_none() && holds_arrays(&mut cursor)? => {
                return Self::of_outer_arrays(input, options);
            }
            _ => return outline::locate(input, lines, wanted).map(Self::in_place),
        }
        if options.edition < Edition::SECOND
            && let Ok(body) = outline::locate(input, lines, wanted)
        {
            return Ok(Self::of_first_edition(body));
        }
        let Some(survey) = Survey::of(cursor, wanted)? else { return Ok(Self::in_place(Body::LINES)) };
        let Some(rows) = survey.choose(wanted)? else {
            return Ok(Self::in_place(Body { note: Some(ReadNote::SingleObject), ..Body::LINES }));
        };
        let mut table = Self::of_candidate(input, &survey, rows, options)?;
        if wanted.is_some() {
            table.set_aside.clear();
        } else if !rows.path.is_empty() && (rows.shape != Shape::Arrays || !table.set_aside.is_empty()) {
            table.notes.push(ReadNote::RowsUnderMember(rows.address()));
        }
        Ok(table)
    }

    fn in_place(mut body: Body) -> Self {
        let notes = body.note.take().into_iter().collect();
        Self { rewritten: None, body, starts_with_positions: false, notes, set_aside: Vec::new() }
    }

    /// Its profiles hold nothing of the other members, which may have been the true rows.
    fn of_first_edition(body: Body) -> Self {
        let mut table = Self::in_place(body);
        if matches!(table.notes[..], [ReadNote::RowsUnderMember(_)]) {
            table.set_aside.push(SetAside::unread(Aside::Members));
        }
        table
    }

    fn rewritten(rewriter: Rewriter<'_>) -> Result<Self> {
        let (text, keys) = rewriter.finish()?;
        let mut table = Self { rewritten: Some(text), ..Self::in_place(Body::LINES) };
        match keys {
            Keys::Absent => {}
            Keys::Positions => table.leave_out_positions(),
            Keys::Meaningful => table.notes.push(ReadNote::KeysAsColumn(KEY_COLUMN)),
        }
        Ok(table)
    }

    fn leave_out_positions(&mut self) {
        self.starts_with_positions = true;
        self.notes.push(ReadNote::KeysArePositions);
    }

    fn of_outer_arrays(input: &TextInput, options: &ReadOptions) -> Result<Self> {
        let mut cursor = Cursor::at(input, Place::START)?;
        cursor.pass_value(|_, _| {})?;
        if cursor.peek()?.is_some() {
            return Err(Error::damaged("invalid JSON: expected nothing after the array")
                .on_line(cursor.place.line)
                .advise("mend it there, or export the file again"));
        }
        Self::of_unnamed_arrays(input, Place::START, options)
    }

    fn of_unnamed_arrays(input: &TextInput, rows: Place, options: &ReadOptions) -> Result<Self> {
        let header = Header::among_rows(input, rows, options.header_row)?;
        let mut rewriter = Rewriter::new(input, &options.progress);
        rewriter.arrays(rows, &header, None)?;
        let mut table = Self::rewritten(rewriter)?;
        if options.header_row.is_none() {
            table.notes.push(ReadNote::RowsAreArrays { has_header: header.skipped_rows > 0 });
        }
        Ok(table)
    }

    fn of_candidate(input: &TextInput, survey: &Survey, rows: &Candidate, options: &ReadOptions) -> Result<Self> {
        let mut rest = survey.content;
        rest -= rows.content;
        let mut rewriter = Rewriter::new(input, &options.progress);
        let mut table = match (rows.shape, survey.column_lists(rows).first()) {
            (Shape::Empty | Shape::Records, _) => Self::of_records(input, survey, rows)?,
            (Shape::Arrays, None) => Self::of_unnamed_arrays(input, rows.start, options)?,
            (Shape::Arrays, Some(names)) => {
                let labels = survey.labels(rows);
                rewriter.arrays(rows.start, &Header::listed(input, names.start)?, labels.map(|list| list.start))?;
                // Objects that describe the columns say more than their names.
                if names.shape == Shape::List {
                    rest -= names.content;
                }
                rest -= labels.map(|list| list.content).unwrap_or_default();
                Self::rewritten(rewriter)?
            }
            (Shape::List, _) => {
                rewriter.list(rows.start, rows.name())?;
                Self::rewritten(rewriter)?
            }
            (Shape::KeyedRows, _) => {
                rewriter.keyed_rows(rows.start)?;
                Self::rewritten(rewriter)?
            }
            (Shape::KeyedColumns | Shape::ColumnLists, _) => {
                rewriter.columns(rows.start)?;
                Self::rewritten(rewriter)?
            }
            (Shape::KeyedEitherWay, _) => return Err(either_way(rows)),
        };
        if rest.bytes > 0 {
            table.set_aside.push(SetAside { kind: Aside::Members, fingerprint: Some(Fingerprint(rest.hash)) });
        }
        Ok(table)
    }

    fn of_records(input: &TextInput, survey: &Survey, rows: &Candidate) -> Result<Self> {
        let start = rows.start.offset + 1;
        let mut table = Self::in_place(Body { length: rows.end - start, ..Body::array(start, rows.start.line) });
        if survey.has_pandas_schema && rows.length > 0 && have_default_index(input, rows.start)? {
            table.leave_out_positions();
        }
        Ok(table)
    }
}

fn holds_arrays(cursor: &mut Cursor) -> Result<bool> {
    cursor.enter(b'[')?;
    Ok(cursor.peek()? == Some(b'['))
}

/// Whether each record starts with its position under the name `index`.
fn have_default_index(input: &TextInput, records: Place) -> Result<bool> {
    let mut cursor = Cursor::at(input, records)?;
    let mut position = 0_u64;
    cursor.enter(b'[')?;
    while cursor.has_item(b']')? {
        cursor.enter(b'{')?;
        if !cursor.has_item(b'}')? || cursor.key()? != "index" || cursor.value()? != position.to_string().as_bytes() {
            return Ok(false);
        }
        while cursor.has_item(b'}')? {
            cursor.key()?;
            cursor.pass_value(|_, _| {})?;
        }
        position += 1;
    }
    Ok(true)
}

fn either_way(rows: &Candidate) -> Error {
    Error::new(ErrorKind::Unsupported, "the members of this object may be its rows or its columns")
        .on_line(rows.start.line)
        .advise("write one object for each row, as pandas does with orient=\"records\"")
}
