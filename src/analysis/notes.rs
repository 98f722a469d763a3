//! What was assumed, skipped or not checked.

use super::Options;
use crate::execution::rows::RowDiff;
use crate::model::{Pair, Pairing, Profile, is_named_like_an_id};
use crate::text::{printable, quoted, some_quoted};

pub(super) fn gather(
    profiles: [&Profile; 2],
    pairing: &Pairing<'_>,
    rows: Option<&RowDiff>,
    identical: Option<bool>,
    options: &Options,
) -> Vec<String> {
    let [old, new] = profiles.map(of_one_side);
    let mut notes = Vec::new();
    notes
        .extend(old.iter().map(|note| {
            format!("{}: {note}", if new.contains(note) { "both versions" } else { profiles[0].source() })
        }));
    notes.extend(new.iter().filter(|note| !old.contains(note)).map(|note| format!("{}: {note}", profiles[1].source())));
    if profiles.iter().any(|profile| profile.detail.schema_only) {
        notes.push("compared only names, types, row counts and nulls; no distribution was checked".into());
    }
    if !options.rows.exclude.is_empty() {
        let unchecked =
            if rows.is_none() { ", and so did not check which values share a row; --full does" } else { "" };
        notes.push(format!("left out the values of {}{unchecked}", some_quoted(&options.rows.exclude)));
    }
    if let (Some(cursor), None) = (&options.rows.cursor, &options.rows.bounded) {
        notes.push(format!("the cursor {} has no effect without --bounded", quoted(cursor)));
    }
    match rows {
        Some(rows) => notes.extend(rows.notes()),
        None if identical == Some(false) => notes.extend(pairing.likeliest_key().map(suggest_key)),
        None => {}
    }
    notes.iter().map(|note| printable(note).into_owned()).collect()
}

fn of_one_side(profile: &Profile) -> Vec<String> {
    let legacy = profile.is_legacy().then(|| "written by DataSemver 0.8.2, so only what that could see was compared; profile the data again to compare all".into());
    profile.notes().iter().cloned().chain(legacy).collect()
}

fn suggest_key(pair: &Pair<'_>) -> String {
    let name = pair.name();
    // The advice gets pasted into a shell, so only a harmless name goes into it.
    let is_harmless =
        name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.' | '-' | ' ')) && !name.starts_with('-');
    let option = match (is_harmless && name.len() <= 60, name.contains(' ')) {
        (true, false) => format!("--key {name}"),
        (true, true) => format!("--key \"{name}\""),
        (false, _) => "--key with its name".into(),
    };
    let certainty = if is_named_like_an_id(name) { "" } else { "if it identifies a row, " };
    format!("{} is unique in both versions: {certainty}{option} shows which rows changed", quoted(name))
}
