//! A column as its source describes it, before any type is inferred from its values.

use bitflags::bitflags;
use hashbrown::{HashMap, HashSet};

use crate::model::ItemType;
use crate::model::value::LogicalType;

bitflags! {
    /// The kinds of value seen in a column of JSON or SQLite.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(in crate::source) struct Tags: u8 {
        const STRING = 1;
        const NUMBER = 1 << 1;
        const BOOL = 1 << 2;
        const LIST = 1 << 3;
    }
}

impl Tags {
    /// Only nulls. Unlike `empty()`, it can stand in a pattern.
    pub const NONE: Self = Self::empty();
}

/// What the source itself says of a column's type.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::source) enum Stated {
    /// Plain text, as in a CSV.
    Nothing,
    /// Each value has a kind, and the column has none.
    Tags(Tags),
    /// A schema declares the type. `nanos_per_tick` is the unit of a time.
    Type { logical: LogicalType, nanos_per_tick: i64 },
}

impl Stated {
    /// What holds for a column that is `self` in some rows and `other` in the rest. `None` if they disagree.
    pub fn reconcile(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Nothing, Self::Nothing) => Some(Self::Nothing),
            (Self::Tags(a), Self::Tags(b)) => Some(Self::Tags(*a | *b)),
            (Self::Type { logical: a, nanos_per_tick: a_tick }, Self::Type { logical: b, nanos_per_tick: b_tick }) => {
                let wider = if a.widens_to(b) {
                    b
                } else if b.widens_to(a) {
                    a
                } else {
                    return None;
                };
                Some(Self::Type { logical: wider.clone(), nanos_per_tick: *a_tick.min(b_tick) })
            }
            _ => None,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Type { logical, .. } => logical.to_string(),
            Self::Nothing | Self::Tags(_) => "untyped".into(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::source) struct Field {
    pub name: String,
    pub stated: Stated,
    /// The inside of a list or a map, where a schema declares it.
    pub items: Option<ItemType>,
    /// Whether nulls are ruled out, where the source says.
    pub required: Option<bool>,
    /// The header had no name here, so without values this is only a spare separator.
    pub unnamed: bool,
}

impl Field {
    pub fn new(name: impl Into<String>, stated: Stated) -> Self {
        Self { name: name.into(), stated, items: None, required: None, unnamed: false }
    }
}

/// Makes names unique as DataSemver 0.8.2 does (`a`, `a.1`), and returns those that were repeated.
pub(in crate::source) fn keep_names_apart(fields: &mut [Field]) -> Vec<String> {
    let original: HashSet<String> = fields.iter().map(|field| field.name.clone()).collect();
    let mut uses = HashMap::<String, usize>::new();
    let mut repeated = Vec::new();
    for field in fields {
        let count = uses.entry(field.name.clone()).or_default();
        if *count == 1 {
            repeated.push(field.name.clone());
        }
        if *count > 0 {
            while original.contains(&format!("{}.{count}", field.name)) {
                *count += 1;
            }
            field.name = format!("{}.{count}", field.name);
        }
        *count += 1;
    }
    repeated
}
