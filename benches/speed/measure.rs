//! Runs one command, and says what it cost. Only Linux tells processor time and memory; elsewhere they are 0.

use std::fs;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::BenchResult;

const RUNS: usize = 3;
/// The system keeps the peak, but not past the end of a process. So only a rise in the last such interval is missed.
const MEMORY_INTERVAL: Duration = Duration::from_millis(5);
/// The unit of times in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Cost {
    pub seconds: f64,
    /// Over all cores, with that of the programs that it ran.
    pub cpu_seconds: f64,
    pub peak_megabytes: u64,
}

/// The median times of several runs, and the greatest peak.
pub fn measure(command: &mut Command) -> BenchResult<Cost> {
    let runs = (0..RUNS).map(|_| run(command)).collect::<BenchResult<Vec<_>>>()?;
    let median = |figure: fn(&Cost) -> f64| {
        let mut figures: Vec<_> = runs.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[RUNS / 2]
    };
    Ok(Cost {
        seconds: median(|run| run.seconds),
        cpu_seconds: median(|run| run.cpu_seconds),
        peak_megabytes: runs.iter().map(|run| run.peak_megabytes).max().unwrap_or(0),
    })
}

fn run(command: &mut Command) -> BenchResult<Cost> {
    let mut stderr = tempfile::tempfile()?;
    let ticks_before = ticks_of_children().unwrap_or(0);
    let started = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(stderr.try_clone()?).spawn()?;
    let (running, ended) = mpsc::channel::<()>();
    let process = child.id();
    let watcher = thread::spawn(move || {
        let mut peak = 0;
        while ended.recv_timeout(MEMORY_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            peak = peak_kilobytes(process).unwrap_or(peak);
        }
        peak
    });
    let status = child.wait()?;
    let seconds = started.elapsed().as_secs_f64();
    drop(running);
    // Status 1 is a verdict, such as that of a contract that breaks.
    if !matches!(status.code(), Some(0 | 1)) {
        let mut complaint = String::new();
        stderr.rewind()?;
        stderr.read_to_string(&mut complaint)?;
        return Err(format!("{status}: {complaint}").into());
    }
    Ok(Cost {
        seconds,
        cpu_seconds: (ticks_of_children().unwrap_or(0) - ticks_before) as f64 / TICKS_PER_SECOND,
        peak_megabytes: watcher.join().map_err(|_| "memory could not be watched")? >> 10,
    })
}

fn peak_kilobytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.trim_end_matches("kB").trim().parse().ok()
}

/// The fields `cutime` and `cstime`: the processor time of all children that have ended.
fn ticks_of_children() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/stat").ok()?;
    let (_, after_name) = status.rsplit_once(") ")?;
    after_name.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().ok()).sum()
}
