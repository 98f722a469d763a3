//! The public ways to get a set of rules.

use std::path::Path;

use super::{Rules, file};
use crate::error::Result;
use crate::settings::{ReadText, read_text};

impl Rules {
    /// Reads a rules file, or, where there is no such file, the bundled rules of that name.
    pub fn load(file_or_name: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(file_or_name.as_ref(), &read_text)
    }

    pub(crate) fn load_with(file_or_name: &Path, read: ReadText<'_>) -> Result<Self> {
        file::load(file_or_name, 0, read)
    }

    /// The bundled rules of this name, whatever files there are.
    pub fn bundled(name: &str) -> Result<Self> {
        file::bundled(name, 0)
    }

    /// Reads the text of a rules file. It may extend bundled rules, but no file.
    pub fn from_yaml(text: &str) -> Result<Self> {
        Self::from_named_yaml("rules", text)
    }

    pub(crate) fn from_named_yaml(name: &str, text: &str) -> Result<Self> {
        file::parse(name, text, None, 0)
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::bundled("default").expect("the bundled rules are valid, as a test shows")
    }
}
