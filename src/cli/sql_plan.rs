//! `--explain`: prints the SQL that a command would run on Trino, in place of running it.

use clap::Args;

use super::console;
use crate::error::{Error, Result};
use crate::execution::Step;
use crate::text::printable;

#[derive(Args)]
pub(super) struct Explaining {
    /// Print the SQL that would run in the cluster, and run none of it
    #[arg(long, conflicts_with_all = ["download", "schema_only"])]
    pub explain: bool,
}

pub(super) fn print(steps: &[Step]) -> Result<()> {
    if steps.is_empty() {
        return Err(Error::usage("no work would be done in a cluster, so there is no SQL to show")
            .of("--explain")
            .advise("it is for trino:// sources whose rows are not downloaded"));
    }
    let mut text = String::from("-- A ? stands for a constant that an earlier statement gives.\n");
    for (number, Step { purpose, statement }) in steps.iter().enumerate() {
        let lines: Vec<_> = statement.lines().map(printable).collect();
        text += &format!("\n-- {}. {}.\n{};\n", number + 1, printable(purpose), lines.join("\n"));
    }
    console::print_document(&text)
}
