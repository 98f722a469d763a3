//! minisign signatures whose trusted comment is `datasemver VERSION TARGET`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use minisign_verify::{PublicKey, Signature};
use semver::Version;

use crate::error::{Error, Result};
use crate::settings::read_text;
use crate::text::quoted;

/// Empty until a maintainer makes the release key.
const BUILT_IN_KEY: &str = include_str!("../../release/minisign.pub");
const ARCHIVE_SUFFIXES: [&str; 2] = [".tar.gz", ".zip"];

#[derive(Clone)]
pub(crate) struct Key(PublicKey);

/// What a signature claims. Only [`Signed::verify`] proves it.
#[derive(Clone)]
pub(crate) struct Signed {
    /// Unlike a dataset's version, it may be that of a pre-release.
    pub version: Version,
    pub target: String,
    signature: Signature,
    key: Key,
}

impl Key {
    /// `given` is the key itself or its file, and wins over the one that is built in.
    pub fn choose(given: Option<&str>) -> Result<Self> {
        let text = match given {
            Some(file) if Path::new(file).is_file() => read_text(file.as_ref()).map_err(|error| error.of(file))?,
            Some(key) => key.into(),
            None if BUILT_IN_KEY.trim().is_empty() => {
                return Err(Error::usage("this build has no release key to check a signature with")
                    .advise("give the publisher's with --public-key KEY_OR_FILE"));
            }
            None => BUILT_IN_KEY.into(),
        };
        PublicKey::from_base64(text.trim().lines().last().unwrap_or_default()).map(Self).map_err(|_| {
            Error::usage("this is neither a minisign public key nor a file with one")
                .of("--public-key")
                .advise("a key starts with RW")
        })
    }
}

impl Signed {
    pub fn read(text: &str, key: &Key) -> Result<Self> {
        let signature = Signature::decode(text)
            .map_err(|_| Error::damaged("this is no minisign signature").advise("fetch the .minisig file again"))?;
        key.0.verify_stream(&signature).map_err(refusal)?;
        let comment = signature.trusted_comment();
        let claim = match comment.split(' ').collect::<Vec<_>>()[..] {
            ["datasemver", version, target] => {
                version.trim_start_matches(['v', 'V']).parse().ok().map(|version| (version, target.to_owned()))
            }
            _ => None,
        };
        let (version, target) = claim.ok_or_else(|| {
            Error::damaged(format_args!("the signed comment {} names no version and target", quoted(comment)))
                .advise("a release is signed with -t 'datasemver VERSION TARGET'")
        })?;
        Ok(Self { version, target, signature, key: key.clone() })
    }

    /// Checks an archive against the signature beside it, or at `signature`.
    pub fn verify_file(archive: &Path, signature: Option<&Path>, key: &Key) -> Result<Self> {
        let named = |error: Error| error.of(archive.display());
        File::open(archive).map_err(|error| named(error.into()))?;
        let file = signature.map_or_else(|| archive.with_added_extension("minisig"), Path::to_owned);
        let text = read_text(&file).map_err(|error| error.advise("carry the .minisig file along with the archive"));
        let signed = text.and_then(|text| Self::read(&text, key)).map_err(|error| error.of(file.display()))?;
        if let Some(target) = target_in_name(archive) {
            signed.require_target(target).map_err(named)?;
        }
        signed.verify(archive).map_err(named)?;
        Ok(signed)
    }

    pub fn require_target(&self, target: &str) -> Result<()> {
        if self.target != target {
            return Err(Error::damaged(format_args!(
                "it was signed for {}, not for {}",
                quoted(&self.target),
                quoted(target)
            ))
            .advise("it was renamed on the way; fetch it again from its publisher"));
        }
        Ok(())
    }

    pub fn verify(&self, archive: &Path) -> Result<()> {
        let mut verifier = self.key.0.verify_stream(&self.signature).map_err(refusal)?;
        let mut file = File::open(archive)?;
        let mut block = vec![0; 1 << 16];
        while let length @ 1.. = file.read(&mut block)? {
            verifier.update(&block[..length]);
        }
        verifier.finalize().map_err(refusal)
    }
}

/// The target in `datasemver-TARGET.tar.gz`. `None` if the archive was given a name of another form.
fn target_in_name(archive: &Path) -> Option<&str> {
    let name = archive.file_name()?.to_str()?.strip_prefix("datasemver-")?;
    let target = ARCHIVE_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix))?;
    let is_triple = target.matches('-').count() >= 2 && !target.contains([' ', '.']);
    if is_triple { Some(target) } else { None }
}

fn refusal(error: minisign_verify::Error) -> Error {
    match error {
        minisign_verify::Error::UnexpectedKeyId => Error::damaged("it was signed with another key"),
        minisign_verify::Error::InvalidSignature => {
            Error::damaged("it does not match its signature: it was altered or cut short")
        }
        other => Error::damaged(format_args!("its signature cannot be used ({other})")),
    }
    .advise("do not run it; fetch it again from its publisher")
}
