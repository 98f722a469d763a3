//! The text of a draft, section by section.

use std::collections::BTreeSet;
use std::fmt::Write;

use indexmap::IndexSet;

use crate::text::string_literal;

pub(crate) struct Draft {
    pub text: String,
    /// Those that the targets need from the environment.
    pub variables: Vec<String>,
    names: BTreeSet<String>,
}

impl Draft {
    pub(super) fn new(opening: String) -> Self {
        Self { text: opening, variables: Vec::new(), names: BTreeSet::new() }
    }

    pub(super) fn with_targets(prod: &str, dev: &str) -> Self {
        let used = [prod, dev].into_iter().flat_map(|url| url.split("${").skip(1));
        let variables: IndexSet<_> = used.filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())).collect();
        let [prod, dev] = [prod, dev].map(string_literal);
        let remark = "# `datasemver diff prod:dev` compares these targets. Their variables come from the environment.";
        let opening = format!("{remark}\n[targets]\nprod = {prod}\ndev = {dev}\n");
        Self { variables: variables.into_iter().collect(), ..Self::new(opening) }
    }

    pub fn dataset_count(&self) -> usize {
        self.names.len()
    }

    /// Opens its section under the first free name, made so that TOML needs no quotes for it. Returns that name.
    pub(super) fn add_dataset(&mut self, wishes: &[&str]) -> String {
        let bare = |name: &&str| name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let last = wishes.last().map(bare).unwrap_or_default();
        let mut names = wishes.iter().map(bare).chain((2..).map(|number| format!("{last}_{number}")));
        let name = names.find(|name| !name.is_empty() && !self.names.contains(name)).unwrap_or_default();
        let _ = write!(self.text, "\n[datasets.{name}]\n");
        self.names.insert(name.clone());
        name
    }

    /// Opens the section of a table, which is named `table` only if its dataset cannot be.
    pub(super) fn add_table(&mut self, wishes: &[&str], table: &str) {
        if self.add_dataset(wishes) != table {
            self.set("table", table);
        }
    }

    pub(super) fn set(&mut self, setting: &str, value: &str) {
        let _ = writeln!(self.text, "{setting} = {}", string_literal(value));
    }

    pub(super) fn set_list(&mut self, setting: &str, values: &[String]) {
        if !values.is_empty() {
            let values: Vec<_> = values.iter().map(|value| string_literal(value)).collect();
            let _ = writeln!(self.text, "{setting} = [{}]", values.join(", "));
        }
    }

    pub(super) fn set_by_target(&mut self, setting: &str, values: &[(&str, &str)]) {
        let values: Vec<_> = values.iter().map(|(name, value)| format!("{name} = {}", string_literal(value))).collect();
        let _ = writeln!(self.text, "{setting} = {{ {} }}", values.join(", "));
    }

    pub(super) fn set_key(&mut self, columns: &[String]) {
        match columns {
            [column] => self.set("key", column),
            _ => self.set_list("key", columns),
        }
    }
}
