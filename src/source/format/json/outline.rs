//! Finds the records in a JSON text without parsing them: where they start, and where to cut.

use std::io::{BufRead, BufReader};

use crate::error::{Error, ErrorKind, Result};
use crate::model::ReadNote;
use crate::source::format::conflict;
use crate::source::format::stream::damage;
use crate::source::format::text_input::TextInput;
use crate::text::{quoted, some_quoted, suggestion};

const LONGEST_NAME: usize = 256;

/// Where the records lie.
#[derive(Debug, Clone)]
pub(super) struct Body {
    pub start: u64,
    pub length: u64,
    pub first_line: u64,
    /// The body follows a `[` and includes its `]`.
    pub in_array: bool,
    pub note: Option<ReadNote>,
}

impl Body {
    pub const LINES: Self = Self { start: 0, length: u64::MAX, first_line: 1, in_array: false, note: None };

    pub fn array(start: u64, first_line: u64) -> Self {
        Self { start, first_line, in_array: true, ..Self::LINES }
    }
}

/// Follows strings and brackets, a byte at a time.
#[derive(Default)]
pub(super) struct Nesting {
    depth: isize,
    in_string: bool,
    after_backslash: bool,
}

impl Nesting {
    /// True if the byte is outside every string.
    #[inline]
    pub fn step(&mut self, byte: u8) -> bool {
        if self.in_string {
            self.in_string = self.after_backslash || byte != b'"';
            self.after_backslash = !self.after_backslash && byte == b'\\';
            return false;
        }
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth -= 1,
            _ => {}
        }
        !self.in_string
    }

    #[inline]
    pub fn is_closed(&self) -> bool {
        self.depth == 0 && !self.in_string
    }
}

/// The end of the last comma between an array's elements.
pub(super) fn cut_array(bytes: &[u8]) -> Option<usize> {
    let mut nesting = Nesting::default();
    let mut cut = None;
    for (offset, byte) in bytes.iter().enumerate() {
        if nesting.step(*byte) && *byte == b',' && nesting.depth == 0 {
            cut = Some(offset + 1);
        }
    }
    cut
}

/// The last line that opens an object right after one closed, which only records do.
pub(super) fn cut_lines(bytes: &[u8]) -> Option<usize> {
    let mut line_starts = memchr::memrchr2_iter(b'\n', b'\r', bytes).map(|offset| offset + 1);
    line_starts.find(|start| {
        let (before, line) = bytes.split_at(*start);
        let is_empty = matches!(line, [] | [b'\n' | b'\r', ..]);
        !is_empty && line.trim_ascii_start().starts_with(b"{") && before.trim_ascii_end().ends_with(b"}")
    })
}

/// `wanted` names the member that holds the records. With `lines`, an object is always a record.
pub(super) fn locate(input: &TextInput, lines: bool, wanted: Option<&str>) -> Result<Body> {
    let mut text = BufReader::with_capacity(64 << 10, input.stream()?);
    let mut offset = 0;
    let mut line = 1;
    let first = loop {
        match text.fill_buf().map_err(damage)?.first().copied() {
            Some(byte) if byte.is_ascii_whitespace() => {
                offset += 1;
                line += u64::from(byte == b'\n');
                text.consume(1);
            }
            first => break first,
        }
    };
    match first {
        None => {
            Err(Error::damaged("the file is empty").advise("check the step that wrote it; a dataset of no rows is []"))
        }
        Some(b'{') if !lines => match OuterObject::read(text, offset, line)? {
            Some(object) => object.choose_body(wanted),
            None => Ok(Body::LINES),
        },
        _ if wanted.is_some() => Err(Error::usage("there is no outer object to choose a member from")
            .advise("leave out the # and what follows it")),
        Some(b'[') => Ok(Body::array(offset + 1, line)),
        _ => Ok(Body::LINES),
    }
}

/// The object that a whole file consists of, as the first edition reads it: only its own members can hold rows.
#[derive(Default)]
struct OuterObject {
    /// Its members that are arrays of objects.
    arrays: Vec<Member>,
    has_scalars: bool,
}

struct Member {
    name: String,
    is_empty: bool,
    body: Body,
}

impl OuterObject {
    /// `None` if something follows the object: then it is the first of many records.
    fn read(text: impl BufRead, start: u64, mut line: u64) -> Result<Option<Self>> {
        let mut object = Self::default();
        let mut nesting = Nesting::default();
        let mut name = Vec::new();
        let mut open_array = None;
        // The last byte that is neither white space nor within a string.
        let mut previous = b' ';
        for (offset, byte) in (start..).zip(text.bytes()) {
            let byte = byte.map_err(damage)?;
            line += u64::from(byte == b'\n');
            let Nesting { depth, in_string: was_in_string, .. } = nesting;
            nesting.step(byte);
            if was_in_string {
                if depth == 1 && nesting.in_string && name.len() < LONGEST_NAME {
                    name.push(byte);
                }
                continue;
            }
            match (depth, previous, byte) {
                (_, _, b' ' | b'\n' | b'\r' | b'\t') => continue,
                (0, b'}', _) => return Ok(None),
                // Only the rows are parsed, and a conflict may lie around them.
                (_, b'<', b'<') => return Err(conflict::unresolved(line)),
                (1, b':', b'[') => open_array = Some(Body::array(offset + 1, line)),
                (1, b':', _) => object.has_scalars |= byte != b'{',
                (1, _, b'"') => name.clear(),
                (2, b'[' | b'}', b']') => {
                    if let Some(mut body) = open_array.take() {
                        body.length = offset + 1 - body.start;
                        let name = String::from_utf8_lossy(&name).into_owned();
                        object.arrays.push(Member { name, is_empty: previous == b'[', body });
                    }
                }
                // Its first element is no object.
                (2, b'[', _) if byte != b'{' => open_array = None,
                _ => {}
            }
            previous = byte;
        }
        if nesting.depth != 0 || nesting.in_string {
            return Err(Error::damaged("the JSON is cut short: a bracket or a string is never closed")
                .on_line(line)
                .advise("copy or export it again"));
        }
        Ok(Some(object))
    }

    fn choose_body(mut self, wanted: Option<&str>) -> Result<Body> {
        if let Some(wanted) = wanted {
            return self.body_named(wanted);
        }
        if self.arrays.iter().any(|member| !member.is_empty) {
            self.arrays.retain(|member| !member.is_empty);
        }
        match self.arrays.as_slice() {
            [only] => Ok(Body { note: Some(ReadNote::RowsUnderMember(only.name.clone())), ..only.body }),
            [] if self.has_scalars => Ok(Body { note: Some(ReadNote::SingleObject), ..Body::LINES }),
            [] => Err(Error::new(ErrorKind::Unsupported, "the outer object holds no array of objects")
                .advise("write one object for each row, as pandas does with orient=\"records\"")),
            [first, ..] => Err(Error::usage(format_args!("several members hold rows: {}", some_quoted(&self.names())))
                .advise(format_args!("choose one after a #, as in file.json#{}", first.name))),
        }
    }

    fn body_named(&self, wanted: &str) -> Result<Body> {
        match self.arrays.iter().find(|member| member.name == wanted) {
            Some(member) => Ok(member.body.clone()),
            None => {
                let cause = format!("no member {} holds an array of objects", quoted(wanted));
                Err(Error::new(ErrorKind::NotFound, cause).advise(suggestion(wanted, &self.names())))
            }
        }
    }

    fn names(&self) -> Vec<&str> {
        self.arrays.iter().map(|member| member.name.as_str()).collect()
    }
}
