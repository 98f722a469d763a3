//! What was assumed or skipped in reading one version. Nothing is left out without one of these.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::value::time::DateOrder;
use crate::text::{counted, grouped, quoted, some_quoted};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ReadNote {
    /// The text is not UTF-8, and nothing states its encoding.
    GuessedEncoding(&'static str),
    /// The first line was Excel's `sep=;`.
    SeparatorLine,
    SpaceAfterSeparator,
    TitleLines {
        count: u64,
        header_line: u64,
    },
    HeaderLooksLikeData,
    /// How many lines of labels and values lie above a table that has no header.
    MetadataLines(u64),
    /// How many rows of units or further names were skipped.
    RowsUnderHeader(u64),
    /// The names were joined from two rows.
    TwoHeaderRows,
    /// The header has no name for the first column.
    RowNames,
    SplitAtSpaces,
    /// The lines look like columns of a fixed width, but were not split.
    NotSplitAtSpaces,
    BackslashEscapes,
    StrayQuotes,
    /// The names that a header has more than once.
    RepeatedInHeader(Vec<String>),
    /// The names that an Arrow or Parquet schema has more than once.
    RepeatedInSchema(Vec<String>),
    /// The column in which pandas stored its index, which was left out.
    PandasIndex(String),
    /// An index of pandas that is only described, as a range with no name of its own.
    PandasRange,
    UnreadableColumn {
        name: String,
        type_name: String,
    },
    /// The member of the outer JSON object that holds the rows.
    RowsUnderMember(String),
    /// The JSON is a single object with no array of rows in it.
    SingleObject,
    /// The keys of the JSON's rows became this column.
    KeysAsColumn(&'static str),
    /// The keys of the JSON's rows are 0, 1, 2 and so on.
    KeysArePositions,
    /// The JSON's rows are arrays, and no member names their columns.
    RowsAreArrays {
        has_header: bool,
    },
    /// No file of the zip archive was named, so this one was taken.
    ArchiveMember {
        name: String,
        others: Vec<String>,
    },
    /// No sheet was named, so this one was taken.
    FirstVisibleSheet {
        name: String,
        sheets: u64,
    },
    /// How many empty cells took the value of the merged cell that covers them.
    MergedCells(u64),
    /// These rows of a sheet were joined into its names.
    JoinedSheetHeader {
        first: u64,
        last: u64,
    },
    /// How many cells hold an error such as `#DIV/0!`.
    ErrorCells(u64),
    /// How many formulas have no stored result.
    UncalculatedFormulas(u64),
    /// How many of MySQL's dates have a zero for the year, month or day.
    IncompleteDates(u64),
    /// PostgreSQL's `infinity` and `-infinity` were met.
    InfiniteTimes,
    /// PostgreSQL's row-level security applies to the query.
    RowSecurity,
    /// The files of a folder that are not data.
    SkippedFiles(Vec<String>),
    /// Rows of one kind were skipped or mended.
    Rows {
        remark: Remark,
        count: u64,
        first_line: u64,
    },
    /// Something was assumed in giving these columns their types.
    Columns {
        assumption: Assumption,
        columns: Vec<String>,
    },
    /// Null words or blanks were read as null in these columns.
    NullWords(Vec<String>),
    /// The engine estimated some statistics.
    Estimated,
    /// A cluster estimated them, for the columns of many values.
    Approximate,
    /// What a cluster's lists hold was seen in about so many rows.
    ListsSampled(u64),
    /// So many rows were fetched from a cluster.
    Downloaded(u64),
    /// The dates fit either order, so that of the other version was taken.
    DateOrderOfOtherVersion(DateOrder),
}

/// Why a row was skipped or mended. The notes come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Remark {
    BlankRow,
    ShortRow,
    RepeatedHeader,
    TotalRow,
    FooterLine,
    CommentLine,
}

/// What was assumed in giving a column its type. The notes come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Assumption {
    /// `NA` is a code such as Namibia's, and no null.
    NotAvailableIsCode,
    /// The numbers have a sign or a unit.
    Units,
    Flags,
    /// Their zeros at the end tell them apart.
    NumbersAreCodes,
    /// `t` and `f`, where the other version has booleans.
    LettersAreBooleans,
    DecimalCommas,
    TwoDigitYears,
    ThousandsSeparators,
    NullInPartsThatLackIt,
    DayFirst,
    MonthFirst,
    /// The values fit either decimal mark.
    DecimalMark,
    WidestTypeOfParts,
}

impl fmt::Display for ReadNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GuessedEncoding(name) => {
                write!(f, "the text is not UTF-8 and was read as {name}; --encoding names another")
            }
            Self::SeparatorLine => f.write_str("skipped the sep= line"),
            Self::SpaceAfterSeparator => f.write_str("dropped the space after each separator"),
            Self::TitleLines { count, header_line } => {
                let titles = counted(*count, "title line");
                write!(f, "skipped {titles} above the header on line {header_line}; --header-row names another")
            }
            Self::HeaderLooksLikeData => f.write_str(
                "the first row was taken as the header, though it looks like data; if there is none, use --header-row 0",
            ),
            Self::MetadataLines(count) => write!(
                f,
                "skipped {} of metadata, and found no header below; --header-row names one",
                counted(*count, "line")
            ),
            Self::RowsUnderHeader(count) => write!(
                f,
                "skipped {} of units or labels under the header; with --header-row, all rows below it are data",
                counted(*count, "row")
            ),
            Self::TwoHeaderRows => f.write_str("joined the names of two header rows; --header-row names a single one"),
            Self::RowNames => {
                f.write_str("every row has one field more than the header, so the first column was read as row names")
            }
            Self::SplitAtSpaces => f.write_str("split the columns at spaces; --delimiter names another separator"),
            Self::NotSplitAtSpaces => f.write_str(
                "read each line as one text, as its spaces give no even columns; save it with a delimiter to compare them",
            ),
            Self::BackslashEscapes => f.write_str("read a backslash within quotes as an escape"),
            Self::StrayQuotes => f.write_str("read quotes that do not close within their field as text"),
            Self::RepeatedInHeader(names) => {
                write!(f, "the header repeats {}; the later columns end in .1, .2 and so on", some_quoted(names))
            }
            Self::RepeatedInSchema(names) => {
                write!(f, "the schema repeats {}; the later columns end in .1, .2 and so on", some_quoted(names))
            }
            Self::PandasRange => f.write_str("left out the range of row labels that pandas stores as its index"),
            Self::UnreadableColumn { name, type_name } => {
                write!(f, "left out {}, since its type, {type_name}, cannot be read; cast it to text", quoted(name))
            }
            Self::PandasIndex(name) => write!(f, "left out {}, the row labels that pandas stores", quoted(name)),
            Self::RowsUnderMember(name) => {
                write!(f, "the rows are those under {}; the rest of the outer object was not compared", quoted(name))
            }
            Self::KeysAsColumn(name) => write!(f, "read the keys of the rows as the column {}", quoted(name)),
            Self::KeysArePositions => f.write_str("left out the keys of the rows, which only count them from 0"),
            Self::RowsAreArrays { has_header: true } => {
                f.write_str("the first array was taken as the header; if there is none, use --header-row 0")
            }
            Self::RowsAreArrays { has_header: false } => {
                f.write_str("the arrays have no header, so the columns are numbered; --header-row names one")
            }
            Self::ArchiveMember { name, others } => write!(
                f,
                "read {} in the archive, and not {}; #NAME after the file chooses another",
                quoted(name),
                some_quoted(others)
            ),
            Self::SingleObject => f.write_str("the file holds one object, which was read as one row"),
            Self::FirstVisibleSheet { name, sheets } => write!(
                f,
                "read {}, the first visible of {}; #NAME after the file chooses another, and #* compares all",
                quoted(name),
                counted(*sheets, "sheet")
            ),
            Self::MergedCells(count) => write!(f, "filled {} from merged cells", counted(*count, "cell")),
            Self::JoinedSheetHeader { first, last } => {
                write!(f, "joined rows {first} to {last} into the column names; --header-row takes one row alone")
            }
            Self::ErrorCells(count) => write!(f, "read {} as null", counted(*count, "error cell")),
            Self::UncalculatedFormulas(count) => write!(
                f,
                "read {} with no stored result as null; saving the file from a spreadsheet program stores the results",
                counted(*count, "formula")
            ),
            Self::IncompleteDates(count) => {
                write!(f, "read {} such as 0000-00-00 as null", counted(*count, "incomplete date"))
            }
            Self::InfiniteTimes => f.write_str("read the times -infinity and infinity as 0001-01-01 and 9999-12-31"),
            Self::RowSecurity => f.write_str(
                "row-level security applies, so only the rows that its policies show were read; a role with BYPASSRLS sees all",
            ),
            Self::SkippedFiles(paths) => write!(f, "skipped files that are not data: {}", some_quoted(paths)),
            Self::Rows { remark, count, first_line } => {
                let which = if *count > 1 { "the first on line" } else { "line" };
                write!(f, "{} ({which} {})", remark.describe(*count), grouped(*first_line))
            }
            Self::Columns { assumption, columns } => f.write_str(&assumption.describe(&some_quoted(columns))),
            Self::NullWords(columns) => write!(
                f,
                "read null words or blanks as null in {}; --null-values chooses the words",
                some_quoted(columns)
            ),
            Self::Approximate => f.write_str(
                "under --approximate, the quantiles and distinct counts of columns with many values \
                 are estimates, and their uniqueness is not checked",
            ),
            Self::ListsSampled(rows) => {
                write!(f, "the lengths of lists, and the numbers in them, were judged from about {}", counted(*rows, "row"))
            }
            Self::Downloaded(rows) => write!(f, "downloaded {} from the cluster", counted(*rows, "row")),
            Self::Estimated => f.write_str(
                "the quantiles and distinct counts of floats and timestamps are estimated; --engine duckdb is exact",
            ),
            Self::DateOrderOfOtherVersion(order) => {
                let first = if *order == DateOrder::DayFirst { "day" } else { "month" };
                write!(
                    f,
                    "assumed that its dates put the {first} first, as the other version's do; --date-order says otherwise"
                )
            }
        }
    }
}

impl Remark {
    fn describe(self, count: u64) -> String {
        match self {
            Self::BlankRow => format!("skipped {}", counted(count, "blank row")),
            Self::ShortRow => format!("padded {} with nulls", counted(count, "short row")),
            Self::RepeatedHeader => format!("skipped {} of the header", counted(count, "repeat")),
            Self::TotalRow => format!("skipped {} below the data", counted(count, "total row")),
            Self::CommentLine => format!("skipped {}", counted(count, "comment line")),
            Self::FooterLine => format!("skipped {} of text below the data", counted(count, "line")),
        }
    }
}

impl Assumption {
    fn describe(self, columns: &str) -> String {
        match self {
            Self::NotAvailableIsCode => {
                format!("read NA as a value in {columns}, among other short codes; --null-values NA makes it null")
            }
            Self::Units => format!("read the numbers in {columns} apart from their sign or unit"),
            Self::Flags => format!("read the numbers in {columns} apart from the flags beside them"),
            Self::NumbersAreCodes => {
                format!("kept {columns} as text, since codes such as 2.1 and 2.10 would be one as numbers")
            }
            Self::LettersAreBooleans => format!("read t and f in {columns} as booleans, as the other version has them"),
            Self::DecimalCommas => format!("read decimal commas in {columns}"),
            Self::TwoDigitYears => format!("read the two-digit years in {columns} as 1969 to 2068"),
            Self::ThousandsSeparators => format!("read thousands separators in {columns}"),
            Self::NullInPartsThatLackIt => format!("some parts lack {columns}; their rows are null there"),
            Self::DayFirst => {
                format!("the dates in {columns} were assumed to put the day first; --date-order mdy says otherwise")
            }
            Self::MonthFirst => {
                format!("the dates in {columns} were assumed to put the month first; --date-order dmy says otherwise")
            }
            Self::DecimalMark => format!(
                "the decimal mark in {columns} cannot be told from the values and was assumed; --decimal-mark settles it"
            ),
            Self::WidestTypeOfParts => format!("the parts differ in the type of {columns}; the widest was taken"),
        }
    }
}

/// A profile's notes. Each is worded as it is added, because the profile file and the public API hold text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Notes(Vec<String>);

impl Notes {
    pub fn add(&mut self, note: &ReadNote) {
        self.0.push(note.to_string());
    }

    pub fn worded(&self) -> &[String] {
        &self.0
    }
}
