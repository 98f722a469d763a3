//! One pass over a JSON document, which lists the parts of it that could be a table.
//!
//! Only the open objects and a bounded list of candidates are held, however large the document is.

use std::ops::{AddAssign, SubAssign};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::cursor::{Cursor, Place};
use super::names::says_rows;
use super::objects::{Kind, Members};
use super::shape::Shape;
use crate::error::{Error, Result};
use crate::source::limits;

/// Past this many candidates, only large ones are listed.
const MOST_CANDIDATES: usize = 1000;
const LARGE_BYTES: u64 = 64 << 10;
/// Values are hashed in blocks of this size, so that none is held whole.
const BLOCK_BYTES: usize = 8 << 10;

/// What a part of the document holds, whatever its white space and the order of its members. Parts add up to the
/// whole, so the rest of a document is a subtraction.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Content {
    pub bytes: u64,
    pub hash: u64,
}

impl AddAssign for Content {
    fn add_assign(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.hash = self.hash.wrapping_add(other.hash);
    }
}

impl SubAssign for Content {
    fn sub_assign(&mut self, other: Self) {
        self.bytes = self.bytes.saturating_sub(other.bytes);
        self.hash = self.hash.wrapping_sub(other.hash);
    }
}

#[derive(Debug, Clone)]
pub(super) struct Candidate {
    /// The names that lead to it. Empty for the document itself.
    pub path: Vec<String>,
    pub shape: Shape,
    /// Of its opening bracket.
    pub start: Place,
    pub end: u64,
    /// How many elements or members it has.
    pub length: u64,
    pub content: Content,
}

impl Candidate {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// As it is written after a `#`.
    pub fn address(&self) -> String {
        self.path.join(".")
    }
}

#[derive(Default)]
pub(super) struct Survey {
    pub candidates: Vec<Candidate>,
    /// The candidate that the address names.
    pub wanted: Option<Candidate>,
    pub content: Content,
    /// The outer object has members that are neither arrays nor objects.
    pub has_scalars: bool,
    /// pandas wrote it with `orient="table"`.
    pub has_pandas_schema: bool,
}

impl Survey {
    /// Of the object that is next. `None` if something follows it: then it is the first of many records.
    pub fn of(mut cursor: Cursor, wanted: Option<&str>) -> Result<Option<Self>> {
        let mut walk = Walk { cursor: &mut cursor, wanted, path: Vec::new(), survey: Self::default() };
        let (content, _) = walk.object()?;
        let survey = Self { content, ..walk.survey };
        if cursor.peek()?.is_some() { Ok(None) } else { Ok(Some(survey)) }
    }
}

struct Walk<'a> {
    cursor: &'a mut Cursor,
    wanted: Option<&'a str>,
    path: Vec<String>,
    survey: Survey,
}

impl Walk<'_> {
    fn object(&mut self) -> Result<(Content, Members)> {
        if self.path.len() == limits::JSON_DEPTH {
            return Err(too_deep(self.cursor.place.line));
        }
        let start = self.cursor.place;
        let first_inner = self.survey.candidates.len();
        let mut content = Content::default();
        let mut members = Members::default();
        self.cursor.enter(b'{')?;
        while self.cursor.has_item(b'}')? {
            self.path.push(self.cursor.key()?);
            let (inner, kind) = self.member()?;
            content += inner;
            members.add(&self.path.pop().unwrap_or_default(), kind);
        }
        if let Some(shape) = members.shape()
            && !wraps_tables(&members, &self.survey.candidates[first_inner..])
        {
            // What lies within a table is its cells.
            self.survey.candidates.truncate(first_inner);
            self.list(shape, start, members.count, content);
        }
        Ok((content, members))
    }

    fn member(&mut self) -> Result<(Content, Kind)> {
        match self.cursor.peek()? {
            Some(b'{') => {
                let (content, members) = self.object()?;
                Ok((content, Kind::Object(Box::new(members))))
            }
            Some(b'[') => self.array(),
            first => {
                self.survey.has_scalars |= self.path.len() == 1;
                self.survey.has_pandas_schema |= self.path == ["schema", "pandas_version"];
                let mut hasher = Hasher::at(&self.path);
                hasher.add_value(self.cursor)?;
                Ok((hasher.finish(), Kind::Scalar(first.unwrap_or_default())))
            }
        }
    }

    fn array(&mut self) -> Result<(Content, Kind)> {
        let start = self.cursor.place;
        let mut hasher = Hasher::at(&self.path);
        let mut shape = Shape::Empty;
        let mut length = 0;
        self.cursor.enter(b'[')?;
        hasher.add(b'[');
        while self.cursor.has_item(b']')? {
            if length == 0 {
                shape = match self.cursor.peek()? {
                    Some(b'{') => Shape::Records,
                    Some(b'[') => Shape::Arrays,
                    _ => Shape::List,
                };
            }
            hasher.add_value(self.cursor)?;
            hasher.add(b',');
            length += 1;
        }
        let content = hasher.finish();
        self.list(shape, start, length, content);
        Ok((content, Kind::Array { shape, length }))
    }

    fn list(&mut self, shape: Shape, start: Place, length: u64, content: Content) {
        let end = self.cursor.place.offset;
        let candidate = Candidate { path: self.path.clone(), shape, start, end, length, content };
        if self.survey.wanted.is_none() && self.wanted.is_some_and(|wanted| wanted == candidate.address()) {
            self.survey.wanted = Some(candidate.clone());
        }
        if self.survey.candidates.len() < MOST_CANDIDATES || content.bytes >= LARGE_BYTES {
            self.survey.candidates.push(candidate);
        }
    }
}

/// Whether members that look alike are no rows, as in `{"train": {"rows": […]}, "test": {"rows": […]}}`.
fn wraps_tables(members: &Members, inner: &[Candidate]) -> bool {
    const FEW: u64 = 10;
    let mut tables = inner.iter().filter(|candidate| !matches!(candidate.shape, Shape::Empty | Shape::List));
    if members.count >= FEW {
        return false;
    }
    if members.are_ids() && members.count > 1 {
        return tables.any(|table| says_rows(table.name()));
    }
    tables.next().is_some()
}

fn too_deep(line: u64) -> Error {
    Error::limit(format_args!("the JSON is nested more than {} levels deep, which is the limit", limits::JSON_DEPTH))
        .on_line(line)
        .advise("flatten the records")
}

/// Hashes a value together with its place in the document.
struct Hasher {
    content: Content,
    block: Vec<u8>,
}

impl Hasher {
    fn at(path: &[String]) -> Self {
        let hash = path.iter().fold(xxh3_64(b""), |seed, name| xxh3_64_with_seed(name.as_bytes(), seed));
        Self { content: Content { bytes: 0, hash }, block: Vec::new() }
    }

    fn add_value(&mut self, cursor: &mut Cursor) -> Result<()> {
        cursor.pass_value(|byte, is_blank| {
            if !is_blank {
                self.add(byte);
            }
        })
    }

    #[inline]
    fn add(&mut self, byte: u8) {
        self.block.push(byte);
        if self.block.len() == BLOCK_BYTES {
            self.end_block();
        }
    }

    fn end_block(&mut self) {
        self.content.hash = xxh3_64_with_seed(&self.block, self.content.hash);
        self.content.bytes += self.block.len() as u64;
        self.block.clear();
    }

    fn finish(mut self) -> Content {
        self.end_block();
        self.content
    }
}
