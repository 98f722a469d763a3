//! The SQL that turns a column's values into cells, and the columns of a row into an array of them.

use indexmap::IndexMap;

use super::column::ClusterColumn;
use super::sql::{self, SIGN};
use crate::model::value::{Family, LogicalType};

/// From here on, a double stands for more than one integer.
const WHOLE_DOUBLES: &str = "9007199254740992";

/// How a column's values are taken.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reading {
    Stated,
    /// A double that was cast from a single is taken as that single's shortest decimal.
    AsSingle,
    /// A text that spells a value of this family is that value. Any other stays as it is.
    Parsed(Family),
    /// The same, but a blank text and these words are null, as in a CSV.
    Untyped {
        family: Family,
        null_words: Vec<String>,
    },
}

/// Makes the cells of one column.
#[derive(Debug, Clone)]
pub(crate) struct CellSql {
    value: String,
    /// Of `value`.
    value_type: String,
    /// Gives the cell of a value `x`, or SQL's null.
    encoder: String,
}

impl CellSql {
    /// The texts that spell a number. With a zero in front, they are codes.
    pub const INTEGER: &str = "[-+]?(0|[1-9][0-9]*)";
    pub const NUMBER: &str = r"[-+]?(((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?|(?i:inf|infinity))";
    pub const DATE: &str = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
    pub const CLOCK: &str = r"[ T][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,9})?)?";
    pub const ZONE: &str = "(Z|[-+][0-9]{2}:[0-9]{2})";

    pub fn new(column: &ClusterColumn, reading: &Reading) -> Self {
        let (value_type, encoder) = match reading {
            Reading::Stated => stated(&column.logical),
            Reading::AsSingle => {
                let single = format!("IF(CAST(x AS real) = x, {}, x)", sql::shortest("CAST(x AS real)"));
                ("double".into(), sql::with("v", &single, &of_double("v")))
            }
            Reading::Parsed(family) => ("varchar".into(), parsed(*family)),
            Reading::Untyped { family, null_words } => {
                let words: Vec<String> =
                    std::iter::once("").chain(null_words.iter().map(String::as_str)).map(sql::text).collect();
                (
                    "varchar".into(),
                    format!("IF({} NOT IN ({}), {})", sql::trimmed("x"), words.join(", "), parsed(*family)),
                )
            }
        };
        Self { value: column.value.clone(), value_type, encoder }
    }

    /// For a column that a version lacks.
    pub fn null() -> Self {
        let (value_type, encoder) = stated(&LogicalType::STRING);
        Self { value: "CAST(NULL AS varchar)".into(), value_type, encoder }
    }

    /// An `array(varchar)`. Columns of one type share an encoder, so that the engine's limits on the length of a
    /// statement and of its compiled code are reached only at many hundreds of columns.
    pub fn row(columns: &[Self]) -> String {
        let mut groups: IndexMap<(&str, &str), Vec<usize>> = IndexMap::new();
        for (place, column) in columns.iter().enumerate() {
            groups.entry((&column.value_type, &column.encoder)).or_default().push(place);
        }
        let mut parts = Vec::new();
        for ((value_type, encoder), places) in &groups {
            let values: Vec<String> = places.iter().map(|place| columns[*place].value.clone()).collect();
            let values = format!("CAST({} AS array({value_type}))", sql::array(&values, value_type));
            parts.push(format!("transform({values},\n      x -> coalesce({encoder}, '0'))"));
        }
        let grouped = match &parts[..] {
            [] => sql::array(&[], "varchar"),
            [only] => only.clone(),
            _ => format!(
                "flatten({})",
                sql::array(&parts.iter().map(|part| format!("\n    {part}")).collect::<Vec<_>>(), "")
            ),
        };
        let order: Vec<usize> = groups.into_values().flatten().collect();
        if order.is_sorted() {
            return grouped;
        }
        let mut positions = vec![0; order.len()];
        for (position, place) in order.into_iter().enumerate() {
            positions[place] = position + 1;
        }
        let positions = sql::constant(&positions, "array(integer)");
        sql::with("grouped", &grouped, &format!("transform({positions}, i -> grouped[i])"))
    }
}

/// The type that the value is taken as, and its encoder.
fn stated(logical: &LogicalType) -> (String, String) {
    match logical {
        LogicalType::Bool | LogicalType::Int { .. } => ("bigint".into(), of_integer("x")),
        LogicalType::Float { bits: 32 } => ("real".into(), sql::with("v", &sql::shortest("x"), &of_double("v"))),
        LogicalType::Float { .. } | LogicalType::Decimal { precision: ..=15, .. } => ("double".into(), of_double("x")),
        LogicalType::Decimal { precision, scale } => {
            let decimal = format!("decimal({precision}, {scale})");
            let digits = r"regexp_replace(CAST(x AS varchar), '\.0+$|(\.[0-9]*[1-9])0+$', '$1')";
            let is_double = format!("TRY_CAST(v AS {decimal}) = x AND NOT {}", is_long_integer("v"));
            let cell = format!("{} || IF({is_double}, '', {digits})", sort_key_of("v"));
            (decimal, sql::with("v", "CAST(CAST(x AS varchar) AS double)", &cell))
        }
        LogicalType::Date => ("date".into(), of_time("date_diff('day', DATE '1970-01-01', x) * 86400", "'000000000'")),
        LogicalType::Timestamp { .. } => ("timestamp(9)".into(), of_timestamp("x")),
        LogicalType::Null | LogicalType::Numeric | LogicalType::String { .. } | LogicalType::Other(_) => {
            ("varchar".into(), "'3' || x".into())
        }
    }
}

fn sort_key_of(double: &str) -> String {
    // Adding zero turns -0 into 0.
    let bits = format!("from_big_endian_64(to_ieee754_64({double} + 0e0))");
    format!("'1' || to_hex(to_big_endian_64(bitwise_xor({bits}, IF({double} < 0, -1, {SIGN}))))")
}

fn is_long_integer(double: &str) -> String {
    format!("(abs({double}) >= {WHOLE_DOUBLES}e0 AND TRY_CAST({double} AS bigint) IS NOT NULL)")
}

fn of_integer(integer: &str) -> String {
    let is_short = format!("{integer} > -{WHOLE_DOUBLES} AND {integer} < {WHOLE_DOUBLES}");
    format!("{} || IF({is_short}, '', CAST({integer} AS varchar))", sort_key_of(&format!("CAST({integer} AS double)")))
}

/// NaN is null.
fn of_double(double: &str) -> String {
    let digits = format!("IF({}, CAST(CAST({double} AS bigint) AS varchar), '')", is_long_integer(double));
    format!("IF(NOT is_nan({double}), {} || {digits})", sort_key_of(double))
}

fn of_time(seconds: &str, nanos: &str) -> String {
    format!("'2' || to_hex(to_big_endian_64(bitwise_xor({seconds}, {SIGN}))) || {nanos}")
}

fn of_timestamp(time: &str) -> String {
    let seconds = format!("date_diff('second', TIMESTAMP '1970-01-01 00:00:00', date_trunc('second', {time}))");
    of_time(&seconds, &format!("substr(CAST({time} AS varchar), -9)"))
}

fn parsed(family: Family) -> String {
    let spells = |pattern: &str| format!("regexp_like(t, '^{pattern}$')");
    let value = match family {
        Family::Bool => sql::with("v", "CASE lower(t) WHEN 'true' THEN 1 WHEN 'false' THEN 0 END", &of_integer("v")),
        Family::Number => format!(
            "coalesce({}, {})",
            sql::with("v", &format!("IF({}, TRY_CAST(t AS bigint))", spells(CellSql::INTEGER)), &of_integer("v")),
            sql::with(
                "v",
                &format!(
                    "IF({}, TRY_CAST(regexp_replace(t, '(?i)inf.*', 'Infinity') AS double))",
                    spells(CellSql::NUMBER)
                ),
                &of_double("v")
            ),
        ),
        Family::Time => {
            let is_time = spells(&format!("{}({}{}?)?", CellSql::DATE, CellSql::CLOCK, CellSql::ZONE));
            let zoned = "TRY_CAST(replace(t, 'T', ' ') AS timestamp(9) with time zone)";
            sql::with(
                "v",
                &format!("IF({is_time}, CAST({zoned} AT TIME ZONE 'UTC' AS timestamp(9)))"),
                &of_timestamp("v"),
            )
        }
        Family::Null | Family::Text => return "'3' || x".into(),
    };
    format!("coalesce({}, '3' || x)", sql::with("t", &sql::trimmed("x"), &value))
}
