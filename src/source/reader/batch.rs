//! Rows as a format delivers them, and the unit of work that loads them.

use std::sync::Arc;

use super::field::Field;
use super::halt::Scan;
use super::remarks::Remarks;
use crate::error::Result;
use crate::model::value::{Column, Texts};

/// Types are guessed from so many rows.
pub(in crate::source) const SAMPLE_ROWS: usize = 4096;

/// One column of a batch.
#[derive(Clone)]
pub(in crate::source) enum Raw {
    /// The format stores values of a type.
    Typed(Column),
    /// Text, which typing has yet to read.
    Cells(Texts),
}

impl Raw {
    /// The cells of these rows, which are in rising order.
    pub fn take(self, rows: &[usize]) -> Self {
        match self {
            Self::Typed(column) if rows.len() < column.rows => Self::Typed(column.take(rows)),
            Self::Cells(texts) if rows.len() < texts.len() => Self::Cells(texts.take(rows)),
            all => all,
        }
    }
}

/// The cells of a column that most rows of a batch lack.
pub(in crate::source) struct SparseCells {
    /// The row of each cell, in rising order.
    pub rows: Vec<usize>,
    pub texts: Texts,
}

/// Some rows. Columns are decoded on demand, so that only one need be in memory.
pub(in crate::source) trait RawBatch {
    fn rows(&self) -> usize;

    /// The batches of one source may differ in these, as JSON objects and the parts of a folder do.
    fn fields(&self) -> Arc<[Field]>;

    /// `index` is a position in [`Self::fields`].
    fn column(&mut self, index: usize) -> Result<Raw>;

    /// Where it is given, it stands for [`Self::column`], with every other cell missing.
    fn sparse_column(&self, _index: usize) -> Option<SparseCells> {
        None
    }

    /// Two rows, with a value that none of the column's is below and one that none is above. It reads no cells.
    fn extremes(&self, _index: usize) -> Option<Column> {
        None
    }

    fn remarks(&self) -> Remarks {
        Remarks::default()
    }

    /// The number of a row in its worksheet, from 1.
    fn sheet_row(&self, _row: usize) -> Option<u64> {
        None
    }

    /// The part of a folder that the rows come from.
    fn part(&self) -> Option<&str> {
        None
    }
}

/// Decodes a batch. Given a number, that many rows will do: it is for a sample.
type Load<'a> = Box<dyn FnOnce(Option<usize>) -> Scan<Box<dyn RawBatch + 'a>> + Send + 'a>;

/// The cheap, sequential half of reading a batch has been done; `load` is the half that runs in parallel.
pub(in crate::source) struct Task<'a> {
    /// The share of the source that is read once this task is.
    pub done: f64,
    pub load: Load<'a>,
}

impl<'a> Task<'a> {
    pub fn new<B: RawBatch + 'a>(done: f64, load: impl FnOnce(Option<usize>) -> Scan<B> + Send + 'a) -> Self {
        Self { done, load: Box::new(|sample| Ok(Box::new(load(sample)?))) }
    }
}

pub(in crate::source) type Tasks<'a> = Box<dyn Iterator<Item = Scan<Task<'a>>> + Send + 'a>;
