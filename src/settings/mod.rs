//! Reads the files that people write by hand: rules, contracts and `datasemver.toml`.

mod text;

#[allow(unused_imports)]
pub(crate) use text::{decode_text, read_all, read_text};
