//! The subcommands, and which module runs each. The doc comments here are the text of `--help`.

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

use super::exit::Exit;
use super::{
    about, accept, console, contract, diff, explain, help, init, log, many, profile, release, rules, serve, tui, update,
};
use crate::error::{Error, Result};

/// Compares two versions of a dataset and says which SemVer bump the change deserves, and why.
#[derive(Parser)]
#[command(name = "datasemver", disable_version_flag = true, arg_required_else_help = true, max_term_width = 100)]
#[command(
    after_help = "Start with:  datasemver diff old.csv new.csv\n\nExit codes: 0 ran, 1 refused by a gate, 2 could not run."
)]
#[command(mut_subcommands(help::arrange))]
pub(super) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    pub color: ColorChoice,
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
    /// Compare every dataset that changed in git since a base
    Git(Box<many::Git>),
    /// Compare every dataset that changed in DVC
    Dvc(Box<many::Dvc>),
    /// Accept one finding as harmless, with a reason, so that it counts as a patch
    Accept(Box<accept::Arguments>),
    /// Record each dataset's next version, changelog entry and profile
    Release(Box<release::Arguments>),
    /// Replay a dataset's history in git, with the bump that each version deserved
    Log(Box<log::Arguments>),
    /// Store a small summary of a dataset, to compare with later
    Profile(profile::Arguments),
    /// Check data against a contract, and gate changes to it
    #[command(subcommand)]
    Contract(contract::Command),
    /// Draft a datasemver.toml from a folder, a database or a dbt project
    Init(init::Arguments),
    /// Say what a rule or finding means, and how to tune it
    Explain(explain::Arguments),
    /// Check a rules file, and list the rules in force
    Rules(rules::Arguments),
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

impl Cli {
    /// The browser sees to signals itself, since it must restore the terminal first.
    pub fn handles_signals(&self) -> bool {
        match &self.command {
            Some(Command::Log(arguments)) => arguments.tui,
            command => matches!(command, Some(Command::Tui(_))),
        }
    }
}

pub(super) fn run(cli: Cli) -> Result<Exit> {
    match cli.command {
        _ if cli.version => console::print(concat!(env!("CARGO_PKG_VERSION"), "\n"))?,
        Some(Command::Diff(arguments)) => return diff::run(&arguments),
        Some(Command::Tui(arguments)) => return tui::run(&arguments),
        Some(Command::Contract(command)) => return contract::run(&command),
        Some(Command::Git(arguments)) => return many::git(&arguments),
        Some(Command::Dvc(arguments)) => return many::dvc(&arguments),
        Some(Command::Accept(arguments)) => accept::run(&arguments)?,
        Some(Command::Release(arguments)) => return release::run(&arguments),
        Some(Command::Log(arguments)) if arguments.tui => tui::run_on_log(&arguments)?,
        Some(Command::Log(arguments)) => log::run(&arguments)?,
        Some(Command::Init(arguments)) => init::run(&arguments)?,
        Some(Command::Profile(arguments)) => profile::run(&arguments)?,
        Some(Command::Rules(arguments)) => rules::run(&arguments)?,
        Some(Command::Explain(arguments)) => explain::run(&arguments)?,
        Some(Command::Serve(arguments)) => serve::run(*arguments)?,
        Some(Command::Completions { shell }) => about::completions(Cli::command(), shell)?,
        Some(Command::Man) => about::man(Cli::command())?,
        Some(Command::SelfUpdate(arguments)) => update::update(&arguments)?,
        Some(Command::Verify(arguments)) => update::verify(&arguments)?,
        Some(Command::Version { json }) => about::version(json)?,
        None => return Err(Error::usage("no command was given").advise("datasemver --help lists them")),
    }
    Ok(Exit::Done)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
