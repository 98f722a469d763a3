//! A YAML document of any shape, for the Open Data Contract Standard.
//!
//! Structs do not fit that standard: most of it is free-form, and a part that cannot be tested must be
//! kept whole, so that a change to it shows.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::values::{self, Scalar, WORDING, mistake};
use crate::error::{Error, Result};
use crate::settings::yaml::{self, Located};
use crate::text::quoted;

pub(super) type Node = Located<Value>;

#[derive(Debug, Default)]
pub(super) enum Value {
    #[default]
    Null,
    Scalar(String),
    /// A number or a flag, whose spelling serde drops. [`Node::parse`] makes each a `Scalar`.
    Unspelled,
    List(Vec<Node>),
    Map(Vec<(Scalar, Node)>),
}

impl Node {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let text = &yaml::without_tags(text);
        let mut root: Self = yaml::parse(text, &WORDING)?;
        root.restore_spelling(text);
        Ok(root)
    }

    fn restore_spelling(&mut self, text: &str) {
        match &mut self.value {
            Value::Null | Value::Scalar(_) => {}
            Value::Unspelled => {
                let written = text.get(self.span.clone()).unwrap_or_default();
                self.value = Value::Scalar(written.trim_matches(['"', '\'']).into());
            }
            Value::List(items) => {
                for item in items {
                    item.restore_spelling(text);
                }
            }
            Value::Map(entries) => {
                for (_, value) in entries {
                    value.restore_spelling(text);
                }
            }
        }
    }

    pub(super) fn error(&self, cause: impl fmt::Display) -> Error {
        mistake(self.line, cause)
    }

    fn expected(&self, wanted: &str) -> Error {
        let found = match &self.value {
            Value::Null | Value::Unspelled => "nothing".into(),
            Value::Scalar(text) => quoted(text),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "a mapping".into(),
        };
        self.error(format_args!("expected {wanted}, found {found}"))
    }

    pub(super) fn text(&self) -> Result<&str> {
        if let Value::Scalar(text) = &self.value { Ok(text) } else { Err(self.expected("a name")) }
    }

    pub(super) fn scalar(&self) -> Result<Scalar> {
        Ok(Scalar { value: self.text()?.into(), line: self.line, span: self.span.clone() })
    }

    pub(super) fn number(&self) -> Result<f64> {
        values::number(&self.scalar().map_err(|_| self.expected("a number"))?)
    }

    pub(super) fn flag(&self) -> Result<bool> {
        values::flag(&self.scalar().map_err(|_| self.expected("true or false"))?)
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// What a mapping holds under `key`, unless that is nothing.
    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        let entry = self.entries().ok()?.iter().find(|(name, _)| name.value == key);
        entry.map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// One line that is equal for equal content, however that was laid out or described.
    pub(super) fn to_flow(&self) -> String {
        match &self.value {
            Value::Null | Value::Unspelled => "null".into(),
            Value::Scalar(text) => format!("{text:?}"),
            Value::List(items) => format!("[{}]", items.iter().map(Self::to_flow).collect::<Vec<_>>().join(",")),
            Value::Map(entries) => {
                let meant = entries.iter().filter(|(key, _)| key.value != "description");
                let mut entries: Vec<_> =
                    meant.map(|(key, value)| format!("{:?}:{}", key.value, value.to_flow())).collect();
                entries.sort();
                format!("{{{}}}", entries.join(","))
            }
        }
    }

    /// Nothing reads as an empty list.
    pub(super) fn list(&self) -> Result<&[Node]> {
        match &self.value {
            Value::List(items) => Ok(items),
            Value::Null => Ok(&[]),
            _ => Err(self.expected("a list").advise("write [a, b], or one item on each line after a dash")),
        }
    }

    /// Nothing reads as an empty mapping.
    pub(super) fn entries(&self) -> Result<&[(Scalar, Node)]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            Value::Null => Ok(&[]),
            _ => Err(self.expected("a mapping").advise("write name: value")),
        }
    }

    /// The list under `key`, which is empty if there is no such key.
    pub(super) fn items(&self, key: &str) -> Result<&[Node]> {
        self.get(key).map_or(Ok(&[]), Self::list)
    }

    /// The text under `key`, if there is such a key.
    pub(super) fn text_of(&self, key: &str) -> Result<Option<&str>> {
        self.get(key).map(Self::text).transpose()
    }

    /// Whether the flag under `key` is there and true.
    pub(super) fn is_set(&self, key: &str) -> Result<bool> {
        self.get(key).map_or(Ok(false), Self::flag)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Scalar(text.into()))
    }

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<Value, E> {
        Ok(Value::Unspelled)
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<Value, E> {
        Ok(Value::Unspelled)
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<Value, E> {
        Ok(Value::Unspelled)
    }

    fn visit_i128<E: de::Error>(self, _: i128) -> Result<Value, E> {
        Ok(Value::Unspelled)
    }

    fn visit_u128<E: de::Error>(self, _: u128) -> Result<Value, E> {
        Ok(Value::Unspelled)
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<Value, E> {
        Ok(Value::Unspelled)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        Ok(Value::Map(entries))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_keep_their_spelling() {
        let root = Node::parse("é: [no, True, 007, &x 1.10, *x, 1_0, .inf, 1e999, 99999999999999999999, ~]").unwrap();
        let flow = r#"{"é":["no","True","007","1.10","1.10","1_0",".inf","1e999","99999999999999999999",null]}"#;
        assert_eq!(root.to_flow(), flow);
    }

    #[test]
    fn type_tags_change_no_value() {
        let root =
            Node::parse("[!!timestamp 2026-01-31, !!str 1.10, !!int 7, !!bool yes, !!binary aGk=, 2.50]").unwrap();
        assert_eq!(root.to_flow(), r#"["2026-01-31","1.10","7","yes","aGk=","2.50"]"#);
    }
}
