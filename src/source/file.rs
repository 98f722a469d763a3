//! From the bytes of one file to the reader of its format.
//!
//! The name and the content must agree on the format, so that a file is never read as what it is not.

use std::path::Path;

use super::format::arrow::{Ipc, Parquet};
use super::format::csv::Delimited;
use super::format::json::Json;
use super::format::text_input::TextInput;
use super::format::{InputFormat, split_name, workbook};
use super::options::ReadOptions;
use super::reader::Reader;
use super::store::blob::Blob;
use crate::error::{Error, ErrorKind, Result};

/// Every format announces itself within this many bytes, or not at all.
pub(super) const SNIFFED_BYTES: u64 = 512;

/// The path of a URL that `is_route` need not end in a file's name.
pub(super) fn detect_format(blob: &Blob, path: &Path, is_route: bool, options: &ReadOptions) -> Result<InputFormat> {
    let named = split_name(&path.to_string_lossy()).1.or(options.format);
    if let Some(format) = InputFormat::settle(named, sniff(blob, options)?)? {
        return Ok(format);
    }
    // A pipe has no name to go by, and most often carries delimited text.
    if is_route || (blob.is_copy() && path.extension().is_none()) {
        return Ok(InputFormat::Csv);
    }
    Err(Error::new(ErrorKind::Unsupported, "neither the name nor the content tells the format")
        .advise("name it with --input-format, or use an extension such as .csv, .json, .parquet or .xlsx"))
}

/// Refuses content that contradicts the `expected` format.
pub(super) fn check_format(blob: &Blob, expected: InputFormat, options: &ReadOptions) -> Result<()> {
    InputFormat::settle(Some(expected), sniff(blob, options)?)?;
    Ok(())
}

/// The format that the first bytes announce, as they are stored or else as text.
fn sniff(blob: &Blob, options: &ReadOptions) -> Result<Option<InputFormat>> {
    if let Some(format) = InputFormat::sniff(&blob.slice(0, SNIFFED_BYTES)?)? {
        return Ok(Some(format));
    }
    let text = TextInput::open(blob.clone(), options.encoding.as_deref())?.head(SNIFFED_BYTES)?;
    let format = InputFormat::sniff(&text)?;
    if format.is_some_and(InputFormat::is_binary) {
        return Err(Error::new(ErrorKind::Unsupported, "only text formats are read through gzip, zstd, bzip2 or xz")
            .advise("unpack the file first"));
    }
    Ok(format)
}

/// `member` is what follows the `#` in the address.
pub(super) fn open(
    blob: Blob,
    format: InputFormat,
    member: Option<&str>,
    options: &ReadOptions,
) -> Result<Box<dyn Reader>> {
    if format != InputFormat::Parquet {
        blob.expect_whole();
    }
    let text = |blob| TextInput::open(blob, options.encoding.as_deref());
    Ok(match format {
        InputFormat::Workbook => Box::new(workbook::Workbook::open(&blob)?.read(member, options)?),
        InputFormat::Json | InputFormat::JsonLines | InputFormat::Profile => {
            Box::new(Json::open(text(blob)?, format == InputFormat::JsonLines, member, options)?)
        }
        _ if member.is_some() => {
            return Err(
                Error::usage("this format has no sheets or tables").advise("leave out the # and what follows it")
            );
        }
        InputFormat::Csv => Box::new(Delimited::open(text(blob)?, b',', options)?),
        InputFormat::Tsv => Box::new(Delimited::open(text(blob)?, b'\t', options)?),
        InputFormat::Parquet => Box::new(Parquet::open(blob, options)?),
        InputFormat::Arrow => Box::new(Ipc::open(blob, options.edition)?),
    })
}
