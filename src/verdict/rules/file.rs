//! Reading rules files.

use std::path::Path;

use crate::error::{Error, ErrorKind, Result};
use crate::text::{quoted, suggestion};
use crate::verdict::{Condition, Rule, Rules, Severity};
use crate::yaml;
use crate::yaml::{Node, Value};

const MOST_LAYERS: usize = 16;

pub(super) fn load(path: &Path, layer: usize) -> Result<Rules> {
    let name = path.to_string_lossy();
    if !path.is_file() && Rules::BUNDLED.contains(&&*name) {
        return bundled(&name, layer);
    }
    let text = crate::settings::read_text(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => error.advise("name a rules file, or one of default, strict and lenient").of(&name),
        _ => error.of(&name),
    })?;
    parse(&name, &text, path.parent(), layer)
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

/// `folder` is where the files that it extends are sought.
pub(super) fn parse(name: &str, text: &str, folder: Option<&Path>, layer: usize) -> Result<Rules> {
    let read = || {
        let document = yaml::parse(text, ErrorKind::Rules)?;
        let [extends, sections @ ..] =
            document.fields("severity or section", ["extends", "ignore", "major", "minor", "patch"])?;
        let mut rules = Rules { layers: vec![name.into()], list: Vec::new() };
        let severities = [None, Some(Severity::Major), Some(Severity::Minor), Some(Severity::Patch)];
        for (section, severity) in sections.into_iter().zip(severities) {
            for entry in section.map_or(Ok(&[][..]), Node::list)? {
                rules.list.push(rule(entry, severity, layer)?);
            }
        }
        if let Some(extends) = extends {
            let inherited = inherit(extends, folder, layer + 1)?;
            rules.layers.extend(inherited.layers);
            rules.list.extend(inherited.list);
        }
        Ok(rules)
    };
    read().map_err(|error: Error| error.of(name))
}

fn inherit(extends: &Node, folder: Option<&Path>, layer: usize) -> Result<Rules> {
    let name = extends.text()?;
    if layer >= MOST_LAYERS {
        return Err(extends
            .error("the rules extend themselves, or more than 15 other files")
            .advise("end the chain with default"));
    }
    match folder.map(|folder| folder.join(name)).filter(|path| !Rules::BUNDLED.contains(&name) && path.is_file()) {
        Some(path) => load(&path, layer),
        None if Rules::BUNDLED.contains(&name) => bundled(name, layer),
        None => Err(extends
            .error(format_args!("{} is neither bundled rules nor a file beside this one", quoted(name)))
            .advise(suggestion(name, Rules::BUNDLED))),
    }
}

fn rule(entry: &Node, severity: Option<Severity>, layer: usize) -> Result<Rule> {
    let (name, settings) = match &entry.value {
        Value::Map(entries) => match &entries[..] {
            [(name, settings)] => (name, Some(settings)),
            _ => {
                return Err(entry
                    .error("an entry holds exactly one rule")
                    .advise("put a dash before each rule, and indent its settings further"));
            }
        },
        _ => (entry, None),
    };
    let condition = Condition::named(name.text()?).map_err(|error| error.on_line(name.line))?;
    let [threshold, columns] = match settings.map(|settings| (settings, &settings.value)) {
        None | Some((_, Value::Null)) => [None, None],
        Some((threshold, Value::Scalar(_))) => [Some(threshold), None],
        Some((settings, _)) => settings.fields("setting", ["threshold", "columns"])?,
    };
    let id = condition.name;
    match (condition.metric, threshold) {
        (Some(_), None) => {
            return Err(name
                .error(format_args!("{id} needs a threshold"))
                .advise(format_args!("write {id}: 20, for example")));
        }
        (None, Some(given)) => {
            return Err(given
                .error(format_args!("{id} takes no threshold"))
                .advise(format_args!("datasemver explain {id} lists the rules that do")));
        }
        _ => {}
    }
    let columns = columns.map(|columns| match columns.list()? {
        [] => Err(columns
            .error("the list of columns is empty")
            .advise("name some, or leave out columns to cover them all")),
        names => names.iter().map(|name| name.text().map(String::from)).collect(),
    });
    Ok(Rule {
        condition,
        threshold: threshold.map(Node::number).transpose()?,
        columns: columns.transpose()?,
        severity,
        layer,
    })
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
