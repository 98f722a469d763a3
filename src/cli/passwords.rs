//! Keeps a password on the command line out of every message.
//!
//! A source prints without its password. Any other value may be cut up, quoted or made into a file's name before it
//! is refused, so one that holds a password goes no further than here.

use clap::{Arg, ArgMatches, Command};

use crate::Source;
use crate::error::{Error, Result};
use crate::text::printable;

/// The ids of the arguments that are read as a [`Source`].
const SOURCE_ARGUMENTS: [&str; 5] = ["old", "new", "source", "contract", "table"];

/// Refuses a URL with a password wherever no source is expected.
pub(super) fn refuse_misplaced(command: &Command, matches: &ArgMatches) -> Result<()> {
    for argument in command.get_arguments() {
        let id = argument.get_id().as_str();
        if SOURCE_ARGUMENTS.contains(&id) {
            continue;
        }
        for value in matches.get_raw(id).into_iter().flatten() {
            let value = value.to_string_lossy();
            // The mirror of `self-update` may need a login.
            let is_mirror = id == "from" && value.starts_with("http");
            if !is_mirror && let Some(shown) = without_password(&value) {
                return Err(Error::usage(format_args!(
                    "{shown} is an address with a password, and none is expected here"
                ))
                .of(name_of(argument))
                .advise("check the order of the arguments; --help shows where a source goes"));
            }
        }
    }
    if let Some((name, matches)) = matches.subcommand()
        && let Some(command) = command.find_subcommand(name)
    {
        return refuse_misplaced(command, matches);
    }
    Ok(())
}

fn name_of(argument: &Arg) -> String {
    match argument.get_long() {
        Some(long) => format!("--{long}"),
        None => argument.get_id().as_str().to_uppercase(),
    }
}

/// `None` for text that holds none. A column or a revision may well have a `:` and an `@`, so those are not enough.
fn without_password(text: &str) -> Option<String> {
    let after_scheme = text.split_once("//").or_else(|| text.split_once(":/"));
    let has_credentials = after_scheme.is_some_and(|(_, rest)| rest.contains(':'));
    let shown = Source::new(text).to_string();
    if shown != text && (has_credentials || text.contains('=')) { Some(shown) } else { None }
}

/// For a message that may quote an argument whole, as clap's do.
pub(super) fn hide_in(mut message: String) -> String {
    let mut values = Vec::new();
    for argument in std::env::args_os().skip(1) {
        let argument = argument.to_string_lossy();
        match argument.split_once('=') {
            Some((option, value)) if option.starts_with("--") => values.push(value.to_owned()),
            _ => values.push(argument.into_owned()),
        }
    }
    // The longest first, since one may be the start of another.
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    for value in values {
        let shown = printable(&Source::new(&value).to_string()).into_owned();
        if shown != value {
            message = message.replace(&value, &shown);
        }
    }
    message
}
