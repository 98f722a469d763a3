//! The commands that get a refused change through a gate, ready to paste.
//!
//! They repeat the arguments of the refused run, since those decide the findings and their ids.

use std::fmt::Write;
use std::sync::OnceLock;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use indexmap::IndexSet;

use crate::Source;
use crate::report::escape_markdown;
use crate::source::HIDDEN;
use crate::text::printable;
use crate::verdict::WaysOut;

/// The arguments that only say what to do with a verdict.
const ABOUT_THE_OUTCOME: [&str; 14] = [
    "dry_run",
    "fail_on",
    "consumer",
    "annotations_output",
    "allow_declared",
    "format",
    "json",
    "output",
    "rows_output",
    "write_version",
    "verbose",
    "force",
    "color",
    "to",
];

/// What a subcommand was given, as words for a shell.
#[derive(Default)]
struct Given {
    positional: Vec<String>,
    options: Vec<String>,
}

static COMMAND_LINE: OnceLock<(Command, ArgMatches)> = OnceLock::new();

/// Keeps the arguments that the process was started with.
pub(super) fn remember(grammar: Command, matches: ArgMatches) {
    COMMAND_LINE.get_or_init(|| (grammar, matches));
}

/// A refusal and its ways out, for a pull request's comment.
pub(super) fn markdown(reason: &str, ways: &WaysOut) -> String {
    let mut page = format!("\n**Refused:** {}.\n", escape_markdown(reason));
    for line in lines(ways) {
        let _ = match line.strip_prefix("  ") {
            // No text can end a block of code that is made by indenting.
            Some(command) => write!(page, "\n    {command}\n"),
            None => write!(page, "\n{line}\n"),
        };
    }
    page
}

/// Each command is indented, under a line that says when to use it.
pub(super) fn lines(ways: &WaysOut) -> Vec<String> {
    let Some((grammar, matches)) = COMMAND_LINE.get() else { return Vec::new() };
    let Some((name, matches)) = matches.subcommand() else { return Vec::new() };
    let Some(command) = grammar.find_subcommand(name) else { return Vec::new() };
    let Given { positional, options } = given(command, matches);
    let has =
        |id: &str| matches.ids().any(|known| known == id) && matches.value_source(id) == Some(ValueSource::CommandLine);
    let hides_password = positional.iter().any(|source| source.contains(HIDDEN));
    let mut lines = Vec::new();
    if ways.can_declare && name == "release" {
        let changelog = matches.get_raw("output").into_iter().flatten();
        let changelog: Vec<_> = changelog.map(|file| format!("--output={}", word(&file.to_string_lossy()))).collect();
        lines.push("If the change is meant, release it without the gate:".into());
        lines.push(format!(
            "  {}",
            [vec!["datasemver release".into()], positional.clone(), options.clone(), changelog].concat().join(" ")
        ));
    } else if ways.can_declare {
        let then = if has("allow_declared") { "" } else { ", and gate with --allow-declared" };
        lines.push(format!("If the change is meant, declare its version{then}:"));
        let name = if name == "tui" { "diff" } else { name };
        lines.push(format!(
            "  datasemver {name} {}",
            [&positional[..], &options, &["--write-version".into()]].concat().join(" ")
        ));
    }
    if !ways.ids.is_empty() {
        let mut words =
            [positional, IndexSet::<&String>::from_iter(&ways.ids).into_iter().cloned().collect(), options].concat();
        if name == "dvc" && !has("rev") {
            words.push("--rev 'HEAD^'".into());
        }
        if name == "release" {
            words.push("--release".into());
        }
        let needs_file = ways.has_no_folder && !has("accepted");
        if needs_file {
            words.push("--accepted accepted.toml".into());
        }
        let then = if needs_file { ", and gate with the same --accepted" } else { "" };
        lines.push(format!("If it is a false alarm, accept it{then}:"));
        lines.push(format!("  datasemver accept {} --reason \"WHY\"", words.join(" ")));
    }
    if hides_password && !lines.is_empty() {
        lines.push(format!("Put the password back for {HIDDEN}, or leave it out and set DATASEMVER_DB_PASSWORD."));
    }
    lines
}

fn given(command: &Command, matches: &ArgMatches) -> Given {
    let mut given = Given::default();
    // A command that alters an argument moves it to the end of this list, so OLD may come after NEW.
    let mut arguments: Vec<_> = command.get_arguments().collect();
    arguments.sort_by_key(|argument| argument.get_index());
    for argument in arguments {
        let id = argument.get_id().as_str();
        let is_given =
            matches.ids().any(|known| known == id) && matches.value_source(id) == Some(ValueSource::CommandLine);
        if !is_given || ABOUT_THE_OUTCOME.contains(&id) {
            continue;
        }
        let values = matches.get_raw(id).into_iter().flatten();
        match argument.get_long() {
            // A source prints without its password.
            None => given.positional.extend(values.map(|value| word(&Source::new(value).to_string()))),
            Some(long) if !argument.get_action().takes_values() => given.options.push(format!("--{long}")),
            Some(long) => given.options.extend(values.map(|value| {
                let value = value.to_string_lossy();
                format!("--{long}{}{}", if value.starts_with('-') { '=' } else { ' ' }, word(&value))
            })),
        }
    }
    given
}

fn word(text: &str) -> String {
    let text = printable(text);
    // The library refuses only a zero byte, and that is not printable.
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), String::from)
}
