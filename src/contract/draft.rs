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
        let ranks =
            profile.columns.iter().enumerate().filter_map(|(place, column)| Some((key_rank(column, column)?, place)));
        let key = ranks.min().filter(|(rank, place)| *rank == 0 || *place == 0).map(|(_, place)| place);
        let states_nulls = profile.detail.format.is_server();
        let columns = profile.columns.iter().enumerate().map(|(place, column)| {
            let is_full = column.rows > 0 && column.nulls == Some(0);
            let is_measure = column.logical.family() == Family::Number && !is_named_like_an_id(&column.name);
            let is_finite = column
                .numbers
                .as_ref()
                .and_then(|numbers| numbers.grid.as_ref())
                .is_some_and(|grid| grid.infinite == 0);
            let is_key = key == Some(place);
            Proposal {
                column,
                data_type: match column.logical {
                    // JSON and CSV give digits beyond a double's as they are.
                    LogicalType::Float { .. } if column.typing != Typing::Declared => Some("numeric".into()),
                    _ => DataType::name_of(&column.logical),
                },
                is_required: is_key
                    || (column.nulls == Some(0) && column.required == Some(true))
                    || (is_full && !states_nulls),
                is_key,
                labels: labels(column).unwrap_or_default(),
                is_never_negative: is_measure
                    && !is_key
                    && is_finite
                    && column.range.is_some_and(|(least, _)| least >= 0.0),
            }
        });
        Self { table: table.into(), columns: columns.collect() }
    }

    pub fn to_native(&self) -> String {
        let mut text = format!("{PREFACE}table: {}\nversion: 1\ncolumns:\n", scalar(&self.table));
        for proposal in &self.columns {
            let fields = [
                Some(format!("name: {}", scalar(&proposal.column.name))),
                proposal.data_type.as_ref().map(|name| format!("type: {}", scalar(name))),
                Some(format!("nullable: {}", !proposal.is_required)),
                proposal.is_key.then(|| "primary_key: true".into()),
                proposal.label_list().map(|list| format!("accepted_values: {list}")),
                proposal.is_never_negative.then(|| r#"invariant: ">= 0""#.into()),
            ];
            let _ = writeln!(text, "  - {{{}}}", fields.into_iter().flatten().collect::<Vec<_>>().join(", "));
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
            let is_declared = proposal.column.typing == Typing::Declared;
            let fields = [
                logical_type(&proposal.column.logical).map(|name| format!("logicalType: {name}")),
                proposal
                    .data_type
                    .as_ref()
                    .filter(|_| is_declared)
                    .map(|name| format!("physicalType: {}", scalar(name))),
                proposal.is_required.then(|| "required: true".into()),
                proposal.is_key.then(|| "primaryKey: true".into()),
                proposal.is_never_negative.then(|| "logicalTypeOptions: {minimum: 0}".into()),
                proposal.label_list().map(|list| {
                    format!(
                        "quality:\n          - {{metric: invalidValues, arguments: {{validValues: {list}}}, mustBe: 0}}"
                    )
                }),
            ];
            text.extend(fields.into_iter().flatten().map(|field| format!("        {field}\n")));
        }
        text + "customProperties:\n  - {property: breakingChangesRequire, value: 14_days_notice}\n"
    }
}

const PREFACE: &str = "# Drafted from the data. Keep what you mean to promise, and remove the rest.\n";

impl Proposal<'_> {
    fn label_list(&self) -> Option<String> {
        let labels: Vec<_> = self.labels.iter().map(|label| scalar(label)).collect();
        (!labels.is_empty()).then(|| format!("[{}]", labels.join(", ")))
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
    is_closed_set.then_some(labels)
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
