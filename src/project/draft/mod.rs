//! A first `datasemver.toml`: from the files below a folder, from databases, or from a dbt project.

mod database;
mod dbt;
mod folder;
mod manifest;
mod sections;
mod url;

use std::path::{Path, PathBuf};

use self::sections::Draft;
use crate::error::{Error, Result};
use crate::{Options, Source};

/// What a draft is made from. Where there are two of a kind, the first is `prod` and the second `dev`.
pub(crate) enum Origin<'a> {
    Folder(&'a Path),
    Databases(Vec<&'a str>),
    Dbt { manifests: Vec<&'a Path>, urls: Vec<&'a str> },
}

impl<'a> Origin<'a> {
    pub fn of(arguments: &'a [PathBuf]) -> Result<Self> {
        let (mut urls, mut manifests) = (Vec::new(), Vec::new());
        for argument in arguments {
            match argument.to_str() {
                Some(url) if url.contains("://") => urls.push(url),
                _ if argument.extension() == Some("json".as_ref()) && !argument.is_dir() => manifests.push(&**argument),
                _ if arguments.len() == 1 => return Ok(Self::Folder(argument)),
                _ => {
                    return Err(Error::usage("this is neither a database URL nor a manifest.json")
                        .of(Source::new(argument))
                        .advise("name a folder by itself"));
                }
            }
        }
        if urls.len() > 2 || manifests.len() > 2 {
            return Err(
                Error::usage("a draft has two targets").advise("name prod, then dev, and add any other by hand")
            );
        }
        Ok(if manifests.is_empty() { Self::Databases(urls) } else { Self::Dbt { manifests, urls } })
    }

    /// The folder that the draft belongs in.
    pub fn home(&self) -> &Path {
        match self {
            Self::Folder(folder) => folder,
            Self::Databases(_) | Self::Dbt { .. } => Path::new("."),
        }
    }

    pub fn draft(&self, options: &Options) -> Result<Draft> {
        match self {
            Self::Folder(root) => folder::draft(root, options),
            Self::Databases(urls) => database::draft(urls, &options.read.progress),
            Self::Dbt { manifests, urls } => dbt::draft(manifests, urls),
        }
    }
}
