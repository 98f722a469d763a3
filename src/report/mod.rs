//! Reports, and their renderings as text, JSON, Markdown, HTML and a changelog entry.
//!
//! A [`Report`] tells of two versions of a dataset, and a [`SchemaReport`] of two declared schemas
//! with no data behind them. Both lend the renderers the same `Contents`. A renderer decides nothing:
//! every severity comes from the rules, and all that came from the data is escaped for its medium.

mod assessment;
pub(crate) mod cases;
pub(crate) mod changelog;
mod chart;
mod columns;
pub(crate) mod consumers;
mod contents;
mod dataset;
pub(crate) mod github;
mod grouping;
mod headline;
pub(crate) mod html;
mod json;
pub(crate) mod junit;
mod listing;
pub(crate) mod markdown;
mod markup;
mod rows_behind;
mod schema;
mod sheet;
mod story;
mod summary;
mod terminal;
pub(crate) mod words;

pub(crate) use chart::Chart;
pub(crate) use columns::{ColumnDiff, Status};
pub(crate) use dataset::Comparison;
pub use dataset::Report;
pub(crate) use json::{Classified, UpdateDocument};
pub(crate) use markdown::escape as escape_markdown;
pub(crate) use markup::escape as escape_markup;
pub(crate) use rows_behind::is_about_the_schema;
pub(crate) use schema::{Schema, SchemaColumn, SchemaComparison, SchemaReport};
pub(crate) use story::{Standing, Story};
pub(crate) use terminal::{Page, Terminal, style};
