//! Tells the executable which target it is for, so that it can ask for its own updates.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=DATASEMVER_TARGET={}", std::env::var("TARGET").unwrap_or_default());
}
