//! `datasemver explain`: prints the catalogue that the rules themselves are checked against.

use clap::Args;

use super::console;
use crate::Rules;
use crate::error::Result;
use crate::report::style::{BOLD, paint, wrap};
use crate::verdict::{Condition, Explanation, Selector, explain, reference};

#[derive(Args)]
pub(super) struct Arguments {
    /// A rule or finding, such as distribution_shift [default: list them all]
    rule: Option<String>,
    /// Print the tables of all findings and thresholds, in Markdown
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    match &arguments.rule {
        Some(name) => console::print(&describe(&explain(Condition::named(name)?.selector))?),
        None if arguments.markdown => console::print_document(&reference()?),
        None => console::print(&Selector::all().map(|selector| overview(&explain(selector))).collect::<String>()),
    }
}

fn paragraph(text: &str) -> String {
    wrap(text, console::width().clamp(30, 100) - 2).iter().map(|line| format!("  {line}\n")).collect()
}

fn overview(explanation: &Explanation) -> String {
    let names: Vec<_> = [explanation.selector.id()]
        .into_iter()
        .chain(explanation.thresholds().map(|condition| condition.name))
        .collect();
    format!("{}\n{}", paint(BOLD, names.join(", ")), paragraph(explanation.meaning))
}

fn describe(explanation: &Explanation) -> Result<String> {
    let mut severities = String::new();
    for name in Rules::BUNDLED {
        severities += &paragraph(&format!("{name}: {}", explanation.severity_under(&Rules::bundled(name)?)));
    }
    let mut thresholds = String::new();
    for condition in explanation.thresholds() {
        thresholds += &paragraph(&format!("`{}: N` matches when N is exceeded by {}.", condition.name, condition.unit));
    }
    let example: String = explanation.example().lines().map(|line| format!("    {line}\n")).collect();
    let tuning = paragraph("List it under major, minor, patch or ignore in a file given to --rules:") + "\n" + &example;
    let sections = [
        (explanation.selector.id(), paragraph(explanation.meaning)),
        ("Why it matters", paragraph(explanation.consequence)),
        ("Severity", severities),
        ("Thresholds", thresholds),
        ("To tune or ignore it", tuning),
    ];
    let mut shown = Vec::new();
    for (title, body) in sections {
        if !body.is_empty() {
            shown.push(format!("{}\n{body}", paint(BOLD, title)));
        }
    }
    Ok(shown.join("\n"))
}
