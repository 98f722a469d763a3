//! What a comparison assumed, skipped or did not check. A report never claims more than its notes allow.

use std::fmt;

use super::{Stray, is_named_like_an_id};
use crate::text::{counted, grouped, quoted, some_quoted};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Note {
    /// A note on reading, in the words that a profile keeps. `source` is `None` if both versions have it.
    Reading {
        source: Option<String>,
        words: String,
    },
    /// The profile was written by DataSemver 0.8.2. `source` is `None` if both were.
    LegacyProfile {
        source: Option<String>,
    },
    /// The profile was made by an earlier way of reading, which then held for the data too.
    EarlierEdition {
        source: String,
    },
    NearlyNumbers {
        column: String,
        stray: Stray,
    },
    SchemaOnly,
    Excluded {
        columns: Vec<String>,
        rows_compared: bool,
    },
    CursorWithoutWindow(String),
    WindowWithoutCursor,
    /// `greatest` is `None` where no row has a value in the cursor.
    Window {
        cursor: String,
        distance: String,
        greatest: Option<String>,
    },
    KeyRepeats {
        old: u64,
        new: u64,
    },
    /// A column of the named key that only one version has.
    KeyLost(String),
    Tolerated(u64),
    /// A column that could be given to `--key`.
    PossibleKey(String),
    /// The key on which rows were aligned unasked.
    InferredKey(Vec<String>),
    /// A side is a profile, whose digest stood in for its rows.
    AlignedByPeriods {
        column: String,
        /// The kept rows that no fingerprint proves unchanged.
        unproven_rows: u64,
        unchecked: Unchecked,
    },
    /// The profile is from before there were digests.
    NoDigest {
        source: String,
    },
    NoPeriodsInCommon,
    /// One version was profiled in a cluster and the other here. The columns are those that no fingerprint compares.
    UnlikeSchemes(Vec<String>),
}

/// What a comparison with a profile could not see of the added rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unchecked {
    Nothing,
    /// So many of them, which lie among the old periods.
    EarlierRows(u64),
    AllButNullsAndLabels,
    AddedRows,
}

impl fmt::Display for Unchecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing | Self::EarlierRows(0) => Ok(()),
            Self::EarlierRows(rows) => {
                write!(f, "; did not judge {} within the old periods", counted(*rows, "added row"))
            }
            Self::AllButNullsAndLabels => f.write_str("; judged only nulls and labels in the added rows"),
            Self::AddedRows => f.write_str("; did not judge the added rows apart from the rest"),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const BOTH: &str = "both versions";
        match self {
            Self::Reading { source, words } => write!(f, "{}: {words}", source.as_deref().unwrap_or(BOTH)),
            Self::LegacyProfile { source } => write!(
                f,
                "{}: written by DataSemver 0.8.2, so only what that could see was compared; \
                 profile the data again to compare all",
                source.as_deref().unwrap_or(BOTH)
            ),
            Self::EarlierEdition { source } => write!(
                f,
                "{source}: made by an earlier release, so data is read as that one read it; profile it again to use all that this one knows"
            ),
            Self::NearlyNumbers { column, stray } => write!(
                f,
                "compared {} as text, though it is mostly numbers: row {} holds {}; if that means missing, name it with --null-values",
                quoted(column),
                grouped(stray.row),
                quoted(&stray.text)
            ),
            Self::SchemaOnly => {
                f.write_str("compared only names, types, row counts and nulls; no distribution was checked")
            }
            Self::Excluded { columns, rows_compared } => {
                write!(f, "left out the values of {}", some_quoted(columns))?;
                if !rows_compared {
                    f.write_str(", and so did not check which values share a row; --full does")?;
                }
                Ok(())
            }
            Self::CursorWithoutWindow(cursor) => {
                write!(f, "the cursor {} has no effect without --bounded", quoted(cursor))
            }
            Self::WindowWithoutCursor => f.write_str("compared all rows, since --bounded has no --cursor to measure"),
            Self::Window { cursor, distance, greatest: Some(greatest) } => {
                write!(f, "compared only the rows whose {} is within {distance} of {greatest}", quoted(cursor))
            }
            Self::Window { cursor, greatest: None, .. } => {
                write!(f, "compared no rows, since none has a value in the cursor {}", quoted(cursor))
            }
            Self::KeyRepeats { old, new } => write!(
                f,
                "the key is not unique: {} old and {} new rows repeat one; \
                 identical rows were paired first, and the rest in the order of their values",
                grouped(*old),
                grouped(*new)
            ),
            Self::KeyLost(name) => write!(
                f,
                "compared whole rows, with no tolerance, since only one version has {} of the key",
                quoted(name)
            ),
            Self::Tolerated(count) => write!(f, "took {} within tolerance as none", counted(*count, "difference")),
            Self::InferredKey(names) => {
                let options: Option<Vec<_>> = names.iter().map(|name| key_option(name)).collect();
                let options = options.map_or("--key with the inferred key".into(), |options| options.join(" "));
                write!(f, "{options} shows which rows changed")
            }
            Self::AlignedByPeriods { column, unproven_rows, unchecked } => {
                write!(f, "a profile holds no rows, so compared whole periods of {}", quoted(column))?;
                if *unproven_rows > 0 {
                    write!(f, "; only counted {}, which may differ or be others", counted(*unproven_rows, "kept row"))?;
                }
                write!(f, "{unchecked}")
            }
            Self::NoDigest { source } => write!(
                f,
                "{source}: has no digest of periods, so the versions were compared as two samples; \
                 profile the data again to have updates judged"
            ),
            Self::NoPeriodsInCommon => {
                f.write_str("a profile holds no rows, and no column of periods could stand in for them")
            }
            Self::UnlikeSchemes(columns) => {
                f.write_str("only one version was profiled in a cluster, so nothing proves which values share a row")?;
                if !columns.is_empty() {
                    write!(f, ", or that those of {} are the same", some_quoted(columns))?;
                }
                f.write_str("; with --key, the rows are downloaded and compared")
            }
            Self::PossibleKey(name) => {
                let doubt = if is_named_like_an_id(name) { "" } else { "if it identifies a row, " };
                let option = key_option(name).unwrap_or("--key with its name".into());
                write!(f, "{} is unique in both versions: {doubt}{option} shows which rows changed", quoted(name))
            }
        }
    }
}

/// The advice gets pasted into a shell, so only a harmless name goes into it.
fn key_option(name: &str) -> Option<String> {
    const LONGEST_NAME: usize = 60;
    let is_harmless = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | '-' | ' ');
    if !name.chars().all(is_harmless) || name.starts_with('-') || name.len() > LONGEST_NAME {
        None
    } else if name.contains(' ') {
        Some(format!("--key \"{name}\""))
    } else {
        Some(format!("--key {name}"))
    }
}
