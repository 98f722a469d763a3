#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| datasemver_fuzz::read("json", bytes));
