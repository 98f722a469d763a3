//! Any text as rules, an option or a stored profile: read or refused, and never a panic.

#![no_main]

use std::sync::LazyLock;

use datasemver::{Profile, Rules, Source, Tolerance, Window, compare};
use datasemver_fuzz::OPTIONS;

static SOUND: LazyLock<Profile> =
    LazyLock::new(|| Profile::from_json(include_str!("../../fixtures/formats/profile-1/orders.profile.json")).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (Rules::from_yaml(text), Tolerance::relative(text), text.parse::<Window>(), Source::new(text).to_string());
    if let Ok(stored) = Profile::from_json(text) {
        for report in [compare(&SOUND, &stored, &OPTIONS), compare(&stored, &SOUND, &OPTIONS)].into_iter().flatten() {
            let _ = (report.to_string(), report.to_json(), report.to_markdown());
        }
    }
});
