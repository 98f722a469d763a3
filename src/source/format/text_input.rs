//! From stored bytes to UTF-8: decompression and encodings, for every text format.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::chunks::Chunk;
use crate::error::{Error, Result};
use crate::model::ReadNote;
use crate::source::reader::{Halt, Scan};
use crate::source::store::blob::Blob;
use crate::text::quoted;

const HEAD_BYTES: u64 = 64 << 10;
/// More text than this does not make the guess at a code page any better.
const ENOUGH_TO_GUESS: usize = 256 << 10;
const FEWEST_TELLING_ACCENTS: usize = 16;
const OTHER_LATIN: [&str; 7] =
    ["windows-1250", "windows-1254", "windows-1257", "windows-1258", "ISO-8859-2", "ISO-8859-4", "ISO-8859-13"];
const WESTERN_LETTERS: &str = "àáâãäåæçèéêëìíîïñòóôõöøùúûüß";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Compression {
    None,
    Gzip,
    Zstd,
}

pub(in crate::source) struct TextInput {
    blob: Blob,
    compression: Compression,
    encoding: &'static Encoding,
    mark_length: u64,
    /// Nothing but valid UTF-8 has been seen so far, and nothing states the encoding.
    provisional: bool,
    guessed: bool,
    contradicted: AtomicBool,
}

impl TextInput {
    /// For text that this program wrote.
    pub fn trusted(blob: Blob) -> Self {
        let contradicted = AtomicBool::new(false);
        Self {
            blob,
            compression: Compression::None,
            encoding: UTF_8,
            mark_length: 0,
            provisional: false,
            guessed: false,
            contradicted,
        }
    }

    pub fn open(blob: Blob, label: Option<&str>) -> Result<Self> {
        let compression = match blob.slice(0, 4)?[..] {
            [0x1f, 0x8b, ..] => Compression::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd] | [0x28, 0xb5, 0x2f] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Compression::Zstd,
            _ => Compression::None,
        };
        let mut input = Self { compression, ..Self::trusted(blob) };
        let head = input.head(HEAD_BYTES)?;
        let chosen = label.map(encoding_named).transpose()?;
        if head.starts_with(b"\xff\xfe\0\0") || head.starts_with(b"\0\0\xfe\xff") {
            return Err(Error::new(crate::ErrorKind::Unsupported, "the text is UTF-32").advise("save it as UTF-8"));
        } else if let Some((encoding, length)) = Encoding::for_bom(&head) {
            (input.encoding, input.mark_length) = (encoding, length as u64);
        } else if let Some(encoding) = chosen {
            input.encoding = encoding;
        } else if let Some(encoding) = unmarked_utf16(&head) {
            (input.encoding, input.guessed) = (encoding, true);
        } else {
            input.provisional = true;
        }
        Ok(input)
    }

    /// The first `length` bytes of the text, or all of it.
    pub fn head(&self, length: u64) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.stream()?.take(length).read_to_end(&mut head).map_err(damage)?;
        Ok(head)
    }

    /// As [`Self::head`], with the encoding revised first if those bytes call for it.
    pub fn decoded_head(&mut self, length: u64) -> Result<Vec<u8>> {
        let head = self.head(length)?;
        let cut_in_a_character =
            |fault: &std::str::Utf8Error| fault.error_len().is_none() && head.len() as u64 == length;
        if self.provisional && str::from_utf8(&head).is_err_and(|fault| !cut_in_a_character(&fault)) {
            self.detect_code_page()?;
            return self.head(length);
        }
        Ok(head)
    }

    pub fn stream(&self) -> Result<Stream> {
        let consumed = Arc::new(AtomicU64::new(0));
        let stored = Counted(self.blob.reader()?, consumed.clone());
        let mut bytes: Box<dyn Read + Send> = match self.compression {
            Compression::None => Box::new(stored),
            Compression::Gzip => Box::new(flate2::read::MultiGzDecoder::new(stored)),
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::new(stored)?;
                decoder.window_log_max(31)?;
                Box::new(decoder)
            }
        };
        io::copy(&mut bytes.by_ref().take(self.mark_length), &mut io::sink()).map_err(damage)?;
        if self.encoding != UTF_8 {
            let decoder = self.encoding.new_decoder_without_bom_handling();
            bytes = Box::new(Transcoder {
                source: BufReader::new(bytes),
                decoder,
                text: io::Cursor::default(),
                ended: false,
            });
        }
        Ok(Stream { bytes, consumed, length: self.blob.len() })
    }

    /// Proves that a chunk is text in the encoding assumed.
    pub fn validate(&self, chunk: &Chunk) -> Scan<()> {
        if let Some(offset) = memchr::memchr(0, &chunk.bytes) {
            return Err(Error::damaged("a zero byte, which text never holds")
                .on_line(chunk.line_at(offset))
                .advise("the file is binary, or was not completely written; if it is UTF-16, say so with --encoding")
                .into());
        }
        match simdutf8::compat::from_utf8(&chunk.bytes) {
            Ok(_) => Ok(()),
            Err(_) if self.provisional => {
                self.contradicted.store(true, Ordering::Relaxed);
                Err(Halt::WrongGuess)
            }
            Err(fault) => Err(Error::damaged(format_args!("these bytes are not {}", self.encoding.name()))
                .on_line(chunk.line_at(fault.valid_up_to()))
                .advise(
                    "the file is cut short or mixes encodings; mend that line, or name the encoding with --encoding",
                )
                .into()),
        }
    }

    pub fn revise(&mut self) -> Result<bool> {
        let contradicted = std::mem::take(self.contradicted.get_mut());
        if contradicted {
            self.detect_code_page()?;
        }
        Ok(contradicted)
    }

    /// Chooses between damaged UTF-8, which stays UTF-8 and is refused at its line, and a code page.
    fn detect_code_page(&mut self) -> Result<()> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let (mut sound, mut broken, mut sample) = (0, 0, Vec::new());
        let mut stream = BufReader::new(self.stream()?);
        let mut line = Vec::new();
        while sample.len() < ENOUGH_TO_GUESS
            && stream.by_ref().take(HEAD_BYTES).read_until(b'\n', &mut line).map_err(damage)? > 0
        {
            if !line.is_ascii() {
                for piece in line.utf8_chunks() {
                    sound += piece.valid().chars().filter(|c| !c.is_ascii()).count();
                    broken += usize::from(!piece.invalid().is_empty());
                }
                sample.extend_from_slice(&line);
            }
            line.clear();
        }
        detector.feed(&sample, true);
        let mut guess = detector.guess(None, Utf8Detection::Deny);
        // Text in a two-byte code page forms valid UTF-8 by chance far more often.
        let tolerated = if guess.is_single_byte() { broken / 16 } else { broken };
        self.provisional = false;
        if broken > 0 && sound <= tolerated {
            let reads = |encoding: &'static Encoding| encoding.decode_without_bom_handling(&sample).0;
            let western = reads(WINDOWS_1252);
            // A few accents cannot tell the Latin code pages apart, and this one is by far the commonest.
            let may_be_western = broken < FEWEST_TELLING_ACCENTS
                && OTHER_LATIN.contains(&guess.name())
                && western.to_lowercase().chars().all(|c| c.is_ascii() || WESTERN_LETTERS.contains(c));
            if may_be_western || reads(guess) == western {
                guess = WINDOWS_1252;
            }
            (self.encoding, self.guessed) = (guess, true);
        }
        Ok(())
    }

    pub fn encoding_name(&self) -> String {
        self.encoding.name().into()
    }

    pub fn note(&self) -> Option<ReadNote> {
        self.guessed.then(|| ReadNote::GuessedEncoding(self.encoding.name()))
    }
}

fn encoding_named(label: &str) -> Result<&'static Encoding> {
    let usual = label.to_ascii_lowercase().replace('_', "-");
    let usual = match usual.as_str() {
        "utf-8-sig" => "utf-8",
        "latin-1" => "latin1",
        "utf16" | "utf-16-le" => "utf-16le",
        "utf-16-be" => "utf-16be",
        "cp932" => "shift_jis",
        "mac-roman" | "macroman" => "macintosh",
        other => other,
    };
    [label, usual].into_iter().find_map(|name| Encoding::for_label_no_replacement(name.as_bytes())).ok_or_else(|| {
        Error::usage(format_args!("unknown encoding {}", quoted(label)))
            .of("--encoding")
            .advise("use a name such as utf-8, utf-16le, windows-1252 or shift_jis")
    })
}

/// Delimiters and digits give UTF-16 a zero in every other byte.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros = |first: usize| head.iter().skip(first).step_by(2).filter(|byte| **byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    let (most, fewest) = (even.max(odd), even.min(odd));
    (most * 8 > head.len() && fewest * 16 < most).then_some(if odd > even { UTF_16LE } else { UTF_16BE })
}

/// A failure of the system has an error code; any other comes from a decoder.
pub(in crate::source) fn damage(error: io::Error) -> Error {
    if error.raw_os_error().is_some() {
        return error.into();
    }
    Error::damaged(format_args!("the file is cut short or corrupt ({error})")).advise("copy or download it again")
}

pub(in crate::source) struct Stream {
    bytes: Box<dyn Read + Send>,
    consumed: Arc<AtomicU64>,
    length: u64,
}

impl Stream {
    pub fn share_read(&self) -> f64 {
        self.consumed.load(Ordering::Relaxed) as f64 / self.length.max(1) as f64
    }

    /// Narrows the stream to `length` bytes from `start`.
    pub fn within(mut self, start: u64, length: u64) -> Result<Self> {
        io::copy(&mut self.bytes.by_ref().take(start), &mut io::sink()).map_err(damage)?;
        Ok(Self { bytes: Box::new(self.bytes.take(length)), ..self })
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

struct Counted<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

/// Decodes to UTF-8. What cannot be decoded becomes a byte that UTF-8 forbids, never a
/// replacement character, so that validation refuses it and knows its line.
struct Transcoder<R> {
    source: R,
    decoder: encoding_rs::Decoder,
    text: io::Cursor<Vec<u8>>,
    ended: bool,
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
