//! The type of a list, down to the fields of its items: as a schema declares it, or as its values show it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::value::{Family, LogicalType};

/// What lies deeper is compared by content alone.
pub(crate) const DEEPEST_ITEM: usize = 16;
/// An object with more names than this is a map: its names are data.
const MOST_FIELDS: usize = 500;

/// The kinds of value that every format can tell apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ItemKind {
    #[default]
    Null,
    Bool,
    Number,
    String,
    List,
    Struct,
    Map,
    Mixed,
}

impl ItemKind {
    pub fn of_scalar(logical: &LogicalType) -> Self {
        match logical.family() {
            Family::Null => Self::Null,
            Family::Bool => Self::Bool,
            Family::Number => Self::Number,
            Family::Time | Family::Text => Self::String,
        }
    }

    /// JSON writes a struct and a map alike.
    pub fn is_object(self) -> bool {
        matches!(self, Self::Struct | Self::Map)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Number => "number",
            Self::String => "string",
            Self::List => "list",
            Self::Struct => "struct",
            Self::Map => "map",
            Self::Mixed => "mixed",
        }
    }
}

/// The type of a list, or of something within one. Types merge to the same result in any order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ItemType {
    pub kind: ItemKind,
    /// Of a scalar, where a schema states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declared: Option<LogicalType>,
    /// The least and the greatest length of the lists that are not empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lengths: Option<(u64, u64)>,
    /// How many lists were seen to have such a length. None, if a schema states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lists: Option<u64>,
    /// The items of a list, or the values of a map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<Box<ItemType>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, ItemType>,
}

impl ItemType {
    pub fn of(kind: ItemKind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn logical(&self) -> LogicalType {
        self.declared.clone().unwrap_or_else(|| LogicalType::Other(self.kind.name().into()))
    }

    /// What a list holds, below any further lists.
    pub fn element(&self) -> &Self {
        match &self.item {
            Some(item) if self.kind == ItemKind::List => item.element(),
            _ => self,
        }
    }

    /// A list of numbers, or of such lists.
    pub fn is_vector(&self) -> bool {
        self.kind == ItemKind::List && self.element().kind == ItemKind::Number
    }

    pub fn add_kind(&mut self, kind: ItemKind) {
        if kind == self.kind || kind == ItemKind::Null {
            return;
        }
        self.kind = if self.kind == ItemKind::Null {
            kind
        } else if self.kind.is_object() && kind.is_object() {
            ItemKind::Map
        } else {
            ItemKind::Mixed
        };
        if matches!(self.kind, ItemKind::Map | ItemKind::Mixed) {
            *self = Self::of(self.kind);
        }
    }

    /// Counts one list that is not empty.
    pub fn add_list(&mut self, length: u64) {
        self.add_lengths((length, length), Some(1));
    }

    fn add_lengths(&mut self, (least, most): (u64, u64), lists: Option<u64>) {
        let (known_least, known_most) = self.lengths.unwrap_or((least, most));
        self.lengths = Some((known_least.min(least), known_most.max(most)));
        self.lists = lists.map(|lists| lists + self.lists.unwrap_or(0));
    }

    /// The field of this name, which is added if it is new. `None` unless this is a struct, and stays one.
    pub fn field(&mut self, name: &str) -> Option<&mut Self> {
        if self.kind == ItemKind::Struct && !self.fields.contains_key(name) {
            if self.fields.len() < MOST_FIELDS {
                self.fields.insert(name.to_owned(), Self::default());
            } else {
                self.add_kind(ItemKind::Map);
            }
        }
        self.fields.get_mut(name)
    }

    pub fn merge(&mut self, other: Self) {
        self.add_kind(other.kind);
        if self.kind != other.kind {
            return;
        }
        self.declared = match (self.declared.take(), other.declared) {
            (Some(own), Some(other)) => Some(wider(own, other)),
            (own, other) => own.or(other),
        };
        if let Some(lengths) = other.lengths {
            self.add_lengths(lengths, other.lists);
        }
        if let Some(item) = other.item {
            self.item.get_or_insert_default().merge(*item);
        }
        for (name, field) in other.fields {
            if let Some(own) = self.field(&name) {
                own.merge(field);
            }
        }
    }
}

/// Where neither holds the other, their names decide, so that the order does not.
fn wider(a: LogicalType, b: LogicalType) -> LogicalType {
    let b_is_wider = a.widens_to(&b) || (!b.widens_to(&a) && a.to_string() < b.to_string());
    if b_is_wider { b } else { a }
}
