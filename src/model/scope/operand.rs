//! What stands on either side of a comparison.

use crate::model::value::Family;
use crate::model::value::literal::Literal;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Operand {
    /// By its place among the columns that the filter names.
    Column(usize),
    Constant(Constant),
    Call(Function, Box<Operand>),
}

/// A column as a filter names it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ColumnName {
    pub name: String,
    /// Its name on the other side of a rename, which this version may have instead.
    pub other_name: Option<String>,
    /// Where it first stands in the filter, for errors.
    pub place: String,
}

/// A number, a boolean or a text. A text is read as whatever it is compared with, as in SQL.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Constant {
    pub literal: Literal,
    pub is_quoted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Function {
    Lower,
    Upper,
    Length,
    Abs,
    Year,
    Month,
    Day,
}

impl Operand {
    pub(super) fn move_column(&mut self, places: &[usize]) {
        match self {
            Self::Column(column) => *column = places[*column],
            Self::Constant(_) => {}
            Self::Call(_, argument) => argument.move_column(places),
        }
    }

    /// The place of the column that it reads.
    pub fn column(&self) -> Option<usize> {
        match self {
            Self::Column(column) => Some(*column),
            Self::Constant(_) => None,
            Self::Call(_, argument) => argument.column(),
        }
    }
}

impl ColumnName {
    /// Its place among `names`. Case is ignored where that leaves no doubt, as in SQL.
    pub fn find_in<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
        for wanted in std::iter::once(&self.name).chain(&self.other_name) {
            if let Some(exact) = names.clone().position(|name| name == wanted) {
                return Some(exact);
            }
        }
        let wanted = self.name.to_lowercase();
        let mut alike = names.enumerate().filter(|(_, name)| name.to_lowercase() == wanted);
        let (first, _) = alike.next()?;
        if alike.next().is_none() { Some(first) } else { None }
    }
}

impl Function {
    pub const ALL: [Self; 7] = [Self::Lower, Self::Upper, Self::Length, Self::Abs, Self::Year, Self::Month, Self::Day];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lower => "lower",
            Self::Upper => "upper",
            Self::Length => "length",
            Self::Abs => "abs",
            Self::Year => "year",
            Self::Month => "month",
            Self::Day => "day",
        }
    }

    /// `None` if it takes any value, as the text that spells it.
    pub fn takes(self) -> Option<Family> {
        match self {
            Self::Lower | Self::Upper | Self::Length => None,
            Self::Abs => Some(Family::Number),
            Self::Year | Self::Month | Self::Day => Some(Family::Time),
        }
    }

    pub fn gives(self) -> Family {
        match self {
            Self::Lower | Self::Upper => Family::Text,
            Self::Length | Self::Abs | Self::Year | Self::Month | Self::Day => Family::Number,
        }
    }
}
