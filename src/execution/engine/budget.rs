//! Keeps the default engine from being killed without a word when the machine's memory runs out.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, Result};

/// Below this, the machine is not asked how much it has.
const SURELY_FITS: u64 = 64 << 20;

/// The bytes that all the stores of one engine hold, and how many they may.
#[derive(Default)]
pub(super) struct Budget {
    held: AtomicU64,
    allowed: OnceLock<u64>,
}

/// What one store holds. It is given back when the store goes.
pub(super) struct Claim<'a> {
    budget: &'a Budget,
    bytes: AtomicU64,
}

impl Budget {
    pub fn claim(&self) -> Claim<'_> {
        Claim { budget: self, bytes: 0.into() }
    }
}

/// Three quarters of the machine's or the container's memory. Reading and sorting need the rest.
fn allowance() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let total = match system.cgroup_limits() {
        Some(limits) => limits.total_memory,
        None => system.total_memory(),
    };
    let is_known = total > 0;
    if is_known { total / 4 * 3 } else { u64::MAX }
}

impl Claim<'_> {
    pub fn grow(&self, bytes: usize) -> Result<()> {
        self.bytes.fetch_add(bytes as u64, Ordering::Relaxed);
        let held = self.budget.held.fetch_add(bytes as u64, Ordering::Relaxed) + bytes as u64;
        if held > SURELY_FITS && held > *self.budget.allowed.get_or_init(allowance) {
            return Err(Error::limit(format_args!(
                "its values take over {} MB, and are about to outgrow this machine's memory",
                held >> 20
            ))
            .advise("add --engine duckdb, which gives the same answers and spills to disk"));
        }
        Ok(())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_out_is_named_before_memory_runs_out() {
        let budget = Budget { allowed: (300 << 20).into(), ..Budget::default() };
        budget.claim().grow(200 << 20).unwrap();
        let claim = budget.claim();
        claim.grow(200 << 20).unwrap();
        assert!(claim.grow(200 << 20).unwrap_err().hint().unwrap().contains("--engine duckdb"));
    }
}
