//! How a text file writes its dates, in the words that profiles store and reports show.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::value::time::{Clock, DateOrder, Pattern, Spelling};

/// The layout of a date, without the order of day and month where the layout leaves no doubt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) enum DateSpelling {
    YearFirst { separator: char },
    YearLast { separator: char, short_year: bool, order: DateOrder },
    DayThenName { short_year: bool },
    NameThenDay { short_year: bool },
}

impl DateSpelling {
    pub const ISO: Self = Self::YearFirst { separator: '-' };

    /// The order of day and month, where both are numbers that could be taken for each other.
    pub fn order(self) -> Option<DateOrder> {
        match self {
            Self::YearLast { order, .. } => Some(order),
            _ => None,
        }
    }

    /// The same layout with the day first, to compare two layouts whatever their order.
    pub fn with_day_first(self) -> Self {
        match self {
            Self::YearLast { separator, short_year, .. } => {
                Self::YearLast { separator, short_year, order: DateOrder::DayFirst }
            }
            other => other,
        }
    }
}

/// What stands between the date and the time of day, in all the timestamps of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClockSeparator {
    Space,
    T,
    /// Some have the one, and some the other.
    Mixed,
}

impl ClockSeparator {
    pub fn admits(self, clock: Clock) -> bool {
        match self {
            Self::Space => !clock.follows_t,
            Self::T => clock.follows_t,
            Self::Mixed => true,
        }
    }

    /// The layout of a whole timestamp.
    pub fn after(self, date: DateSpelling) -> String {
        match self {
            Self::Space => format!("{date} hh:mm"),
            Self::T => format!("{date}Thh:mm"),
            Self::Mixed => format!("{date} hh:mm and {date}Thh:mm"),
        }
    }
}

impl From<Spelling> for DateSpelling {
    fn from(spelling: Spelling) -> Self {
        match spelling.pattern {
            Pattern::YearFirst { separator } => Self::YearFirst { separator: separator.into() },
            Pattern::YearLast { separator, short_year } => {
                Self::YearLast { separator: separator.into(), short_year, order: spelling.order }
            }
            Pattern::DayThenName { short_year } => Self::DayThenName { short_year },
            Pattern::NameThenDay { short_year } => Self::NameThenDay { short_year },
        }
    }
}

impl fmt::Display for DateSpelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let year = |short_year: bool| if short_year { "YY" } else { "YYYY" };
        match *self {
            Self::YearFirst { separator } => write!(f, "YYYY{separator}MM{separator}DD"),
            Self::YearLast { separator, short_year, order: DateOrder::DayFirst } => {
                write!(f, "DD{separator}MM{separator}{}", year(short_year))
            }
            Self::YearLast { separator, short_year, order: DateOrder::MonthFirst } => {
                write!(f, "MM{separator}DD{separator}{}", year(short_year))
            }
            Self::DayThenName { short_year } => write!(f, "DD Month {}", year(short_year)),
            Self::NameThenDay { short_year } => write!(f, "Month DD, {}", year(short_year)),
        }
    }
}

impl From<DateSpelling> for String {
    fn from(spelling: DateSpelling) -> Self {
        spelling.to_string()
    }
}

impl TryFrom<String> for DateSpelling {
    type Error = String;

    /// The spellings are few, so the one that is written this way is found by trying each.
    fn try_from(written: String) -> Result<Self, String> {
        let separator = written.chars().find(|letter| !letter.is_ascii_alphabetic()).unwrap_or('-');
        let short_year = !written.contains("YYYY");
        let candidates = [
            Self::YearFirst { separator },
            Self::YearLast { separator, short_year, order: DateOrder::DayFirst },
            Self::YearLast { separator, short_year, order: DateOrder::MonthFirst },
            Self::DayThenName { short_year },
            Self::NameThenDay { short_year },
        ];
        let found = candidates.into_iter().find(|candidate| candidate.to_string() == written);
        found.ok_or_else(|| format!("unknown spelling of dates {written:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stored_spelling_reads_back() {
        for written in ["YYYY-MM-DD", "YYYY/MM/DD", "DD.MM.YY", "MM/DD/YYYY", "DD Month YY", "Month DD, YYYY"] {
            assert_eq!(DateSpelling::try_from(written.to_owned()).unwrap().to_string(), written);
        }
        assert!(DateSpelling::try_from("DD-YYYY".to_owned()).is_err());
    }
}
