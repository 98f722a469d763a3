//! Finds the columns that some parts of a folder lack.

use std::collections::{BTreeMap, BTreeSet};

use super::survey::Survey;
use crate::model::PartialColumn;
use crate::source::reader::Stated;

/// In the order of their names.
pub(super) fn partial_columns(survey: &Survey) -> Vec<PartialColumn> {
    let mut partial = Vec::new();
    for (name, holders) in parts_by_name(survey) {
        let lacking: Vec<&str> =
            survey.parts.iter().map(|part| &**part).filter(|part| !holders.contains(part)).collect();
        if let Some(first) = lacking.first() {
            partial.push(PartialColumn {
                name: name.to_owned(),
                lacking_parts: lacking.len() as u64,
                first_lacking_part: (*first).to_owned(),
            });
        }
    }
    partial
}

/// The parts that have each column, and each object that holds columns.
fn parts_by_name(survey: &Survey) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut holders: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (name, evidence) in &survey.columns {
        let parts = || evidence.parts.iter().map(|part| &**part);
        holders.entry(name).or_default().extend(parts());
        for (dot, _) in name.match_indices('.') {
            let object = &name[..dot];
            match survey.columns.get(object) {
                None => holders.entry(object).or_default().extend(parts()),
                // In JSON, a null may stand for the object and all of its fields.
                Some(null) if matches!(null.field.stated, Stated::Tags(_)) => {
                    holders.entry(object).or_default().extend(parts());
                    holders.entry(name).or_default().extend(null.parts.iter().map(|part| &**part));
                }
                // `price` and `price.1` are two columns.
                Some(_) => {}
            }
        }
    }
    holders
}
