//! What a request may choose, as fields of a form or of a query. None of it is ever a path.

use super::failure::Failure;
use super::upload::Form;
use crate::text::{quoted, split_at_commas};
use crate::{DateOrder, DecimalMark, Options, ReadOptions, Rules, Version, acceptance_file};

pub(super) const CHOICES: [&str; 17] = [
    "current_version",
    "rules",
    "rules_file",
    "accepted",
    "key",
    "keys",
    "full",
    "update",
    "part",
    "all_parts",
    "delimiter",
    "encoding",
    "header_row",
    "date_order",
    "decimal_mark",
    "null_values",
    "format",
];

/// `version` is the old one's, unless the form has another.
pub(super) fn apply(form: &Form, version: Version, options: &mut Options) -> Result<(), Failure> {
    options.current_version = Some(form.choice("current_version").map_or(Ok(version), str::parse)?);
    options.rows.key = match form.choice("keys") {
        Some(list) => serde_json::from_str(list).map_err(|_| Failure::malformed("'keys' is a JSON array of names"))?,
        None => split_at_commas(form.choice("key").unwrap_or_default()),
    };
    options.rows.full = is_on(form, "full")?;
    if let Some(kind) = form.choice("update") {
        options.update = Some(kind.parse()?);
    }
    if let Some(rules) = rules(form)? {
        options.rules = rules;
    }
    if let Some(text) = form.choice("accepted") {
        // Here a mistake is told under the user's name for the file, and not under ours.
        acceptance_file::parse(text).map_err(|error| error.of(form.label("accepted")))?;
        options.accepted = Some(form.save("accepted.toml", text)?);
    }
    reading(form, &mut options.read)
}

pub(super) fn is_on(form: &Form, field: &str) -> Result<bool, Failure> {
    Ok(one_of(form, field, [("true", true), ("false", false)])?.unwrap_or(false))
}

/// A file counts even if it is empty, as on the command line. `rules` is a bundled name, or YAML.
fn rules(form: &Form) -> crate::Result<Option<Rules>> {
    if let Some(text) = form.text("rules_file") {
        return Rules::from_named_yaml(form.label("rules_file"), text).map(Some);
    }
    let Some(text) = form.choice("rules") else { return Ok(None) };
    let rules = if text.contains(':') { Rules::from_yaml(text) } else { Rules::bundled(text.trim()) };
    rules.map(Some).map_err(|error| error.of("rules"))
}

/// What the request leaves open stays as the server was started.
fn reading(form: &Form, read: &mut ReadOptions) -> Result<(), Failure> {
    // A space and a tab are delimiters too.
    if let Some(text) = form.text("delimiter").filter(|text| !text.is_empty()) {
        read.delimiter = Some(ReadOptions::parse_delimiter(text)?);
    }
    if let Some(name) = form.choice("encoding") {
        read.encoding = Some(name.trim().into());
    }
    if let Some(text) = form.choice("header_row") {
        let refusal = |_| Failure::malformed(format_args!("the header row is a number, and not {}", quoted(text)));
        read.header_row = Some(text.trim().parse().map_err(refusal)?);
    }
    let orders = [("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst)];
    read.date_order = one_of(form, "date_order", orders)?.or(read.date_order);
    let marks = [("point", DecimalMark::Point), ("comma", DecimalMark::Comma)];
    read.decimal_mark = one_of(form, "decimal_mark", marks)?.or(read.decimal_mark);
    if let Some(list) = form.choice("null_values") {
        read.null_values = Some(split_at_commas(list));
    }
    Ok(())
}

fn one_of<T>(form: &Form, field: &str, known: [(&str, T); 2]) -> Result<Option<T>, Failure> {
    let Some(text) = form.choice(field) else { return Ok(None) };
    let [first, second] = [known[0].0, known[1].0];
    match known.into_iter().find(|(name, _)| *name == text.trim()) {
        Some((_, value)) => Ok(Some(value)),
        None => Err(Failure::malformed(format_args!("'{field}' is {first} or {second}, and not {}", quoted(text)))),
    }
}
