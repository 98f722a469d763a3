//! Arrow IPC: the file format, which is Feather version 2, and the stream format.

use std::io::BufReader;
use std::ops::Range;
use std::sync::Arc;

use polars_arrow::array::Array;
use polars_arrow::datatypes::ArrowSchema;
use polars_arrow::io::ipc::read::{FileReader, StreamReader, StreamState, read_file_metadata, read_stream_metadata};
use polars_arrow::record_batch::RecordBatch;

use super::convert;
use super::decoder::{BATCH_ROWS, batch_ranges, call_decoder, empty_array, undecodable};
use super::schema::{Flattened, flatten};
use crate::error::{Error, Result, contain_panic};
use crate::source::reader::{Field, Raw, RawBatch, Reader, Scan, SourceInfo, Task, Tasks};
use crate::source::store::blob::{Blob, BlobReader};

pub(in crate::source) struct Ipc {
    blob: Blob,
    schema: ArrowSchema,
    columns: Flattened,
}

impl Ipc {
    pub fn open(blob: Blob) -> Result<Self> {
        let schema = Batches::open(&blob)?.schema().clone();
        Ok(Self { columns: flatten(&schema)?, schema, blob })
    }

    /// One task for each slice of a record batch.
    fn tasks_of(&self, batch: &RecordBatch, done: f64) -> Vec<Scan<Task<'_>>> {
        let slices = batch_ranges(batch.len(), BATCH_ROWS);
        slices.map(|rows| Ok(self.task(batch.arrays().to_vec(), rows, done))).collect()
    }

    fn task_without_rows(&self) -> Result<Task<'_>> {
        let arrays = self.schema.iter_values().map(|field| empty_array(&field.dtype)).collect::<Result<_>>()?;
        Ok(self.task(arrays, 0..0, 1.0))
    }

    fn task(&self, arrays: Vec<Box<dyn Array>>, rows: Range<usize>, done: f64) -> Task<'_> {
        Task::new(done, move |sample| {
            let count = rows.len().min(sample.unwrap_or(usize::MAX));
            if arrays.len() != self.schema.len() || arrays.iter().any(|array| array.len() < rows.end) {
                return Err(undecodable("a batch does not match the schema").into());
            }
            // Slicing a struct slices its fields, which a damaged file can make too short.
            let roots =
                contain_panic::<_, Error>(|| Ok(arrays.iter().map(|array| array.sliced(rows.start, count)).collect()))?;
            Ok(Arrays { columns: &self.columns, roots, rows: count })
        })
    }
}

impl Reader for Ipc {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let mut batches = Batches::open(&self.blob)?;
        let mut failed = false;
        let tasks_by_batch = std::iter::from_fn(move || {
            // A decoder that has failed is in no state to go on.
            if failed {
                return None;
            }
            match batches.read() {
                Ok(Some(batch)) => Some(self.tasks_of(&batch, batches.share_read())),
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

/// The record batches of either format, from the first.
enum Batches {
    File { reader: FileReader<BufReader<BlobReader>>, read: usize, total: usize },
    Stream(StreamReader<BufReader<BlobReader>>),
}

impl Batches {
    fn open(blob: &Blob) -> Result<Self> {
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
        }
    }

    fn read(&mut self) -> Result<Option<RecordBatch>> {
        match self {
            Self::File { reader, read, .. } => {
                *read += 1;
                call_decoder(|| reader.next().transpose())
            }
            Self::Stream(reader) => match call_decoder(|| reader.next().transpose())? {
                None => Ok(None),
                Some(StreamState::Some(batch)) => Ok(Some(batch)),
                Some(StreamState::Waiting) => {
                    Err(Error::damaged("the Arrow stream is cut short").at("the end").advise("copy or write it again"))
                }
            },
        }
    }

    /// A stream does not say how long it is.
    fn share_read(&self) -> f64 {
        match self {
            Self::File { read, total, .. } => *read as f64 / *total as f64,
            Self::Stream(_) => 0.0,
        }
    }
}

/// Some rows of one record batch.
struct Arrays<'a> {
    columns: &'a Flattened,
    roots: Vec<Box<dyn Array>>,
    rows: usize,
}

impl RawBatch for Arrays<'_> {
    fn rows(&self) -> usize {
        self.rows
    }

    fn fields(&self) -> Arc<[Field]> {
        self.columns.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let leaf = &self.columns.leaves[index];
        convert::leaf(&*self.roots[leaf.root], &leaf.path)
    }
}
