//! Has the two versions typed alike: what one shows of a column is tried on the other, whose cells leave it open.

use super::Subject;
use crate::model::value::{Family, Typing};
use crate::model::{ColumnProfile, Edition, Profile};

impl Subject {
    /// Returns whether this side must be profiled again.
    pub(super) fn adopt_types(&mut self, own: &Profile, other: &Profile) -> bool {
        let Self::Data { table, .. } = self else { return false };
        let others: hashbrown::HashMap<&str, &ColumnProfile> =
            other.columns.iter().map(|column| (column.name.as_str(), column)).collect();
        let (mut codes, mut booleans) = (Vec::new(), Vec::new());
        for column in own.columns.iter().filter(|column| column.typing == Typing::Inferred) {
            let Some(other) = others.get(column.name.as_str()) else { continue };
            let other_has_codes =
                other.notation.are_codes || other.untyped.as_ref().is_some_and(|untyped| untyped.notation.are_codes);
            if other_has_codes && column.family() == Family::Number {
                codes.push(column.name.clone());
            } else if other.family() == Family::Bool && other.typing != Typing::Inferred && holds_two_letters(column) {
                booleans.push(column.name.clone());
            }
        }
        if table.edition() < Edition::SECOND || (codes.is_empty() && booleans.is_empty()) {
            return false;
        }
        table.reconsider(|options| (options.hints.codes, options.hints.booleans) = (codes, booleans));
        true
    }
}

fn holds_two_letters(column: &ColumnProfile) -> bool {
    column.distinct <= Some(2) && column.text.as_ref().is_some_and(|text| text.longest == 1)
}
