//! Finds the records in a JSON text without parsing them: where they start, and where to cut.

use std::io::{BufRead, BufReader, Read};

use crate::error::{Error, ErrorKind, Result};
use crate::model::ReadNote;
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
    const LINES: Self = Self { start: 0, length: u64::MAX, first_line: 1, in_array: false, note: None };
}

/// Follows strings and brackets, a byte at a time.
#[derive(Default)]
struct Nesting {
    depth: isize,
    in_string: bool,
    after_backslash: bool,
}

impl Nesting {
    /// True if the byte is outside every string.
    #[inline]
    fn step(&mut self, byte: u8) -> bool {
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
}

/// The end of the last comma between an array's elements.
pub(super) fn cut_array(bytes: &[u8]) -> Option<usize> {
    let (mut nesting, mut cut) = (Nesting::default(), None);
    for (offset, byte) in bytes.iter().enumerate() {
        if nesting.step(*byte) && *byte == b',' && nesting.depth == 0 {
            cut = Some(offset + 1);
        }
    }
    cut
}

/// The last line that opens an object right after one closed, which only records do.
pub(super) fn cut_lines(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr2_iter(b'\n', b'\r', bytes).map(|offset| offset + 1).find(|start| {
        !matches!(bytes.get(*start), None | Some(b'\n' | b'\r')) && {
            bytes[*start..].trim_ascii_start().starts_with(b"{") && bytes[..*start].trim_ascii_end().ends_with(b"}")
        }
    })
}

/// `wanted` names the member that holds the records. With `lines`, an object is always a record.
pub(super) fn locate(input: &TextInput, lines: bool, wanted: Option<&str>) -> Result<Body> {
    let mut text = BufReader::with_capacity(64 << 10, input.stream()?);
    let (mut offset, mut line) = (0, 1);
    let first = loop {
        match text.fill_buf().map_err(damage)?.first().copied() {
            Some(byte) if byte.is_ascii_whitespace() => {
                (offset, line) = (offset + 1, line + u64::from(byte == b'\n'));
                text.consume(1);
            }
            first => break first,
        }
    };
    match first {
        None => {
            Err(Error::damaged("the file is empty").advise("check the step that wrote it; a dataset of no rows is []"))
        }
        Some(b'{') if !lines => search_object(text, offset, line, wanted),
        _ if wanted.is_some() => Err(Error::usage("there is no outer object to choose a member from")
            .advise("leave out the # and what follows it")),
        Some(b'[') => Ok(Body { start: offset + 1, first_line: line, in_array: true, ..Body::LINES }),
        _ => Ok(Body::LINES),
    }
}

/// Looks through an outer object for members that are arrays of objects.
fn search_object(text: BufReader<impl Read>, start: u64, mut line: u64, wanted: Option<&str>) -> Result<Body> {
    let (mut nesting, mut name, mut previous) = (Nesting::default(), Vec::new(), b' ');
    let (mut arrays, mut open, mut has_scalars) = (Vec::new(), None, false);
    for (offset, byte) in (start..).zip(text.bytes()) {
        let (byte, depth) = (byte.map_err(damage)?, nesting.depth);
        line += u64::from(byte == b'\n');
        let was_in_string = nesting.in_string;
        nesting.step(byte);
        if was_in_string {
            name.extend((depth == 1 && nesting.in_string && name.len() < LONGEST_NAME).then_some(byte));
            continue;
        }
        match (depth, previous, byte) {
            (_, _, b' ' | b'\n' | b'\r' | b'\t') => continue,
            (0, b'}', _) => return Ok(Body::LINES),
            (1, b':', b'[') => open = Some(Body { start: offset + 1, first_line: line, in_array: true, ..Body::LINES }),
            (1, b':', _) => has_scalars |= byte != b'{',
            (1, _, b'"') => name.clear(),
            (2, b'[', b']') | (2, b'}', b']') => {
                let name = String::from_utf8_lossy(&name).into_owned();
                arrays.extend(
                    open.take().map(|body| (name, previous == b'[', Body { length: offset + 1 - body.start, ..body })),
                );
            }
            (2, b'[', _) if byte != b'{' => open = None,
            _ => {}
        }
        previous = byte;
    }
    if nesting.depth != 0 || nesting.in_string {
        return Err(Error::damaged("the JSON is cut short: a bracket or a string is never closed")
            .on_line(line)
            .advise("copy or export it again"));
    }
    if wanted.is_none() && arrays.iter().any(|(_, empty, _)| !empty) {
        arrays.retain(|(_, empty, _)| !empty);
    }
    let names: Vec<&str> = arrays.iter().map(|(name, ..)| name.as_str()).collect();
    match (wanted, arrays.as_slice()) {
        (Some(wanted), _) => {
            arrays.iter().find(|(name, ..)| name == wanted).map(|(.., body)| body.clone()).ok_or_else(|| {
                Error::new(ErrorKind::NotFound, format_args!("no member {} holds an array of objects", quoted(wanted)))
                    .advise(suggestion(wanted, &names))
            })
        }
        (None, [(name, _, body)]) => Ok(Body { note: Some(ReadNote::RowsUnderMember(name.clone())), ..body.clone() }),
        (None, []) if has_scalars => Ok(Body { note: Some(ReadNote::SingleObject), ..Body::LINES }),
        (None, []) => Err(Error::new(ErrorKind::Unsupported, "the outer object holds no array of objects")
            .advise("write one object for each row, as pandas does with orient=\"records\"")),
        (None, _) => Err(Error::usage(format_args!("several members hold rows: {}", some_quoted(&names)))
            .advise(format_args!("choose one after a #, as in file.json#{}", names[0]))),
    }
}
