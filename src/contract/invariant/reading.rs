//! From the text of an invariant to its condition, in one form however it was written. It is never run as SQL.

use super::Invariant;
use super::condition::{AS_WRITTEN, FIRST_OTHER, NOW, VALUE};
use super::shorthand::{self, FORMS};
use crate::contract::{Contract, Field};
use crate::error::{Error, Result};
use crate::model::scope::{Condition, Operand, Test};
use crate::model::value::Family;

impl Invariant {
    pub(in crate::contract) fn parse(text: &str, own: &Field, contract: &Contract) -> Result<Self> {
        let sql = shorthand::expand(text, own, contract)?;
        // The parser's places are in the expanded text, which the user never saw.
        let (condition, columns) = Condition::parse_with_regex(&sql).map_err(|error| {
            let hint = error.hint().filter(|_| error.place().is_none());
            Error::usage(format_args!("in the invariant, {}", error.cause())).advise(hint.unwrap_or(FORMS))
        })?;
        let mut places = Vec::new();
        let mut others = Vec::new();
        for column in columns {
            if column.name == own.name {
                places.push(VALUE);
            } else if contract.field(&column.name).is_none() {
                places.push(NOW);
            } else {
                places.push(FIRST_OTHER + others.len());
                others.push(column.name);
            }
        }
        let invariant = Self::new(normalized(condition, &places), others);
        let types = Types { invariant: &invariant, own, contract };
        invariant.condition.tests().into_iter().try_for_each(|test| types.check(test))?;
        Ok(invariant)
    }
}

/// With each column in its place, the value on the left, and no `and` directly within an `and`.
fn normalized(condition: Condition, places: &[usize]) -> Condition {
    match condition {
        Condition::All(parts) => {
            let mut flat = Vec::new();
            for part in parts {
                match normalized(part, places) {
                    Condition::All(inner) => flat.extend(inner),
                    other => flat.push(other),
                }
            }
            Condition::All(flat)
        }
        Condition::Any(parts) => Condition::Any(parts.into_iter().map(|part| normalized(part, places)).collect()),
        Condition::Unknown => Condition::Unknown,
        Condition::Test(mut test) => {
            match &mut test {
                Test::Compare { left, operator, right } => {
                    place(left, places, false);
                    place(right, places, false);
                    if *right == Operand::Column(VALUE) {
                        std::mem::swap(left, right);
                        *operator = operator.mirrored();
                    }
                }
                Test::Matches { operand, .. } => place(operand, places, true),
                Test::In { operand, .. } | Test::IsNull { operand, .. } => place(operand, places, false),
            }
            Condition::Test(test)
        }
    }
}

fn place(operand: &mut Operand, places: &[usize], is_read_as_text: bool) {
    match operand {
        Operand::Column(column) if is_read_as_text && places[*column] == VALUE => *column = AS_WRITTEN,
        Operand::Column(column) => *column = places[*column],
        Operand::Call(function, argument) => place(argument, places, function.takes().is_none()),
        Operand::Constant(_) => {}
    }
}

/// Refuses what no row could meet, as far as the contract gives types.
struct Types<'a> {
    invariant: &'a Invariant,
    own: &'a Field,
    contract: &'a Contract,
}

impl Types<'_> {
    fn check(&self, test: &Test) -> Result<()> {
        match test {
            Test::Compare { left, right, .. } => self.check_pair(left, right),
            Test::In { operand, list, .. } => {
                list.constants.iter().try_for_each(|item| self.check_pair(operand, &Operand::Constant(item.clone())))
            }
            Test::Matches { operand, .. } | Test::IsNull { operand, .. } => self.family(operand).map(drop),
        }
    }

    fn check_pair(&self, left: &Operand, right: &Operand) -> Result<()> {
        let is_comparable = match (self.family(left)?, right) {
            (Some(family), Operand::Constant(constant)) => constant.literal.as_cell(family).is_some(),
            (family, _) => family.zip(self.family(right)?).is_none_or(|(left, right)| left == right),
        };
        if is_comparable {
            return Ok(());
        }
        let [left, right] = [left, right].map(|operand| self.invariant.operand_in_words(operand));
        Err(Error::usage(format_args!("in the invariant, {left} cannot be compared with {right}"))
            .advise("compare a column with a value or a column of its own type"))
    }

    fn family(&self, operand: &Operand) -> Result<Option<Family>> {
        Ok(match operand {
            Operand::Constant(_) => None,
            Operand::Column(VALUE | AS_WRITTEN) => self.own.family(),
            Operand::Column(NOW) => Some(Family::Time),
            Operand::Column(other) => {
                self.contract.field(&self.invariant.other_columns[other - FIRST_OTHER]).and_then(Field::family)
            }
            Operand::Call(function, argument) => {
                if self.family(argument)?.zip(function.takes()).is_some_and(|(given, taken)| given != taken) {
                    let argument = self.invariant.operand_in_words(argument);
                    let cause = format!("in the invariant, {}() cannot take {argument}", function.name());
                    return Err(Error::usage(cause).advise("give it a column of another type"));
                }
                Some(function.gives())
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::DataType;

    fn parse(text: &str) -> Result<Invariant> {
        let mut contract = Contract::default();
        for (name, of) in [
            ("total", "bigint"),
            ("list price", "numeric"),
            ("status", "text"),
            ("cost(eur)", "int"),
            ("or", "int"),
            ("at", "date"),
        ] {
            contract.places.insert(name.into(), contract.columns.len());
            contract.columns.push(Field { name: name.into(), data_type: DataType::parse(of).ok() });
        }
        Invariant::parse(text, &contract.columns[0], &contract)
    }

    #[test]
    fn every_spelling_of_a_range_is_the_same() {
        for text in [">=0 AND <=9", "between 0 and 9", "0 <= total <= 9", "value >= 0 and 9 >= total", "not (<0 or >9)"]
        {
            assert_eq!(parse(text).unwrap().to_string(), "value >= 0 and value <= 9");
        }
    }

    #[test]
    fn the_shorthand_is_written_out() {
        for (text, printed) in [
            (r#"<= "list price" and ~ 'it''s'"#, "value <= list price and value matches 'it's'"),
            (r"matches ^(1|2)\d{1,3}$ and LENGTH(Total) == 2", r"value matches '^(1|2)\d{1,3}$' and length = 2"),
            ("cost(eur) >= value and < or or = 1.50", "(value <= cost(eur) and value < or) or value = 1.50"),
            (
                "(2020-01-01 <= at < now()) and at != date '2021-01-01'",
                "at >= 2020-01-01 and at < now and at != 2021-01-01",
            ),
            ("not 0 < value < 9", "value <= 0 or value >= 9"),
            (
                "not in (1,-2) and (is not null or lower(status) like 'a%')",
                "value not in (1, -2) and (value is not null or lower(status) like 'a%')",
            ),
            ("status not matches 'x' or not between 1 and 2", "status not matches 'x' or (value < 1 or value > 2)"),
        ] {
            assert_eq!(parse(text).unwrap().to_string(), printed);
        }
    }

    #[test]
    fn sql_and_nonsense_are_refused() {
        for text in [
            "",
            "!",
            "é",
            ">= 0; DROP TABLE t",
            "> 0 or",
            "> 'abc'",
            "> status",
            "1 < 2",
            "matches '('",
            "> 'x",
            "(> 0",
            "in (1, 'a')",
            "year(total) = 1",
            "abs(",
            "> 0 -- and < 9",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
        assert_eq!(parse("< totl").unwrap_err().hint(), Some("did you mean 'total'?"));
    }

    #[test]
    fn a_tighter_condition_implies_a_looser_one() {
        let implies = |strong, weak| parse(strong).unwrap().implies(&parse(weak).unwrap(), Some(Family::Number));
        for (strong, weak) in [
            ("> 0", ">= 0"),
            (">= 10", ">= 9"),
            ("between 1 and 5", "< 6"),
            ("= 3", "!= 4"),
            ("> 0", "> 0 or = -1"),
            ("< 0 or > 9", "< 1 or > 5"),
            ("in (1, 2)", "in (3, 2, 1.0)"),
            ("in (1, 2)", "between 1 and 2"),
            ("= 1 or = 2", "in (1, 2, 3)"),
            ("not in (1, 2)", "!= 1"),
            ("> 2", "not in (1, 2)"),
            ("< or and < cost(eur)", "<= cost(eur)"),
            ("is not null and > 0", "> 0"),
        ] {
            assert!(implies(strong, weak) && !implies(weak, strong), "{strong}");
        }
        // Where the value is null, only the second is put to the row.
        assert!(!implies("or > 0", "or > 0 or status is null"));
    }
}
