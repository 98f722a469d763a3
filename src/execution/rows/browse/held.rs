//! The differing rows that are at hand.

use std::sync::Arc;

use super::differing_row::DifferingRow;
use super::query::RowQuery;
use super::view::RowView;
use crate::error::Result;
use crate::execution::rows::RowFilter;
use crate::execution::rows::compared::Compared;
use crate::execution::rows::store::Store;
use crate::progress::Progress;

#[derive(Clone)]
pub(crate) struct HeldRows {
    compared: Arc<Compared>,
    store: Arc<Store>,
}

impl HeldRows {
    /// With `most`, a cluster sends only so many under each filter.
    pub(in crate::execution::rows) fn fetch(
        compared: &Arc<Compared>,
        most: Option<u64>,
        progress: &Progress,
    ) -> Result<Self> {
        Ok(Self { compared: compared.clone(), store: compared.rows.store(most, progress)? })
    }

    pub fn count(&self, filter: RowFilter) -> u64 {
        self.store.count(filter)
    }

    pub fn page(&self, filter: RowFilter, skip: u64, limit: usize) -> Result<Vec<DifferingRow>> {
        self.filtered(filter).page(skip, limit)
    }

    pub fn filtered(&self, filter: RowFilter) -> RowView {
        RowView::of_all(self.compared.clone(), self.store.clone(), filter)
    }

    pub fn select(&self, query: &RowQuery, progress: &Progress) -> Result<RowView> {
        self.filtered(query.filter).chosen(query, progress)
    }
}
