//! The command line. It is public only for the executable's sake, and is no part of the library's promise.

mod about;
mod arguments;
mod command;
mod console;
mod contract;
mod diff;
mod exit;
mod explain;
mod format;
mod many;
mod panics;
mod profile;
mod rules;
mod serve;
mod signals;
mod tui;
mod update;

use std::process::ExitCode;

use clap::Parser;

use self::command::Cli;
use self::exit::{COULD_NOT_RUN, Exit, REFUSED, SUCCESS};
use crate::source::Source;
use crate::text::printable;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let ending = panics::catch(run);
    crate::leftovers::remove_all();
    match ending {
        Ok(code) => code.into(),
        Err(panic) => {
            console::complain("internal error", &panic, Some("this is a fault in datasemver; please report it"));
            COULD_NOT_RUN.into()
        }
    }
}

/// Returns the exit code.
fn run() -> u8 {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return report_usage(&error),
    };
    console::set_colour(cli.color);
    crate::scratch::fall_back_on_working_folder();
    if !cli.handles_signals() {
        signals::clean_up_on_interruption();
    }
    match command::run(cli) {
        Ok(Exit::Done) => SUCCESS,
        Ok(Exit::Refused(reason)) => {
            console::complain("refused", &reason, None);
            REFUSED
        }
        Err(error) => {
            console::complain("error", &error.to_string(), error.hint());
            COULD_NOT_RUN
        }
    }
}

/// Prints the help that was asked for, or what is wrong with the arguments. Returns the exit code.
fn report_usage(error: &clap::Error) -> u8 {
    let message = error.render().ansi().to_string();
    if error.use_stderr() {
        console::tell(without_passwords(message).trim_end());
        return COULD_NOT_RUN;
    }
    if console::print(&message).is_ok() { SUCCESS } else { COULD_NOT_RUN }
}

/// clap quotes the argument that it refuses, which may be a URL with a password.
fn without_passwords(mut message: String) -> String {
    for argument in std::env::args_os().skip(1) {
        let argument = argument.to_string_lossy();
        let value = match argument.split_once('=') {
            Some((option, value)) if option.starts_with("--") => value,
            _ => &argument,
        };
        let shown = printable(&Source::new(value).to_string()).into_owned();
        if value != "-" && shown != value {
            message = message.replace(value, &shown);
        }
    }
    message
}
