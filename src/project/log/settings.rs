//! The options under which a history is replayed: those of the command line, over the project's settings of today.

use crate::error::Result;
use crate::project::config::{Config, SettingsFiles};
use crate::source::PROFILE_SUFFIX;
use crate::{Options, RowOptions, Source};

/// Also gives the dataset's name in the settings, if they have it.
pub(crate) fn options_for(path: &str, files: SettingsFiles<'_>, given: &Options) -> Result<(Options, Option<String>)> {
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
    Ok((options, settings.name))
}
