//! Where a dataset is. A [`Source`] is the text that the user gave, and an [`Address`] is what it means.

mod file_names;
mod location;
mod parse;
mod pattern;
mod query;
mod redact;
mod remote;
mod source;
mod sql_table;
mod table_version;
mod url;
mod url_parts;
mod url_settings;

pub(super) use file_names::companion_of;
pub(crate) use file_names::{ACCEPTANCES_SUFFIX, Companion};
pub(super) use location::Location;
pub(super) use parse::{Address, Database};
pub(crate) use pattern::{Pattern, without_wildcards};
pub(crate) use query::is_query;
pub(crate) use remote::is_remote;
pub(super) use remote::{BucketAddress, Cloud, WebAddress};
pub use source::Source;
pub(crate) use sql_table::SqlTable;
pub(super) use table_version::TableVersion;
pub(super) use url::{ChannelBinding, DatabaseUrl, Server, TlsMode};
pub(crate) use url_parts::HIDDEN;
