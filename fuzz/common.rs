//! What the fuzz targets share.

use std::path::Path;
use std::sync::LazyLock;

use datasemver::{Options, Profile, compare, profile};

pub static OPTIONS: LazyLock<Options> = LazyLock::new(Options::default);

/// Runs `work` on a temporary file that holds the bytes.
pub fn in_a_file<T>(extension: &str, bytes: &[u8], work: impl FnOnce(&Path) -> T) -> T {
    let path = std::env::temp_dir().join(format!("datasemver-fuzz-{}.{extension}", std::process::id()));
    std::fs::write(&path, bytes).unwrap();
    let result = work(&path);
    std::fs::remove_file(path).unwrap();
    result
}

/// Any bytes are refused, or give a profile that can be stored and is identical to itself.
pub fn read(extension: &str, bytes: &[u8]) {
    if let Ok(read) = in_a_file(extension, bytes, |path| profile(path, &OPTIONS)) {
        let report = compare(&Profile::from_json(&read.to_json()).unwrap(), &read, &OPTIONS).unwrap();
        assert!(report.findings().is_empty(), "{report}");
    }
}
