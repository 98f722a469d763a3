//! Some rows and columns of a batch.

use std::sync::Arc;

use crate::error::Result;
use crate::model::value::{Span, Texts};
use crate::source::reader::{Field, Raw, RawBatch, Remarks};

pub(super) enum KeptRows {
    All,
    /// In rising order.
    Listed(Vec<usize>),
    /// Its bounds rule out every row, so nothing of it may be read.
    Unread,
}

pub(super) struct KeptBatch<'a> {
    whole: Box<dyn RawBatch + 'a>,
    rows: KeptRows,
    /// Their positions in the whole batch.
    columns: Vec<usize>,
    fields: Arc<[Field]>,
}

impl<'a> KeptBatch<'a> {
    pub fn new(whole: Box<dyn RawBatch + 'a>, rows: KeptRows, columns: Vec<usize>) -> Self {
        let mut fields = whole.fields();
        if columns.len() < fields.len() {
            fields = columns.iter().map(|position| fields[*position].clone()).collect();
        }
        Self { whole, rows, columns, fields }
    }
}

pub(super) fn no_cells() -> Raw {
    Raw::Cells(Texts::Spans { bytes: Vec::new().into(), spans: Vec::<Span>::new().into(), stride: 1 })
}

impl RawBatch for KeptBatch<'_> {
    fn rows(&self) -> usize {
        match &self.rows {
            KeptRows::All => self.whole.rows(),
            KeptRows::Listed(rows) => rows.len(),
            KeptRows::Unread => 0,
        }
    }

    fn fields(&self) -> Arc<[Field]> {
        self.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        match &self.rows {
            KeptRows::All => self.whole.column(self.columns[index]),
            KeptRows::Listed(rows) if !rows.is_empty() => Ok(self.whole.column(self.columns[index])?.take(rows)),
            KeptRows::Listed(_) | KeptRows::Unread => Ok(no_cells()),
        }
    }

    fn remarks(&self) -> Remarks {
        match self.rows {
            KeptRows::Unread => Remarks::default(),
            KeptRows::All | KeptRows::Listed(_) => self.whole.remarks(),
        }
    }

    fn sheet_row(&self, row: usize) -> Option<u64> {
        match &self.rows {
            KeptRows::All => self.whole.sheet_row(row),
            KeptRows::Listed(rows) => self.whole.sheet_row(*rows.get(row)?),
            KeptRows::Unread => None,
        }
    }

    fn part(&self) -> Option<&str> {
        self.whole.part()
    }
}
