//! What the executable says of itself: `version`, `man` and `completions`.

use clap::CommandFactory;
use clap_mangen::Man;

use super::{Cli, console};
use crate::error::Result;
use crate::update::{TARGET, own_version};

pub(super) fn version(json: bool) -> Result<()> {
    let commit = option_env!("DATASEMVER_COMMIT").filter(|commit| !commit.is_empty());
    let engines = if cfg!(feature = "duckdb") { &["polars", "duckdb", "duckdb-sketch"][..] } else { &["polars"] };
    let duckdb = crate::duckdb_library::version()?;
    let (version, sqlite) = (own_version(), rusqlite::version());
    if json {
        let facts = serde_json::json!({ "version": version, "target": TARGET, "commit": commit, "engines": engines, "duckdb": duckdb, "sqlite": sqlite });
        return console::print_document(&format!("{facts:#}\n"));
    }
    let (commit, engines, duckdb) =
        (commit.unwrap_or("not recorded"), engines.join(", "), duckdb.unwrap_or("not in this build".into()));
    console::print_document(&format!(
        "datasemver {version}\ntarget:  {TARGET}\ncommit:  {commit}\nengines: {engines}\nDuckDB:  {duckdb}\nSQLite:  {sqlite}\n"
    ))
}

pub(super) fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "datasemver", &mut script);
    console::print(&String::from_utf8_lossy(&script))
}

/// One page for every command, since users have one file to install.
pub(super) fn man() -> Result<()> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let mut page = Vec::new();
    Man::new(root.clone()).source("datasemver").render(&mut page)?;
    let mut page = String::from_utf8_lossy(&page).replace(".SH EXTRA", ".SH NOTES");
    // Each command is a section here, and has no page of its own to refer to.
    if let Some((start, end)) = page.find(".SH SUBCOMMANDS").zip(page.find(".SH NOTES")) {
        page.replace_range(start..end, "");
    }
    let leaves = root.get_subcommands().flat_map(|command| match command.has_subcommands() {
        true => command.get_subcommands().collect(),
        false => vec![command],
    });
    for command in leaves {
        let (man, mut section) = (Man::new(command.clone()), Vec::new());
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        page += &format!(".SH \"{}\"\n", command.get_bin_name().unwrap_or_default().to_uppercase());
        let lines = String::from_utf8_lossy(&section).replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ");
        page.extend(lines.split_inclusive('\n').filter(|line| !line.contains(".ds Aq")));
    }
    console::print_document(&page)
}
