//! Writes a filter's condition as SQL that is true of every row that the filter keeps, and of as few others as can be proven.

use super::column::{Kind, Testable};
use super::computed::{are_comparable, computed, is_common_regex};
use super::constant::{Place, is_plain, place};
use super::dialect::{Dialect, characters};
use crate::model::scope::{Condition, Constant, Function, Operand, Operator, Test, TextPattern};
use crate::model::value::literal::Literal;
use crate::model::value::{Cell, Family};

/// In bytes. SQLite refuses a much longer one.
const LONGEST_PATTERN: usize = 10_000;

/// A condition in SQL.
pub(in crate::source::database) struct Clause {
    /// `None` is true of every row.
    sql: Option<String>,
    /// It is true of no row that the filter drops, so the database can count for us.
    pub is_exact: bool,
}

/// `columns` has one for each that the filter names: `None` if nothing can be asked about it.
pub(in crate::source::database) fn clause_for(
    condition: &Condition,
    columns: &[Option<Testable>],
    dialect: Dialect,
) -> Clause {
    let each = |parts: &[Condition]| parts.iter().map(|part| clause_for(part, columns, dialect)).collect();
    match condition {
        Condition::All(parts) => Clause::all(each(parts)),
        Condition::Any(parts) => Clause::any(each(parts)),
        Condition::Unknown => Clause::no_row(),
        Condition::Test(test) => clause_for_test(test, columns, dialect).unwrap_or(Clause::UNSENT),
    }
}

impl Clause {
    pub const EVERY_ROW: Self = Self { sql: None, is_exact: true };
    /// For a test that the database cannot be trusted with.
    pub const UNSENT: Self = Self { sql: None, is_exact: false };

    pub fn no_row() -> Self {
        Self::exact("1 = 0".into())
    }

    fn exact(sql: String) -> Self {
        Self { sql: Some(sql), is_exact: true }
    }

    fn loose(sql: String) -> Self {
        Self { sql: Some(sql), is_exact: false }
    }

    fn all(parts: Vec<Self>) -> Self {
        let is_exact = parts.iter().all(|part| part.is_exact);
        let parts: Vec<String> = parts.into_iter().filter_map(|part| part.sql).collect();
        Self { sql: joined(parts, " AND "), is_exact }
    }

    fn any(parts: Vec<Self>) -> Self {
        let is_exact = parts.iter().all(|part| part.is_exact);
        match parts.into_iter().map(|part| part.sql).collect::<Option<Vec<String>>>() {
            Some(parts) if parts.is_empty() => Self::no_row(),
            Some(parts) => Self { sql: joined(parts, " OR "), is_exact },
            None => Self { sql: None, is_exact },
        }
    }

    pub fn is_of_no_row(&self) -> bool {
        self.sql == Self::no_row().sql
    }

    pub fn sql(&self) -> &str {
        self.sql.as_deref().unwrap_or("TRUE")
    }

    /// What follows the table in a query: nothing, or a space and `WHERE …`.
    pub fn after_table(&self) -> String {
        self.sql.as_ref().map_or(String::new(), |sql| format!(" WHERE {sql}"))
    }
}

fn joined(mut parts: Vec<String>, joint: &str) -> Option<String> {
    if parts.len() <= 1 { parts.pop() } else { Some(format!("({})", parts.join(joint))) }
}

fn clause_for_test(test: &Test, columns: &[Option<Testable>], dialect: Dialect) -> Option<Clause> {
    let testable = |operand: &Operand| computed(operand, columns, dialect);
    let mut tested = Vec::new();
    let mut on = |operand: &Operand, write: &dyn Fn(Writer<'_>) -> Option<Clause>| {
        let column = testable(operand)?;
        let clause = write(Writer { column: &column, dialect });
        tested.push(column);
        clause
    };
    let clause = match test {
        Test::IsNull { operand, negated: false } => return Some(Clause::exact(testable(operand)?.is_null())),
        Test::IsNull { operand, negated: true } => on(operand, &|writer| Some(writer.has_value()))?,
        Test::Compare { left: Operand::Call(Function::Year, time), operator, right: Operand::Constant(year) }
            if dialect != Dialect::Trino =>
        {
            on(time, &|writer| writer.compare_year(*operator, &year.literal))?
        }
        Test::Compare { left, operator, right: Operand::Constant(constant) } => {
            on(left, &|writer| writer.compare(*operator, &constant.literal))?
        }
        Test::Compare { left, operator, right } => {
            let other = testable(right)?;
            let clause = on(left, &|writer| writer.compare_with(*operator, &other))?;
            tested.push(other);
            clause
        }
        Test::In { operand, list, negated } => on(operand, &|writer| writer.is_in(&list.constants, *negated))?,
        Test::Matches { operand, pattern, negated } => on(operand, &|writer| writer.matches(pattern, *negated))?,
    };
    let mut parts = vec![clause];
    for read_as_null in tested.iter().filter_map(|column| column.read_as_null.as_ref()) {
        parts.push(Clause::exact(format!("NOT ({read_as_null})")));
    }
    Some(Clause::all(parts))
}

/// Writes the tests of one column. `None` is a test that cannot be sent.
#[derive(Clone, Copy)]
struct Writer<'a> {
    column: &'a Testable,
    dialect: Dialect,
}

impl Writer<'_> {
    fn has_value(self) -> Clause {
        Clause::exact(format!("{} IS NOT NULL", self.column.sql))
    }

    fn compare(self, operator: Operator, literal: &Literal) -> Option<Clause> {
        let column = &self.column.sql;
        let is_lower_bound = matches!(operator, Operator::Greater | Operator::AtLeast);
        Some(match (place(literal, self.column.kind, self.dialect)?, operator) {
            (Place::At(value), _) if let Kind::Text(index) = self.column.kind => {
                let test = format!("{} {value}", symbol(operator));
                let clause = self.on_text(&test, operator == Operator::Equal && index.takes(&literal.text));
                if operator.is_equality() { clause } else { self.or_in_hexadecimal(clause) }
            }
            (Place::At(value), _) => Clause::exact(format!("{column} {} {value}", symbol(operator))),
            (Place::After(_), Operator::Equal) => Clause::no_row(),
            (Place::After(_), Operator::Unequal) => self.has_value(),
            (Place::After(value), _) if is_lower_bound => Clause::exact(format!("{column} > {value}")),
            (Place::After(value), _) => Clause::exact(format!("{column} <= {value}")),
            (Place::Near { low, high }, Operator::Equal) => Clause::loose(format!("{column} BETWEEN {low} AND {high}")),
            (Place::Near { .. }, Operator::Unequal) => return None,
            (Place::Near { low, .. }, _) if is_lower_bound => Clause::loose(format!("{column} >= {low}")),
            (Place::Near { high, .. }, _) => Clause::loose(format!("{column} <= {high}")),
        })
    }

    fn compare_with(self, operator: Operator, other: &Testable) -> Option<Clause> {
        let sql = format!("{} {} {}", self.column.sql, symbol(operator), other.sql);
        are_comparable(self.column.kind, other.kind, self.dialect).then(|| Clause::exact(sql))
    }

    /// As a range of times, which an index can serve.
    fn compare_year(self, operator: Operator, year: &Literal) -> Option<Clause> {
        let Cell::Int(year @ 1..=9998) = year.as_cell(Family::Number)? else { return None };
        let from = |year: i64| self.compare(Operator::AtLeast, &Literal::new(&format!("{year:04}-01-01")));
        let before = |year: i64| self.compare(Operator::Less, &Literal::new(&format!("{year:04}-01-01")));
        let clause = match operator {
            Operator::Less => before(year)?,
            Operator::AtMost => before(year + 1)?,
            Operator::Equal => Clause::all(vec![from(year)?, before(year + 1)?]),
            Operator::Unequal => Clause::any(vec![before(year)?, from(year + 1)?]),
            Operator::AtLeast => from(year)?,
            Operator::Greater => from(year + 1)?,
        };
        // A time at the far ends of the calendar has no year here.
        Some(Clause { is_exact: clause.is_exact && operator == Operator::Equal, ..clause })
    }

    fn is_in(self, constants: &[Constant], negated: bool) -> Option<Clause> {
        let mut values = Vec::new();
        for constant in constants {
            match place(&constant.literal, self.column.kind, self.dialect)? {
                Place::At(value) => values.push(value),
                Place::After(_) => {}
                Place::Near { .. } => return None,
            }
        }
        if values.is_empty() {
            return Some(if negated { self.has_value() } else { Clause::no_row() });
        }
        let test = format!("{}IN ({})", if negated { "NOT " } else { "" }, values.join(", "));
        Some(match self.column.kind {
            Kind::Text(index) => {
                self.on_text(&test, !negated && constants.iter().all(|constant| index.takes(&constant.literal.text)))
            }
            _ => Clause::exact(format!("{} {test}", self.column.sql)),
        })
    }

    /// The test of the bytes decides. That of the column as it stands only lets an index serve.
    fn on_text(self, test: &str, may_use_index: bool) -> Clause {
        let exact = Clause::exact(format!("{} {test}", self.dialect.as_bytes(&self.column.sql)));
        if !may_use_index {
            return exact;
        }
        Clause::all(vec![Clause::exact(format!("{} {test}", self.column.sql)), exact])
    }

    /// Databases differ on which letters are the same but for their case, so `ilike` is sent only to Trino.
    fn matches(self, pattern: &TextPattern, negated: bool) -> Option<Clause> {
        let Kind::Text(index) = self.column.kind else { return None };
        if self.dialect == Dialect::Trino && (pattern.is_regex || pattern.ignores_case) {
            return self.matches_on_trino(pattern, negated);
        }
        if pattern.ignores_case || !is_plain(&pattern.text) || pattern.text.len() > LONGEST_PATTERN {
            return None;
        }
        let exact = self.dialect.matches(&self.column.sql, pattern);
        if negated {
            return Some(self.or_in_hexadecimal(Clause::exact(format!("NOT ({exact})"))));
        }
        let mut parts = vec![Clause::exact(exact)];
        // The others find an index from the exact test.
        if self.dialect == Dialect::MySql && index.takes(&pattern.text) {
            parts.insert(0, Clause::exact(self.dialect.like(&self.column.sql, pattern)));
        }
        let clause = Clause::all(parts);
        let has_prefix = characters(pattern).first().is_some_and(|(first, is_wildcard)| !is_wildcard && *first != '\\');
        // A text with a zero byte may have the prefix, and not be read with it.
        let is_exact = self.dialect != Dialect::MySql;
        Some(if has_prefix { Clause { is_exact, ..clause } } else { self.or_in_hexadecimal(clause) })
    }

    fn matches_on_trino(self, pattern: &TextPattern, negated: bool) -> Option<Clause> {
        let column = &self.column.sql;
        if pattern.is_regex {
            // Its regular expressions agree with ours on printable ASCII, so it can clear only such a text.
            let regex = self.dialect.text(&pattern.text);
            let is_cleared = format!("regexp_like({column}, {regex}) AND NOT regexp_like({column}, '[^ -~]')");
            return (negated && is_common_regex(&pattern.text)).then(|| Clause::loose(format!("NOT ({is_cleared})")));
        }
        let escape = pattern.escape.and_then(|escape| escape.to_lowercase().next());
        let lowered = TextPattern::like(&pattern.text.to_lowercase(), escape, false).ok()?;
        let like = self.dialect.like(&format!("lower({column})"), &lowered);
        Some(Clause::exact(if negated { format!("NOT ({like})") } else { like }))
    }

    /// MySQL's text may hold a zero byte. It is then read in hexadecimal, which sorts and matches otherwise.
    fn or_in_hexadecimal(self, clause: Clause) -> Clause {
        if self.dialect != Dialect::MySql {
            return clause;
        }
        let has_zero_byte = format!("INSTR({}, X'00') > 0", self.dialect.as_bytes(&self.column.sql));
        Clause::any(vec![clause, Clause::loose(has_zero_byte)])
    }
}

fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Less => "<",
        Operator::AtMost => "<=",
        Operator::Equal => "=",
        Operator::Unequal => "<>",
        Operator::AtLeast => ">=",
        Operator::Greater => ">",
    }
}
