//! From an address to a dataset that yields typed batches.
//!
//! ```text
//! Source ─▶ Address ─┬▶ store ─▶ Blob ─▶ format ─┬▶ Reader ─▶ Dataset
//!                    └▶ database ────────────────┘
//! ```
//!
//! A reader gives the cells as they are stored, and the dataset gives each column one type.

mod address;
mod archive;
mod catalogue;
mod certificates;
mod database;
mod dataset;
mod delta;
mod document;
mod file;
mod folder;
mod format;
mod inspect;
mod limits;
mod narrow;
mod network;
mod open;
mod options;
mod overlap;
mod parts;
mod reader;
mod sheets;
mod store;
mod table_folder;
mod typing;
mod watch;

pub use address::Source;
pub(crate) use address::{
    ACCEPTANCES_SUFFIX, Companion, HIDDEN, Pattern, SqlTable, is_query, is_remote, without_wildcards,
};
pub(crate) use catalogue::{Catalogue, CataloguedTable, SchemaAddress};
pub(crate) use certificates::tls_provider;
pub(crate) use database::{
    CellSql, Cluster, ClusterCell, ClusterColumn, ClusterTable, Double, Greatest, Reading, Suspicion, greatest_value,
    sql,
};
pub(crate) use dataset::{Batch, Dataset};
pub(crate) use delta::DeltaHistory;
pub(crate) use document::{open_document, read_companion, read_sidecar_at};
pub use format::InputFormat;
pub(crate) use format::json::is_id;
pub(crate) use format::{PROFILE_SUFFIX, extensions, is_zip_name, observe_items, split_name};
pub(crate) use inspect::{exists, expands_past};
pub(crate) use open::{Opened, open};
pub use options::ReadOptions;
pub(crate) use overlap::{Overlap, overlap};
pub(crate) use parts::{PartKind, Parts};
pub(crate) use reader::{Halt, Scan};
pub(crate) use sheets::Sheets;
pub(crate) use store::bookkeeping::is_hidden;
pub(crate) use store::file_system::{real_path, with_slashes};
pub(crate) use store::git_command::{Git, no_repository};
pub(crate) use store::git_revision::{LINK_MODE, Revision, SUBMODULE_MODE, joined, submodule};
pub(crate) use store::table_format::DELTA_LOG;
pub(crate) use typing::{ColumnPlan, Variant};
pub(crate) use watch::Watch;
