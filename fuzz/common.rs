//! What the fuzz targets share.

use std::sync::LazyLock;

use datasemver::{Options, Profile, compare, profile};

pub static OPTIONS: LazyLock<Options> = LazyLock::new(Options::default);

/// Any bytes are refused, or give a profile that can be stored and is identical to itself.
pub fn read(extension: &str, bytes: &[u8]) {
    let path = std::env::temp_dir().join(format!("datasemver-fuzz-{}.{extension}", std::process::id()));
    std::fs::write(&path, bytes).unwrap();
    let read = profile(&path, &OPTIONS);
    std::fs::remove_file(path).unwrap();
    if let Ok(read) = read {
        let report = compare(&Profile::from_json(&read.to_json()).unwrap(), &read, &OPTIONS).unwrap();
        assert!(report.findings().is_empty(), "{report}");
    }
}
