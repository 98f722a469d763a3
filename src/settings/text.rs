//! Turns the bytes of a settings file into text.
//!
//! The encoding is never guessed: a wrong guess would change a column's name, and the rule or
//! promise on that column would silently stop applying.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{DecoderResult, UTF_8};

use crate::error::{Error, Result};

const MOST_BYTES: u64 = 16 << 20;

/// Gives the text of a settings file, from the disk or from a revision. One that is absent is [`crate::ErrorKind::NotFound`].
pub(crate) type ReadText<'a> = &'a dyn Fn(&Path) -> Result<String>;

/// The text of the settings file at `path`.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    read_all(File::open(path)?)
}

/// The text of a settings file that is open already.
pub(crate) fn read_all(file: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    file.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(Error::limit("a settings file is at most 16 MiB").advise("check that it is not the data"));
    }
    decode_text(&bytes)
}

/// Decodes UTF-8, or the UTF-16 that a byte-order mark announces, and drops the mark.
///
/// Anything else is an error that names the first line at fault.
pub(crate) fn decode_text(bytes: &[u8]) -> Result<String> {
    let mut decoder = UTF_8.new_decoder();
    let capacity = decoder
        .max_utf8_buffer_length_without_replacement(bytes.len())
        .ok_or_else(|| Error::limit("the text is too long to hold in memory"))?;
    let mut text = String::with_capacity(capacity);
    let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);

    // UTF-16 without its mark can pass for UTF-8, with a NUL beside each letter.
    let sound_text = match text.split_once('\0') {
        Some((before, _)) => before,
        None if result == DecoderResult::InputEmpty => return Ok(text),
        None => &text,
    };
    let line = sound_text.matches('\n').count() as u64 + 1;
    Err(Error::damaged(format_args!("this line is not {} text", decoder.encoding().name()))
        .on_line(line)
        .advise("save the file as UTF-8"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(to_bytes).collect()
    }

    #[test]
    fn a_byte_order_mark_chooses_the_encoding_and_is_dropped() {
        let marked = "\u{feff}año: €\n";
        for bytes in [marked.into(), utf16(marked, u16::to_le_bytes), utf16(marked, u16::to_be_bytes)] {
            assert_eq!(decode_text(&bytes).unwrap(), "año: €\n");
        }
        assert_eq!(decode_text("año".as_bytes()).unwrap(), "año");
        assert_eq!(decode_text(b"").unwrap(), "");
    }

    #[test]
    fn other_bytes_are_refused_with_their_line() {
        let error = decode_text(b"a\xc3\xb1o\n\xef\xbf\xbd\nca\xf1a\n").unwrap_err();
        assert_eq!(error.with_hint(), "line 3: this line is not UTF-8 text; save the file as UTF-8");

        let unmarked = utf16("a: 1\n", u16::to_le_bytes);
        assert_eq!(decode_text(&unmarked).unwrap_err().to_string(), "line 1: this line is not UTF-8 text");

        let marked = utf16("\u{feff}a\nb", u16::to_le_bytes);
        let cut_short = &marked[..marked.len() - 1];
        assert_eq!(decode_text(cut_short).unwrap_err().to_string(), "line 2: this line is not UTF-16LE text");
    }
}
