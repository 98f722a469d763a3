//! Times the command line on generated data: `cargo bench [--features duckdb] --bench speed -- [WORD]…`.
//!
//! Words choose the jobs whose names have them all, and `growth` chooses the second table. `ROWS` sets the size of the
//! first table's jobs, 16 million by default. `EXECUTABLE` names another build to time.

mod columnar;
mod data;
mod growth;
mod measure;

use std::env;
use std::path::{self, Path};
use std::process::Command;

use measure::{Cost, measure};

type BenchResult<T> = Result<T, Box<dyn std::error::Error>>;

struct Job {
    name: &'static str,
    /// Its words with a dot are the files that it reads.
    command: &'static str,
    /// It has this many times fewer rows than `ROWS`.
    row_divisor: u64,
    /// The variable that limits its memory, and the limit.
    limit: Option<(&'static str, &'static str)>,
}

impl Job {
    const fn new(name: &'static str, command: &'static str) -> Self {
        Self { name, command, row_divisor: 1, limit: None }
    }

    const fn rows_divided_by(self, row_divisor: u64) -> Self {
        Self { row_divisor, ..self }
    }

    const fn memory_limit(self, limit: &'static str) -> Self {
        Self { limit: Some(("DATASEMVER_MEMORY_LIMIT", limit)), ..self }
    }

    const fn duckdb_limit(self, limit: &'static str) -> Self {
        Self { limit: Some(("DATASEMVER_DUCKDB_MEMORY_LIMIT", limit)), ..self }
    }
}

const JOBS: [Job; 18] = [
    Job::new("Parquet", "profile old.parquet"),
    Job::new("Parquet, keyed diff", "diff old.parquet new.parquet -k id"),
    Job::new("Parquet, diff with no key", "diff old.parquet new.parquet"),
    Job::new("Parquet, keyed diff, column added", "diff old.parquet wider.parquet -k id"),
    Job::new("Parquet, keyed diff at 400MB", "diff old.parquet new.parquet -k id").memory_limit("400MB"),
    Job::new("Parquet, duckdb at 256MB", "profile old.parquet --engine duckdb").duckdb_limit("256MB"),
    Job::new("Parquet, duckdb-sketch at 256MB", "profile old.parquet --engine duckdb-sketch").duckdb_limit("256MB"),
    Job::new("Parquet, keyed diff, duckdb at 512MB", "diff old.parquet new.parquet -k id --engine duckdb")
        .duckdb_limit("512MB"),
    Job::new("Parquet, one row group", "profile one-group.parquet"),
    Job::new("Parquet, vectors of 768 floats", "profile vectors.parquet").rows_divided_by(160),
    Job::new("Parquet, texts of 4,000 letters", "profile documents.parquet").rows_divided_by(160),
    Job::new("CSV", "profile old.csv"),
    Job::new("CSV, keyed diff", "diff old.csv new.csv -k id"),
    Job::new("CSV, gzip", "profile old.csv.gz").rows_divided_by(4),
    Job::new("CSV, 1,000 columns", "profile wide.csv").rows_divided_by(400),
    Job::new("CSV, unique long strings", "profile strings.csv").rows_divided_by(4),
    Job::new("CSV, quoted multi-line text", "profile quoted.csv").rows_divided_by(4),
    Job::new("JSON Lines", "profile old.jsonl").rows_divided_by(4),
];

fn main() -> BenchResult<()> {
    let words: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_chosen = |name: &str| words.iter().all(|word| name.contains(word));
    let can_run = |job: &Job| cfg!(feature = "duckdb") || !job.command.contains("duckdb");
    time_jobs(JOBS.iter().filter(|job| is_chosen(job.name) && can_run(job)))?;
    time_growth(growth::CASES.iter().filter(|case| is_chosen(&format!("growth {}", case.name))))
}

fn time_jobs<'a>(jobs: impl Iterator<Item = &'a Job>) -> BenchResult<()> {
    let all_rows: u64 = match env::var("ROWS") {
        Ok(rows) => rows.parse()?,
        Err(_) => 16_000_000,
    };
    let folder = tempfile::tempdir()?;
    for (place, job) in jobs.enumerate() {
        if place == 0 {
            println!("\n| Job | Rows | Input MB | Seconds | Peak MB |\n| --- | --- | --- | --- | --- |");
        }
        let rows = all_rows / job.row_divisor;
        let bytes = write_inputs(job, folder.path(), rows)?;
        let Cost { seconds, peak_megabytes, .. } = measure(command(job.command, folder.path())?.envs(job.limit))?;
        println!("| {} | {rows} | {} | {seconds:.1} | {peak_megabytes} |", job.name, bytes >> 20);
    }
    Ok(())
}

fn time_growth<'a>(cases: impl Iterator<Item = &'a growth::Case>) -> BenchResult<()> {
    for (place, case) in cases.enumerate() {
        if place == 0 {
            println!("\n| Case | Sizes | CPU seconds | Peak MB |\n| --- | --- | --- | --- |");
        }
        let measure_at = |size| {
            let folder = tempfile::tempdir()?;
            (case.write)(folder.path(), size)?;
            measure(&mut command(case.command, folder.path())?)
        };
        let [few, many] = case.sizes;
        let (small, large) = (measure_at(few)?, measure_at(many)?);
        println!(
            "| {} | {few}, {many} | {:.2}, {:.2} | {} |",
            case.name, small.cpu_seconds, large.cpu_seconds, large.peak_megabytes
        );
    }
    Ok(())
}

fn command(arguments: &str, folder: &Path) -> BenchResult<Command> {
    let executable = env::var_os("EXECUTABLE").unwrap_or_else(|| env!("CARGO_BIN_EXE_datasemver").into());
    let mut command = Command::new(path::absolute(executable)?);
    command.args(arguments.split(' ')).current_dir(folder);
    Ok(command)
}

/// Writes the job's files that an earlier job has not. Returns the size of them all.
fn write_inputs(job: &Job, folder: &Path, rows: u64) -> BenchResult<u64> {
    let mut bytes = 0;
    for file in job.command.split(' ').filter(|word| word.contains('.')) {
        let path = folder.join(file);
        if !path.exists() {
            data::write(&path, file, rows)?;
        }
        bytes += path.metadata()?.len();
    }
    Ok(bytes)
}
