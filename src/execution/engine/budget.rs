//! Decides what the default engine may hold in memory, and gives it a file for the rest.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::memory_limit::MemoryLimit;
use crate::spill_file::SharedSpillFile;

/// The bytes that all the stores of one engine hold, and how many they may.
pub(super) struct Budget {
    held: AtomicU64,
    holding_bytes: u64,
    /// How much may be read back at once, beside what is held.
    pub sorting_bytes: u64,
    pub shared_file: SharedSpillFile,
}

/// What one store holds. It is given back when the store goes.
pub(super) struct Claim<'a> {
    pub budget: &'a Budget,
    bytes: AtomicU64,
}

impl Budget {
    pub fn new(holding_bytes: u64, sorting_bytes: u64) -> Self {
        Self { held: 0.into(), holding_bytes, sorting_bytes, shared_file: SharedSpillFile::default() }
    }

    pub fn within(limit: MemoryLimit) -> Self {
        Self::new(limit.holding_bytes(), limit.sorting_bytes())
    }

    pub fn claim(&self) -> Claim<'_> {
        Claim { budget: self, bytes: 0.into() }
    }
}

impl Claim<'_> {
    /// False if that much more does not fit.
    pub fn try_grow(&self, bytes: usize) -> bool {
        let bytes = bytes as u64;
        let fitting = |held: u64| Some(held + bytes).filter(|held| *held <= self.budget.holding_bytes);
        let fits = self.budget.held.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fitting).is_ok();
        if fits {
            self.bytes.fetch_add(bytes, Ordering::Relaxed);
        }
        fits
    }

    pub fn shrink(&self, bytes: usize) {
        self.bytes.fetch_sub(bytes as u64, Ordering::Relaxed);
        self.budget.held.fetch_sub(bytes as u64, Ordering::Relaxed);
    }

    pub fn release(&self) {
        self.budget.held.fetch_sub(self.bytes.swap(0, Ordering::Relaxed), Ordering::Relaxed);
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
