//! Keeps the rest of a decoded Parquet page for the batches that follow.
//!
//! A page can only be decoded from its start. Where one large column makes the batches short, a page of another holds
//! the rows of many, and each of them would read and decode it again.

use std::ops::Range;
use std::sync::Mutex;

use polars_arrow::array::Array;

use crate::error::{Error, Result, contain_panic};
use crate::progress::lock;

/// For one column of one row group, in one pass.
#[derive(Default)]
pub(super) struct ReadAhead {
    kept: Mutex<Option<Kept>>,
}

struct Kept {
    rows: Range<usize>,
    array: Box<dyn Array>,
}

impl ReadAhead {
    /// The array of `rows`. If they must be decoded, so are those up to `end`, provided that this is worth keeping.
    pub fn get(
        &self,
        rows: &Range<usize>,
        end: usize,
        decode: impl FnOnce(&Range<usize>) -> Result<Box<dyn Array>>,
    ) -> Result<Box<dyn Array>> {
        let mut kept = lock(&self.kept);
        // Threads take batches in order, but one may overtake another.
        let is_overtaken = kept.as_ref().is_some_and(|kept| rows.start < kept.rows.start);
        if !is_overtaken && kept.as_ref().is_some_and(|kept| kept.rows.end < rows.end) {
            *kept = None;
        }
        if kept.is_none() && end.saturating_sub(rows.end) >= rows.len() {
            let ahead = rows.start..end;
            return kept.insert(Kept { array: decode(&ahead)?, rows: ahead }).slice(rows);
        }
        match &*kept {
            Some(kept) if !is_overtaken => kept.slice(rows),
            _ => {
                drop(kept);
                decode(rows)
            }
        }
    }
}

impl Kept {
    /// Slicing a struct slices its fields, which a damaged file can make too short.
    fn slice(&self, rows: &Range<usize>) -> Result<Box<dyn Array>> {
        contain_panic::<_, Error>(|| Ok(self.array.sliced(rows.start - self.rows.start, rows.len())))
    }
}
