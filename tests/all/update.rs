//! Self-update against a loopback mirror, and the same check offline.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use minisign::KeyPair;

use crate::support::{Folder, Run};
use crate::web::{answer, stand_in};

const TARGET: &str = env!("DATASEMVER_TARGET");
const NEW_PROGRAM: &str = "#!/bin/sh\necho 99.0.0\n";

#[cfg(windows)]
pub fn archive(_target: &str, program: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("datasemver.exe", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut zip, program.as_bytes()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[cfg(unix)]
pub fn archive(target: &str, program: &str) -> Vec<u8> {
    let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    let mut header = tar::Header::new_gnu();
    header.set_size(program.len() as u64);
    header.set_mode(0o755);
    builder.append_data(&mut header, format!("datasemver-{target}/datasemver"), program.as_bytes()).unwrap();
    builder.into_inner().unwrap().finish().unwrap()
}

pub fn sign(keys: &KeyPair, archive: &[u8], comment: &str) -> String {
    minisign::sign(None, &keys.sk, archive, Some(comment), None).unwrap().into_string()
}

pub fn keys() -> KeyPair {
    KeyPair::generate_unencrypted_keypair().unwrap()
}

/// Each reply is a whole HTTP answer.
pub fn mirror(archive: Vec<u8>, signature: Vec<u8>) -> String {
    stand_in(move |request| if request.path.ends_with(".minisig") { signature.clone() } else { archive.clone() })
}

/// The executable under a name of its own, which an update replaces.
struct Installed {
    folder: tempfile::TempDir,
    keys: KeyPair,
}

impl Installed {
    fn new() -> Self {
        let installed = Self { folder: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), keys: keys() };
        fs::hard_link(env!("CARGO_BIN_EXE_datasemver"), installed.path()).unwrap();
        installed
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("datasemver").with_extension(std::env::consts::EXE_EXTENSION)
    }

    fn release(&self, version: &str) -> String {
        let archive = archive(TARGET, NEW_PROGRAM);
        mirror(
            answer(200, &archive),
            answer(200, sign(&self.keys, &archive, &format!("datasemver {version} {TARGET}"))),
        )
    }

    fn update(&self, from: &str) -> Command {
        let mut command = Command::new(self.path());
        crate::support::isolate(&mut command).args([
            "self-update",
            "--from",
            from,
            "--public-key",
            &self.keys.pk.to_base64(),
        ]);
        command
    }

    fn version(&self) -> String {
        assert_eq!(fs::read_dir(&self.folder).unwrap().count(), 1);
        Run::of(Command::new(self.path()).arg("--version")).ok().trim().into()
    }

    fn assert_is_updated(&self) {
        assert_eq!(fs::read_to_string(self.path()).unwrap(), NEW_PROGRAM);
        // Windows cannot run the script.
        if cfg!(unix) {
            assert_eq!(self.version(), "99.0.0");
        }
    }
}

#[test]
fn a_newer_signed_release_is_installed_and_only_when_asked() {
    let installed = Installed::new();
    let (same, newer) = (installed.release(env!("CARGO_PKG_VERSION")), installed.release("99.0.0"));
    assert!(Run::of(&mut installed.update(&same)).ok().contains("up to date"));
    let found = Run::of(installed.update(&newer).args(["--check", "--json"])).json();
    assert!(found["update_available"] == true && found["updated"] == false && found["latest_version"] == "99.0.0");
    Run::of(installed.update(&newer).env("DATASEMVER_NO_UPDATE", "1")).refused("turned off");
    assert_eq!(installed.version(), env!("CARGO_PKG_VERSION"));
    Run::of(&mut installed.update(&newer)).ok();
    installed.assert_is_updated();
}

#[test]
fn a_proxy_is_honoured() {
    let (installed, empty) = (Installed::new(), stand_in(|_| answer(404, "")));
    Run::of(installed.update(&empty).env("HTTP_PROXY", installed.release("99.0.0"))).ok();
    installed.assert_is_updated();
}

#[test]
fn whatever_is_not_the_publishers_newer_release_is_refused() {
    let (installed, good) = (Installed::new(), archive(TARGET, NEW_PROGRAM));
    let signed = |comment: &str| sign(&installed.keys, &good, comment);
    let (newer, older) = (format!("datasemver 99.0.0 {TARGET}"), format!("datasemver 0.0.1 {TARGET}"));
    let whole = answer(200, &good);
    for (archive, signature, saying) in [
        (whole.clone(), answer(404, ""), "unsigned"),
        (whole.clone(), answer(200, "<html>Sign in</html>"), "no minisign signature"),
        (answer(200, archive(TARGET, "altered")), answer(200, signed(&newer)), "altered"),
        (answer(200, &good[..40]), answer(200, signed(&newer)), "cut short"),
        (whole[..whole.len() - 40].into(), answer(200, signed(&newer)), "did not arrive whole"),
        (whole.clone(), answer(200, sign(&keys(), &good, &newer)), "another key"),
        (whole.clone(), answer(200, signed(&older)), "older"),
        (whole.clone(), answer(200, signed(&older).replace(&older, &newer)), "altered"),
        (whole.clone(), answer(200, signed("datasemver 99.0.0 other-target")), "signed for 'other-target'"),
        (whole.clone(), answer(200, signed("timestamp:1")), "names no version"),
    ] {
        let url = mirror(archive, signature).replace("//", "//me:hunter2@");
        assert!(!Run::of(&mut installed.update(&url)).refused(saying).contains("hunter2"));
        assert_eq!(installed.version(), env!("CARGO_PKG_VERSION"));
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs setpriv"]
fn a_read_only_place_is_named() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let installed = Installed::new();
    let update = installed.update(&installed.release("99.0.0"));
    let set_mode = |mode| fs::set_permissions(&installed.folder, fs::Permissions::from_mode(mode)).unwrap();
    let mut command = Command::new("setpriv");
    // Root may write anywhere unless it gives that up.
    if installed.folder.path().metadata().unwrap().uid() == 0 {
        command.arg("--bounding-set=-dac_override");
    }
    set_mode(0o555);
    let run = Run::of(
        crate::support::isolate(&mut command).arg("--no-new-privs").arg(installed.path()).args(update.get_args()),
    );
    set_mode(0o755);
    run.refused("read-only");
}

#[test]
#[cfg(unix)]
#[ignore = "needs minisign"]
fn what_the_release_script_signs_with_minisign_is_verified_and_installed() {
    let (folder, installed, name) = (Folder::new(), Installed::new(), format!("datasemver-{TARGET}.tar.gz"));
    let archive = archive(TARGET, NEW_PROGRAM);
    folder.write(&name, &archive);
    folder.shell(&format!(
        "minisign -G -W -p key.pub -s key; '{}/release/sign' . 99.0.0 key key.pub",
        env!("CARGO_MANIFEST_DIR")
    ));
    assert_eq!(folder.run(&format!("verify {name} --public-key key.pub --json")).json()["version"], "99.0.0");
    let url = mirror(answer(200, archive), answer(200, folder.read(&format!("{name}.minisig"))));
    Run::of(
        crate::support::isolate(&mut Command::new(installed.path()))
            .args(["self-update", "--from", &url, "--public-key"])
            .arg(folder.path("key.pub")),
    )
    .ok();
    installed.assert_is_updated();
}

#[test]
fn an_archive_is_verified_offline() {
    let (folder, keys, name) = (Folder::new(), keys(), "datasemver-aarch64-apple-darwin.tar.gz");
    let verify = || folder.run(&format!("verify {name} --public-key {}", keys.pk.to_base64()));
    folder.write(name, "content");
    verify().refused("carry the .minisig");
    folder.write(&format!("{name}.minisig"), sign(&keys, b"content", "datasemver 1.2.3 x86_64-apple-darwin"));
    verify().refused("renamed");
    folder.write(
        &format!("{name}.minisig"),
        sign(&keys, b"content", "datasemver 1.2.3 aarch64-apple-darwin").replace('\n', "\r\n"),
    );
    assert!(verify().ok().contains("genuine: datasemver 1.2.3"));
    let has_key = !include_str!("../../release/minisign.pub").is_empty();
    folder.run(&format!("verify {name}")).refused(if has_key { "another key" } else { "--public-key" });
    folder.write(name, "Content");
    verify().refused("altered");
}

#[test]
fn a_pre_release_is_verified_and_comes_before_its_release() {
    let (folder, keys, name) = (Folder::new(), keys(), "datasemver-aarch64-apple-darwin.tar.gz");
    folder.write(name, "content");
    let verify = |version: &str, options: &str| {
        let comment = format!("datasemver {version} aarch64-apple-darwin");
        folder.write(&format!("{name}.minisig"), sign(&keys, b"content", &comment));
        folder.run(&format!("verify {name} --public-key {}{options}", keys.pk.to_base64()))
    };
    assert_eq!(verify("99.0.0-rc.1", " --json").json()["version"], "99.0.0-rc.1");
    assert!(!verify("99.0.0-rc.1", "").ok().contains("older"));
    let own = env!("CARGO_PKG_VERSION").split('-').next().unwrap();
    assert!(verify(&format!("{own}-0"), "").ok().contains("older"));
    verify("99.0.0-", "").refused("names no version");
}

#[test]
fn a_newer_pre_release_is_installed() {
    let installed = Installed::new();
    assert!(Run::of(&mut installed.update(&installed.release("99.0.0-rc.1"))).ok().contains("to 99.0.0-rc.1"));
    installed.assert_is_updated();
}
