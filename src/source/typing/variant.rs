//! One way to read a column: its type, how each cell is parsed, and what a null word means in it.

use crate::model::value::number::DecimalMark;
use crate::model::value::time::{DateOrder, Pattern, Spelling};
use crate::model::value::{LogicalType, Typing};
use crate::model::{ClockSeparator, Notation};

/// How a cell of text is parsed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Null,
    Bool,
    /// `t` and `f`.
    BoolLetter,
    /// With a mark, digits may be grouped.
    Int {
        marked: Option<DecimalMark>,
    },
    /// With `exact`, the digits that a double does not hold are kept beside it.
    Float {
        marked: Option<DecimalMark>,
        exact: bool,
    },
    Time(TimeReading),
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct TimeReading {
    pub spelling: Spelling,
    pub nanos_per_tick: i64,
    /// What comes before a time of day. `None` if no cell may have one.
    pub clock: Option<ClockSeparator>,
    pub zoned: bool,
}

/// What to do with a word that can mean null.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum OnWord {
    Keep,
    Null,
    /// The opening rows had none, and what it means depends on the whole column.
    Reconsider,
}

/// One way to read a column.
#[derive(Debug, Clone)]
pub(crate) struct Variant {
    pub logical: LogicalType,
    pub typing: Typing,
    /// How its dates are written, where that is the source's own doing.
    pub spelling: Option<Spelling>,
    /// Its dates fit either order, and no option chose one.
    pub order_assumed: bool,
    /// What is written beside its numbers.
    pub written: Notation,
    pub(super) reading: Reading,
    /// Its numbers must be taken out of their dress, and a mark among them is a null.
    pub(super) is_dressed: bool,
    pub(super) on_word: OnWord,
    /// As `on_word`, for `NA` alone.
    pub(super) on_not_available: OnWord,
    /// As `on_word`, for a text that is empty or all spaces. `None` where that is not told from a null.
    pub(super) on_empty: Option<OnWord>,
}

impl Variant {
    pub(super) fn new(logical: LogicalType, typing: Typing, reading: Reading, on_word: OnWord) -> Self {
        Self {
            logical,
            typing,
            spelling: None,
            order_assumed: false,
            written: Notation::default(),
            reading,
            is_dressed: false,
            on_word,
            on_not_available: on_word,
            on_empty: None,
        }
    }

    pub(super) fn inferred(logical: LogicalType, reading: Reading) -> Self {
        Self::new(logical, Typing::Inferred, reading, OnWord::Null)
    }

    /// For a column whose type a schema states. Databases deliver such columns as text.
    pub(super) fn declared(logical: &LogicalType, nanos_per_tick: i64) -> Self {
        let float = |exact| Reading::Float { marked: None, exact };
        let spelling = Spelling { pattern: Pattern::ISO, order: DateOrder::MonthFirst };
        let time = |clock, zoned| Reading::Time(TimeReading { spelling, nanos_per_tick, clock, zoned });
        let reading = match logical {
            LogicalType::Null => Reading::Null,
            LogicalType::Bool => Reading::Bool,
            LogicalType::Int { bits, signed } if u16::from(*bits) + u16::from(!signed) <= 64 => {
                Reading::Int { marked: None }
            }
            LogicalType::Float { .. } => float(false),
            LogicalType::Decimal { precision, scale } => float(*precision > 15 || *scale < 0),
            LogicalType::Int { .. } | LogicalType::Numeric => float(true),
            LogicalType::Date => time(None, false),
            LogicalType::Timestamp { zone } => time(Some(ClockSeparator::Mixed), zone.is_some()),
            LogicalType::String { .. } | LogicalType::Other(_) => Reading::Text,
        };
        let on_word = if reading == Reading::Text { OnWord::Keep } else { OnWord::Null };
        Self::new(logical.clone(), Typing::Declared, reading, on_word)
    }

    /// As [`Self::declared`], where no survey has told whether there are empty texts.
    pub(in crate::source) fn as_stored(logical: &LogicalType, nanos_per_tick: i64) -> Self {
        let variant = Self::declared(logical, nanos_per_tick);
        Self { on_empty: Some(variant.on_word), ..variant }
    }

    /// The order of day and month, if its dates could have either and were not merely assumed to have this one.
    pub(in crate::source) fn proven_date_order(&self) -> Option<DateOrder> {
        let spelling = self.spelling.filter(|_| !self.order_assumed)?;
        matches!(spelling.pattern, Pattern::YearLast { .. }).then_some(spelling.order)
    }

    /// Has any null word restart the pass, with a survey of every row.
    pub(super) fn reconsider_null_words(&mut self) {
        self.on_word = OnWord::Reconsider;
        self.on_not_available = OnWord::Reconsider;
    }

    /// The same cells as text, where their type was only inferred from it. `NA` can be a code.
    pub fn as_written(&self, keeps_not_available: bool) -> Self {
        if self.typing == Typing::Declared {
            return self.clone();
        }
        let on_not_available = if keeps_not_available { OnWord::Keep } else { self.on_not_available };
        Self {
            logical: LogicalType::STRING,
            reading: Reading::Text,
            is_dressed: false,
            on_not_available,
            ..self.clone()
        }
    }

    /// Whether some of its numbers may differ only in digits that a double does not hold.
    pub fn is_exact(&self) -> bool {
        matches!(self.reading, Reading::Float { exact: true, .. })
    }

    /// The decimal mark of numbers that have a comma for one, or grouped digits.
    pub fn notation(&self) -> Option<DecimalMark> {
        match self.reading {
            Reading::Int { marked } | Reading::Float { marked, .. } => marked,
            _ => None,
        }
    }

    /// Whether its numbers or times are written as a program would write them.
    pub fn is_written_plainly(&self) -> bool {
        let has_plain_dates = !matches!(self.reading, Reading::Time(time) if time.spelling.pattern != Pattern::ISO);
        has_plain_dates && self.notation().is_none() && !self.is_dressed
    }

    pub fn holds_floats(&self) -> bool {
        matches!(self.reading, Reading::Float { .. })
    }

    /// Known only where the spelling is.
    pub fn clock_separator(&self) -> Option<ClockSeparator> {
        match self.reading {
            Reading::Time(time) if self.spelling.is_some() => time.clock,
            _ => None,
        }
    }

    pub fn nanos_per_tick(&self) -> Option<i64> {
        match self.reading {
            Reading::Time(time) => Some(time.nanos_per_tick),
            _ => None,
        }
    }
}
