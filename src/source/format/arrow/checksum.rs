//! Checks Parquet pages against the CRC-32 that their writer may have stored. Polars ignores it, and a flipped bit
//! in a page usually decodes to another value without complaint.

use polars_parquet_format::PageHeader;
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;

use super::decoder::call_decoder;
use crate::error::{Error, Result};

/// `pages` holds whole pages, each a header and a body. No header may claim more than `longest` bytes.
///
/// It stops quietly at what is no page. That is padding, or else the decoder refuses it.
pub(super) fn check_pages(mut pages: &[u8], longest: usize) -> Result<()> {
    while !pages.is_empty() {
        let mut protocol = TCompactInputProtocol::new(&mut pages, longest);
        let Ok(header) = call_decoder(|| PageHeader::read_from_in_protocol(&mut protocol)) else { break };
        let Ok(length) = usize::try_from(header.compressed_page_size) else { break };
        let Some((body, rest)) = pages.split_at_checked(length) else { break };
        // A zero is taken for a field that the writer left unset.
        let stored = header.crc.unwrap_or(0).cast_unsigned();
        if stored != 0 && stored != crc32fast::hash(body) {
            return Err(Error::damaged("a page does not match its checksum")
                .advise("the file was damaged after it was written; copy or write it again"));
        }
        pages = rest;
    }
    Ok(())
}
