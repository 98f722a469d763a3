//! Foresees, from the first rows of both versions, which columns will be compared and on which key.
//!
//! Rows are then hashed while they are profiled. A wrong forecast costs a pass, and changes no result.

use hashbrown::HashMap;

use super::RowOptions;
use super::coercion::Coercion;
use super::layout::{Field, RecordLayout};
use crate::execution::profiler::Weights;
use crate::model::value::hash::column_weight;
use crate::model::value::{Family, Typing};
use crate::model::{Scope, Side, View, is_named_like_an_id, plain_name};
use crate::source::{ColumnPlan, Dataset, Variant};

pub(super) struct Forecast {
    /// By side, for each name that is compared: whether its untyped view is, and its weight.
    compared: [HashMap<String, (bool, u64)>; 2],
    /// By side, the names of the key's columns.
    key: [Vec<String>; 2],
}

impl Forecast {
    /// `None` if no key is in sight.
    pub fn new(datasets: [&Dataset; 2], options: &RowOptions, scope: &Scope) -> Option<Self> {
        let [old, new] = datasets.map(Dataset::columns);
        let mut unpaired: HashMap<String, usize> = HashMap::new();
        for (place, column) in old.iter().enumerate() {
            let renamed = scope.renames.iter().find(|(old_name, _)| *old_name == column.name);
            let name = renamed.map_or(&column.name, |(_, new_name)| new_name);
            unpaired.entry(plain_name(name)).or_insert(place);
            unpaired.insert(name.clone(), place);
        }
        let mut pairs = Vec::new();
        for column in new {
            let partner = unpaired.remove(&column.name).or_else(|| unpaired.remove(&plain_name(&column.name)));
            pairs.extend(partner.map(|place| [&old[place], column]));
        }
        let is_named = |pair: &[&ColumnPlan; 2], name: &str| pair.iter().any(|column| column.name == name);
        pairs.retain(|pair| !options.exclude.iter().any(|name| is_named(pair, name)));

        let key_pairs = if options.key.is_empty() {
            let guess = pairs.iter().find(|[_, new]| is_named_like_an_id(&new.name)).or(pairs.first())?;
            let logical = &guess[1].primary.logical;
            vec![Some(guess).filter(|_| logical.is_integer() || logical.family() == Family::Text)?]
        } else {
            options.key.iter().map(|name| pairs.iter().find(|pair| is_named(pair, name))).collect::<Option<_>>()?
        };
        let key = [0, 1].map(|side| key_pairs.iter().map(|pair| pair[side].name.clone()).collect());
        let compared = [0, 1].map(|side| {
            let entry = |pair: &[&ColumnPlan; 2]| {
                let (own, other) = (pair[side], &pair[1 - side].primary);
                let reads_alike = |untyped: &Variant| untyped.logical.family() == other.logical.family();
                let is_untyped = other.typing == Typing::Inferred && own.untyped.as_ref().is_none_or(reads_alike);
                (pair[side].name.clone(), (is_untyped, column_weight(&pair[1].name)))
            };
            pairs.iter().map(entry).collect()
        });
        Some(Self { compared, key })
    }

    /// By its new names.
    pub fn key(&self) -> &[String] {
        &self.key[Side::New as usize]
    }

    /// `None` if the dataset has lost a column of the key since.
    pub fn weights(&self, side: Side, dataset: &Dataset) -> Option<Weights> {
        let columns = dataset.columns();
        let content = columns.iter().enumerate().map(|(column, plan)| {
            let (is_untyped, weight) = *self.compared[side as usize].get(&plan.name)?;
            Some((View { column, untyped: is_untyped && plan.untyped.is_some() }, weight))
        });
        let key = self.key[side as usize].iter().map(|name| columns.iter().position(|column| column.name == *name));
        Some(Weights { content: content.collect(), key: key.collect::<Option<_>>()? })
    }
}

/// Whether rows that were hashed with these weights are compared just as `layout` says.
pub(super) fn came_true([old, new]: [&Weights; 2], layout: &RecordLayout) -> bool {
    let is_whole = |weights: &Weights| weights.content.iter().flatten().count() == layout.compared_end;
    let is_foreseen = |(place, field): (usize, &Field)| {
        let weight_on = |side: Side, weights: &Weights| {
            let reading = field.on(side).filter(|reading| reading.coercion == Coercion::None)?;
            let (view, weight) = (*weights.content.get(reading.view.column)?)?;
            let is_in_key = weights.key.contains(&view.column);
            (view == reading.view && is_in_key == (place < layout.key_end)).then_some(weight)
        };
        weight_on(Side::Old, old).is_some_and(|weight| Some(weight) == weight_on(Side::New, new))
    };
    layout.is_keyed
        && layout.cursor.is_none()
        && is_whole(old)
        && is_whole(new)
        && layout.fields[..layout.compared_end].iter().enumerate().all(is_foreseen)
}
