//! Runs a reader on every core.
//!
//! Threads take tasks in the source's order, and finish those that they took. So of several faults the first
//! in the source is always met, and is the one reported: errors do not depend on timing.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::batch::{RawBatch, Task};
use super::halt::{Halt, Scan};
use super::interface::Reader;
use crate::progress::lock;
use crate::source::options::ReadOptions;

struct Fault {
    batch: usize,
    halt: Halt,
}

/// Folds every batch, with its index, into one of several states: one for each thread that got a batch.
pub(in crate::source) fn fold_batches<S: Send>(
    reader: &dyn Reader,
    options: &ReadOptions,
    start: impl Fn() -> S + Sync,
    fold: impl Fn(&mut S, usize, &mut dyn RawBatch) -> Scan<()> + Sync,
) -> Scan<Vec<S>> {
    let queue = Mutex::new(reader.tasks()?.enumerate());
    let stopped = AtomicBool::new(false);
    let run_task = |state: &mut Option<S>, index: usize, task: Scan<Task<'_>>| {
        let task = task?;
        options.progress.advance(task.done)?;
        let mut batch = (task.load)(None)?;
        fold(state.get_or_insert_with(&start), index, &mut *batch)
    };
    let run_thread = |_| {
        let mut state = None;
        while !stopped.load(Ordering::Relaxed) {
            let Some((index, task)) = lock(&queue).next() else { break };
            if let Err(halt) = run_task(&mut state, index, task) {
                stopped.store(true, Ordering::Relaxed);
                return Err(Fault { batch: index, halt });
            }
        }
        Ok(state)
    };
    let results: Vec<_> =
        (0..options.memory_limit.reading_threads()).into_par_iter().with_max_len(1).map(run_thread).collect();

    let mut states = Vec::new();
    let mut faults = Vec::new();
    for result in results {
        match result {
            Ok(Some(state)) => states.push(state),
            Ok(None) => {}
            Err(fault) => faults.push(fault),
        }
    }
    match faults.into_iter().min_by_key(|fault| fault.batch) {
        Some(first) => Err(first.halt),
        None => Ok(states),
    }
}
