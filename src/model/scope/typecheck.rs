//! Refuses a filter that compares values of different kinds, which would quietly keep the wrong rows.

use super::condition::Test;
use super::filter::Filter;
use super::operand::{ColumnName, Constant, Operand};
use crate::error::{Error, Result};
use crate::model::Stray;
use crate::model::value::time::{self, Pattern};
use crate::model::value::{Family, LogicalType};
use crate::text::{grouped, quoted};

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

    /// For a column that no schema declares, and that reads as text. It may be meant to hold dates or numbers, and then
    /// comparing it with one byte by byte would keep the wrong rows. `strays` are the cells that make it text.
    pub(crate) fn check_text(&self, column: usize, strays: &[Stray]) -> Result<()> {
        for test in self.condition().tests() {
            let (constants, is_ordering) = match test {
                Test::Compare { left: Operand::Column(own), operator, right: Operand::Constant(constant) }
                    if *own == column =>
                {
                    (std::slice::from_ref(constant), !operator.is_equality())
                }
                Test::In { operand: Operand::Column(own), list, .. } if *own == column => (&list.constants[..], false),
                _ => continue,
            };
            for constant in constants {
                let family = constant.literal.likely_family();
                let stray = strays.iter().find(|stray| stray.family == family);
                let is_misleading = match family {
                    Family::Time => is_ordering || stray.is_some(),
                    // Codes with leading zeros are text by intent.
                    Family::Number => {
                        is_ordering && stray.is_some_and(|stray| !stray.text.bytes().all(|byte| byte.is_ascii_digit()))
                    }
                    Family::Null | Family::Bool | Family::Text => false,
                };
                if is_misleading {
                    return Err(reads_as_text(&self.columns()[column], family, stray));
                }
            }
        }
        Ok(())
    }
}

fn reads_as_text(column: &ColumnName, family: Family, stray: Option<&Stray>) -> Error {
    let reason = match stray {
        Some(stray) => format!("row {} holds {}", grouped(stray.row), quoted(&stray.text)),
        None => format!("its values are not all {} of one form", holdings(family)),
    };
    Error::usage(format_args!("{} reads as text, since {reason}", quoted(&column.name)))
        .at(&column.place)
        .advise("name a word that means missing with --null-values, or match the text with like")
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
