//! Any text as a `datasemver.toml`: read or refused, and never a panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    datasemver::fuzzing::settings(text);
});
