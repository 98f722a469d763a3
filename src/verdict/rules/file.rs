//! Reads rules files, and the chain of files that they extend.
//!
//! An unknown section, rule or setting is an error, since a misspelt rule would never apply.

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::error::{Error, ErrorKind, Result};
use crate::settings::yaml::{self, Located, Wording};
use crate::settings::{ReadText, ScalarOrMap, present};
use crate::text::{quoted, suggestion};
use crate::verdict::{Condition, Rule, Rules, Severity};

const MOST_LAYERS: usize = 16;

const WORDING: Wording = Wording {
    kind: ErrorKind::Rules,
    key_noun: |known| if known.contains(&"extends") { "severity or section" } else { "setting" },
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RulesFile {
    #[serde(deserialize_with = "present")]
    extends: Option<Located<String>>,
    ignore: Option<Vec<Entry>>,
    major: Option<Vec<Entry>>,
    minor: Option<Vec<Entry>>,
    patch: Option<Vec<Entry>>,
}

/// A rule's name, alone or as the one key of a mapping.
type Entry = Located<ScalarOrMap<IndexMap<String, Option<Argument>>>>;

/// What follows a rule's name: its threshold, or its settings.
type Argument = Located<ScalarOrMap<RuleSettings>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RuleSettings {
    threshold: Option<Located<String>>,
    /// An empty `columns:` must not pass for an absent one, which covers every column.
    #[serde(deserialize_with = "present")]
    columns: Option<Located<Option<Vec<String>>>>,
    beyond_chance: Option<Located<String>>,
}

pub(super) fn load(path: &Path, layer: usize, read: ReadText<'_>) -> Result<Rules> {
    let name = path.to_string_lossy();
    let text = match read(path) {
        Ok(text) => text,
        Err(error) if Rules::BUNDLED.contains(&&*name) && (error.kind() == ErrorKind::NotFound || path.is_dir()) => {
            return bundled(&name, layer);
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(error.advise("name a rules file, or one of default, strict and lenient").of(&name));
        }
        Err(error) => return Err(error.of(&name)),
    };
    parse(&name, &text, path.parent().map(|folder| Beside { folder, read }), layer)
}

/// Where the files that a file extends are sought.
#[derive(Clone, Copy)]
pub(super) struct Beside<'a> {
    folder: &'a Path,
    read: ReadText<'a>,
}

pub(super) fn bundled(name: &str, layer: usize) -> Result<Rules> {
    let text = match name {
        "default" => include_str!("../../../rules/default.yaml"),
        "strict" => include_str!("../../../rules/strict.yaml"),
        "lenient" => include_str!("../../../rules/lenient.yaml"),
        _ => {
            let cause = format!("no bundled rules are named {}", quoted(name));
            return Err(Error::new(ErrorKind::Rules, cause).advise(suggestion(name, Rules::BUNDLED)));
        }
    };
    parse(name, text, None, layer)
}

pub(super) fn parse(name: &str, text: &str, beside: Option<Beside<'_>>, layer: usize) -> Result<Rules> {
    let file = yaml::parse(text, &WORDING).map_err(|error| error.of(name))?;
    resolve(name, file.value, beside, layer).map_err(|error| error.of(name))
}

fn resolve(name: &str, file: RulesFile, beside: Option<Beside<'_>>, layer: usize) -> Result<Rules> {
    let sections = [
        (file.ignore, None),
        (file.major, Some(Severity::Major)),
        (file.minor, Some(Severity::Minor)),
        (file.patch, Some(Severity::Patch)),
    ];
    let mut rules = Rules { layers: vec![name.into()], list: Vec::new() };
    for (entries, severity) in sections {
        for entry in entries.unwrap_or_default() {
            rules.list.push(rule(entry, severity, layer)?);
        }
    }
    if let Some(extends) = &file.extends {
        let inherited = inherit(extends, beside, layer + 1)?;
        rules.layers.extend(inherited.layers);
        rules.list.extend(inherited.list);
    }
    Ok(rules)
}

fn inherit(extends: &Located<String>, beside: Option<Beside<'_>>, layer: usize) -> Result<Rules> {
    let name = extends.value.as_str();
    if layer >= MOST_LAYERS {
        return Err(mistake(extends.line, "the rules extend themselves, or more than 15 other files")
            .advise("end the chain with default"));
    }
    if Rules::BUNDLED.contains(&name) {
        return bundled(name, layer);
    }
    let is_there = |beside: &Beside<'_>| {
        !(beside.read)(&beside.folder.join(name)).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    };
    match beside {
        Some(beside) if is_there(&beside) => load(&beside.folder.join(name), layer, beside.read),
        _ => {
            let cause = format!("{} is neither bundled rules nor a file beside this one", quoted(name));
            Err(mistake(extends.line, cause).advise(suggestion(name, Rules::BUNDLED)))
        }
    }
}

fn rule(entry: Entry, severity: Option<Severity>, layer: usize) -> Result<Rule> {
    let line = entry.line;
    let (name, settings) = name_and_settings(entry)?;
    let condition = Condition::named(&name).map_err(|error| error.on_line(line))?;
    let id = condition.name;
    let threshold = match (condition.metric, settings.threshold) {
        (None, None) => None,
        (Some(_), Some(given)) => Some(threshold(&given)?),
        (Some(_), None) => {
            return Err(mistake(line, format_args!("{id} needs a threshold"))
                .advise(format_args!("write {id}: 20, for example")));
        }
        (None, Some(given)) => {
            return Err(mistake(given.line, format_args!("{id} takes no threshold"))
                .advise(format_args!("datasemver explain {id} lists the rules that do")));
        }
    };
    let columns = settings.columns.map(column_names).transpose()?;
    let beyond_chance = settings.beyond_chance.as_ref().map(switch).transpose()?.unwrap_or(false);
    Ok(Rule { condition, threshold, columns, beyond_chance, severity, layer })
}

/// Brings the short forms of an entry to the long one.
fn name_and_settings(entry: Entry) -> Result<(String, RuleSettings)> {
    let mut rules = match entry.value {
        ScalarOrMap::Scalar(name) => return Ok((name, RuleSettings::default())),
        ScalarOrMap::Map(rules) => rules.into_iter(),
    };
    let (Some((name, argument)), None) = (rules.next(), rules.next()) else {
        return Err(mistake(entry.line, "an entry holds exactly one rule")
            .advise("put a dash before each rule, and indent its settings further"));
    };
    let settings = match argument {
        None => RuleSettings::default(),
        Some(Located { value: ScalarOrMap::Map(settings), .. }) => settings,
        Some(Located { value: ScalarOrMap::Scalar(value), line, span }) => {
            RuleSettings { threshold: Some(Located { value, line, span }), ..RuleSettings::default() }
        }
    };
    Ok((name, settings))
}

fn threshold(given: &Located<String>) -> Result<f64> {
    match given.value.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(mistake(given.line, format_args!("expected a number, found {}", quoted(&given.value)))),
    }
}

fn switch(given: &Located<String>) -> Result<bool> {
    match given.value.to_ascii_lowercase().parse() {
        Ok(is_on) => Ok(is_on),
        Err(_) => Err(mistake(given.line, format_args!("expected true or false, found {}", quoted(&given.value)))),
    }
}

fn column_names(columns: Located<Option<Vec<String>>>) -> Result<Vec<String>> {
    match columns.value {
        Some(names) if !names.is_empty() => Ok(names),
        _ => Err(mistake(columns.line, "the list of columns is empty")
            .advise("name some, or leave out columns to cover them all")),
    }
}

fn mistake(line: u64, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Rules, cause).on_line(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mistake_is_named_with_its_line() {
        for (text, message) in [
            ("major:\n  - colum_removed", "line 2: unknown rule 'colum_removed'"),
            ("mayor: []", "line 1: unknown severity or section 'mayor'"),
            ("major:\n  - psi_greater_than", "line 2: psi_greater_than needs a threshold"),
            ("major:\n  - column_added: 3", "line 2: column_added takes no threshold"),
            ("major:\n  - psi_greater_than: high", "line 2: expected a number, found 'high'"),
            ("minor:\n  - column_added: {columns: a}", "line 2: expected a list, found 'a'"),
            ("major:\n  - nulls_introduced: {beyond_chance: 1}", "line 2: expected true or false, found '1'"),
            ("extends: ../other.yaml", "line 1: '../other.yaml' is neither bundled rules nor a file beside this one"),
        ] {
            assert_eq!(Rules::from_yaml(text).unwrap_err().to_string(), format!("rules, {message}"));
        }
    }

    #[test]
    fn a_file_that_extends_itself_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.yaml"), "extends: a.yaml").unwrap();
        assert!(Rules::load(folder.path().join("a.yaml")).unwrap_err().to_string().contains("extend themselves"));
    }
}
