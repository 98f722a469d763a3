//! The vocabulary that every other layer shares: values, profiles, the pairing of columns, findings
//! and notes. Nothing here reads or writes a file, or knows where data comes from.

mod cdf;
mod change;
mod counts;
mod date_spelling;
mod footer;
mod format;
mod identifier;
mod layout;
mod numbers;
mod pairing;
mod profile;
mod read_note;
mod side;
mod stray;
pub(crate) mod value;
mod view;

pub(crate) use cdf::{Cdf, Knot};
pub use change::{Change, ChangeKind};
pub(crate) use counts::{align, categories, overlap, shares, spell};
pub(crate) use date_spelling::DateSpelling;
pub(crate) use footer::{Footer, FooterColumn};
pub(crate) use format::Format;
pub(crate) use identifier::{FEWEST_DENSE, is_dense, is_identifier, is_named_like_an_id, key_rank};
pub(crate) use layout::Layout;
pub(crate) use numbers::{Grid, Numbers, QUANTILE_LEVELS};
pub(crate) use pairing::{Pair, Pairing, SIMILAR_NAME, name_similarity, plain_name};
pub use profile::Profile;
pub(crate) use profile::{ColumnProfile, Counts, Detail, Fingerprint, MOST_CATEGORIES, TextStats, is_null_lookalike};
pub(crate) use read_note::{Assumption, Notes, ReadNote, Remark};
pub(crate) use side::Side;
pub(crate) use stray::Stray;
pub(crate) use view::View;
