//! Ways in for the fuzzers, to parsers that only the command line offers. No release has this module.

use std::path::Path;

use crate::contract::{self, CheckOptions, ContractFile};
use crate::error::{Error, ErrorKind};
use crate::project::{Config, SettingsFiles};
use crate::{Options, Source};

/// Reads the contract, holds it against itself, and checks the data against it. Returns whether it is one.
pub fn contract(file: &Path, data: &Path) -> bool {
    let Ok(contract) = ContractFile::load(&Source::new(file)) else { return false };
    let now = jiff::Timestamp::UNIX_EPOCH;
    if let Ok(change) = contract::compare(&contract, &contract, jiff::civil::date(2026, 1, 1)) {
        assert!(change.report.findings().is_empty(), "a contract differs from itself");
    }
    let options = CheckOptions { now, ..CheckOptions::new(Options::default()) };
    if let Ok(checks) = contract::check_file(&contract, &Source::new(data), &options) {
        drop((checks.to_json(), checks.to_markdown(), checks.to_junit()));
    }
    true
}

/// Reads the text as a `datasemver.toml` beside which there is no other file. Returns whether it is one.
pub fn settings(text: &str) -> bool {
    let file = Path::new("datasemver.toml");
    let read = |path: &Path| {
        if path == file { Ok(text.to_owned()) } else { Err(Error::new(ErrorKind::NotFound, "no such file")) }
    };
    Config::find_with(SettingsFiles { config: Some(file), start: Path::new("."), rules: None }, &read).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_in_tells_a_sound_file_from_another() {
        assert_eq!([settings("[datasets.a]\npath = 'a.csv'"), settings("[dataset]")], [true, false]);
        let folder = tempfile::tempdir().unwrap();
        let (file, data) = (folder.path().join("a.yml"), Path::new("fixtures/orders/v1.csv"));
        for (text, is_one) in
            [("table: a\nversion: 1\ncolumns: [{name: amount, type: double}]", true), ("table: [", false)]
        {
            std::fs::write(&file, text).unwrap();
            assert_eq!(contract(&file, data), is_one);
        }
    }
}
