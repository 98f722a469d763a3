//! Test cases as the workflow commands from which GitHub Actions makes annotations.

use std::cmp::Reverse;
use std::fmt::Write;

use super::cases::{Case, Outcome, Suite};
use crate::text::{counted, printable};
use crate::verdict::Severity;

const LEVELS: [&str; 3] = ["error", "warning", "notice"];
/// GitHub shows this many of each level for a step, and drops the rest without a word.
const MOST_OF_A_LEVEL: usize = 10;
const LONGEST_TITLE: usize = 200;
const LONGEST_MESSAGE: usize = 2000;

/// The gravest first. Each line is one command, whatever the data holds.
pub(crate) fn render(suites: &[Suite]) -> String {
    let mut cases: Vec<_> = suites.iter().flat_map(|suite| suite.cases.iter().map(move |case| (suite, case))).collect();
    cases.sort_by_key(|(_, case)| (case.outcome != Outcome::Error, Reverse(case.bump)));
    let mut commands = String::new();
    for level in LEVELS {
        let of_level: Vec<_> = cases.iter().filter(|(_, case)| level_of(case) == Some(level)).collect();
        let shown = if of_level.len() > MOST_OF_A_LEVEL { MOST_OF_A_LEVEL - 1 } else { of_level.len() };
        for (suite, case) in &of_level[..shown] {
            let file = suite.file.as_ref().map(|file| format!("file={},", escape_property(file))).unwrap_or_default();
            let title = escape_property(&shortened(&format!("{}: {}", suite.name, case.name), LONGEST_TITLE));
            let message = escape_message(&shortened(&case.message, LONGEST_MESSAGE));
            let _ = writeln!(commands, "::{level} {file}title={title}::{message}");
        }
        if shown < of_level.len() {
            let rest = counted((of_level.len() - shown) as u64, &format!("more {level}"));
            let _ =
                writeln!(commands, "::{level} title=datasemver::The report has {rest}, which GitHub would not show");
        }
    }
    commands
}

fn level_of(case: &Case) -> Option<&'static str> {
    match (case.outcome, case.bump) {
        _ if case.is_summary => None,
        (Outcome::Failed | Outcome::Error, _) => Some("error"),
        (Outcome::Passed, Some(Severity::Major)) => Some("warning"),
        (Outcome::Passed, Some(_)) => Some("notice"),
        (Outcome::Passed, None) | (Outcome::Skipped, _) => None,
    }
}

fn shortened(text: &str, most: usize) -> String {
    let text = printable(text);
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into_owned(),
    }
}

fn escape_message(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
