//! The report as one HTML file. It has no script and no style attribute, so the dashboard can show
//! the same markup under a strict content security policy.

mod chart;
mod data;
mod document;
mod elements;
mod row_table;
mod rows;
mod update;

pub(super) use document::Document;
pub(crate) use elements::{STYLE, banner, error_banner, headline, list, page, table};
pub(crate) use row_table::RowTable;
