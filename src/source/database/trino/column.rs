//! Trino's types: what each is read as, and what the cluster can be asked about it.

use serde::Deserialize;

use super::sql;
use crate::model::value::LogicalType;
use crate::model::{DEEPEST_ITEM, ItemKind, ItemType};
use crate::source::database::pushdown::{Index, Kind, Testable};

/// In JSON, the zeros that end a fraction. What is to stay, a text or the digits before them, is in a group.
const IDLE_ZEROS: &str = r#"("(?:[^"\\]++|\\.)*+")|\.0+(?![0-9eE])|(\.[0-9]*[1-9])0+(?![0-9eE])"#;

/// A column of a result, as the protocol describes it.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Described {
    pub name: String,
    type_signature: Signature,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Signature {
    raw_type: String,
    #[serde(default)]
    arguments: Vec<Argument>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
enum Argument {
    Long(u64),
    Type(Signature),
    NamedType { field_name: Option<FieldName>, type_signature: Signature },
}

#[derive(Debug, Clone, Deserialize)]
struct FieldName {
    name: String,
}

/// A column of a table, or one field of a column of rows.
#[derive(Debug, Clone)]
pub(crate) struct ClusterColumn {
    pub name: String,
    pub logical: LogicalType,
    pub required: Option<bool>,
    /// For a list: its type, down to the fields of its items.
    pub items: Option<ItemType>,
    /// The unit of a time.
    pub(super) nanos_per_tick: i64,
    /// As it stands in the table.
    stored: String,
    /// As it is read: a time in UTC, and text for any type that has no counterpart here.
    pub(super) value: String,
}

impl Described {
    /// A row gives one for each of its fields, as `address.city`.
    pub fn columns(&self, required: Option<bool>) -> Vec<ClusterColumn> {
        let mut columns = Vec::new();
        self.type_signature.flatten(self.name.clone(), sql::name(&self.name), &mut columns);
        if self.type_signature.raw_type != "row" {
            columns[0].required = required;
        }
        columns
    }
}

impl ClusterColumn {
    pub(super) fn testable(&self) -> Testable {
        match &self.logical {
            LogicalType::Float { .. } => Testable {
                read_as_null: Some(format!("is_nan({})", self.stored)),
                ..Testable::new(self.stored.clone(), Kind::of(&self.logical))
            },
            LogicalType::String { .. } | LogicalType::Other(_) if !self.logical.is_json() => {
                Testable::new(self.value.clone(), Kind::Text(Index::None))
            }
            LogicalType::Timestamp { .. } if self.nanos_per_tick == 1 => {
                Testable::new(self.stored.clone(), Kind::Opaque)
            }
            logical => Testable::new(self.stored.clone(), Kind::of(logical)),
        }
    }
}

impl Signature {
    fn number(&self, place: usize) -> Option<u64> {
        match self.arguments.get(place)? {
            Argument::Long(number) => Some(*number),
            Argument::Type(_) | Argument::NamedType { .. } => None,
        }
    }

    /// The types within it, each with its name. A field without one goes by its place.
    fn parts(&self) -> Vec<(String, &Self)> {
        let mut parts = Vec::new();
        for (place, argument) in self.arguments.iter().enumerate() {
            match argument {
                Argument::NamedType { field_name: Some(field), type_signature } => {
                    parts.push((field.name.clone(), type_signature));
                }
                Argument::Type(part) | Argument::NamedType { type_signature: part, .. } => {
                    parts.push(((place + 1).to_string(), part));
                }
                Argument::Long(_) => {}
            }
        }
        parts
    }

    fn flatten(&self, name: String, stored: String, columns: &mut Vec<ClusterColumn>) {
        if self.raw_type == "row" && !self.arguments.is_empty() {
            for (place, (field, part)) in self.parts().into_iter().enumerate() {
                part.flatten(format!("{name}.{field}"), format!("{stored}[{}]", place + 1), columns);
            }
            return;
        }
        let nanos_per_tick = if self.raw_type.starts_with("timestamp") && self.number(0) > Some(6) { 1 } else { 1000 };
        let (logical, value) = (self.logical(), self.value(&stored, 0));
        let items = matches!(self.raw_type.as_str(), "array" | "map").then(|| self.item_type(0));
        columns.push(ClusterColumn { name, logical, required: None, items, nanos_per_tick, stored, value });
    }

    fn item_type(&self, depth: usize) -> ItemType {
        let mut parts = self.parts().into_iter().map(|(name, part)| (name, part.item_type(depth + 1)));
        let mut holding =
            |kind| ItemType { item: parts.next_back().map(|(_, item)| Box::new(item)), ..ItemType::of(kind) };
        match self.raw_type.as_str() {
            _ if depth == DEEPEST_ITEM => ItemType::default(),
            "json" => ItemType::default(),
            "array" => holding(ItemKind::List),
            "map" => holding(ItemKind::Map),
            "row" => ItemType { fields: parts.collect(), ..ItemType::of(ItemKind::Struct) },
            _ => {
                let logical = self.logical();
                ItemType { kind: ItemKind::of_scalar(&logical), declared: Some(logical), ..ItemType::default() }
            }
        }
    }

    fn logical(&self) -> LogicalType {
        let int = |bits| LogicalType::Int { bits, signed: true };
        // A time that is finer than a nanosecond is compared as text, so that no digit is lost.
        let fits_nanos = self.number(0) <= Some(9);
        match self.raw_type.as_str() {
            "unknown" => LogicalType::Null,
            "boolean" => LogicalType::Bool,
            "tinyint" => int(8),
            "smallint" => int(16),
            "integer" => int(32),
            "bigint" => int(64),
            "real" => LogicalType::Float { bits: 32 },
            "double" => LogicalType::FLOAT64,
            "decimal" => LogicalType::Decimal {
                precision: self.number(0).unwrap_or(38) as u16,
                scale: self.number(1).unwrap_or(0) as i16,
            },
            "date" => LogicalType::Date,
            "timestamp" if fits_nanos => LogicalType::timestamp(None),
            "timestamp with time zone" if fits_nanos => LogicalType::timestamp(Some("UTC")),
            "timestamp" | "timestamp with time zone" => LogicalType::Other(format!("{} in picoseconds", self.raw_type)),
            // The greatest length stands for none.
            "varchar" | "char" => LogicalType::String {
                limit: self.number(0).filter(|limit| *limit < i32::MAX as u64).map(|limit| limit as u32),
            },
            "varbinary" => LogicalType::Other("binary".into()),
            "interval day to second" => LogicalType::Other("duration".into()),
            "array" => match self.parts().first() {
                Some((_, item)) => LogicalType::Other(format!("list<{}>", item.logical())),
                None => LogicalType::Other("list".into()),
            },
            "row" => LogicalType::Other("struct".into()),
            other => LogicalType::Other(other.into()),
        }
    }

    /// `depth` keeps the parameters of nested lambdas apart.
    fn value(&self, stored: &str, depth: usize) -> String {
        match (self.raw_type.as_str(), self.logical()) {
            ("boolean", _) => format!("CAST({stored} AS bigint)"),
            ("char", _) => format!("trim(TRAILING ' ' FROM CAST({stored} AS varchar))"),
            ("timestamp with time zone", LogicalType::Timestamp { .. }) => {
                format!("CAST({stored} AT TIME ZONE 'UTC' AS timestamp(9))")
            }
            ("varbinary", _) => {
                let text = format!("from_utf8({stored})");
                let is_text = format!("to_utf8({text}) = {stored} AND strpos({text}, chr(0)) = 0");
                format!(r"IF({is_text}, {text}, '\x' || lower(to_hex({stored})))")
            }
            ("array" | "map" | "row" | "json", _) => {
                format!("regexp_replace(json_format({}), '{IDLE_ZEROS}', '$1$2')", self.json(stored, depth))
            }
            (_, LogicalType::Other(_) | LogicalType::Null) => format!("CAST({stored} AS varchar)"),
            _ => stored.to_owned(),
        }
    }

    /// Not every type can be cast to JSON, so what holds others is taken apart.
    fn json(&self, stored: &str, depth: usize) -> String {
        let (parts, item) = (self.parts(), format!("e{depth}"));
        let castable = match (self.raw_type.as_str(), &parts[..]) {
            ("json", _) => return stored.to_owned(),
            ("array", [(_, items)]) => format!("transform({stored}, {item} -> {})", items.json(&item, depth + 1)),
            ("map", [(_, keys), (_, values)]) => {
                let key = format!("CAST({} AS varchar)", keys.value(&format!("{item}[1]"), depth + 1));
                let value = values.json(&format!("{item}[2]"), depth + 1);
                format!("map_from_entries(transform(map_entries({stored}), {item} -> ROW({key}, {value})))")
            }
            ("row", _) => {
                let field = |(place, (name, part)): (usize, &(String, &Self))| {
                    format!("ROW({}, {})", sql::text(name), part.json(&format!("{stored}[{}]", place + 1), depth + 1))
                };
                let fields: Vec<String> = parts.iter().enumerate().map(field).collect();
                format!("IF({stored} IS NOT NULL, map_from_entries({}))", sql::array(&fields, ""))
            }
            ("boolean", _) => stored.to_owned(),
            // Equal numbers must be spelled alike whatever their types, and a double of 1e7 or more has an exponent.
            ("real" | "double" | "decimal", _) if self.number(0) <= Some(15) => {
                let is_whole = format!("{item} = floor({item}) AND abs({item}) < 9e18");
                let spelled = format!("IF({is_whole}, CAST(CAST({item} AS bigint) AS json), CAST({item} AS json))");
                let double =
                    if self.raw_type == "real" { sql::shortest(stored) } else { format!("CAST({stored} AS double)") };
                return sql::with(&item, &double, &spelled);
            }
            _ => self.value(stored, depth),
        };
        format!("CAST({castable} AS json)")
    }
}
