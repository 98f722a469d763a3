//! Chooses the key of two versions of a table from their primary keys, where the user names none.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::text::some_quoted;
use crate::{Options, ReadOptions, Source, UpdateKind, profile};

/// The key to match rows on. It is empty if neither primary key will do.
pub(super) fn choose(keys: &[Vec<String>; 2], sources: [&Source; 2], options: &Options) -> Result<Vec<String>> {
    // Two samples are not meant to hold the same rows.
    if options.schema_only || options.update == Some(UpdateKind::Sample) {
        return Ok(Vec::new());
    }
    // The old key comes first, since consumers rely on it. If it repeats in the new version, that is a finding.
    for (key, other_side) in keys.iter().zip([sources[1], sources[0]]) {
        let is_left_out = key.iter().any(|column| options.rows.exclude.contains(column));
        if !key.is_empty() && !is_left_out && (are_the_same(keys) || has_columns(other_side, key, options)?) {
            return Ok(key.clone());
        }
    }
    Ok(Vec::new())
}

/// A note on a key that differs. A view or a copy often has none, which is not worth one.
pub(super) fn change(keys @ [old, new]: &[Vec<String>; 2]) -> Option<String> {
    if old.is_empty() || new.is_empty() || are_the_same(keys) {
        return None;
    }
    Some(format!("its primary key was {}, and is {}", some_quoted(old), some_quoted(new)))
}

fn are_the_same([old, new]: &[Vec<String>; 2]) -> bool {
    BTreeSet::from_iter(old) == BTreeSet::from_iter(new)
}

fn has_columns(source: &Source, columns: &[String], options: &Options) -> Result<bool> {
    let read = ReadOptions { progress: options.read.progress.clone(), ..ReadOptions::default() };
    let schema = profile(source, &Options { schema_only: true, read, ..Options::default() })?;
    let scope = &options.scope;
    let is_mapped = |a: &str, b: &str| scope.renames.iter().any(|(old, new)| old == a && new == b);
    let is_same = |a: &str, b: &str| scope.is_same_name(a, b) || is_mapped(a, b) || is_mapped(b, a);
    Ok(columns.iter().all(|column| schema.column_names().any(|name| is_same(name, column))))
}
