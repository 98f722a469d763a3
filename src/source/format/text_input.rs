//! The text of a data file as UTF-8, for every text format.
//!
//! A file that states no encoding is taken for UTF-8 until a byte contradicts that. The pass then ends with
//! [`Halt::WrongGuess`], and [`TextInput::revise`] looks for a code page. Damaged UTF-8 is refused at its line.

use std::io::{BufReader, Read};
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs::{Encoding, UTF_8};

use super::chunks::Chunk;
use super::encoding::{self, Transcoder};
use super::stream::damage;
use super::stream::{Compression, Stream};
use crate::error::{Error, ErrorKind, Result};
use crate::model::ReadNote;
use crate::source::reader::{Halt, Scan};
use crate::source::store::blob::Blob;

/// How much is looked at to recognise UTF-16.
const HEAD_BYTES: u64 = 64 << 10;

/// How sure the encoding is.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Confidence {
    /// UTF-8, for as long as no byte contradicts it.
    Tentative,
    /// Told from the content, which the user hears of in a note.
    Guessed,
    /// Stated by a byte-order mark or an option, or UTF-8 that no code page would explain better.
    Certain,
}

pub(in crate::source) struct TextInput {
    blob: Blob,
    compression: Compression,
    encoding: &'static Encoding,
    confidence: Confidence,
    /// The length of the byte-order mark.
    mark_length: u64,
    /// Some thread met bytes that the tentative encoding does not allow.
    contradicted: AtomicBool,
}

impl TextInput {
    /// For text that this program wrote.
    pub fn trusted(blob: Blob) -> Self {
        Self {
            blob,
            compression: Compression::None,
            encoding: UTF_8,
            confidence: Confidence::Certain,
            mark_length: 0,
            contradicted: AtomicBool::new(false),
        }
    }

    /// `label` is the encoding that the user named. A byte-order mark goes before it.
    pub fn open(blob: Blob, label: Option<&str>) -> Result<Self> {
        let mut input = Self { compression: Compression::of(&blob)?, ..Self::trusted(blob) };
        let head = input.head(HEAD_BYTES)?;
        let chosen = label.map(encoding::named).transpose()?;
        if head.starts_with(b"\xff\xfe\0\0") || head.starts_with(b"\0\0\xfe\xff") {
            return Err(Error::new(ErrorKind::Unsupported, "the text is UTF-32").advise("save it as UTF-8"));
        }
        if let Some((encoding, mark_length)) = Encoding::for_bom(&head) {
            input.encoding = encoding;
            input.mark_length = mark_length as u64;
        } else if let Some(encoding) = chosen {
            input.encoding = encoding;
        } else if let Some(encoding) = encoding::unmarked_utf16(&head) {
            input.encoding = encoding;
            input.confidence = Confidence::Guessed;
        } else {
            input.confidence = Confidence::Tentative;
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
        if self.confidence == Confidence::Tentative
            && let Err(fault) = str::from_utf8(&head)
        {
            let cut_in_a_character = fault.error_len().is_none() && head.len() as u64 == length;
            if !cut_in_a_character {
                self.settle_encoding()?;
                return self.head(length);
            }
        }
        Ok(head)
    }

    /// The text from its start. It is UTF-8 only where [`Self::validate`] finds it so.
    pub fn stream(&self) -> Result<Stream> {
        let stream = Stream::unpack(&self.blob, self.compression)?.skip(self.mark_length)?;
        if self.encoding == UTF_8 {
            return Ok(stream);
        }
        Ok(stream.through(|bytes| Transcoder::new(BufReader::new(bytes), self.encoding)))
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
            Err(_) if self.confidence == Confidence::Tentative => {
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

    /// Drops the guess of UTF-8 if it was contradicted, and says whether it was.
    pub fn revise(&mut self) -> Result<bool> {
        let contradicted = std::mem::take(self.contradicted.get_mut());
        if contradicted {
            self.settle_encoding()?;
        }
        Ok(contradicted)
    }

    fn settle_encoding(&mut self) -> Result<()> {
        match encoding::guess_code_page(BufReader::new(self.stream()?)).map_err(damage)? {
            Some(code_page) => {
                self.encoding = code_page;
                self.confidence = Confidence::Guessed;
            }
            None => self.confidence = Confidence::Certain,
        }
        Ok(())
    }

    pub fn encoding_name(&self) -> String {
        self.encoding.name().into()
    }

    pub fn note(&self) -> Option<ReadNote> {
        match self.confidence {
            Confidence::Guessed => Some(ReadNote::GuessedEncoding(self.encoding.name())),
            Confidence::Tentative | Confidence::Certain => None,
        }
    }
}
