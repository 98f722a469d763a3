//! Gives each finding an id that names this change and no later one.
//!
//! It is a hash of the kind, the columns and their content on both sides. Wording, figures, rules and the order of rows
//! are left out, so the id is the same from data and from a stored profile. Acceptances are stored under these ids, so
//! what is hashed must stay as it is.

use std::fmt::Write;

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Change, ColumnProfile, ID_DIGITS, Pairing, Profile};

pub(crate) fn give_ids(changes: &mut [Change], profiles: [&Profile; 2], pairing: &Pairing<'_>) {
    let columns = columns_by_name(profiles, pairing);
    let rows = profiles.map(content_of_rows).join("\n");
    let mut earlier_alike = HashMap::<String, usize>::new();
    for change in changes {
        let mut subject = change.kind.id().to_owned();
        let mut rests_on_rows = change.column.is_none();
        for name in change.column.iter().chain(&change.also_about) {
            let [old, new] = columns.get(name.as_str()).copied().unwrap_or_default();
            let [old, new] = [old, new].map(|column| column.map(content_of_column));
            // Values that only moved between rows leave a column's own fingerprint as it was.
            rests_on_rows |= old == new;
            let _ = write!(subject, "\n{name}\n{}\n{}", old.unwrap_or_default(), new.unwrap_or_default());
        }
        if rests_on_rows {
            let _ = write!(subject, "\n{rows}");
        }
        let place = earlier_alike.entry(subject.clone()).or_default();
        let hash = xxh3_64(format!("{subject}\n{place}").as_bytes());
        *place += 1;
        change.id = Some(format!("{hash:016x}")[..ID_DIGITS].to_owned());
    }
}

/// Each column in both versions, under either of its names. A new name wins.
fn columns_by_name<'a>(
    [old, new]: [&'a Profile; 2],
    pairing: &Pairing<'_>,
) -> HashMap<&'a str, [Option<&'a ColumnProfile>; 2]> {
    let mut columns = HashMap::new();
    for removed in pairing.removed.iter().map(|placed| &old.columns[placed.index]) {
        columns.insert(removed.name.as_str(), [Some(removed), None]);
    }
    for pair in &pairing.pairs {
        let (before, after) = (&old.columns[pair.old_view.column], &new.columns[pair.new_view.column]);
        columns.entry(before.name.as_str()).or_insert([Some(before), Some(after)]);
        columns.insert(after.name.as_str(), [Some(before), Some(after)]);
    }
    for added in pairing.added.iter().map(|placed| &new.columns[placed.index]) {
        columns.entry(added.name.as_str()).or_default()[1] = Some(added);
    }
    columns
}

fn content_of_column(column: &ColumnProfile) -> String {
    let values = match column.cluster_fingerprint.or(column.fingerprint) {
        Some(fingerprint) => String::from(fingerprint),
        // A footer or a profile of DataSemver 0.8.2 tells no more.
        None => column.range.map(|(least, most)| format!("{least} {most}")).unwrap_or_default(),
    };
    format!("{} {} {} {values}", column.logical, column.rows, column.nulls.unwrap_or(0))
}

fn content_of_rows(profile: &Profile) -> String {
    match profile.detail.row_fingerprint {
        Some(fingerprint) => format!("{} {}", profile.rows, String::from(fingerprint)),
        None => profile.columns.iter().map(content_of_column).collect::<Vec<_>>().join(","),
    }
}
