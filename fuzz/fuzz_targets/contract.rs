//! Any bytes as a contract: refused, or compared with itself and checked against data, and never a panic.

#![no_main]

use std::path::Path;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let data = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/findings/values_changed/old.csv"));
    datasemver_fuzz::in_a_file("yml", bytes, |file| datasemver::fuzzing::contract(file, data));
});
