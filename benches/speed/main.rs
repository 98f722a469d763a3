//! Times the command line on generated data: `cargo bench [--features duckdb] -- [WORD]…`.
//! Words choose the jobs whose names have them. `ROWS` sets the size, 16 million by default.

mod data;

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type BenchResult<T> = Result<T, Box<dyn std::error::Error>>;

/// Each run is this program again, so that it can report its own peak memory.
const AS_CHILD: &str = "DATASEMVER_BENCH_CHILD";
const RUNS: usize = 3;

struct Job {
    name: &'static str,
    /// Its words with a dot are the files that it reads.
    command: &'static str,
    /// It has this many times fewer rows than `ROWS`.
    row_divisor: u64,
    /// DuckDB's memory limit, for a job that needs DuckDB.
    duckdb_limit: Option<&'static str>,
}

impl Job {
    const fn new(name: &'static str, command: &'static str) -> Self {
        Self { name, command, row_divisor: 1, duckdb_limit: None }
    }

    const fn rows_divided_by(self, row_divisor: u64) -> Self {
        Self { row_divisor, ..self }
    }

    const fn duckdb_limit(self, limit: &'static str) -> Self {
        Self { duckdb_limit: Some(limit), ..self }
    }
}

const JOBS: [Job; 12] = [
    Job::new("Parquet", "profile old.parquet"),
    Job::new("Parquet, keyed diff", "diff old.parquet new.parquet -k id"),
    Job::new("Parquet, duckdb at 256MB", "profile old.parquet --engine duckdb").duckdb_limit("256MB"),
    Job::new("Parquet, duckdb-sketch at 256MB", "profile old.parquet --engine duckdb-sketch").duckdb_limit("256MB"),
    Job::new("Parquet, keyed diff, duckdb at 512MB", "diff old.parquet new.parquet -k id --engine duckdb")
        .duckdb_limit("512MB"),
    Job::new("Parquet, one row group", "profile one-group.parquet"),
    Job::new("CSV", "profile old.csv"),
    Job::new("CSV, gzip", "profile old.csv.gz").rows_divided_by(4),
    Job::new("CSV, 1,000 columns", "profile wide.csv").rows_divided_by(400),
    Job::new("CSV, unique long strings", "profile strings.csv").rows_divided_by(4),
    Job::new("CSV, quoted multi-line text", "profile quoted.csv").rows_divided_by(4),
    Job::new("JSON Lines", "profile old.jsonl").rows_divided_by(4),
];

fn main() -> BenchResult<ExitCode> {
    if std::env::var_os(AS_CHILD).is_some() {
        let code = datasemver::cli::main();
        eprint!("\n{}", peak_kilobytes().unwrap_or(0));
        return Ok(code);
    }
    let all_rows: u64 = match std::env::var("ROWS") {
        Ok(rows) => rows.parse()?,
        Err(_) => 16_000_000,
    };
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let folder = tempfile::tempdir()?;
    println!("| Job | Rows | Input MB | Seconds | Peak MB |\n| --- | --- | --- | --- | --- |");
    for job in &JOBS {
        let is_chosen = words.iter().all(|word| job.name.contains(word));
        let can_run = job.duckdb_limit.is_none() || cfg!(feature = "duckdb");
        if !is_chosen || !can_run {
            continue;
        }
        let rows = all_rows / job.row_divisor;
        let bytes = write_inputs(job, folder.path(), rows)?;
        let mut runs = Vec::new();
        for _ in 0..RUNS {
            runs.push(measure(job, folder.path())?);
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let median_seconds = runs[RUNS / 2].seconds;
        let peak_kilobytes = runs.iter().map(|run| run.peak_kilobytes).max().unwrap_or(0);
        println!("| {} | {rows} | {} | {median_seconds:.1} | {} |", job.name, bytes >> 20, peak_kilobytes >> 10);
    }
    Ok(ExitCode::SUCCESS)
}

/// The most memory that this process has held. Only Linux tells.
fn peak_kilobytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.trim_end_matches("kB").trim().parse().ok()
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

struct Measurement {
    seconds: f64,
    peak_kilobytes: u64,
}

fn measure(job: &Job, folder: &Path) -> BenchResult<Measurement> {
    let mut child = Command::new(std::env::current_exe()?);
    child
        .args(job.command.split(' '))
        .current_dir(folder)
        .env(AS_CHILD, "1")
        .env("DATASEMVER_DUCKDB_MEMORY_LIMIT", job.duckdb_limit.unwrap_or_default())
        .stdout(Stdio::null());
    let started = Instant::now();
    let output = child.output()?;
    let seconds = started.elapsed().as_secs_f64();
    let stderr = String::from_utf8(output.stderr)?;
    if !output.status.success() {
        return Err(stderr.into());
    }
    let peak_kilobytes = stderr.lines().last().unwrap_or("0").parse()?;
    Ok(Measurement { seconds, peak_kilobytes })
}
