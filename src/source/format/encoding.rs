//! Finds the encoding of a data file that does not state one, and decodes it to UTF-8.
//!
//! Nothing is ever replaced: bytes that the encoding does not allow stay invalid, and are refused later with their line.

use std::io::{self, BufRead, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_16BE, UTF_16LE};

use crate::error::{Error, Result};
use crate::text::quoted;

/// More text than this does not make the guess at a code page any better.
const ENOUGH_TO_GUESS: usize = 256 << 10;
/// A longer line is sampled in pieces.
const LONGEST_SAMPLED_LINE: u64 = 64 << 10;
/// The detector takes its hint as a top-level domain. A few accents cannot tell the Latin code pages
/// apart, and the Western one is by far the commonest. The price is that the detector all but rules out the
/// Central European, Baltic, Turkish and Vietnamese ones, however long the text.
const WESTERN_DOMAIN: &[u8] = b"uk";

/// The encoding that `--encoding` names, by its standard label or as Python spells it.
pub(super) fn named(label: &str) -> Result<&'static Encoding> {
    let folded = label.to_ascii_lowercase().replace('_', "-");
    let standard = match folded.as_str() {
        "utf-8-sig" => "utf-8",
        "latin-1" => "latin1",
        "utf16" | "utf-16-le" => "utf-16le",
        "utf-16-be" => "utf-16be",
        "cp932" => "shift_jis",
        "mac-roman" | "macroman" => "macintosh",
        other => other,
    };
    let found = [label, standard].into_iter().find_map(|name| Encoding::for_label_no_replacement(name.as_bytes()));
    found.ok_or_else(|| {
        Error::usage(format_args!("unknown encoding {}", quoted(label)))
            .of("--encoding")
            .advise("use a name such as utf-8, utf-16le, windows-1252 or shift_jis")
    })
}

/// Recognises UTF-16 without a byte-order mark: delimiters and digits give it a zero in every other byte.
pub(super) fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros_from = |first: usize| head.iter().skip(first).step_by(2).filter(|byte| **byte == 0).count();
    let even = zeros_from(0);
    let odd = zeros_from(1);
    let many_zeros = even.max(odd) * 8 > head.len();
    let on_one_side = even.min(odd) * 16 < even.max(odd);
    if !many_zeros || !on_one_side {
        return None;
    }
    Some(if odd > even { UTF_16LE } else { UTF_16BE })
}

/// The code page of text that is not valid UTF-8. `None` if it is UTF-8 all the same, with some damage.
pub(super) fn guess_code_page(text: impl BufRead) -> io::Result<Option<&'static Encoding>> {
    let sample = Sample::take(text)?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample.bytes, true);
    let guess = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Deny);

    // Text in a two-byte code page forms valid UTF-8 by chance far more often.
    let valid_by_chance = if guess.is_single_byte() { sample.invalid_sequences / 16 } else { sample.invalid_sequences };
    if sample.invalid_sequences == 0 || sample.valid_characters > valid_by_chance {
        return Ok(None);
    }
    Ok(Some(guess))
}

/// The first lines that are not plain ASCII, and how they fare as UTF-8.
#[derive(Default)]
struct Sample {
    bytes: Vec<u8>,
    /// Those beyond ASCII.
    valid_characters: usize,
    invalid_sequences: usize,
}

impl Sample {
    fn take(mut text: impl BufRead) -> io::Result<Self> {
        let mut sample = Self::default();
        let mut line = Vec::new();
        while sample.bytes.len() < ENOUGH_TO_GUESS {
            line.clear();
            if text.by_ref().take(LONGEST_SAMPLED_LINE).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if line.is_ascii() {
                continue;
            }
            for piece in line.utf8_chunks() {
                sample.valid_characters += piece.valid().chars().filter(|c| !c.is_ascii()).count();
                sample.invalid_sequences += usize::from(!piece.invalid().is_empty());
            }
            sample.bytes.extend_from_slice(&line);
        }
        Ok(sample)
    }
}

/// Decodes to UTF-8. What cannot be decoded becomes a byte that UTF-8 forbids, never a
/// replacement character, so that validation refuses it and knows its line.
pub(super) struct Transcoder<R> {
    source: R,
    decoder: encoding_rs::Decoder,
    text: io::Cursor<Vec<u8>>,
    ended: bool,
}

impl<R> Transcoder<R> {
    pub fn new(source: R, encoding: &'static Encoding) -> Self {
        let decoder = encoding.new_decoder_without_bom_handling();
        Self { source, decoder, text: io::Cursor::default(), ended: false }
    }
}

impl<R: BufRead> Read for Transcoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.ended && self.text.fill_buf()?.is_empty() {
            let stored = self.source.fill_buf()?;
            self.ended = stored.is_empty();
            let mut text = vec![0; stored.len() * 3 + 16];
            let (outcome, read, written) =
                self.decoder.decode_to_utf8_without_replacement(stored, &mut text, self.ended);
            text.truncate(written);
            if matches!(outcome, DecoderResult::Malformed(..)) {
                text.push(0xff);
            }
            self.source.consume(read);
            self.text = io::Cursor::new(text);
        }
        self.text.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn a_code_page_is_told_from_a_few_words() {
        for (text, encoding) in [
            ("item,price\ntea,£3\n", WINDOWS_1252),
            ("site,unit\nLeeds,µg/m³\n", WINDOWS_1252),
            ("город,страна\nМосква,Россия\nНовосибирск,Россия\n", WINDOWS_1251),
            ("名前,住所\nたなか,東京都のアパート\nすずき,大阪府のマンション\n", SHIFT_JIS),
        ] {
            let bytes = encoding.encode(text).0;
            assert_eq!(guess_code_page(&*bytes).unwrap(), Some(encoding), "{text}");
        }
    }

    #[test]
    fn damaged_utf8_is_no_code_page() {
        let bytes = ["name\nJosé\nZoë\n".as_bytes(), b"Ren\xe9\n"].concat();
        assert_eq!(guess_code_page(&bytes[..]).unwrap(), None);
    }
}
