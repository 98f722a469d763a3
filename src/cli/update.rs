//! `datasemver self-update` and `datasemver verify`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::console;
use crate::error::{Error, Result};
use crate::text::printable;
use crate::update::{Key, Offer, Signed, TARGET, home, own_version};

#[derive(Args)]
#[command(after_help = "Nothing else ever looks for updates. DATASEMVER_NO_UPDATE=1 turns this command off too.")]
pub(super) struct Update {
    /// Only say whether there is a newer release
    #[arg(long)]
    check: bool,
    /// A mirror: the web folder that holds a release's archives and their .minisig files
    #[arg(long, value_name = "URL", env = "DATASEMVER_UPDATE_URL", hide_env_values = true)]
    from: Option<String>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
pub(super) struct Verify {
    /// A release's .tar.gz or .zip
    archive: PathBuf,
    /// Its signature [default: <ARCHIVE>.minisig]
    #[arg(long, value_name = "FILE")]
    signature: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
struct Shared {
    /// A minisign public key, or its file, in place of the one that is built in
    #[arg(long, value_name = "KEY")]
    public_key: Option<String>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

impl Shared {
    fn print(&self, document: &serde_json::Value, sentence: &str) -> Result<()> {
        let text = if self.json { format!("{document:#}\n") } else { format!("{}\n", printable(sentence)) };
        console::print_document(&text)
    }
}

pub(super) fn update(Update { check, from, shared }: &Update) -> Result<()> {
    if std::env::var_os("DATASEMVER_NO_UPDATE").is_some_and(|value| !value.is_empty() && value != "0") {
        return Err(
            Error::usage("updates are turned off by DATASEMVER_NO_UPDATE").advise("ask whoever set it, or unset it")
        );
    }
    let folder = from.clone().filter(|url| !url.is_empty()).or_else(home);
    let folder = folder.ok_or_else(|| {
        Error::usage("this build knows no place where releases are published").advise("name a mirror with --from URL")
    })?;
    let offer = Offer::fetch(&folder, &Key::choose(shared.public_key.as_deref())?)?;
    let own = own_version();
    let offered = offer.signed.version.clone();
    let installs = !check && offered != own;
    if installs {
        offer.install()?;
    }
    let sentence = if installs {
        format!("Updated from {own} to {offered}.")
    } else if offered > own {
        format!("{offered} is available; this is {own}. Leave out --check to install it.")
    } else {
        format!("{own} is up to date: the release on offer is {offered}.")
    };
    let document = json!({
        "current_version": own.to_string(),
        "latest_version": offered.to_string(),
        "target": TARGET,
        "update_available": offered > own,
        "updated": installs,
    });
    shared.print(&document, &sentence)
}

pub(super) fn verify(Verify { archive, signature, shared }: &Verify) -> Result<()> {
    let Signed { version, target, .. } =
        Signed::verify_file(archive, signature.as_deref(), &Key::choose(shared.public_key.as_deref())?)?;
    let age =
        if version < own_version() { format!(" That is older than this {}.", own_version()) } else { String::new() };
    let sentence = format!("{} is genuine: datasemver {version} for {target}.{age}", archive.display());
    shared.print(&json!({ "verified": true, "version": version.to_string(), "target": target }), &sentence)
}
