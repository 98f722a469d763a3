//! Times the command line on generated data: `cargo bench [--features duckdb] -- [WORD]…`.
//! Words choose the jobs whose names have them. `ROWS` sets the size, 16 million by default.

mod data;

use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Each run is this program again, so that it can report its own peak memory.
const AS_CHILD: &str = "DATASEMVER_BENCH_CHILD";
const RUNS: usize = 3;

/// A name, a command, by how much its rows are fewer, and DuckDB's memory limit.
const JOBS: [(&str, &str, u64, &str); 12] = [
    ("Parquet", "profile old.parquet", 1, ""),
    ("Parquet, keyed diff", "diff old.parquet new.parquet -k id", 1, ""),
    ("Parquet, duckdb at 256MB", "profile old.parquet --engine duckdb", 1, "256MB"),
    ("Parquet, duckdb-sketch at 256MB", "profile old.parquet --engine duckdb-sketch", 1, "256MB"),
    ("Parquet, keyed diff, duckdb at 512MB", "diff old.parquet new.parquet -k id --engine duckdb", 1, "512MB"),
    ("Parquet, one row group", "profile one-group.parquet", 1, ""),
    ("CSV", "profile old.csv", 1, ""),
    ("CSV, gzip", "profile old.csv.gz", 4, ""),
    ("CSV, 1,000 columns", "profile wide.csv", 400, ""),
    ("CSV, unique long strings", "profile strings.csv", 4, ""),
    ("CSV, quoted multi-line text", "profile quoted.csv", 4, ""),
    ("JSON Lines", "profile old.jsonl", 4, ""),
];

fn main() -> Outcome<ExitCode> {
    if std::env::var_os(AS_CHILD).is_some() {
        let code = datasemver::cli::main();
        // Only Linux has this file.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        eprint!(
            "\n{}",
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("0").trim_end_matches("kB").trim()
        );
        return Ok(code);
    }
    let all_rows: u64 = std::env::var("ROWS").map_or(Ok(16_000_000), |rows| rows.parse())?;
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let folder = tempfile::tempdir()?;
    println!("| Job | Rows | Input MB | Seconds | Peak MB |\n| --- | --- | --- | --- | --- |");
    for (name, command, fewer, limit) in JOBS {
        if !words.iter().all(|word| name.contains(word)) || (!limit.is_empty() && !cfg!(feature = "duckdb")) {
            continue;
        }
        let (rows, mut bytes) = (all_rows / fewer, 0);
        for file in command.split(' ').filter(|word| word.contains('.')) {
            let path = folder.path().join(file);
            if !path.exists() {
                data::write(&path, file, rows)?;
            }
            bytes += path.metadata()?.len();
        }
        let (mut seconds, mut peak) = (Vec::new(), 0);
        for _ in 0..RUNS {
            let mut child = Command::new(std::env::current_exe()?);
            child
                .args(command.split(' '))
                .current_dir(&folder)
                .env(AS_CHILD, "1")
                .env("DATASEMVER_DUCKDB_MEMORY_LIMIT", limit);
            let started = Instant::now();
            let output = child.stdout(Stdio::null()).output()?;
            seconds.push(started.elapsed().as_secs_f64());
            let told = String::from_utf8(output.stderr)?;
            if !output.status.success() {
                return Err(told.into());
            }
            peak = told.lines().last().unwrap_or("0").parse::<u64>()?.max(peak);
        }
        seconds.sort_by(f64::total_cmp);
        println!("| {name} | {rows} | {} | {:.1} | {} |", bytes >> 20, seconds[RUNS / 2], peak >> 10);
    }
    Ok(ExitCode::SUCCESS)
}
