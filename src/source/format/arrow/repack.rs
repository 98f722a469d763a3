//! Rewrites the pages of a Parquet column chunk that polars cannot decode as uncompressed ones that it can.
//!
//! Those are gzip pages of several members, and fixed-size values that are split into byte streams.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use polars_parquet::parquet::compression::{Compression, DecompressionContext, decompress};
use polars_parquet::read::{ColumnChunkMetadata, PhysicalType};
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TCompactOutputProtocol};
use polars_parquet_format::{Encoding, PageHeader};

use super::decoder::{call_decoder, undecodable};
use crate::error::{Error, Result};

pub(super) fn may_help(chunk: &ColumnChunkMetadata) -> bool {
    chunk.compression() == Compression::Gzip || matches!(chunk.physical_type(), PhysicalType::FixedLenByteArray(_))
}

/// `pages` holds whole pages. No header may claim more than `longest` bytes.
pub(super) fn repack(mut pages: &[u8], chunk: &ColumnChunkMetadata, longest: usize) -> Result<Vec<u8>> {
    let mut repacked = Vec::new();
    while !pages.is_empty() {
        let mut input = TCompactInputProtocol::new(&mut pages, longest);
        let mut header = call_decoder(|| PageHeader::read_from_in_protocol(&mut input))?;
        let (body, rest) = split(pages, header.compressed_page_size)?;
        pages = rest;

        let mut body = unpack(body, &header, chunk.compression())?;
        if let PhysicalType::FixedLenByteArray(width) = chunk.physical_type() {
            join_streams(&mut body, &mut header, chunk, width)?;
        }
        header.compressed_page_size = header.uncompressed_page_size;
        header.crc = None;
        call_decoder(|| header.write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut repacked)))?;
        repacked.append(&mut body);
    }
    Ok(repacked)
}

/// The levels and the values of a page.
pub(super) fn unpack(body: &[u8], header: &PageHeader, mut compression: Compression) -> Result<Vec<u8>> {
    // A page of the second version never compresses its levels, and may not compress its values.
    let (levels, packed) = split(body, levels_of_second_version(header))?;
    if packed.is_empty() || header.data_page_header_v2.as_ref().is_some_and(|page| page.is_compressed == Some(false)) {
        compression = Compression::Uncompressed;
    }
    let size = usize::try_from(header.uncompressed_page_size).map_err(|_| wrong_size())?;
    let values_size = size.checked_sub(levels.len()).ok_or_else(wrong_size)?;
    let mut values = Vec::new();
    match compression {
        Compression::Uncompressed => values.extend_from_slice(packed),
        Compression::Gzip => {
            MultiGzDecoder::new(packed).take(values_size as u64 + 1).read_to_end(&mut values).map_err(undecodable)?;
        }
        _ => {
            values = vec![0; values_size];
            call_decoder(|| decompress(compression, packed, &mut values, &mut DecompressionContext::Unset))?;
        }
    }
    if values.len() != values_size {
        return Err(wrong_size());
    }
    Ok([levels, &values].concat())
}

fn levels_of_second_version(header: &PageHeader) -> i32 {
    let Some(page) = &header.data_page_header_v2 else { return 0 };
    page.repetition_levels_byte_length.saturating_add(page.definition_levels_byte_length)
}

/// BYTE_STREAM_SPLIT stores the first byte of every value, then every second byte, and so on. This makes it PLAIN.
fn join_streams(body: &mut [u8], header: &mut PageHeader, chunk: &ColumnChunkMetadata, width: usize) -> Result<()> {
    let (_, mut streams) = split(body, levels_of_second_version(header))?;
    if let Some(page) = &mut header.data_page_header_v2
        && page.encoding == Encoding::BYTE_STREAM_SPLIT
    {
        page.encoding = Encoding::PLAIN;
    } else if let Some(page) = &mut header.data_page_header
        && page.encoding == Encoding::BYTE_STREAM_SPLIT
    {
        page.encoding = Encoding::PLAIN;
        let column = &chunk.descriptor().descriptor;
        for most in [column.max_rep_level, column.max_def_level] {
            if most > 0 {
                let (length, levels) = streams.split_first_chunk().ok_or_else(wrong_size)?;
                (_, streams) = split(levels, i32::from_le_bytes(*length))?;
            }
        }
    } else {
        return Ok(());
    }
    let streams = streams.to_vec();
    if width == 0 || !streams.len().is_multiple_of(width) {
        return Err(wrong_size());
    }
    let count = streams.len() / width;
    let start = body.len() - streams.len();
    for (index, byte) in body[start..].iter_mut().enumerate() {
        *byte = streams[index % width * count + index / width];
    }
    Ok(())
}

fn split(bytes: &[u8], length: i32) -> Result<(&[u8], &[u8])> {
    usize::try_from(length).ok().and_then(|length| bytes.split_at_checked(length)).ok_or_else(wrong_size)
}

fn wrong_size() -> Error {
    undecodable("a page is not of the size that it states")
}
