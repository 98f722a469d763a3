//! Arrow IPC: the file format, which is Feather version 2, and the stream format.

use std::io::BufReader;
use std::sync::Arc;

use polars_arrow::array::{Array, new_empty_array};
use polars_arrow::datatypes::ArrowSchema;
use polars_arrow::io::ipc::read::{FileReader, StreamReader, StreamState, read_file_metadata, read_stream_metadata};
use polars_arrow::record_batch::RecordBatch;

use super::schema::{Flattened, flatten};
use super::{BATCH_ROWS, convert, undecodable};
use crate::error::{Error, Result};
use crate::source::reader::{Field, Raw, RawBatch, Reader, SourceInfo, Task, Tasks};
use crate::source::store::blob::Blob;

/// The share of the file that is read with each batch, and the batch.
type Batches = Box<dyn Iterator<Item = Result<(f64, RecordBatch)>> + Send>;

pub(in crate::source) struct Ipc {
    blob: Blob,
    columns: Flattened,
}

impl Ipc {
    pub fn open(blob: Blob) -> Result<Self> {
        Ok(Self { columns: flatten(&batches(&blob)?.0)?, blob })
    }
}

fn batches(blob: &Blob) -> Result<(ArrowSchema, Batches)> {
    let mut bytes = BufReader::new(blob.reader()?);
    if blob.slice(0, 6)? == b"ARROW1" {
        let metadata = read_file_metadata(&mut bytes).map_err(undecodable)?;
        let (schema, count) = ((*metadata.schema).clone(), metadata.blocks.len() as f64);
        let batches = FileReader::new(bytes, metadata, None, None).zip(1..);
        return Ok((
            schema,
            Box::new(batches.map(move |(batch, number)| Ok((f64::from(number) / count, batch.map_err(undecodable)?)))),
        ));
    }
    let metadata = read_stream_metadata(&mut bytes).map_err(undecodable)?;
    let schema = metadata.schema.clone();
    let batches = StreamReader::new(bytes, metadata, None).map(|state| match state.map_err(undecodable)? {
        StreamState::Some(batch) => Ok((0.0, batch)),
        StreamState::Waiting => {
            Err(Error::damaged("the Arrow stream is cut short").at("the end").advise("copy or write it again"))
        }
    });
    Ok((schema, Box::new(batches)))
}

impl Reader for Ipc {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let (schema, batches) = batches(&self.blob)?;
        let task = move |done, arrays, rows| {
            Ok(Task::new(done, move |sample| Ok(Arrays::new(&self.columns, arrays, rows, sample))))
        };
        let mut tasks = batches
            .flat_map(move |batch| match batch {
                Err(error) => vec![Err(error.into())],
                Ok((done, batch)) => (0..batch.len())
                    .step_by(BATCH_ROWS)
                    .map(|start| {
                        let rows = BATCH_ROWS.min(batch.len() - start);
                        task(done, batch.arrays().iter().map(|array| array.sliced(start, rows)).collect(), rows)
                    })
                    .collect(),
            })
            .peekable();
        let no_rows = || task(1.0, schema.iter_values().map(|field| new_empty_array(field.dtype.clone())).collect(), 0);
        let only = tasks.peek().is_none().then(no_rows);
        Ok(Box::new(tasks.chain(only)))
    }

    fn info(&self) -> SourceInfo {
        self.columns.info.clone()
    }
}

struct Arrays<'a> {
    columns: &'a Flattened,
    roots: Vec<Box<dyn Array>>,
    rows: usize,
}

impl<'a> Arrays<'a> {
    fn new(columns: &'a Flattened, roots: Vec<Box<dyn Array>>, rows: usize, sample: Option<usize>) -> Self {
        let rows = sample.map_or(rows, |sample| sample.min(rows));
        Self { columns, roots: roots.iter().map(|array| array.sliced(0, rows)).collect(), rows }
    }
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
