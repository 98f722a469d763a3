//! The report as one HTML file. It has no script and no style attribute, so the dashboard can show
//! the same markup under a strict content security policy.

mod chart;
mod document;
mod elements;

pub(super) use document::{body, details, render};
pub(crate) use elements::{STYLE, banner, error_banner, headline, list, page, table};
