//! Holds the consumers' columns against those that were read.

use indexmap::IndexSet;

use super::Options;
use crate::error::Result;
use crate::model::Profile;
use crate::text::{quoted, some_quoted};

/// Refuses a column that no version has. Gives a note for each consumer of columns that were `left_out`.
pub(crate) fn check(profiles: &[&Profile], left_out: &[String], options: &Options) -> Result<Vec<String>> {
    let left_out: IndexSet<&str> = left_out.iter().map(String::as_str).collect();
    let read = profiles.iter().flat_map(|profile| profile.column_names());
    let columns: Vec<&str> = read.chain(left_out.iter().copied()).collect::<IndexSet<_>>().into_iter().collect();
    let mut notes = Vec::new();
    for consumer in &options.consumers {
        consumer.check_against(&columns)?;
        let unseen: Vec<_> = left_out.iter().filter(|column| consumer.reads(column)).collect();
        if !unseen.is_empty() {
            let (name, unseen) = (quoted(consumer.name()), some_quoted(&unseen));
            notes.push(format!("the bump for {name} says nothing of {unseen}, which it reads and which was left out"));
        }
    }
    Ok(notes)
}
