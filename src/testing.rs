//! Shared by the unit tests.

use std::fmt::Display;

use proptest::test_runner::{Config, RngSeed};

use crate::model::{ColumnProfile, Pair, Placed};
use crate::{Options, Profile};

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(82), failure_persistence: None, ..Config::default() }
}

/// Made by the real reader and profiler, so that no test rests on a profile that could not exist.
pub(crate) fn profile_of_csv(text: &str) -> Profile {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.csv");
    std::fs::write(&path, text).unwrap();
    let mut options = Options::default();
    options.read.header_row = Some(1);
    crate::profile(path, &options).unwrap()
}

pub(crate) fn column(name: &str, cells: impl IntoIterator<Item = impl Display>) -> ColumnProfile {
    let lines: String = cells.into_iter().map(|cell| format!("{cell}\n")).collect();
    profile_of_csv(&format!("{name}\n{lines}")).columns.remove(0)
}

pub(crate) fn pair<'a>(old: &'a ColumnProfile, new: &'a ColumnProfile) -> Pair<'a> {
    Pair::new(Placed { index: 0, column: old }, Placed { index: 0, column: new })
}
