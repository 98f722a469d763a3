//! What the executable says of itself: `version`, `man` and `completions`.

use clap::Command;
use clap_mangen::Man;

use super::console;
use crate::error::Result;
use crate::update::{TARGET, own_version};

pub(super) fn version(json: bool) -> Result<()> {
    let commit = option_env!("DATASEMVER_COMMIT").filter(|commit| !commit.is_empty());
    let engines = if cfg!(feature = "duckdb") { &["polars", "duckdb", "duckdb-sketch"][..] } else { &["polars"] };
    let duckdb = crate::duckdb_library::version()?;
    let version = own_version().to_string();
    let sqlite = rusqlite::version();
    if json {
        let facts = serde_json::json!({
            "version": version,
            "target": TARGET,
            "commit": commit,
            "engines": engines,
            "duckdb": duckdb,
            "sqlite": sqlite,
        });
        return console::print_document(&format!("{facts:#}\n"));
    }
    let commit = commit.unwrap_or("not recorded");
    let engines = engines.join(", ");
    let duckdb = duckdb.unwrap_or("not in this build".into());
    console::print_document(&format!(
        "datasemver {version}\ntarget:  {TARGET}\ncommit:  {commit}\nengines: {engines}\nDuckDB:  {duckdb}\nSQLite:  {sqlite}\n"
    ))
}

pub(super) fn completions(mut root: Command, shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, "datasemver", &mut script);
    console::print(&String::from_utf8_lossy(&script))
}

/// One page for every command, since users have one file to install.
pub(super) fn man(root: Command) -> Result<()> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let mut page = Vec::new();
    Man::new(root.clone()).source("datasemver").render(&mut page)?;
    let mut page = String::from_utf8_lossy(&page).replace(".SH EXTRA", ".SH NOTES");
    // Each command is a section here, and has no page of its own to refer to.
    if let Some((start, end)) = page.find(".SH SUBCOMMANDS").zip(page.find(".SH NOTES")) {
        page.replace_range(start..end, "");
    }
    for command in root.get_subcommands() {
        if command.has_subcommands() {
            for subcommand in command.get_subcommands() {
                page += &man_section(subcommand)?;
            }
        } else {
            page += &man_section(command)?;
        }
    }
    console::print_document(&page)
}

fn man_section(command: &Command) -> Result<String> {
    let man = Man::new(command.clone());
    let mut roff = Vec::new();
    man.render_description_section(&mut roff)?;
    man.render_synopsis_section(&mut roff)?;
    man.render_options_section(&mut roff)?;
    let roff = String::from_utf8_lossy(&roff).replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ");
    let mut section = format!(".SH \"{}\"\n", command.get_bin_name().unwrap_or_default().to_uppercase());
    // Each part defines the apostrophe again, and the page has done that once.
    section.extend(roff.split_inclusive('\n').filter(|line| !line.contains(".ds Aq")));
    Ok(section)
}
