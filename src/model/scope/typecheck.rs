//! Refuses a filter that compares values of different kinds, which would quietly keep the wrong rows.

use super::condition::Test;
use super::filter::Filter;
use super::operand::{Constant, Operand};
use crate::error::{Error, Result};
use crate::model::value::time::{self, Pattern};
use crate::model::value::{Family, LogicalType};
use crate::text::quoted;

struct Checker<'a> {
    filter: &'a Filter,
    types: &'a [LogicalType],
}

impl Filter {
    /// `types` has one for each column that the filter names.
    pub(crate) fn check_types(&self, types: &[LogicalType]) -> Result<()> {
        let checker = Checker { filter: self, types };
        self.condition().tests().into_iter().try_for_each(|test| checker.check(test))
    }
}

impl Checker<'_> {
    fn check(&self, test: &Test) -> Result<()> {
        match test {
            Test::Compare { left, operator, right: Operand::Constant(constant) } => {
                self.check_constant(left, constant, operator.is_equality())
            }
            Test::Compare { left, right, .. } => match (self.family(left)?, self.family(right)?) {
                (Family::Null, _) | (_, Family::Null) => Ok(()),
                (left, right) if left == right => Ok(()),
                (_, family) => Err(self
                    .mismatch(left, &format!("cannot be compared with {}", holdings(family)))?
                    .advise("compare values of one kind")),
            },
            Test::In { operand, list, .. } => {
                list.constants.iter().try_for_each(|constant| self.check_constant(operand, constant, true))
            }
            Test::Matches { operand, .. } | Test::IsNull { operand, .. } => self.family(operand).map(|_| ()),
        }
    }

    fn check_constant(&self, operand: &Operand, constant: &Constant, is_equality: bool) -> Result<()> {
        let text = &constant.literal.text;
        let is_number = constant.literal.as_cell(Family::Number).is_some();
        // Whole numbers may be codes, and the other version's may have letters.
        let may_be_code = is_equality
            && matches!(operand, Operand::Column(column) if matches!(self.types[*column], LogicalType::Int { .. }));
        let hint = match self.family(operand)? {
            Family::Text if !constant.is_quoted => {
                format!("write {} in quotes; if the column should hold numbers, --null-values may help", quoted(text))
            }
            Family::Number if !is_number && !may_be_code => "write a number, such as 1250.5".into(),
            Family::Bool if !is_number => "write true or false".into(),
            Family::Time if !is_iso_time(constant) => "write a date as '2024-01-31' or '2024-01-31 18:30:00'".into(),
            _ => return Ok(()),
        };
        let shown = if constant.is_quoted { quoted(text) } else { text.clone() };
        Err(self.mismatch(operand, &format!("cannot be compared with {shown}"))?.advise(hint))
    }

    fn family(&self, operand: &Operand) -> Result<Family> {
        match operand {
            Operand::Column(column) => Ok(self.types[*column].family()),
            Operand::Constant(constant) if constant.is_quoted => Ok(Family::Text),
            Operand::Constant(_) => Ok(Family::Number),
            Operand::Call(function, argument) => {
                let given = self.family(argument)?;
                match function.takes() {
                    Some(wanted) if given != wanted && given != Family::Null => Err(self
                        .mismatch(argument, &format!("{}() takes {}", function.name(), holdings(wanted)))?
                        .advise("give it another column")),
                    _ => Ok(function.gives()),
                }
            }
        }
    }

    fn mismatch(&self, operand: &Operand, consequence: &str) -> Result<Error> {
        let holdings = holdings(self.family(operand)?);
        Ok(match operand {
            Operand::Column(column) => {
                let column = &self.filter.columns()[*column];
                Error::usage(format_args!("{} holds {holdings}, and {consequence}", quoted(&column.name)))
                    .at(&column.place)
            }
            Operand::Call(function, _) => {
                Error::usage(format_args!("{}() gives {holdings}, and {consequence}", function.name())).at("the filter")
            }
            Operand::Constant(constant) => {
                Error::usage(format_args!("{} is no column, and {consequence}", quoted(&constant.literal.text)))
                    .at("the filter")
            }
        })
    }
}

/// A date such as `03/01/2025` would mean different days to different readers.
fn is_iso_time(constant: &Constant) -> bool {
    let is_iso = time::parse(constant.literal.text.as_bytes()).is_some_and(|written| written.pattern == Pattern::ISO);
    is_iso && constant.literal.as_cell(Family::Time).is_some()
}

fn holdings(family: Family) -> &'static str {
    match family {
        Family::Null => "no values",
        Family::Bool => "booleans",
        Family::Number => "numbers",
        Family::Time => "dates or times",
        Family::Text => "text",
    }
}
