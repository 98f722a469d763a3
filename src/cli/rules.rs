//! `datasemver rules`

use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value, json};

use super::console;
use crate::Rules;
use crate::error::Result;
use crate::report::style::{self, BOLD, DIM, paint};
use crate::text::printable;

#[derive(Args)]
pub(super) struct Arguments {
    /// A rules file, or default, strict or lenient
    #[arg(default_value = "default")]
    file: PathBuf,
    /// Print them as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let rules = Rules::load(&arguments.file)?;
    if arguments.json { console::print_document(&as_json(&rules)) } else { console::print(&as_text(&rules)) }
}

fn as_text(rules: &Rules) -> String {
    if rules.list.is_empty() {
        return "no rules: every finding is unclassified\n".into();
    }
    let mut text = String::new();
    for group in rules.list.chunk_by(|a, b| (a.layer, a.severity) == (b.layer, b.severity)) {
        let first = &group[0];
        text.push_str(&paint(
            first.severity.map_or(BOLD, |severity| style::of_severity(Some(severity))),
            first.heading(),
        ));
        if first.layer > 0 {
            text.push_str(&paint(DIM, format_args!(" (from {})", printable(&rules.layers[first.layer]))));
        }
        text.push('\n');
        text.extend(group.iter().map(|rule| format!("  - {rule}\n")));
    }
    text
}

fn as_json(rules: &Rules) -> String {
    let section = |heading: &str| {
        let listed = rules.list.iter().enumerate().filter(|(_, rule)| rule.heading() == heading);
        let listed = listed.map(|(order, rule)| {
            json!({"name": rule.condition.name, "threshold": rule.threshold, "columns": rule.columns, "from": rules.layers[rule.layer], "order": order})
        });
        (heading.to_owned(), listed.collect::<Value>())
    };
    crate::pretty_json::to_json(&["ignore", "major", "minor", "patch"].into_iter().map(section).collect::<Map<_, _>>())
}
