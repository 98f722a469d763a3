//! The order and the headings of the options in `--help` and in the man page.
//!
//! Commands share their options, so one table places them for all. An option that it does not name
//! belongs to one command, and stays at the top.

use clap::Command;

/// A heading, or `None` for clap's own "Options", and the ids of the options under it.
type Group = (Option<&'static str>, &'static [&'static str]);

/// For the commands that compare versions. Elsewhere these ids are among a command's own few options.
const COMPARING: &[Group] = &[
    (None, &["key", "update", "fail_on", "rules", "current_version", "format", "json", "verbose"]),
    (Some("Writing files"), &["output", "write_version", "rows_output", "annotations_output", "is_given"]),
    (Some("Gating"), &["allow_declared", "accepted", "consumer", "strict"]),
    (Some("Project settings"), &["select", "config", "repo"]),
];

const READING: &[Group] = &[
    (Some("Choosing rows and columns"), &["filters", "columns", "exclude", "map", "ignore_name_case", "schema_only"]),
    (
        Some("Comparing rows"),
        &[
            "full",
            "abs_tolerance",
            "rel_tolerance",
            "bounded",
            "cursor",
            "max_column_examples",
            "max_row_only_examples",
        ],
    ),
    (
        Some("Reading files"),
        &["delimiter", "encoding", "header_row", "date_order", "decimal_mark", "null_values", "input_format"],
    ),
    (Some("Memory and engine"), &["memory_limit", "engine"]),
    (Some("Trino"), &["approximate", "download", "explain"]),
];

/// After a command's own options, which clap numbers from 0, and before `--color` and `--help`.
const FIRST_PLACE: usize = 100;

pub(super) fn arrange(mut command: Command) -> Command {
    let comparing = if has_option(&command, "fail_on") { COMPARING } else { &[] };
    let options = comparing.iter().chain(READING).flat_map(|(heading, ids)| ids.iter().map(|id| (*heading, *id)));
    for (place, (heading, id)) in (FIRST_PLACE..).zip(options) {
        if has_option(&command, id) {
            // This also moves the option to the end, and headings are shown in the order of their first options.
            command = command.mut_arg(id, |option| option.help_heading(heading).display_order(place));
        }
    }
    command.mut_subcommands(arrange)
}

fn has_option(command: &Command, id: &str) -> bool {
    command.get_arguments().any(|argument| argument.get_id() == id && !argument.is_positional())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::command::Cli;

    #[test]
    fn the_table_names_only_options_that_exist() {
        let root = Cli::command();
        for id in COMPARING.iter().chain(READING).flat_map(|(_, ids)| *ids) {
            assert!(root.get_subcommands().any(|command| has_option(command, id)), "{id}");
        }
    }
}
