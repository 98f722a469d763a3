//! The arguments that commands share, and their resolution into [`Options`].

use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueEnum};

use super::output::Force;
use super::scope::{Naming, Narrowing};
use crate::error::{Error, Result};
use crate::execution::rows::ExportFormat;
use crate::text::split_at_commas;
use crate::verdict::Gate;
use crate::{
    DateOrder, DecimalMark, InputFormat, Options, ReadOptions, RowOptions, Rules, Source, Tolerance, UpdateKind,
};

pub(super) const SOURCES: &str = "A source is a file (CSV, TSV, JSON, JSON Lines, Parquet, Feather, a workbook or a stored profile), \
a folder of parts, - for standard input, or one of:\n  book.xlsx#Sheet\n  git:REV:path\n  https://host/file\n  s3://bucket/key, az://container/key, gs://bucket/key\n  delta_table@v12, delta_table@2026-01-31\n  sqlite:///file.db#table\n  duckdb:///file.duckdb#table\n  \
postgresql://user@host/db#table\n  mysql://user@host/db#table\n  trino://user@host:port/catalog/schema#table";

#[derive(Args)]
pub(super) struct Reading {
    /// Read only names, types and what a Parquet footer states
    #[arg(long)]
    schema_only: bool,
    /// The most memory to use, such as 400MB; the rest goes to temporary files [default: half of the machine's]
    #[arg(long, value_name = "SIZE", env = "DATASEMVER_MEMORY_LIMIT", hide_env_values = true)]
    memory_limit: Option<String>,
    /// polars (the fastest), duckdb (the same answers) or duckdb-sketch (estimates)
    #[arg(long, env = "DATASEMVER_ENGINE", hide_env_values = true)]
    engine: Option<String>,
    /// The format of standard input, or of a file whose name gives none
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    input_format: Option<Format>,
    /// The field separator; \t for a tab
    #[arg(long, value_name = "CHAR", env = "DATASEMVER_CSV_DELIMITER", hide_env_values = true)]
    delimiter: Option<String>,
    /// The text's encoding, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The row that holds the column names, from 1; 0 for none
    #[arg(long, value_name = "N")]
    header_row: Option<usize>,
    /// How to read a date such as 03/01/2025
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    date_order: Option<Order>,
    /// How to read a number such as 1,234
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<Mark>,
    /// The words that mean null, in place of NA, NULL and the rest
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    null_values: Option<String>,
    /// Estimate the quantiles and distinct counts of columns with many values
    #[arg(long)]
    approximate: bool,
    /// Fetch every row and do the work here, not in the cluster
    #[arg(long, conflicts_with = "approximate")]
    download: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Tsv,
    Json,
    #[value(alias = "ndjson")]
    Jsonl,
    #[value(alias = "pq")]
    Parquet,
    #[value(alias = "feather")]
    Arrow,
    #[value(aliases = ["xlsm", "xlsb", "xls", "ods"])]
    Xlsx,
    Profile,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Dmy,
    Mdy,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

impl From<Format> for InputFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::Csv => Self::Csv,
            Format::Tsv => Self::Tsv,
            Format::Json => Self::Json,
            Format::Jsonl => Self::JsonLines,
            Format::Parquet => Self::Parquet,
            Format::Arrow => Self::Arrow,
            Format::Xlsx => Self::Workbook,
            Format::Profile => Self::Profile,
        }
    }
}

impl From<Order> for DateOrder {
    fn from(order: Order) -> Self {
        match order {
            Order::Dmy => Self::DayFirst,
            Order::Mdy => Self::MonthFirst,
        }
    }
}

impl From<Mark> for DecimalMark {
    fn from(mark: Mark) -> Self {
        match mark {
            Mark::Point => Self::Point,
            Mark::Comma => Self::Comma,
        }
    }
}

impl Reading {
    pub fn options(&self) -> Result<Options> {
        let mut options =
            Options { schema_only: self.schema_only, approximate: self.approximate, ..Options::default() };
        // CI systems set a variable to nothing where they mean to leave it unset.
        if let Some(engine) = self.engine.as_deref().filter(|engine| !engine.is_empty()) {
            options.engine = engine.parse()?;
        }
        options.duckdb_memory_limit =
            std::env::var("DATASEMVER_DUCKDB_MEMORY_LIMIT").ok().filter(|limit| !limit.is_empty());
        let read = &mut options.read;
        if let Some(limit) = parse_if_given(
            "--memory-limit or DATASEMVER_MEMORY_LIMIT",
            self.memory_limit.as_deref().filter(|text| !text.is_empty()),
        )? {
            read.memory_limit = limit;
        }
        if let Some(delimiter) = self.delimiter.as_deref().filter(|text| !text.is_empty()) {
            read.delimiter = Some(ReadOptions::parse_delimiter(delimiter)?);
        }
        read.format = self.input_format.map(InputFormat::from);
        read.encoding.clone_from(&self.encoding);
        read.download = self.download;
        read.header_row = self.header_row;
        read.date_order = self.date_order.map(DateOrder::from);
        read.decimal_mark = self.decimal_mark.map(DecimalMark::from);
        read.null_values = self.null_values.as_deref().map(split_at_commas);
        Ok(options)
    }
}

#[derive(Args)]
struct Rows {
    /// Match rows on this column; repeat it for a composite key
    #[arg(short, long, value_name = "COL")]
    key: Vec<String>,
    /// How NEW was made from OLD, which decides what is routine [default: as the rows show]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    update: Option<UpdateKind>,
    /// Compare rows even without a key, as whole rows
    #[arg(long)]
    full: bool,
    /// Take differences up to N as none; TARGET is a column, or type:integer, decimal, float or timestamp (seconds)
    #[arg(long, value_name = "[TARGET=]N", allow_negative_numbers = true)]
    abs_tolerance: Vec<String>,
    /// As --abs-tolerance, but N is a share of the old value
    #[arg(long, value_name = "[TARGET=]N", allow_negative_numbers = true)]
    rel_tolerance: Vec<String>,
    /// Leave this column's values out; its presence and type still count
    #[arg(long, value_name = "COL")]
    exclude: Vec<String>,
    /// The number or time column that --bounded measures
    #[arg(long, value_name = "COL")]
    cursor: Option<String>,
    /// Compare only rows this close to the greatest cursor: 14d, 6h, 30m or a number
    #[arg(long, value_name = "DISTANCE", allow_negative_numbers = true)]
    bounded: Option<String>,
    /// Examples for each column that differs [default: 3, or 10 with -v]
    #[arg(long, value_name = "N")]
    max_column_examples: Option<usize>,
    /// Examples of removed and of added rows [default: 3, or 10 with -v]
    #[arg(long, value_name = "N")]
    max_row_only_examples: Option<usize>,
    /// Write every differing row to a .xlsx, .csv, .jsonl or .parquet file; for many datasets, to one .xlsx, DIR/ or 'DIR/*.parquet'. All but .xlsx imply --full, which can raise the bump
    #[arg(long, value_name = "FILE")]
    rows_output: Option<PathBuf>,
}

impl Rows {
    fn options(&self, verbose: bool) -> Result<RowOptions> {
        let mut tolerances = Vec::new();
        for text in &self.abs_tolerance {
            tolerances.push(Tolerance::absolute(text).map_err(|error| error.of("--abs-tolerance"))?);
        }
        for text in &self.rel_tolerance {
            tolerances.push(Tolerance::relative(text).map_err(|error| error.of("--rel-tolerance"))?);
        }
        let examples = if verbose { 10 } else { RowOptions::default().max_column_examples };
        // A workbook shows old beside new, so it takes the inferred key where the other formats match whole rows.
        let format = self.rows_output.as_deref().and_then(|path| ExportFormat::of(path).ok());
        let is_for_workbook = format == Some(ExportFormat::Workbook) && self.bounded.is_none();
        Ok(RowOptions {
            key: self.key.clone(),
            full: self.full || (self.rows_output.is_some() && !is_for_workbook),
            are_browsed: is_for_workbook,
            are_exported: is_for_workbook,
            tolerances,
            exclude: self.exclude.clone(),
            cursor: self.cursor.clone(),
            bounded: parse_if_given("--bounded", self.bounded.as_deref())?,
            max_column_examples: self.max_column_examples.unwrap_or(examples),
            max_row_only_examples: self.max_row_only_examples.unwrap_or(examples),
            ..RowOptions::default()
        })
    }
}

/// What `diff` and `tui` share.
#[derive(Args)]
pub(super) struct Comparison {
    /// The earlier version, or two targets of datasemver.toml, as prod:dev
    #[arg(index = 1, required = true)]
    old: Option<PathBuf>,
    /// The later version
    #[arg(index = 2)]
    new: Option<PathBuf>,
    #[command(flatten)]
    pub judging: Judging,
}

/// What every command that compares shares.
#[derive(Args)]
pub(super) struct Judging {
    /// A rules file, or default, strict or lenient
    #[arg(short, long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// OLD's version [default: that in <OLD>.version or in a profile, else 0.0.0]
    #[arg(short, long, value_name = "VERSION")]
    current_version: Option<String>,
    /// Put the entry at the top of this changelog; for prod:dev, write a Markdown report
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write the next version to <NEW>.version, unless the gate refuses
    #[arg(long)]
    pub write_version: bool,
    #[command(flatten)]
    pub force: Force,
    /// Exit with 1 on this bump or a greater one; with any, on every finding that is not ignored
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    pub fail_on: Option<Gate>,
    /// The file of accepted findings, for sources that have no folder [default: <NEW>.accepted.toml]
    #[arg(long, value_name = "FILE")]
    accepted: Option<PathBuf>,
    /// Show every finding and column, and more examples
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    reading: Reading,
}

impl Comparison {
    pub fn sources(&self) -> Result<[Source; 2]> {
        match self.paths()[..] {
            [old, new] => Ok([old, new].map(Source::new)),
            _ => Err(Error::usage("a second version is needed").advise("name OLD and NEW")),
        }
    }

    pub fn paths(&self) -> Vec<&PathBuf> {
        self.old.iter().chain(&self.new).collect()
    }

    /// The one argument, if it stands alone and is no source.
    pub fn targets(&self) -> Option<&str> {
        self.old.as_ref()?.to_str().filter(|text| self.new.is_none() && !text.contains(['/', '\\', '@']))
    }
}

impl Judging {
    pub fn rows_output(&self) -> Option<&PathBuf> {
        self.rows.rows_output.as_ref()
    }

    pub fn writes_files(&self) -> bool {
        self.output.is_some() || self.write_version || self.rows_output().is_some()
    }

    pub fn options(&self) -> Result<Options> {
        let rules = match &self.rules {
            Some(file) => Rules::load(file)?,
            None => Rules::default(),
        };
        let mut scope = self.narrowing.scope()?;
        self.naming.add_to(&mut scope)?;
        Ok(Options {
            rules,
            scope,
            accepted: self.accepted.clone(),
            current_version: parse_if_given("--current-version", self.current_version.as_deref())?,
            rows: self.rows.options(self.verbose)?,
            update: self.rows.update,
            ..self.reading.options()?
        })
    }
}

/// Parsed here and not by clap, so that the error has our hint.
fn parse_if_given<T: FromStr<Err = Error>>(flag: &str, text: Option<&str>) -> Result<Option<T>> {
    let Some(text) = text else { return Ok(None) };
    match text.parse::<T>() {
        Ok(value) => Ok(Some(value)),
        Err(error) => Err(error.of(flag)),
    }
}

impl ValueEnum for UpdateKind {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(clap::builder::PossibleValue::new(self.name()))
    }
}

impl ValueEnum for Gate {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Patch, Self::Minor, Self::Major, Self::Any]
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(clap::builder::PossibleValue::new(self.least().map_or("any", crate::Severity::name)))
    }
}
