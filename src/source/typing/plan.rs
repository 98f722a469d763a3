//! Decides how each column is read, from what its source states and what its cells show, and says what was assumed.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::cells::Cells;
use super::conventions::{refuse_stray_commas, with_notation};
use super::infer::{Context, Inference, commas_in_doubt};
use super::partial::partial_columns;
use super::strays::strays;
use super::survey::{Evidence, Survey};
use super::variant::{OnWord, Reading, Variant};
use crate::model::value::{Family, LogicalType, Typing};
use crate::model::{Assumption, Edition, ItemType, Layout, PartialColumn, ReadNote, Stray};
use crate::source::ReadOptions;
use crate::source::reader::{SourceInfo, Stated, Tags};

#[derive(Debug, Clone)]
pub(crate) struct ColumnPlan {
    pub name: String,
    pub required: Option<bool>,
    pub primary: Variant,
    /// The inside of a list or a map, where a schema declares it.
    pub items: Option<ItemType>,
    /// For a column stated to be text: what a CSV of it would be read as, if that is different.
    /// A CSV cannot tell digits from text made of digits, so it is compared with this.
    pub untyped: Option<Variant>,
    pub strays: Vec<Stray>,
    pub(in crate::source) stated: Stated,
}

#[derive(Debug, Default)]
pub(in crate::source) struct TypePlan {
    pub columns: Vec<ColumnPlan>,
    /// No columns for as long as they hold no value: spare separators, objects that are null.
    pub vacant: Vec<ColumnPlan>,
    pub partial: Vec<PartialColumn>,
    pub notes: Vec<ReadNote>,
    pub layout: Option<Layout>,
    /// More rows could change the plan without contradicting it.
    pub unsettled: bool,
}

/// `complete` says that the survey saw every row.
pub(in crate::source) fn plan(
    mut survey: Survey,
    complete: bool,
    info: &SourceInfo,
    options: &ReadOptions,
) -> TypePlan {
    survey.columns.sort_by(|_, a, _, b| a.first_seen.cmp(&b.first_seen));
    let mut unsettled = false;
    for evidence in survey.columns.values_mut() {
        unsettled |= evidence.cells.settle_dress();
    }
    if commas_in_doubt(info, options) {
        unsettled |= refuse_stray_commas(&mut survey);
    }
    let context = Context::new(&survey, complete, info, options);
    let mut planner =
        Planner { survey: &survey, context, complete, edition: options.edition, assumed: BTreeMap::new(), unsettled };

    let mut plan = TypePlan::default();
    let parents = parent_names(&survey);
    for evidence in survey.columns.values() {
        let column = planner.column(evidence);
        let is_parent = matches!(column.stated, Stated::Tags(_)) && parents.contains(column.name.as_str());
        let is_empty = evidence.cells.values + evidence.cells.null_words == 0 && !keeps_empty_texts(&column.primary);
        if is_empty && (evidence.field.unnamed || is_parent) {
            plan.vacant.push(column);
        } else {
            plan.columns.push(column);
        }
    }
    for (assumption, columns) in planner.assumed {
        plan.notes.push(ReadNote::Columns { assumption, columns });
    }
    plan.partial = partial_columns(&survey);
    plan.layout = info.layout.clone().map(|layout| with_notation(layout, &survey));
    plan.unsettled = planner.unsettled && !complete;
    plan
}

/// The objects that hold other columns: `a` and `a.b`, for a column `a.b.c`.
fn parent_names(survey: &Survey) -> HashSet<&str> {
    let mut parents = HashSet::new();
    for name in survey.columns.keys() {
        for (dot, _) in name.match_indices('.') {
            parents.insert(&name[..dot]);
        }
    }
    parents
}

struct Planner<'a> {
    survey: &'a Survey,
    context: Context<'a>,
    complete: bool,
    edition: Edition,
    /// The columns of which each thing was assumed.
    assumed: BTreeMap<Assumption, Vec<String>>,
    unsettled: bool,
}

impl Planner<'_> {
    fn column(&mut self, evidence: &Evidence) -> ColumnPlan {
        let Evidence { field, cells, .. } = evidence;
        let inference = self.context.infer(&field.name, cells);
        self.unsettled |= inference.unsettled;
        let (mut primary, mut assumptions) = primary_variant(&field.stated, cells, &inference);
        if self.edition >= Edition::SECOND && primary.typing != Typing::Inferred {
            primary = with_empty_texts(primary, cells, self.complete);
        }

        let mut untyped = None;
        let is_stated_text = primary.typing != Typing::Inferred && primary.reading == Reading::Text;
        if is_stated_text {
            self.unsettled |= cells.values == 0;
            if keeps_empty_texts(&primary) || differs_from_text(&inference.variant, cells) {
                untyped = Some(inference.variant);
            } else if !self.complete {
                primary.reconsider_null_words();
            }
        }

        let is_in_every_batch = evidence.batches == self.survey.batch_rows.len();
        if !self.survey.parts.is_empty() {
            // JSON leaves out keys as a matter of course.
            if !is_in_every_batch && !matches!(field.stated, Stated::Tags(_)) {
                assumptions.push(Assumption::NullInPartsThatLackIt);
            }
            if evidence.widened {
                assumptions.push(Assumption::WidestTypeOfParts);
            }
        }
        for assumption in assumptions {
            self.assumed.entry(assumption).or_default().push(field.name.clone());
        }

        ColumnPlan {
            name: field.name.clone(),
            required: field.required.map(|required| required && is_in_every_batch),
            strays: if primary.reading == Reading::Text { strays(cells, self.survey) } else { Vec::new() },
            primary,
            items: field.items.clone(),
            untyped,
            stated: field.stated.clone(),
        }
    }
}

/// The reading that is reported, and what it assumes. What the source states goes before what is inferred.
fn primary_variant(stated: &Stated, cells: &Cells, inference: &Inference) -> (Variant, Vec<Assumption>) {
    let inferred = &inference.variant;
    let tags = match stated {
        Stated::Nothing => return (inferred.clone(), inference.assumptions.clone()),
        Stated::Type { logical, nanos_per_tick } => return (Variant::declared(logical, *nanos_per_tick), Vec::new()),
        Stated::Tags(tags) => *tags,
    };
    let mut tagged = Variant { typing: Typing::Tagged, ..inferred.clone() };
    let text = |logical| Variant::new(logical, Typing::Tagged, Reading::Text, OnWord::Keep);
    match (tags, inferred.logical.family()) {
        (Tags::NONE, _) | (Tags::NUMBER, Family::Number) | (Tags::BOOL, Family::Bool) => (tagged, Vec::new()),
        // Numbers, with a string such as "-" for each that is missing.
        (_, Family::Number)
            if tags == Tags::NUMBER | Tags::STRING && inferred.is_dressed && inferred.written.is_plain() =>
        {
            (tagged, Vec::new())
        }
        // These sources have no dates but in strings. A null word is a string like any other, and makes them text.
        (Tags::STRING, Family::Time) if cells.null_words == 0 => {
            tagged.reconsider_null_words();
            (tagged, inference.assumptions.clone())
        }
        (Tags::LIST, _) => (text(LogicalType::Other("list".into())), Vec::new()),
        _ => (text(LogicalType::STRING), Vec::new()),
    }
}

/// Where a source has nulls of its own, an empty text is a value. Among numbers or dates it can only be a gap.
fn with_empty_texts(mut variant: Variant, cells: &Cells, complete: bool) -> Variant {
    let may_be_text = variant.typing == Typing::Tagged && variant.reading == Reading::Null;
    if may_be_text && cells.empty_texts > 0 {
        variant = Variant::new(LogicalType::STRING, Typing::Tagged, Reading::Text, OnWord::Keep);
    }
    variant.on_empty = Some(if variant.reading != Reading::Text && !may_be_text {
        OnWord::Null
    } else if cells.empty_texts > 0 {
        OnWord::Keep
    } else if complete {
        OnWord::Null
    } else {
        // The first one will call for an untyped view.
        OnWord::Reconsider
    });
    variant
}

fn keeps_empty_texts(variant: &Variant) -> bool {
    variant.on_empty == Some(OnWord::Keep)
}

/// Whether the cells would be something other than their text in a CSV: of another type, or null.
fn differs_from_text(inferred: &Variant, cells: &Cells) -> bool {
    let has_other_type = inferred.reading != Reading::Text && cells.values > 0;
    let kept_words = if inferred.on_not_available == OnWord::Keep { cells.not_available } else { 0 };
    has_other_type || cells.null_words > kept_words
}
