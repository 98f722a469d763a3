//! Jobs whose cost could grow faster than their input. Each runs at two sizes, so that the two costs show how it does.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use polars_arrow::array::Int64Array;
use rust_xlsxwriter::Workbook;

use crate::BenchResult;
use crate::columnar::{Columns, lists, write_arrow, write_parquet};

pub struct Case {
    /// It ends with what the sizes count.
    pub name: &'static str,
    pub sizes: [usize; 2],
    pub command: &'static str,
    /// Fills an empty folder with what the command reads.
    pub write: fn(&Path, usize) -> BenchResult<()>,
}

const CONTRACT_DIFF: &str = "contract diff old.yaml new.yaml";
const GIT: &str = "git --base HEAD";

pub const CASES: [Case; 9] = [
    Case { name: "Contract diff, columns", sizes: [200, 2000], command: CONTRACT_DIFF, write: many_columns },
    Case { name: "Contract diff, accepted values", sizes: [1000, 10_000], command: CONTRACT_DIFF, write: many_values },
    Case { name: "Contract diff, renamed columns", sizes: [50, 500], command: CONTRACT_DIFF, write: renamed_columns },
    Case { name: "Diff, renamed headers", sizes: [50, 500], command: "diff old.csv new.csv", write: renamed_headers },
    Case { name: "Git, sheets of a workbook", sizes: [10, 100], command: GIT, write: many_sheets },
    Case { name: "Git, parts of a folder", sizes: [1000, 10_000], command: GIT, write: many_parts },
    Case {
        name: "One row group, lists",
        sizes: [2_000_000, 20_000_000],
        command: "profile lists.parquet",
        write: |folder, rows| write_parquet(&folder.join("lists.parquet"), [short_lists(rows)?]),
    },
    Case {
        name: "One Arrow batch, lists",
        sizes: [2_000_000, 20_000_000],
        command: "profile lists.arrow",
        write: |folder, rows| write_arrow(&folder.join("lists.arrow"), short_lists(rows)?),
    },
    Case {
        name: "Sparse JSON of 100,000 rows, keys",
        sizes: [900, 9000],
        command: "profile a.jsonl",
        write: sparse_json,
    },
];

/// Calls `write` with the name of each version, and whether it is the new one.
fn both_versions(mut write: impl FnMut(&str, bool) -> std::io::Result<()>) -> BenchResult<()> {
    write("old", false)?;
    Ok(write("new", true)?)
}

fn write_contracts(folder: &Path, columns: impl Fn(bool) -> Vec<String>) -> BenchResult<()> {
    both_versions(|name, is_new| {
        let columns: String = columns(is_new).iter().map(|column| format!("  - {{{column}}}\n")).collect();
        fs::write(folder.join(format!("{name}.yaml")), format!("table: orders\nversion: 1\ncolumns:\n{columns}"))
    })
}

fn many_columns(folder: &Path, count: usize) -> BenchResult<()> {
    let column = |place| format!("name: c{place}, type: integer, nullable: false, accepted_values: [1, 2, 3]");
    write_contracts(folder, |is_new| (0..count + usize::from(is_new)).map(column).collect())
}

fn many_values(folder: &Path, count: usize) -> BenchResult<()> {
    write_contracts(folder, |is_new| {
        let values: Vec<_> = (0..count + usize::from(is_new)).map(|value| format!("code{value}")).collect();
        vec![format!("name: code, type: string, accepted_values: [{}]", values.join(", "))]
    })
}

/// As in a survey, whose headers are its questions.
fn question(place: usize, is_new: bool) -> String {
    let verb = if is_new { "satisfied" } else { "pleased" };
    format!("Question {place} - all in all how {verb} were you with item {} during the past twelve months", place * 7)
}

fn renamed_columns(folder: &Path, count: usize) -> BenchResult<()> {
    write_contracts(folder, |is_new| {
        (0..count).map(|place| format!("name: {}, type: integer", question(place, is_new))).collect()
    })
}

fn renamed_headers(folder: &Path, count: usize) -> BenchResult<()> {
    both_versions(|name, is_new| {
        let mut random = fastrand::Rng::with_seed(1);
        let mut lines = vec![(0..count).map(|place| question(place, is_new)).collect::<Vec<_>>().join(",")];
        for _ in 0..100 {
            lines.push((0..count).map(|_| random.u32(..1000).to_string()).collect::<Vec<_>>().join(","));
        }
        fs::write(folder.join(format!("{name}.csv")), lines.join("\n"))
    })
}

fn commit_all(folder: &Path) -> BenchResult<()> {
    // Packing in the background would take a core from the job.
    let settings =
        ["user.name=bench", "user.email=bench@example.com", "commit.gpgsign=false", "maintenance.auto=false"];
    for step in ["init --quiet", "add .", "commit --quiet --no-verify --message data"] {
        let mut git = Command::new("git");
        git.current_dir(folder).args(settings.iter().flat_map(|setting| ["-c", setting])).args(step.split(' '));
        if !git.status()?.success() {
            return Err(format!("git {step} failed").into());
        }
    }
    Ok(())
}

fn many_sheets(folder: &Path, count: usize) -> BenchResult<()> {
    let write = |rows_of_first: u32| -> BenchResult<()> {
        let mut workbook = Workbook::new();
        for place in 0..count {
            let sheet = workbook.add_worksheet();
            sheet.write_row(0, 0, ["id", "label"])?;
            for row in 1..=if place == 0 { rows_of_first } else { 500 } {
                sheet.write(row, 0, row)?.write(row, 1, format!("item {row} of sheet {place}"))?;
            }
        }
        Ok(workbook.save(folder.join("book.xlsx"))?)
    };
    write(500)?;
    commit_all(folder)?;
    write(510)
}

fn many_parts(folder: &Path, count: usize) -> BenchResult<()> {
    fs::write(folder.join("datasemver.toml"), "[datasets.events]\npath = \"events\"\n")?;
    fs::create_dir(folder.join("events"))?;
    let write = |part: usize, amount: usize| {
        fs::write(folder.join(format!("events/part-{part:05}.csv")), format!("id,amount\n{part},{amount}\n"))
    };
    (0..count).try_for_each(|part| write(part, part % 100))?;
    commit_all(folder)?;
    Ok(write(0, 1)?)
}

fn short_lists(rows: usize) -> BenchResult<Columns> {
    let lengths = (0..rows).map(|row| row % 6);
    let items = Int64Array::from_values((0..lengths.clone().sum::<usize>() as i64).map(|item| item % 1000));
    Ok(vec![("tags", lists(lengths, items.boxed())?)])
}

fn sparse_json(folder: &Path, keys: usize) -> BenchResult<()> {
    let mut out = BufWriter::new(File::create(folder.join("a.jsonl"))?);
    let mut random = fastrand::Rng::with_seed(1);
    for id in 0..100_000 {
        let key = random.usize(..keys);
        let [a, b, c] = [0, 1, 2].map(|step| (key + step) % keys);
        writeln!(out, r#"{{"id":{id},"key{a}":{},"key{b}":{},"key{c}":1}}"#, random.u16(..), random.u8(..))?;
    }
    Ok(out.flush()?)
}
