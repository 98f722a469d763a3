//! Reads a Parquet footer, even if it names logical types that are newer than polars.
//!
//! The format asks a reader to ignore such a type and read the stored values, but polars refuses the file.

use std::cell::Cell;
use std::io::{self, Read};

use polars_parquet::parquet::read::deserialize_metadata;
use polars_parquet::read::{FileMetadata, read_metadata};
use polars_parquet_format::thrift;
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

use super::decoder::call_decoder;
use crate::error::Result;
use crate::source::store::blob::Blob;

// The numbers of fields in parquet.thrift.
const FILE_SCHEMA: i16 = 2;
const ELEMENT_NAME: i16 = 4;
const ELEMENT_LOGICAL_TYPE: i16 = 10;
const LAST_KNOWN_TYPE: i16 = 15;
const VARIANT: i16 = 16;

/// Heads a struct whose number is 15 more than that of the field before it. No element has one, so it is skipped.
const UNKNOWN_FIELD: u8 = 0xfc;

/// The footer, and the names of the groups that are of the type VARIANT.
pub(super) fn read(blob: &Blob) -> Result<(FileMetadata, Vec<String>)> {
    let mut bytes = blob.reader()?;
    match call_decoder(|| read_metadata(&mut bytes)) {
        Ok(metadata) => Ok((metadata, Vec::new())),
        Err(error) => read_without_new_types(blob).ok_or(error),
    }
}

fn read_without_new_types(blob: &Blob) -> Option<(FileMetadata, Vec<String>)> {
    let end = blob.len().checked_sub(8)?;
    let length = u64::from(u32::from_le_bytes(blob.slice(end, 4).ok()?.try_into().ok()?));
    let mut footer = blob.slice(end.checked_sub(length)?, length + 8).ok()?;
    let mut variants = Vec::new();
    for found in call_decoder(|| new_types(&footer)).ok()? {
        *footer.get_mut(found.offset)? = UNKNOWN_FIELD;
        if found.number == VARIANT {
            variants.push(found.element);
        }
    }
    Some((call_decoder(|| deserialize_metadata(footer.into())).ok()?, variants))
}

struct NewType {
    element: String,
    number: i16,
    /// Of the byte that heads the element's logical type.
    offset: usize,
}

fn new_types(footer: &[u8]) -> thrift::Result<Vec<NewType>> {
    let offset = Cell::new(0);
    let mut input = TCompactInputProtocol::new(Tracked { bytes: footer, offset: &offset }, footer.len() * 16);
    input.read_struct_begin()?;
    loop {
        let field = input.read_field_begin()?;
        match field.id {
            None => return Ok(Vec::new()),
            Some(FILE_SCHEMA) => break,
            Some(_) => input.skip(field.field_type)?,
        }
    }
    let mut found = Vec::new();
    for _ in 0..input.read_list_begin()?.size {
        found.extend(new_type_of_element(&mut input, &offset)?);
    }
    Ok(found)
}

fn new_type_of_element(input: &mut impl TInputProtocol, offset: &Cell<usize>) -> thrift::Result<Option<NewType>> {
    let mut element = String::new();
    let mut found = None;
    input.read_struct_begin()?;
    loop {
        let offset = offset.get();
        let field = input.read_field_begin()?;
        match field.id {
            _ if field.field_type == TType::Stop => break,
            Some(ELEMENT_NAME) => element = input.read_string()?,
            Some(ELEMENT_LOGICAL_TYPE) => {
                let number = member_of_union(input)?;
                if number > LAST_KNOWN_TYPE {
                    found = Some(NewType { element: element.clone(), number, offset });
                }
            }
            _ => input.skip(field.field_type)?,
        }
    }
    input.read_struct_end()?;
    Ok(found)
}

/// Passes over a union, and gives the number of the member that it holds.
fn member_of_union(input: &mut impl TInputProtocol) -> thrift::Result<i16> {
    input.read_struct_begin()?;
    let member = input.read_field_begin()?;
    input.skip(member.field_type)?;
    let _stop = input.read_field_begin()?;
    input.read_struct_end()?;
    Ok(member.id.unwrap_or(0))
}

/// Shows how far the protocol, which owns its input, has read.
struct Tracked<'a> {
    bytes: &'a [u8],
    offset: &'a Cell<usize>,
}

impl Read for Tracked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.offset.set(self.offset.get() + count);
        Ok(count)
    }
}
