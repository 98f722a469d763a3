//! A first contract for some data. It promises only what that data meets.

use std::fmt::Write;

use super::DataType;
use crate::model::value::{Family, LogicalType, Typing};
use crate::model::{ColumnProfile, Profile, is_named_like_an_id, key_rank};

/// Labels become accepted values only if they are few, short, and each seen this often on average.
const MOST_LABELS: usize = 12;
const LONGEST_LABEL: usize = 40;
const ROWS_PER_LABEL: u64 = 10;

pub(crate) struct Draft<'a> {
    table: String,
    columns: Vec<Proposal<'a>>,
}

struct Proposal<'a> {
    column: &'a ColumnProfile,
    data_type: Option<String>,
    is_required: bool,
    is_key: bool,
    labels: Vec<&'a str>,
    is_never_negative: bool,
}

impl<'a> Draft<'a> {
    pub fn new(table: &str, profile: &'a Profile) -> Self {
        let key = likely_key(profile);
        let mut columns = Vec::new();
        for (place, column) in profile.columns.iter().enumerate() {
            let is_key = key == Some(place);
            columns.push(Proposal {
                column,
                data_type: type_name(column),
                is_required: is_key || is_required(column, profile),
                is_key,
                labels: labels(column).unwrap_or_default(),
                is_never_negative: !is_key && is_non_negative_measure(column),
            });
        }
        Self { table: table.into(), columns }
    }

    pub fn to_native(&self) -> String {
        let mut text = format!("{PREFACE}table: {}\nversion: 1\ncolumns:\n", scalar(&self.table));
        for proposal in &self.columns {
            let _ = writeln!(text, "  - {{{}}}", proposal.native_fields().join(", "));
        }
        if let Some(time) = self.columns.iter().find(|proposal| proposal.column.logical.family() == Family::Time) {
            let _ = writeln!(text, "# freshness: {{column: {}, max_lag_hours: 24}}", scalar(&time.column.name));
        }
        text + "breaking_changes_require: 14_days_notice\n"
    }

    pub fn to_odcs(&self) -> String {
        let table = scalar(&self.table);
        let mut text = format!(
            "{PREFACE}apiVersion: v3.1.0\nkind: DataContract\nid: {table}\nversion: 1.0.0\nstatus: draft\n\
             schema:\n  - name: {table}\n    properties:\n"
        );
        for proposal in &self.columns {
            let _ = writeln!(text, "      - name: {}", scalar(&proposal.column.name));
            for field in proposal.odcs_fields() {
                let _ = writeln!(text, "        {field}");
            }
        }
        text + "customProperties:\n  - {property: breakingChangesRequire, value: 14_days_notice}\n"
    }
}

const PREFACE: &str = "# Drafted from the data. Keep what you mean to promise, and remove the rest.\n";

/// The best candidate for a key, if it has the best rank there is or comes first in the table.
fn likely_key(profile: &Profile) -> Option<usize> {
    let candidates = profile.columns.iter().enumerate();
    let (rank, place) = candidates.filter_map(|(place, column)| Some((key_rank(column, column)?, place))).min()?;
    if rank == 0 || place == 0 { Some(place) } else { None }
}

fn type_name(column: &ColumnProfile) -> Option<String> {
    match column.logical {
        // JSON and CSV give digits beyond a double's as they are.
        LogicalType::Float { .. } if column.typing != Typing::Declared => Some("numeric".into()),
        _ => DataType::name_of(&column.logical),
    }
}

/// A database states which columns need a value. In a file, the rows have to show it.
fn is_required(column: &ColumnProfile, profile: &Profile) -> bool {
    let is_shown_by_rows = column.rows > 0 && !profile.detail.format.is_server();
    column.nulls == Some(0) && (column.required == Some(true) || is_shown_by_rows)
}

fn is_non_negative_measure(column: &ColumnProfile) -> bool {
    let is_measure = column.logical.family() == Family::Number && !is_named_like_an_id(&column.name);
    let grid = column.numbers.as_ref().and_then(|numbers| numbers.grid.as_ref());
    let is_finite = grid.is_some_and(|grid| grid.infinite == 0);
    is_measure && is_finite && column.range.is_some_and(|(least, _)| least >= 0.0)
}

impl Proposal<'_> {
    fn native_fields(&self) -> Vec<String> {
        let mut fields = vec![format!("name: {}", scalar(&self.column.name))];
        if let Some(name) = &self.data_type {
            fields.push(format!("type: {}", scalar(name)));
        }
        fields.push(format!("nullable: {}", !self.is_required));
        if self.is_key {
            fields.push("primary_key: true".into());
        }
        if let Some(list) = self.label_list() {
            fields.push(format!("accepted_values: {list}"));
        }
        if self.is_never_negative {
            fields.push(r#"invariant: ">= 0""#.into());
        }
        fields
    }

    /// The lines that follow the property's name.
    fn odcs_fields(&self) -> Vec<String> {
        let mut fields = Vec::new();
        if let Some(name) = logical_type(&self.column.logical) {
            fields.push(format!("logicalType: {name}"));
        }
        if let Some(name) = &self.data_type
            && self.column.typing == Typing::Declared
        {
            fields.push(format!("physicalType: {}", scalar(name)));
        }
        if self.is_required {
            fields.push("required: true".into());
        }
        if self.is_key {
            fields.push("primaryKey: true".into());
        }
        if self.is_never_negative {
            fields.push("logicalTypeOptions: {minimum: 0}".into());
        }
        if let Some(list) = self.label_list() {
            fields.push("quality:".into());
            fields.push(format!("  - {{metric: invalidValues, arguments: {{validValues: {list}}}, mustBe: 0}}"));
        }
        fields
    }

    fn label_list(&self) -> Option<String> {
        if self.labels.is_empty() {
            return None;
        }
        let labels: Vec<_> = self.labels.iter().map(|label| scalar(label)).collect();
        Some(format!("[{}]", labels.join(", ")))
    }
}

fn labels(column: &ColumnProfile) -> Option<Vec<&str>> {
    let counts = column.categories.as_ref().filter(|_| matches!(column.logical, LogicalType::String { .. }))?;
    let mut labels: Vec<_> = counts.top.iter().map(|(label, _)| label.as_str()).collect();
    labels.sort_unstable();
    let is_closed_set = counts.is_complete()
        && (2..=MOST_LABELS).contains(&labels.len())
        && labels.len() as u64 * ROWS_PER_LABEL <= column.values()
        && labels.iter().all(|label| label.len() <= LONGEST_LABEL);
    if is_closed_set { Some(labels) } else { None }
}

fn logical_type(logical: &LogicalType) -> Option<&'static str> {
    Some(match logical {
        LogicalType::Null => return None,
        LogicalType::Bool => "boolean",
        LogicalType::Int { .. } => "integer",
        LogicalType::Float { .. } | LogicalType::Decimal { .. } | LogicalType::Numeric => "number",
        LogicalType::Date => "date",
        LogicalType::Timestamp { .. } => "timestamp",
        LogicalType::Other(name) if name.starts_with("list") => "array",
        LogicalType::String { .. } | LogicalType::Other(_) => "string",
    })
}

/// In quotes, unless every YAML reader would take it for this text without them.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " _.-()/".contains(c))
        && !["null", "true", "false", "yes", "no", "on", "off", "y", "n"].contains(&text.to_lowercase().as_str());
    if is_plain { text.into() } else { crate::text::string_literal(text) }
}
