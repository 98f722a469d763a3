//! The differing rows of the latest comparisons, kept so that a page can leaf through them and download them.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::failure::Failure;
use crate::execution::rows::{RowQuery, write_rows};
use crate::leftovers::Leftover;
use crate::progress::lock;
use crate::report::html::RowTable;
use crate::source::tls_provider;
use crate::text::{quoted, suggestion};
use crate::{Progress, Report, RowDiff, RowFilter, RowKind};

/// The extensions that rows can be downloaded with. The page offers each.
pub(super) const ROW_FORMATS: &[&str] = &["csv", "xlsx", "jsonl", "parquet"];
/// Enough for a few tabs. Each holds memory or a temporary file.
const MOST_KEPT: usize = 8;
const PAGE_ROWS: usize = 50;
const CHUNK_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub(super) struct KeptRows(Mutex<VecDeque<(String, Rows)>>);

#[derive(Clone)]
pub(super) struct Rows {
    diff: RowDiff,
    report: Arc<Report>,
}

impl KeptRows {
    /// Gives their id and their filters, or null if no row differs.
    pub fn keep(&self, report: &Report) -> Result<Value, Failure> {
        let Some(diff) = report.rows().filter(|diff| diff.count(RowFilter::All) > 0) else { return Ok(Value::Null) };
        let rows = Rows { diff: diff.clone(), report: Arc::new(report.clone()) };
        let id = secret_id()?;
        let offer = json!({"id": id, "filters": rows.filters(), "page_rows": PAGE_ROWS, "formats": ROW_FORMATS});
        let mut kept = lock(&self.0);
        kept.push_front((id, rows));
        kept.truncate(MOST_KEPT);
        Ok(offer)
    }

    /// Those that are in use are the last to go.
    pub fn find(&self, id: &str) -> Result<Rows, Failure> {
        let mut kept = lock(&self.0);
        let place = kept.iter().position(|(known, _)| known == id);
        let Some((id, rows)) = place.and_then(|place| kept.remove(place)) else {
            return Err(Failure::new(StatusCode::NOT_FOUND, "these rows are no longer kept; compare again"));
        };
        kept.push_front((id, rows.clone()));
        Ok(rows)
    }
}

/// There is no login, so only the id keeps one user's upload from another.
fn secret_id() -> Result<String, Failure> {
    let mut bytes = [0; 16];
    let filled = tls_provider().secure_random.fill(&mut bytes);
    filled.map_err(|_| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "the system gave no random numbers"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Rows {
    /// Those that some row passes.
    fn filters(&self) -> Vec<Value> {
        let mut filters = vec![(RowFilter::All, "all".to_owned(), None)];
        filters.extend(RowKind::ALL.map(|kind| (RowFilter::Kind(kind), kind.name().to_owned(), None)));
        for (place, name) in self.diff.columns().enumerate() {
            filters.push((RowFilter::Column(place), place.to_string(), Some(name)));
        }
        filters.retain(|(filter, ..)| self.diff.count(*filter) > 0);
        let describe =
            |(filter, name, column)| json!({"name": name, "column": column, "count": self.diff.count(filter)});
        filters.into_iter().map(describe).collect()
    }

    /// `all`, a kind of row, or the place of a column.
    pub fn filter(&self, name: &str) -> Result<RowFilter, Failure> {
        if name == "all" {
            return Ok(RowFilter::All);
        }
        let kind = RowKind::ALL.into_iter().find(|kind| kind.name() == name).map(RowFilter::Kind);
        let column = name.parse().ok().filter(|place| *place < self.diff.columns().len()).map(RowFilter::Column);
        kind.or(column).ok_or_else(|| Failure::malformed(format_args!("unknown filter {}", quoted(name))))
    }

    pub fn page(&self, filter: RowFilter, skip: u64) -> Result<Value, Failure> {
        let total = self.diff.count(filter);
        let rows = if skip < total { self.diff.page(filter, skip, PAGE_ROWS)? } else { Vec::new() };
        let table = RowTable::new(&self.diff, &self.report.columns, filter).draw(&rows);
        Ok(json!({"table": table, "count": rows.len(), "total": total}))
    }

    /// The file is sent a piece at a time, and removed when the answer ends.
    pub fn download(&self, filter: RowFilter, format: &str, progress: &Progress) -> Result<Response, Failure> {
        let Some(extension) = ROW_FORMATS.iter().find(|known| **known == format) else {
            let hint = suggestion(format, ROW_FORMATS);
            return Err(Failure::malformed(format_args!("unknown format {}; {hint}", quoted(format))));
        };
        let folder = Leftover::private_folder()?;
        let path = folder.path().join(format!("rows.{extension}"));
        write_rows(
            self.report.to_sheet("rows", &RowQuery { filter, ..RowQuery::default() }, progress)?,
            &path,
            progress,
        )?;
        let chunks = futures_util::stream::try_unfold((File::open(&path)?, folder), |(file, folder)| async move {
            let mut chunk = Vec::new();
            (&file).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            Ok::<_, std::io::Error>(if chunk.is_empty() { None } else { Some((chunk, (file, folder))) })
        });
        let headers = [(header::CONTENT_TYPE, "application/octet-stream"), (header::CONTENT_DISPOSITION, "attachment")];
        Ok((headers, Body::from_stream(chunks)).into_response())
    }
}
