//! The command line. It is public only for the executable's sake, and is no part of the library's promise.

mod about;
mod arguments;
mod console;
mod contract;
mod diff;
mod explain;
mod many;
mod profile;
mod rules;
mod serve;
mod signals;
mod tui;
mod update;

use std::panic::catch_unwind;
use std::process::ExitCode;
use std::sync::Mutex;

use clap::{ColorChoice, Parser, Subcommand};

use crate::error::Result;
use crate::progress::lock;
use crate::source::Source;
use crate::text::printable;

/// Compares two versions of a dataset and says which SemVer bump the change deserves, and why.
#[derive(Parser)]
#[command(name = "datasemver", disable_version_flag = true, arg_required_else_help = true, max_term_width = 100)]
#[command(
    after_help = "Start with:  datasemver diff old.csv new.csv\n\nExit codes: 0 ran, 1 refused by a gate, 2 could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    color: ColorChoice,
    /// Print the version
    #[arg(short = 'V', long)]
    version: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Compare two versions, and say which bump the change deserves
    Diff(Box<diff::Arguments>),
    /// Browse the same comparison in the terminal, down to the rows
    Tui(Box<tui::Arguments>),
    /// Compare in a local dashboard
    Serve(Box<serve::Arguments>),
    /// Store a small summary of a dataset, to compare with later
    Profile(profile::Arguments),
    /// Compare every dataset that changed in git since a base
    Git(Box<many::Git>),
    /// Compare every dataset that changed in DVC
    Dvc(Box<many::Dvc>),
    /// Draft a datasemver.toml from the data files in a folder
    Init(many::Init),
    /// Check data against a contract, and gate changes to it
    #[command(subcommand)]
    Contract(contract::Command),
    /// Check a rules file, and list the rules in force
    Rules(rules::Arguments),
    /// Say what a rule or finding means, and how to tune it
    Explain(explain::Arguments),
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
    /// Replace this executable with the latest signed release
    SelfUpdate(update::Update),
    /// Check a release's signature, without a network
    Verify(update::Verify),
    /// Print the version, with target, commit and engines
    Version {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
}

/// How a command that could run has ended.
enum Exit {
    Done,
    /// By a gate, for this reason.
    Refused(String),
}

const COULD_NOT_RUN: u8 = 2;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    // Panics in decoders become errors, and the rest are reported below.
    static LAST_PANIC: Mutex<String> = Mutex::new(String::new());
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        *lock(&LAST_PANIC) = format!("{} ({place})", printable(panic.payload_as_str().unwrap_or_default()));
    }));
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return report_usage(&error),
    };
    console::set_colour(cli.color);
    crate::scratch::fall_back_on_working_folder();
    // The browser sees to signals itself, since it must restore the terminal first.
    if !matches!(cli.command, Some(Command::Tui(_))) {
        signals::clean_up_on_interruption();
    }
    let outcome = catch_unwind(std::panic::AssertUnwindSafe(|| run(cli)));
    crate::leftovers::remove_all();
    match outcome {
        Ok(Ok(Exit::Done)) => return ExitCode::SUCCESS,
        Ok(Ok(Exit::Refused(reason))) => {
            console::complain("refused", &reason, None);
            return ExitCode::FAILURE;
        }
        Ok(Err(error)) => console::complain("error", &error.to_string(), error.hint()),
        Err(_) => console::complain(
            "internal error",
            &lock(&LAST_PANIC),
            Some("this is a fault in datasemver; please report it"),
        ),
    }
    ExitCode::from(COULD_NOT_RUN)
}

fn run(cli: Cli) -> Result<Exit> {
    match cli.command {
        _ if cli.version => console::print(concat!(env!("CARGO_PKG_VERSION"), "\n"))?,
        Some(Command::Diff(arguments)) => return diff::run(&arguments),
        Some(Command::Tui(arguments)) => return tui::run(&arguments),
        Some(Command::Contract(command)) => return contract::run(&command),
        Some(Command::Git(arguments)) => return many::git(&arguments),
        Some(Command::Dvc(arguments)) => return many::dvc(&arguments),
        Some(Command::Init(arguments)) => many::init(&arguments)?,
        Some(Command::Profile(arguments)) => profile::run(&arguments)?,
        Some(Command::Rules(arguments)) => rules::run(&arguments)?,
        Some(Command::Explain(arguments)) => explain::run(&arguments)?,
        Some(Command::Serve(arguments)) => serve::run(*arguments)?,
        Some(Command::Completions { shell }) => about::completions(shell)?,
        Some(Command::Man) => about::man()?,
        Some(Command::SelfUpdate(arguments)) => update::update(&arguments)?,
        Some(Command::Verify(arguments)) => update::verify(&arguments)?,
        Some(Command::Version { json }) => about::version(json)?,
        None => return Err(crate::Error::usage("no command was given").advise("datasemver --help lists them")),
    }
    Ok(Exit::Done)
}

/// clap quotes the argument that it refuses, which may be a URL with a password.
fn report_usage(error: &clap::Error) -> ExitCode {
    let mut message = error.render().ansi().to_string();
    if !error.use_stderr() {
        return if console::print(&message).is_ok() { ExitCode::SUCCESS } else { ExitCode::from(COULD_NOT_RUN) };
    }
    for argument in std::env::args_os().skip(1) {
        let argument = argument.to_string_lossy();
        let value = argument
            .strip_prefix("--")
            .and_then(|option| option.split_once('='))
            .map_or(&*argument, |(_, value)| value);
        let shown = printable(&Source::new(value).to_string()).into_owned();
        if value != "-" && shown != value {
            message = message.replace(value, &shown);
        }
    }
    console::tell(message.trim_end());
    ExitCode::from(COULD_NOT_RUN)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
