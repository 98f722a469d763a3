//! Goes through the messages of Arrow IPC data whose schema has types that polars lacks.
//!
//! A file is a stream between a header and a footer, so one reader serves both.

use std::io::Cursor;

use polars_arrow::datatypes::{ArrowSchema, Metadata};
use polars_arrow::io::ipc::IpcSchema;
use polars_arrow::io::ipc::read::common::read_dictionary;
use polars_arrow::io::ipc::read::{Dictionaries, deserialize_schema};
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{Field, MessageHeaderRef, MessageRef, RecordBatch};
use polars_utils::bool::UnsafeBool;

use super::decoder::{Decoded, call_decoder, undecodable};
use super::ipc_layouts::Body;
use super::plain_schema;
use crate::error::Result;
use crate::source::store::blob::Blob;

const CONTINUATION: [u8; 4] = [0xff; 4];

pub(super) struct Messages {
    input: Input,
    /// As they are stored. The schemas below are the plain ones.
    fields: Vec<Field>,
    pub schema: ArrowSchema,
    ipc_schema: IpcSchema,
    pub metadata: Option<Metadata>,
    dictionaries: Dictionaries,
}

impl Messages {
    /// `None` if polars can read the data itself, or should say why not.
    pub fn open(blob: &Blob) -> Result<Option<Self>> {
        // The header of a file is padded to as many as 64 bytes.
        let head = blob.slice(0, 72)?;
        let Some(start) = head.as_chunks().0.iter().position(|word| *word == CONTINUATION) else { return Ok(None) };
        let mut input = Input { blob: blob.clone(), offset: 4 * start as u64, is_file: head.starts_with(b"ARROW1") };
        let Ok(Some(message)) = input.message() else { return Ok(None) };
        let Ok(stored) = plain_schema::parse(&message) else { return Ok(None) };
        let fields = stored.fields.clone().unwrap_or_default();
        if fields.iter().all(plain_schema::is_plain) {
            return Ok(None);
        }
        let plain = plain_schema::as_message(stored);
        let (schema, ipc_schema, metadata) = call_decoder(|| deserialize_schema(&plain))?;
        if schema.len() != fields.len() {
            return Err(undecodable("two columns have one name"));
        }
        Ok(Some(Self { input, fields, schema, ipc_schema, metadata, dictionaries: Dictionaries::default() }))
    }

    pub fn read(&mut self) -> Result<Option<Decoded>> {
        while let Some(message) = self.input.message()? {
            let message = call_decoder(|| MessageRef::read_as_root(&message))?;
            let bytes = self.input.take(call_decoder(|| message.body_length())?)?;
            match call_decoder(|| message.header())? {
                Some(MessageHeaderRef::RecordBatch(batch)) => {
                    return self.arrays(call_decoder(|| RecordBatch::try_from(batch))?, &bytes).map(Some);
                }
                Some(MessageHeaderRef::DictionaryBatch(batch)) => {
                    let Self { schema, ipc_schema, dictionaries, .. } = self;
                    let (input, checked) = (&mut Cursor::new(bytes), UnsafeBool::default());
                    call_decoder(|| {
                        read_dictionary(batch, schema, ipc_schema, dictionaries, input, 0, &mut Vec::new(), checked)
                    })?;
                }
                _ => return Err(undecodable("a message is neither rows nor a dictionary")),
            }
        }
        Ok(None)
    }

    fn arrays(&self, batch: RecordBatch, bytes: &[u8]) -> Result<Decoded> {
        let rows = usize::try_from(batch.length).map_err(undecodable)?;
        let mut body = Body::new(batch, bytes, &self.dictionaries, self.ipc_schema.is_little_endian);
        let mut arrays = Vec::new();
        for ((stored, plain), ipc) in self.fields.iter().zip(self.schema.iter_values()).zip(&self.ipc_schema.fields) {
            arrays.push(body.read(stored, &plain.dtype, ipc)?);
        }
        Ok(Decoded { rows, arrays })
    }

    pub fn share_read(&self) -> f64 {
        self.input.offset as f64 / self.input.blob.len() as f64
    }
}

struct Input {
    blob: Blob,
    offset: u64,
    is_file: bool,
}

impl Input {
    /// The next message, without its body.
    fn message(&mut self) -> Result<Option<Vec<u8>>> {
        // Only a stream may end without saying so.
        if self.offset == self.blob.len() && !self.is_file {
            return Ok(None);
        }
        match *self.take(8)?.as_chunks().0 {
            [CONTINUATION, [0, 0, 0, 0]] => Ok(None),
            [CONTINUATION, length] => self.take(i32::from_le_bytes(length).into()).map(Some),
            _ => Err(undecodable("a message lacks its marker")),
        }
    }

    fn take(&mut self, length: i64) -> Result<Vec<u8>> {
        let length = u64::try_from(length).map_err(undecodable)?;
        if length > self.blob.len().saturating_sub(self.offset) {
            return Err(undecodable("a message reaches past the end"));
        }
        let bytes = self.blob.slice(self.offset, length)?;
        self.offset += length;
        Ok(bytes)
    }
}
