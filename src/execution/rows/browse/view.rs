//! Some of the differing rows, in some order.

use std::ops::Range;
use std::sync::Arc;

use super::differing_row::DifferingRow;
use super::query::{Prepared, RowQuery, Sort, cell_of};
use crate::error::Result;
use crate::execution::rows::RowFilter;
use crate::execution::rows::compared::Compared;
use crate::execution::rows::layout::RecordLayout;
use crate::execution::rows::store::{Entry, Store};
use crate::execution::rows::tolerance::difference;
use crate::model::Side;
use crate::model::value::{Cell, float_key};
use crate::progress::Progress;

/// Texts are sorted by so many bytes, and then by their rows' keys.
const SORTED_BYTES: usize = 64;
const ROWS_BETWEEN_REPORTS: u64 = 1 << 13;

#[derive(Clone)]
pub(crate) struct RowView {
    compared: Arc<Compared>,
    store: Arc<Store>,
    filter: RowFilter,
    /// Where each row is in the store. `None` for all that pass the filter, in the store's order.
    positions: Option<Arc<[u64]>>,
}

impl RowView {
    pub(super) fn of_all(compared: Arc<Compared>, store: Arc<Store>, filter: RowFilter) -> Self {
        Self { compared, store, filter, positions: None }
    }

    /// It reads every row once, unless the query has only a filter.
    pub(super) fn chosen(self, query: &RowQuery, progress: &Progress) -> Result<Self> {
        if query.tests.is_empty() && query.sort.is_none() {
            return Ok(self);
        }
        let layout = self.layout();
        let tests: Vec<Prepared<'_>> =
            query.tests.iter().map(|test| Prepared::new(test, layout)).collect::<Result<_>>()?;
        progress.begin("Choosing", "rows");
        let (mut positions, mut keyed) = (Vec::new(), Vec::new());
        self.visit_all(progress, |entry| {
            if tests.iter().all(|test| test.passes(entry)) {
                match query.sort.and_then(|sort| sort_key(entry, layout, sort)) {
                    Some(key) => keyed.push((key, entry.position)),
                    None => positions.push(entry.position),
                }
            }
            Ok(())
        })?;
        let is_descending = query.sort.is_some_and(|sort| sort.is_descending);
        keyed.sort_unstable_by(|(a, own), (b, other)| {
            if is_descending { b.cmp(a) } else { a.cmp(b) }.then(own.cmp(other))
        });
        // The rows that have nothing to be sorted by come last, whichever the direction.
        let positions = keyed.into_iter().map(|(_, position)| position).chain(positions).collect();
        Ok(Self { positions: Some(positions), ..self })
    }

    pub fn count(&self) -> u64 {
        self.positions.as_ref().map_or_else(|| self.store.count(self.filter), |positions| positions.len() as u64)
    }

    /// The time that it takes does not grow with `skip`.
    pub fn page(&self, skip: u64, limit: usize) -> Result<Vec<DifferingRow>> {
        let mut rows = Vec::new();
        self.visit(skip..skip.saturating_add(limit as u64), |entry| {
            rows.push(DifferingRow::of(entry, self.layout()));
            Ok(())
        })?;
        Ok(rows)
    }

    pub(in crate::execution::rows) fn layout(&self) -> &RecordLayout {
        &self.compared.layout
    }

    pub(in crate::execution::rows) fn visit(
        &self,
        range: Range<u64>,
        visit: impl FnMut(&Entry<'_>) -> Result<()>,
    ) -> Result<()> {
        let Some(positions) = &self.positions else { return self.store.visit(self.filter, range, visit) };
        let [start, end] = [range.start, range.end].map(|place| place.min(positions.len() as u64) as usize);
        self.store.visit_at(&positions[start..end], visit)
    }

    /// It reports its progress, and ends if that is cancelled.
    pub(in crate::execution::rows) fn visit_all(
        &self,
        progress: &Progress,
        mut visit: impl FnMut(&Entry<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut done, total) = (0, self.count());
        self.visit(0..total, |entry| {
            done += 1;
            if done % ROWS_BETWEEN_REPORTS == 0 {
                progress.advance(done as f64 / total as f64)?;
            }
            visit(entry)
        })
    }
}

/// Bytes that sort as the rows are to. `None` for a null, and for a row whose value did not move.
fn sort_key(entry: &Entry<'_>, layout: &RecordLayout, sort: Sort) -> Option<Box<[u8]>> {
    let cell = |side| cell_of(entry, layout, sort.column, side).map(|(cell, _)| cell);
    if !sort.by_difference {
        let standing = cell(None).filter(|cell| cell.cell() != Cell::Null)?;
        return Some(standing.0[..standing.0.len().min(SORTED_BYTES)].into());
    }
    let (old, new) = (cell(Some(Side::Old))?.cell(), cell(Some(Side::New))?.cell());
    let distance = match (old, new) {
        (Cell::Text(old), Cell::Text(new)) => unshared_bytes(old, new) as f64,
        _ => difference(old, new)?,
    };
    (distance > 0.0).then(|| float_key(distance).to_be_bytes().into())
}

/// The length of the longer text, without the start and the end that both have.
fn unshared_bytes(old: &[u8], new: &[u8]) -> usize {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    old.len().max(new.len()) - start - end
}
