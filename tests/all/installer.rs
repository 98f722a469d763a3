//! The shell installer, against a release in a folder.
#![cfg(target_os = "linux")]

use crate::support::Folder;
use crate::update::archive;

#[test]
#[ignore = "needs curl"]
fn the_installer_accepts_musl_and_refuses_a_damaged_archive() {
    let folder = Folder::new();
    let target = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let name = format!("datasemver-{target}.tar.gz");
    folder.write(&name, archive(&target, "#!/bin/sh\necho 99.0.0\n"));
    folder.write("ldd", "#!/bin/sh\necho 'musl libc (x86_64)' >&2\nexit 1\n");
    let project = env!("CARGO_MANIFEST_DIR");
    let printed = folder.shell(&format!(
        r#"exec 2>&1
        '{project}/release/make-installer' .
        chmod +x ldd
        unset GITHUB_PATH
        export PATH="$PWD:$PATH" DATASEMVER_INSTALL_DIR="$PWD/my bin" DATASEMVER_DOWNLOAD_URL="file://$PWD"
        sha256sum --binary {name} >{name}.sha256
        sh datasemver-installer.sh
        echo more >>{name}
        sh datasemver-installer.sh || echo "exit $?"
        'my bin/datasemver'
        ls -A 'my bin'"#
    ));
    assert!(printed.starts_with("Installed "), "{printed}");
    assert!(printed.ends_with("nothing was installed\nexit 2\n99.0.0\ndatasemver\n"), "{printed}");
    let installer = std::fs::read_to_string(folder.path("datasemver-installer.sh")).unwrap();
    assert!(installer.contains(concat!("/releases/download/v", env!("CARGO_PKG_VERSION"), "}")));
}
