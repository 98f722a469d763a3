//! The tables of a standard contract, and the ways in which its other parts point at them and at their columns.

use super::node::Node;
use crate::contract::clause::TableName;
use crate::error::Result;
use crate::text::{quoted, suggestion};

pub(super) struct Tables<'a> {
    pub objects: &'a [Node],
    /// Of each object.
    pub names: Vec<TableName>,
}

/// What a service level is on.
pub(super) struct Element<'a> {
    /// The table's place.
    pub table: usize,
    pub column: Option<&'a str>,
}

pub(super) fn name(element: &Node) -> Result<&str> {
    match element.get("name") {
        Some(name) => name.text(),
        None => Err(element.error("this element has no name").advise("add name: …")),
    }
}

pub(super) fn physical_name(element: &Node) -> Result<&str> {
    match element.get("physicalName") {
        Some(physical) => physical.text(),
        None => name(element),
    }
}

/// The property of `object` that has `text` under one of `keys`.
fn property_with<'a>(object: &'a Node, keys: &[&str], text: &str) -> Option<&'a Node> {
    let properties = object.items("properties").ok()?;
    keys.iter().find_map(|key| properties.iter().find(|property| has(property, key, text)))
}

fn has(node: &Node, key: &str, text: &str) -> bool {
    node.text_of(key).is_ok_and(|own| own == Some(text))
}

impl<'a> Tables<'a> {
    pub fn of(root: &'a Node) -> Result<Self> {
        let objects = root.items("schema")?;
        if objects.is_empty() {
            let error = root.error("this contract has no schema");
            return Err(error.advise("`datasemver contract init --odcs DATA` drafts one"));
        }
        let mut names = Vec::new();
        for object in objects {
            names.push(TableName { logical: name(object)?.into(), physical: physical_name(object)?.into() });
        }
        Ok(Self { objects, names })
    }

    fn place(&self, wanted: &str) -> Option<usize> {
        let by_name = self.names.iter().position(|name| name.logical == wanted);
        by_name.or_else(|| self.names.iter().position(|name| name.physical == wanted))
    }

    /// `at` is where the name is written.
    pub fn known_place(&self, wanted: &str, at: &Node) -> Result<usize> {
        self.place(wanted).ok_or_else(|| {
            let names: Vec<_> = self.names.iter().map(|name| name.logical.as_str()).collect();
            at.error(format_args!("this contract has no table {}", quoted(wanted))).advise(suggestion(wanted, &names))
        })
    }

    /// The table and the column at one end of a relationship, written `table.column` or `schema/ID/properties/ID`.
    /// A column of this file is given by its physical name.
    pub fn link_end<'n>(&'n self, link: &'n Node, key: &str) -> Option<(&'n str, &'n str)> {
        let written = link.get(key)?.text().ok()?;
        if let ["schema", table, "properties", column] =
            written.trim_start_matches('/').split('/').collect::<Vec<_>>()[..]
        {
            let object = self.objects.iter().find(|object| has(object, "id", table))?;
            return Some((name(object).ok()?, physical_name(property_with(object, &["id"], column)?).ok()?));
        }
        if written.contains(['/', '#']) {
            return None;
        }
        let (table, column) = written.rsplit_once('.')?;
        let property = self.place(table).and_then(|place| property_with(&self.objects[place], &["name"], column));
        Some((table, property.and_then(|property| physical_name(property).ok()).unwrap_or(column)))
    }

    /// What a service level's `element` names: a list of `table.column`, in which either part may be left out.
    pub fn elements<'n>(&self, written: &'n Node) -> Result<Vec<Element<'n>>> {
        let mut elements = Vec::new();
        for text in written.text()?.split(',').map(str::trim) {
            elements.extend(self.element(text, written)?);
        }
        Ok(elements)
    }

    fn element<'n>(&self, text: &'n str, at: &Node) -> Result<Vec<Element<'n>>> {
        // A physical name may hold dots, and so may a nested column's.
        for (dot, _) in text.rmatch_indices('.') {
            if let Some(table) = self.place(&text[..dot]) {
                return Ok(vec![Element { table, column: Some(&text[dot + 1..]) }]);
            }
        }
        let outermost = text.split('.').next().unwrap_or(text);
        let mut owners = Vec::new();
        for (table, object) in self.objects.iter().enumerate() {
            if property_with(object, &["name", "physicalName"], outermost).is_some() {
                owners.push(Element { table, column: Some(text) });
            }
        }
        if !owners.is_empty() {
            return Ok(owners);
        }
        if self.objects.len() == 1 && self.place(text).is_none() {
            // With one table, there is no other that could be meant.
            return Ok(vec![Element { table: 0, column: Some(text.split_once('.').map_or(text, |(_, rest)| rest)) }]);
        }
        let table = self.known_place(text.rsplit_once('.').map_or(text, |(table, _)| table), at);
        Ok(vec![Element { table: self.place(text).map_or(table, Ok)?, column: None }])
    }
}
