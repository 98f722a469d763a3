//! Arrow IPC: the file format, which is Feather version 2, and the stream format. Feather version 1 is read alike.

use std::io::BufReader;
use std::ops::Range;
use std::sync::Arc;

use polars_arrow::array::Array;
use polars_arrow::datatypes::ArrowSchema;
use polars_arrow::io::ipc::read::{FileReader, StreamReader, StreamState, read_file_metadata, read_stream_metadata};

use super::batch_size::cut_arrays;
use super::decoder::{Decoded, call_decoder, empty_array, undecodable};
use super::feather::{self, Feather};
use super::ipc_messages::Messages;
use super::range_index::{self, RangeIndex};
use super::schema::{Flattened, flatten};
use super::{convert, pandas};
use crate::error::{Error, Result, contain_panic};
use crate::model::Edition;
use crate::source::reader::{Field, Raw, RawBatch, Reader, Remarks, Scan, SourceInfo, Task, Tasks};
use crate::source::store::blob::{Blob, BlobReader};

pub(in crate::source) struct Ipc {
    blob: Blob,
    schema: ArrowSchema,
    columns: Flattened,
}

impl Ipc {
    pub fn open(blob: Blob, edition: Edition) -> Result<Self> {
        let mut batches = Batches::open(&blob)?;
        let schema = batches.schema().clone();
        let range = batches.range_index()?;
        Ok(Self { columns: flatten(&schema.iter_values().cloned().collect::<Vec<_>>(), range, edition)?, schema, blob })
    }

    /// For rows whose origin does not say which columns may be null. Arrow has no way to leave that open.
    #[cfg(feature = "duckdb")]
    pub fn without_nullability(mut self) -> Self {
        let fields = self.columns.fields.iter().map(|field| Field { required: None, ..field.clone() });
        self.columns.fields = fields.collect();
        self
    }

    /// One task for each slice of a record batch, which starts at `first_row` of the file.
    fn tasks_of(&self, batch: &Decoded, first_row: u64, done: f64) -> Vec<Scan<Task<'_>>> {
        let slices = cut_arrays(&batch.arrays, batch.rows).into_iter();
        slices.map(|rows| Ok(self.task(batch.arrays.clone(), rows, first_row, done))).collect()
    }

    fn task_without_rows(&self) -> Result<Task<'_>> {
        let arrays = self.schema.iter_values().map(|field| empty_array(&field.dtype)).collect::<Result<_>>()?;
        Ok(self.task(arrays, 0..0, 0, 1.0))
    }

    fn task(&self, arrays: Vec<Box<dyn Array>>, rows: Range<usize>, first_row: u64, done: f64) -> Task<'_> {
        Task::new(done, move |sample| {
            let count = rows.len().min(sample.unwrap_or(usize::MAX));
            if arrays.len() != self.schema.len() || arrays.iter().any(|array| array.len() < rows.end) {
                return Err(undecodable("a batch does not match the schema").into());
            }
            // Slicing a struct slices its fields, which a damaged file can make too short.
            let roots =
                contain_panic::<_, Error>(|| Ok(arrays.iter().map(|array| array.sliced(rows.start, count)).collect()))?;
            let start = first_row + rows.start as u64;
            Ok(Arrays { columns: &self.columns, roots, rows: start..start + count as u64 })
        })
    }
}

impl Reader for Ipc {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let mut batches = Batches::open(&self.blob)?;
        let mut failed = false;
        let mut rows_read = 0;
        let tasks_by_batch = std::iter::from_fn(move || {
            // A decoder that has failed is in no state to go on.
            if failed {
                return None;
            }
            match batches.read() {
                Ok(Some(batch)) => {
                    let tasks = self.tasks_of(&batch, rows_read, batches.share_read());
                    rows_read += batch.rows as u64;
                    Some(tasks)
                }
                Ok(None) => None,
                Err(error) => {
                    failed = true;
                    Some(vec![Err(error.into())])
                }
            }
        });
        let mut tasks = tasks_by_batch.flatten().peekable();
        if tasks.peek().is_none() {
            return Ok(Box::new(std::iter::once(Ok(self.task_without_rows()?))));
        }
        Ok(Box::new(tasks))
    }

    fn info(&self) -> SourceInfo {
        self.columns.info.clone()
    }
}

/// The record batches of any of the formats, from the first.
enum Batches {
    File {
        reader: FileReader<BufReader<BlobReader>>,
        read: usize,
        total: usize,
    },
    Stream(StreamReader<BufReader<BlobReader>>),
    /// A file or a stream with types that polars lacks.
    Messages(Messages),
    Feather(Feather),
}

impl Batches {
    fn open(blob: &Blob) -> Result<Self> {
        if blob.slice(0, 4)? == feather::MAGIC {
            return Ok(Self::Feather(Feather::open(blob)?));
        }
        if let Some(messages) = Messages::open(blob)? {
            return Ok(Self::Messages(messages));
        }
        let mut bytes = BufReader::new(blob.reader()?);
        if blob.slice(0, 6)? == b"ARROW1" {
            let metadata = call_decoder(|| read_file_metadata(&mut bytes))?;
            let total = metadata.blocks.len();
            Ok(Self::File { reader: FileReader::new(bytes, metadata, None, None), read: 0, total })
        } else {
            let metadata = call_decoder(|| read_stream_metadata(&mut bytes))?;
            Ok(Self::Stream(StreamReader::new(bytes, metadata, None)))
        }
    }

    fn schema(&self) -> &ArrowSchema {
        match self {
            Self::File { reader, .. } => reader.schema(),
            Self::Stream(reader) => reader.schema(),
            Self::Messages(messages) => &messages.schema,
            Self::Feather(file) => &file.schema,
        }
    }

    /// Where there is one, this goes through all the batches to see whether it fits them.
    fn range_index(&mut self) -> Result<Option<RangeIndex>> {
        let metadata = match self {
            Self::File { reader, .. } => reader.metadata().custom_schema_metadata.as_deref(),
            Self::Stream(reader) => reader.metadata().custom_schema_metadata.as_ref(),
            Self::Messages(messages) => messages.metadata.as_ref(),
            Self::Feather(_) => None,
        };
        let description = metadata.and_then(|metadata| metadata.get(range_index::METADATA_KEY));
        let Some(range) = description.and_then(|text| RangeIndex::described_in(text)) else { return Ok(None) };
        let mut rows = 0_u64;
        while let Some(batch) = self.read()? {
            rows = rows.saturating_add(batch.rows as u64);
        }
        Ok(if range.fits(rows) { Some(range) } else { None })
    }

    fn read(&mut self) -> Result<Option<Decoded>> {
        let batch = match self {
            Self::Messages(messages) => return messages.read(),
            Self::Feather(file) => return file.read(),
            Self::File { reader, read, .. } => {
                *read += 1;
                call_decoder(|| reader.next().transpose())?
            }
            Self::Stream(reader) => match call_decoder(|| reader.next().transpose())? {
                None => None,
                Some(StreamState::Some(batch)) => Some(batch),
                Some(StreamState::Waiting) => {
                    return Err(Error::damaged("the Arrow stream is cut short")
                        .at("the end")
                        .advise("copy or write it again"));
                }
            },
        };
        Ok(batch.map(|batch| Decoded { rows: batch.len(), arrays: batch.into_arrays() }))
    }

    /// A stream does not say how long it is.
    fn share_read(&self) -> f64 {
        match self {
            Self::File { read, total, .. } => *read as f64 / *total as f64,
            Self::Stream(_) => 0.0,
            Self::Messages(messages) => messages.share_read(),
            Self::Feather(file) => file.share_read(),
        }
    }
}

/// Some rows of one record batch.
struct Arrays<'a> {
    columns: &'a Flattened,
    roots: Vec<Box<dyn Array>>,
    /// Their places in the file.
    rows: Range<u64>,
}

impl RawBatch for Arrays<'_> {
    fn rows(&self) -> usize {
        (self.rows.end - self.rows.start) as usize
    }

    fn fields(&self) -> Arc<[Field]> {
        self.columns.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let Some(leaf) = self.columns.leaves.get(index) else {
            return pandas::range_column(self.columns, self.rows.clone());
        };
        convert::leaf(&*self.roots[leaf.root], &leaf.path)
    }

    fn remarks(&self) -> Remarks {
        pandas::remarks(self.columns, self.rows.clone(), |root| Ok(self.roots[root].clone()))
    }
}
