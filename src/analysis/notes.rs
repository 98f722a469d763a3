//! Gathers what was assumed, skipped or not checked, from both versions and from the comparison.

use super::Options;
use crate::execution::rows::RowDiff;
use crate::model::value::{Family, Typing};
use crate::model::{ColumnProfile, Edition, Note, Pair, Pairing, Profile, Update};

/// In a wide table, one cause is behind most of them.
const MOST_NEARLY_NUMBERS: usize = 3;

pub(super) fn gather(
    [old, new]: [&Profile; 2],
    pairing: &Pairing<'_>,
    rows: Option<&RowDiff>,
    update: Option<&Update>,
    options: &Options,
) -> Vec<Note> {
    let mut notes = of_version(old, new);
    // What holds for both versions has been said with the old one.
    let only_of_new =
        |note: &Note| !matches!(note, Note::Reading { source: None, .. } | Note::LegacyProfile { source: None });
    notes.extend(of_version(new, old).into_iter().filter(only_of_new));

    notes.extend(pairing.pairs.iter().filter_map(nearly_numbers).take(MOST_NEARLY_NUMBERS));
    let earlier = [old, new]
        .into_iter()
        .find(|profile| profile.is_stored && !profile.is_legacy() && profile.edition() < Edition::LATEST);
    if let Some(profile) = earlier.filter(|_| update.is_some()) {
        notes.push(Note::EarlierEdition { source: profile.source().to_owned() });
    }
    if old.detail.schema_only || new.detail.schema_only {
        notes.push(Note::SchemaOnly);
    }
    if old.detail.row_scheme != new.detail.row_scheme
        && [old, new].iter().all(|side| side.detail.row_fingerprint.is_some())
    {
        let unproven = pairing.pairs.iter().filter(|pair| pair.same_values().is_none());
        notes.push(Note::UnlikeSchemes(unproven.map(|pair| pair.name().to_owned()).collect()));
    }
    if !options.rows.exclude.is_empty() {
        notes.push(Note::Excluded { columns: options.rows.exclude.clone(), rows_compared: rows.is_some() });
    }
    if let (Some(cursor), None) = (&options.rows.cursor, &options.rows.bounded) {
        notes.push(Note::CursorWithoutWindow(cursor.clone()));
    }
    if let Some(rows) = rows {
        notes.extend(rows.notes());
    } else if let Some(update) = update.filter(|update| update.key_inferred && !update.key.is_empty()) {
        notes.extend((!options.rows.are_browsed).then(|| Note::InferredKey(update.key.clone())));
    } else if update.is_some()
        && let Some(pair) = pairing.likeliest_key()
    {
        notes.push(Note::PossibleKey(pair.name().into()));
    }
    notes
}

/// Untyped text whose statistics one stray cell switches off. Where only one side has it, its change of type names the cell.
fn nearly_numbers(pair: &Pair<'_>) -> Option<Note> {
    let is_text = |column: &ColumnProfile| column.family() == Family::Text && column.typing != Typing::Declared;
    let mut strays =
        [pair.new, pair.old].into_iter().filter(|side| side.typing == Typing::Inferred).flat_map(|side| &side.strays);
    let stray = strays.find(|stray| stray.family == Family::Number)?;
    // Codes with leading zeros are text by intent.
    if !is_text(pair.old) || !is_text(pair.new) || stray.text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(Note::NearlyNumbers { column: pair.name().into(), stray: stray.clone() })
}

fn of_version(own: &Profile, other: &Profile) -> Vec<Note> {
    let source = |is_of_both: bool| if is_of_both { None } else { Some(own.source().to_owned()) };
    let mut notes = Vec::new();
    for words in own.notes() {
        notes.push(Note::Reading { source: source(other.notes().contains(words)), words: words.clone() });
    }
    if own.is_legacy() {
        notes.push(Note::LegacyProfile { source: source(other.is_legacy()) });
    }
    notes
}
