//! How much memory a run may use, and how that is shared between reading, holding values and sorting them.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use bytesize::ByteSize;

use crate::error::{Error, Result};
use crate::text::quoted;

const MB: u64 = 1_000_000;
/// Below this, the program and one thread's buffers would not fit.
const LEAST: u64 = 200 * MB;
/// The program itself, the profiles and the samples of rows.
const FIXED_BYTES: u64 = 60 * MB;
/// A batch, its decoded columns and the tables that count their values.
const THREAD_BYTES: u64 = 50 * MB;

/// A ceiling on memory. What would not fit goes to temporary files, and no answer changes.
///
/// It is parsed from text such as `400MB` or `2GiB`. The default is half of what the machine or the container allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MemoryLimit {
    bytes: u64,
}

impl MemoryLimit {
    /// How many threads may read at once. Their buffers get at most a third.
    pub(crate) fn reading_threads(self) -> usize {
        let fitting = usize::try_from(self.bytes / 3 / THREAD_BYTES).unwrap_or(usize::MAX);
        fitting.clamp(1, rayon::current_num_threads())
    }

    /// For values and rows that wait until all have been read.
    pub(crate) fn holding_bytes(self) -> u64 {
        self.engine_bytes() * 2 / 5
    }

    /// For those that are read back to be sorted or matched.
    pub(crate) fn sorting_bytes(self) -> u64 {
        self.engine_bytes() - self.holding_bytes()
    }

    pub(crate) fn engine_bytes(self) -> u64 {
        self.bytes - FIXED_BYTES - THREAD_BYTES * self.reading_threads() as u64
    }
}

impl Default for MemoryLimit {
    fn default() -> Self {
        static HALF: LazyLock<u64> = LazyLock::new(|| available().map_or(u64::MAX / 4, |bytes| bytes / 2));
        Self { bytes: HALF.max(LEAST) }
    }
}

fn available() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    (total > 0).then_some(total)
}

impl FromStr for MemoryLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Ok(ByteSize(bytes)) = text.trim().parse() else {
            return Err(
                Error::usage(format_args!("{} is no amount of memory", quoted(text))).advise("write 400MB or 8GB")
            );
        };
        if bytes < LEAST {
            return Err(Error::usage(format_args!("{} is too little memory", quoted(text)))
                .advise(format_args!("give at least {}, with its unit", Self { bytes: LEAST })));
        }
        Ok(Self { bytes: bytes.min(u64::MAX / 4) })
    }
}

impl fmt::Display for MemoryLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}MB", self.bytes / MB)
    }
}
