//! `datasemver rules`: the rules in force, in the order in which they are tried.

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
    for rule in rules.list.iter().filter(|rule| rule.can_never_match()) {
        let file = printable(&rules.layers[rule.layer]);
        let message = format!("{file}: {rule} never matches, since that finding is about no column");
        console::complain("warning", &message, Some("leave out its columns"));
    }
    if arguments.json { console::print_document(&as_json(&rules)) } else { console::print(&as_text(&rules)) }
}

fn as_text(rules: &Rules) -> String {
    if rules.list.is_empty() {
        return "no rules: every finding is unclassified\n".into();
    }
    let mut text = String::new();
    for group in rules.list.chunk_by(|a, b| (a.layer, a.severity) == (b.layer, b.severity)) {
        let first = &group[0];
        let colour = if first.severity.is_some() { style::of_severity(first.severity) } else { BOLD };
        text.push_str(&paint(colour, first.heading()));
        if first.layer > 0 {
            text.push_str(&paint(DIM, format_args!(" (from {})", printable(&rules.layers[first.layer]))));
        }
        text.push('\n');
        text.extend(group.iter().map(|rule| format!("  - {rule}\n")));
    }
    text
}

fn as_json(rules: &Rules) -> String {
    let mut sections = Map::new();
    for heading in ["ignore", "major", "minor", "patch"] {
        let mut listed = Vec::new();
        for (order, rule) in rules.list.iter().enumerate().filter(|(_, rule)| rule.heading() == heading) {
            listed.push(json!({
                "name": rule.condition.name,
                "threshold": rule.threshold,
                "columns": rule.columns,
                "beyond_chance": rule.beyond_chance,
                "from": rules.layers[rule.layer],
                "order": order,
            }));
        }
        sections.insert(heading.into(), Value::Array(listed));
    }
    crate::pretty_json::to_json(&sections)
}
