//! Finds each dataset in two targets: folders or databases.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::batch::{Batch, Data, Job, JobSide, Skipped};
use super::config::{Config, Dataset, FILE_NAME, split_sheet};
use crate::error::{Error, ErrorKind, Result};
use crate::source::Source;
use crate::text::{quoted, suggestion};

/// `pair` is `OLD:NEW`.
pub(crate) fn find(config: &Config, pair: &str, selectors: &[String]) -> Result<Batch> {
    let (Some(file), Some((from, to))) = (&config.file, pair.split_once(':')) else {
        return Err(Error::usage("a second version is needed")
            .advise(format_args!("name two sources, or two targets of a {FILE_NAME} as prod:dev")));
    };
    let selected = config.select(selectors)?;
    let in_file = |error: Error| error.of(file.display());
    if selected.is_empty() {
        return Err(in_file(Error::usage("it names no dataset").advise("add [datasets.NAME] with a path or a table")));
    }
    let mut batch = Batch { from: from.into(), to: to.into(), ..Batch::default() };
    for dataset in selected {
        let old = locate(config, dataset, from).map_err(in_file)?;
        let new = locate(config, dataset, to).map_err(in_file)?;
        // A table that both targets share may be listed for its contract, or for others' references to it.
        let is_shared =
            from != to && dataset.sources.get(from).is_some_and(|address| dataset.sources.get(to) == Some(address));
        let mut notes = Vec::new();
        if is_shared {
            notes.push("the settings give it one source for both targets, so it cannot differ".into());
        } else if old.source.is_same_as(&new.source) {
            let cause = format!("{} and {} both lead to {}", quoted(from), quoted(to), quoted(&new.source.to_string()));
            let error = Error::usage(cause)
                .advise("give the dataset a path within each target, and each target a place of its own");
            batch.skipped.push(Skipped::failure(&dataset.name, &error));
            continue;
        }
        // One that is in neither target is read all the same, so that the run fails and says why.
        let is_nowhere = !old.exists && !new.exists;
        let side = |place: Place| {
            let data = if place.exists || is_nowhere { Some(Data::At(place.source.clone())) } else { None };
            JobSide { data, home: place.source }
        };
        batch.jobs.push(Job {
            path: dataset.name.clone(),
            renamed_from: None,
            settings: config.settings_of(Some(dataset)),
            base_settings: None,
            sidecar: new.source.sidecar_path(),
            old: side(old),
            new: side(new),
            notes,
        });
    }
    for dataset in &config.datasets {
        if let Ok(place) = locate(config, dataset, to) {
            let table = dataset.table.as_ref().unwrap_or(&dataset.name);
            batch.tables.push((table.clone(), place.source));
        }
    }
    Ok(batch)
}

struct Place {
    source: Source,
    /// Only a file in a target's folder can be known to be absent. Elsewhere absence is an error.
    exists: bool,
}

fn locate(config: &Config, dataset: &Dataset, target: &str) -> Result<Place> {
    if let Some(address) = dataset.sources.get(target) {
        return Ok(Place { source: Source::new(from_root(config, &expand(address)?)), exists: true });
    }
    let Some(address) = config.targets.get(target) else {
        let known: Vec<_> = config.targets.keys().chain(dataset.sources.keys()).map(String::as_str).collect();
        let hint = if known.is_empty() {
            format!("add [targets] with {target} = \"a folder or a URL\"")
        } else {
            suggestion(target, &known)
        };
        return Err(Error::usage(format_args!("there is no target {}", quoted(target))).advise(hint));
    };
    let address = from_root(config, &expand(address)?);
    if address.contains("://") {
        let table = dataset.table.as_ref().unwrap_or(&dataset.name);
        return Ok(Place { source: Source::new(format!("{address}#{table}")), exists: true });
    }
    let folder = std::path::Path::new(&address);
    if !folder.is_dir() {
        return Err(Error::new(ErrorKind::NotFound, format_args!("the target {} is no folder", quoted(target)))
            .advise("give it a folder that exists, or a database URL"));
    }
    let path = dataset.path.as_ref().ok_or_else(|| {
        Error::usage(format_args!(
            "the dataset {} has no path in the folder of {}",
            quoted(&dataset.name),
            quoted(target)
        ))
        .advise("add path = \"file.csv\"")
    })?;
    let folder = folder.strip_prefix(".").unwrap_or(folder);
    Ok(Place {
        source: Source::new(folder.join(path)),
        exists: path.contains('*') || folder.join(split_sheet(path).0).symlink_metadata().is_ok(),
    })
}

/// Relative paths start at the settings file, wherever the command runs.
fn from_root(config: &Config, address: &str) -> String {
    let joined = |path: &str| config.root.join(path).to_string_lossy().into_owned();
    match address.split_once(":///") {
        Some((scheme @ ("sqlite" | "duckdb"), path)) => format!("{scheme}:///{}", joined(path)),
        _ if address.contains("://") || address.starts_with("git:") => address.into(),
        _ => joined(address),
    }
}

fn expand(address: &str) -> Result<String> {
    expand_with(address, |name| std::env::var(name).ok())
}

/// Replaces each `${NAME}`. A user or password is percent-encoded, so it may hold any character.
fn expand_with(address: &str, variable: impl Fn(&str) -> Option<String>) -> Result<String> {
    let mut expanded = String::new();
    let mut rest = address;
    while let Some((before, after)) = rest.split_once("${") {
        let (name, after) =
            after.split_once('}').ok_or_else(|| Error::usage("a ${ is never closed").advise("write ${NAME}"))?;
        let value = variable(name).filter(|value| !value.is_empty()).ok_or_else(|| {
            Error::usage(format_args!("the environment variable {} is not set", quoted(name)))
                .advise("set it, or give the job that secret")
        })?;
        expanded.push_str(before);
        let is_credential = expanded.contains("://") && after.contains('@');
        if is_credential {
            expanded.extend(utf8_percent_encode(&value, NON_ALPHANUMERIC));
        } else {
            expanded.push_str(&value);
        }
        rest = after;
    }
    Ok(expanded + rest)
}

#[cfg(test)]
mod tests {
    use super::expand_with;

    #[test]
    fn a_secret_may_hold_any_character() {
        let expand =
            |address| expand_with(address, |name| Some(if name == "SECRET" { "p@ss#/" } else { "db.internal" }.into()));
        assert_eq!(expand("mysql://me:${SECRET}@${HOST}/shop").unwrap(), "mysql://me:p%40ss%23%2F@db.internal/shop");
    }
}
