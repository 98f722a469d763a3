//! Telling a file's format from its name and from its first bytes. Where the two disagree, that is an error.

use crate::error::{Error, ErrorKind, Result};

/// A file format that can be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputFormat {
    /// Delimited text, whatever the delimiter.
    Csv,
    /// Delimited text in which a tab is expected.
    Tsv,
    /// An array of rows, an object that holds a table, or JSON Lines.
    Json,
    /// One object on each line.
    JsonLines,
    /// Apache Parquet.
    Parquet,
    /// Arrow IPC, as a file (Feather) or a stream.
    Arrow,
    /// xlsx, xlsm, xlsb, xls or ods.
    Workbook,
    /// A stored profile.
    Profile,
}

pub(crate) const PROFILE_SUFFIX: &str = ".profile.json";
const EXTENSIONS: [(InputFormat, &[&str]); 8] = [
    (InputFormat::Profile, &[PROFILE_SUFFIX]),
    (InputFormat::Csv, &[".csv", ".psv", ".txt"]),
    (InputFormat::Tsv, &[".tsv", ".tab"]),
    (InputFormat::Json, &[".json"]),
    (InputFormat::JsonLines, &[".jsonl", ".ndjson"]),
    (InputFormat::Parquet, &[".parquet", ".pq"]),
    (InputFormat::Arrow, &[".feather", ".arrow", ".arrows", ".ipc"]),
    (InputFormat::Workbook, &[".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"]),
];

const ZIP: &str = ".zip";
const PACKINGS: [&str; 5] = [".gz", ".zst", ".bz2", ".xz", ZIP];

const MARKUP_OPENINGS: [&str; 13] = [
    "<!doctype",
    "<html",
    "<?xml",
    "<head>",
    "<head ",
    "<meta ",
    "<title>",
    "<script",
    "<style",
    "<body",
    "<table",
    "<error>",
    "<!--",
];

/// Every extension of a dataset, compressed ones too, in order.
pub(crate) fn extensions() -> Vec<String> {
    let mut all = Vec::new();
    for (format, suffixes) in EXTENSIONS.into_iter().filter(|(format, _)| *format != InputFormat::Profile) {
        let packings = if format.is_binary() { &[ZIP][..] } else { &PACKINGS };
        for suffix in suffixes {
            all.push((*suffix).to_owned());
            all.extend(packings.iter().map(|packing| format!("{suffix}{packing}")));
        }
    }
    all.sort();
    all
}

/// A file name without its format's extension and compression, and that format.
pub(crate) fn split_name(name: &str) -> (&str, Option<InputFormat>) {
    let name = PACKINGS.iter().find_map(|packing| strip_extension(name, packing)).unwrap_or(name);
    for (format, suffixes) in EXTENSIONS {
        if let Some(stem) = suffixes.iter().find_map(|suffix| strip_extension(name, suffix)) {
            return (stem, Some(format));
        }
    }
    (name, None)
}

pub(crate) fn is_zip_name(name: &str) -> bool {
    strip_extension(name, ZIP).is_some()
}

fn strip_extension<'a>(name: &'a str, extension: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
    if end.eq_ignore_ascii_case(extension) { Some(stem) } else { None }
}

impl InputFormat {
    pub(in crate::source) fn is_binary(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow | Self::Workbook)
    }

    fn describe(self) -> &'static str {
        match self {
            Self::Csv | Self::Tsv => "delimited text",
            Self::Json | Self::JsonLines => "JSON",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow",
            Self::Workbook => "a workbook or a zip archive",
            Self::Profile => "a stored profile",
        }
    }

    fn usual_extension(self) -> &'static str {
        match self {
            Self::Csv | Self::Tsv => ".csv",
            Self::Json | Self::JsonLines => ".json",
            Self::Parquet => ".parquet",
            Self::Arrow => ".arrow",
            Self::Workbook => ".xlsx",
            Self::Profile => PROFILE_SUFFIX,
        }
    }

    /// The format that these first bytes announce. Whatever is known to be no dataset is refused.
    pub(in crate::source) fn sniff(head: &[u8]) -> Result<Option<Self>> {
        let text = head.trim_ascii_start();
        let opens_with =
            |prefix: &str| text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()));
        let unsupported = |what: &str, hint: &str| {
            Err(Error::new(ErrorKind::Unsupported, format_args!("this is {what}")).advise(hint))
        };
        let after_bracket = text.get(1..).unwrap_or_default().trim_ascii_start();
        match head {
            [] => Err(Error::damaged("the file is empty")
                .advise("check the step that wrote it; a dataset of no rows still has a header")),
            [b'P', b'A', b'R', b'1', 0x15 | 0, ..] => Ok(Some(Self::Parquet)),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => Ok(Some(Self::Arrow)),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Ok(Some(Self::Workbook)),
            [b'F', b'E', b'A', b'1', 0, ..] => Ok(Some(Self::Arrow)),
            _ if opens_with("SQLite format 3\0") => {
                unsupported("a SQLite database", "name a table in it, as in sqlite:///file.db#table")
            }
            _ if opens_with("%PDF-") => unsupported("a PDF document", "export the data as CSV or as a workbook"),
            _ if opens_with("version https://git-lfs.github.com/spec/") => {
                Err(Error::damaged("this is a Git LFS pointer, not the data")
                    .advise("fetch the content with `git lfs pull`"))
            }
            _ if MARKUP_OPENINGS.into_iter().any(opens_with) => {
                Err(Error::damaged("this is an HTML or XML page, not the data")
                    .advise("a download that fails often saves the error page; fetch the file again"))
            }
            _ if opens_with("{") && after_bracket.starts_with(b"\"profile_version\"") => Ok(Some(Self::Profile)),
            _ if (opens_with("{") && after_bracket.starts_with(b"\""))
                || (opens_with("[") && after_bracket.starts_with(b"{")) =>
            {
                Ok(Some(Self::Json))
            }
            _ => Ok(None),
        }
    }

    /// Squares what the name or option says (`named`) with what the content says (`sniffed`).
    pub(in crate::source) fn settle(named: Option<Self>, sniffed: Option<Self>) -> Result<Option<Self>> {
        use InputFormat::{Json, JsonLines, Profile};
        match (named, sniffed) {
            (Some(Json), Some(Profile)) => Ok(Some(Profile)),
            (Some(named @ (JsonLines | Profile)), Some(Json)) => Ok(Some(named)),
            (Some(named), Some(sniffed)) if named != sniffed => {
                let content = sniffed.describe();
                let extension = sniffed.usual_extension();
                Err(Error::damaged(format_args!("the content is {content}, but the name says {}", named.describe()))
                    .advise(format_args!(
                        "check that it is the right file, and give it the extension {extension} (or unpack an archive)"
                    )))
            }
            (Some(named), None) if named.is_binary() => Err(Error::damaged(format_args!(
                "the name says {}, but the content is something else",
                named.describe()
            ))
            .advise("if it is text, give it the extension .csv or .json; otherwise write it again")),
            _ => Ok(named.or(sniffed)),
        }
    }
}
