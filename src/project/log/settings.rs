//! The options under which a history is replayed: those of the command line, over the project's settings of today.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::project::config::{Config, SettingsFiles};
use crate::source::{PROFILE_SUFFIX, real_path, with_slashes};
use crate::{Options, RowOptions, Source};

/// How the settings know a dataset, or would.
pub(crate) struct InSettings {
    pub name: Option<String>,
    /// From their folder.
    pub path: Option<String>,
}

pub(crate) fn options_for(path: &str, files: SettingsFiles<'_>, given: &Options) -> Result<(Options, InSettings)> {
    let source = Source::new(path);
    let mut config = Config::find(files)?;
    if files.config.is_none() && config.datasets_at(&source).is_empty() {
        config = Config::beside(&source, files.rules)?;
    }
    let settings = config.settings_of(config.datasets_at(&source).first().copied());
    let mut options = settings.options(given);
    if options.schema_only || path.ends_with(PROFILE_SUFFIX) {
        options.scope = options.scope_with_key();
        options.rows = RowOptions { exclude: options.rows.exclude, ..RowOptions::default() };
    }
    // A column may have come late, or gone early.
    options.pass_over_absent_columns();
    // A log gives them no bumps, and the columns that they read today need not have been there.
    options.consumers.clear();
    let from_root = || {
        let root = real_path(&Path::new(".").join(&config.root)).ok()?;
        let here = real_path(Path::new(".")).ok()?;
        let within: PathBuf = here.join(path).strip_prefix(root).ok()?.components().collect();
        Some(with_slashes(&within))
    };
    Ok((options, InSettings { name: settings.name, path: config.file.as_ref().and_then(|_| from_root()) }))
}
