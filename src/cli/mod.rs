//! The command line. It is public only for the executable's sake, and is no part of the library's promise.

mod about;
mod accept;
mod arguments;
mod command;
mod console;
mod contract;
mod diff;
mod exit;
mod explain;
mod format;
mod gating;
mod help;
mod init;
mod log;
mod many;
mod output;
mod panics;
mod passwords;
mod profile;
mod release;
mod repair;
mod rows_folder;
mod rules;
mod scope;
mod serve;
mod signals;
mod sql_plan;
mod tui;
mod update;
mod ways_out;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use self::command::Cli;
use self::exit::{COULD_NOT_RUN, Exit, REFUSED, SUCCESS};
use crate::error::Error;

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
    let mut grammar = Cli::command();
    let matches = match grammar.try_get_matches_from_mut(std::env::args_os()) {
        Ok(matches) => matches,
        Err(error) => return report_usage(&error),
    };
    let cli = match Cli::from_arg_matches(&matches) {
        Ok(cli) => cli,
        Err(error) => return report_usage(&error.format(&mut grammar)),
    };
    console::set_colour(cli.color);
    if let Err(error) = passwords::refuse_misplaced(&grammar, &matches) {
        return report_failure(&error);
    }
    crate::scratch::fall_back_on_working_folder();
    if !cli.handles_signals() {
        signals::clean_up_on_interruption();
    }
    ways_out::remember(grammar, matches);
    match command::run(cli) {
        Ok(Exit::Done) => SUCCESS,
        Ok(Exit::Refused(reason)) => {
            console::complain("refused", &reason, None);
            REFUSED
        }
        Ok(Exit::Gated(reason, ways)) => {
            console::complain("refused", &reason, None);
            for line in ways_out::lines(&ways) {
                console::tell(&format!("  {line}"));
            }
            REFUSED
        }
        Err(error) => report_failure(&error),
    }
}

/// Returns the exit code.
fn report_failure(error: &Error) -> u8 {
    let hint = error.hint().map(|hint| passwords::hide_in(hint.into()));
    console::complain("error", &passwords::hide_in(error.to_string()), hint.as_deref());
    COULD_NOT_RUN
}

/// Prints the help that was asked for, or what is wrong with the arguments. Returns the exit code.
fn report_usage(error: &clap::Error) -> u8 {
    let message = error.render().ansi().to_string();
    if error.use_stderr() {
        console::tell(passwords::hide_in(message).trim_end());
        return COULD_NOT_RUN;
    }
    if console::print(&message).is_ok() { SUCCESS } else { COULD_NOT_RUN }
}
