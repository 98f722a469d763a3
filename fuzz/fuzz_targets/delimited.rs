//! Any bytes as a CSV file: read or refused, and never a panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| datasemver_fuzz::read("csv", bytes));
