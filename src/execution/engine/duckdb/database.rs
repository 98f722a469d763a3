//! A private DuckDB that sorts rows of integers, and spills to a folder of its own past its memory limit.

use std::sync::{Arc, Mutex};

use duckdb::Connection;
use duckdb::arrow::array::{ArrayRef, AsArray, RecordBatch, UInt64Array};
use duckdb::arrow::datatypes::UInt64Type;

use super::staged::Staged;
use crate::duckdb_library::{failure, sealed};
use crate::error::{Error, ErrorKind, Result};
use crate::leftovers::Leftover;
use crate::progress::lock;
use crate::text::quoted;

pub(super) struct Database {
    connection: Mutex<Connection>,
    /// After the connection, so that its files are closed when the folder is removed.
    _spill_folder: Leftover,
}

/// The bytes that `512MB` or `2 GiB` stands for.
fn parse_size(text: &str) -> Option<u64> {
    let lower = text.trim().to_ascii_lowercase();
    let (number, unit) = lower.split_at(lower.find(|c: char| c.is_ascii_alphabetic())?);
    let power = ["k", "m", "g", "t"].iter().position(|prefix| unit.starts_with(prefix))? as i32 + 1;
    let base: f64 = match &unit[1..] {
        "" | "b" => 1000.0,
        "ib" => 1024.0,
        _ => return None,
    };
    let bytes = number.trim().parse::<f64>().ok()? * base.powi(power);
    if (1.0..1e18).contains(&bytes) { Some(bytes as u64) } else { None }
}

impl Database {
    pub fn start(limit: &str) -> Result<Self> {
        /// What one sorting thread needs.
        const BYTES_PER_THREAD: u64 = 100_000_000;
        let bytes = parse_size(limit).ok_or_else(|| {
            Error::usage(format_args!("{} is not an amount of memory", quoted(limit)))
                .of("DATASEMVER_DUCKDB_MEMORY_LIMIT")
                .advise("write 512MB or 2GB")
        })?;
        let spill_folder = Leftover::private_folder()?;
        let threads = (bytes / BYTES_PER_THREAD).clamp(1, rayon::current_num_threads() as u64);
        let open = || {
            let config = sealed()?.max_memory(&format!("{bytes}B"))?.threads(threads as i64)?;
            Connection::open_in_memory_with_flags(config.with("temp_directory", spill_folder.path().to_string_lossy())?)
        };
        Ok(Self { connection: Mutex::new(open().map_err(failure)?), _spill_folder: spill_folder })
    }

    /// Visits the rows in rising order.
    pub fn sort<const N: usize>(&self, staged: &Staged<'_, N>, mut visit: impl FnMut([u64; N])) -> Result<()> {
        if staged.len() == 0 {
            return Ok(());
        }
        let connection = lock(&self.connection);
        let names: [String; N] = std::array::from_fn(|index| format!("n{index}"));
        load(&connection, staged, &names)?;

        let query = format!("SELECT * FROM unsorted ORDER BY {}", names.join(", "));
        let mut statement = connection.prepare(&query).map_err(failure)?;
        for batch in statement.stream_arrow([]).map_err(failure)? {
            let batch = batch.map_err(failure)?;
            let columns: [&[u64]; N] =
                std::array::from_fn(|index| &batch.column(index).as_primitive::<UInt64Type>().values()[..]);
            for row in 0..batch.num_rows() {
                visit(columns.map(|column| column[row]));
            }
        }
        connection.execute_batch("DROP TABLE unsorted").map_err(failure)
    }
}

/// Copies the rows into the table `unsorted`, under these column names.
fn load<const N: usize>(connection: &Connection, staged: &Staged<'_, N>, names: &[String; N]) -> Result<()> {
    let definitions = names.each_ref().map(|name| format!("{name} UBIGINT NOT NULL")).join(", ");
    connection.execute_batch(&format!("CREATE OR REPLACE TABLE unsorted ({definitions})")).map_err(failure)?;
    let mut appender = connection.appender("unsorted").map_err(failure)?;
    staged.replay(|rows| {
        let mut columns: Vec<(&String, ArrayRef)> = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let values = UInt64Array::from_iter_values(rows.iter().map(|row| row[index]));
            columns.push((name, Arc::new(values)));
        }
        let batch = RecordBatch::try_from_iter(columns).map_err(|error| Error::new(ErrorKind::Database, error))?;
        appender.append_record_batch(batch).map_err(failure)
    })?;
    appender.flush().map_err(failure)
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_have_units() {
        assert_eq!(["512MB", "1.5 GiB", "2g"].map(parse_size), [512_000_000, 3 << 29, 2_000_000_000].map(Some));
        assert_eq!(["lots", "512", "-1GB", "1MB'; --"].map(parse_size), [None; 4]);
    }
}
