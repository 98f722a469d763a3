//! A remote object that is fetched by range, as it is read or expected.
//!
//! What arrives is kept in a temporary file, so no byte is fetched twice however many passes read it. That holds for as
//! long as anything has the object open: whoever opens the same version meanwhile shares the download.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, Weak};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use hashbrown::HashMap;
use tokio::sync::Semaphore;
use tokio::task::AbortHandle;

use super::blob::{Blob, ReadAt};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::{Progress, lock};
use crate::source::network;
use crate::spill_file::{SharedSpillFile, SpillFile};

/// A request for fewer bytes would cost more in waiting than it saves.
const LEAST_BYTES: u64 = 4 << 10;
/// A longer range is fetched as several, at once.
const PIECE_BYTES: u64 = 4 << 20;
/// Fewer than all, so that a large object does not keep the others waiting.
const REQUESTS_PER_OBJECT: usize = 8;

static REQUESTS: Semaphore = Semaphore::const_new(16);
static FILE: LazyLock<SharedSpillFile> = LazyLock::new(SharedSpillFile::default);
/// By a name that tells one version of one object.
static OPEN: LazyLock<Mutex<HashMap<String, Weak<Download>>>> = LazyLock::new(Mutex::default);

/// One version of an object on a server.
pub(super) trait Origin: Send + Sync {
    /// Fills the sink, and retries what is transient. Fails if the server has another version by now.
    fn fetch<'a>(&'a self, sink: &'a mut Sink) -> BoxFuture<'a, Result<()>>;
}

/// Where the bytes of one range go.
pub(super) struct Sink {
    /// What has not arrived yet.
    pub missing: Range<u64>,
    file: Arc<SpillFile>,
    position_in_file: u64,
    progress: Progress,
}

impl Sink {
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let count = bytes.len() as u64;
        if count > self.missing.end - self.missing.start {
            return Err(Error::new(ErrorKind::Io, "the server sent more than the range that was asked for"));
        }
        self.file.write(bytes, self.position_in_file)?;
        self.missing.start += count;
        self.position_in_file += count;
        self.progress.receive(bytes.len());
        Ok(())
    }
}

#[derive(Clone)]
struct Piece {
    end: u64,
    start_in_file: u64,
    arrival: Shared<BoxFuture<'static, Result<()>>>,
    /// `None` for bytes that came when the object was opened.
    task: Option<AbortHandle>,
}

pub(super) struct Download {
    name: String,
    origin: Arc<dyn Origin>,
    length: u64,
    file: Arc<SpillFile>,
    /// By their starts. No two overlap.
    pieces: Mutex<BTreeMap<u64, Piece>>,
    requests: Arc<Semaphore>,
    progress: Progress,
}

impl Download {
    /// The object of this name, if something has it open.
    pub fn find(name: &str) -> Option<Blob> {
        let download = lock(&OPEN).get(name)?.upgrade()?;
        Some(Blob::shared(download.clone(), download.length))
    }

    /// `head` is the bytes from the start that have come already.
    pub fn open(
        name: String,
        origin: Arc<dyn Origin>,
        length: u64,
        head: Option<Head>,
        progress: &Progress,
    ) -> Result<Blob> {
        if let Some(open) = Self::find(&name) {
            return Ok(open);
        }
        let mut pieces = BTreeMap::new();
        let file = match head {
            Some(Head { file, length }) => {
                let arrival = std::future::ready(Ok(())).boxed().shared();
                pieces.insert(0, Piece { end: length, start_in_file: 0, arrival, task: None });
                file
            }
            None => FILE.get()?,
        };
        let requests = Arc::new(Semaphore::new(REQUESTS_PER_OBJECT));
        let (pieces, progress) = (Mutex::new(pieces), progress.clone());
        let download = Arc::new(Self { name: name.clone(), origin, length, file, pieces, requests, progress });
        lock(&OPEN).insert(name, Arc::downgrade(&download));
        Ok(Blob::shared(download, length))
    }

    /// Starts to fetch whatever of the range no piece has.
    fn request(&self, pieces: &mut BTreeMap<u64, Piece>, range: Range<u64>) -> Result<()> {
        let Range { mut start, end } = range;
        let end = end.min(self.length);
        while start < end {
            if let Some((_, piece)) = piece_at(pieces, start) {
                start = piece.end;
                continue;
            }
            let next_piece = pieces.range(start..).next().map_or(self.length, |(start, _)| *start);
            let piece = self.start_piece(start..end.clamp(start + LEAST_BYTES, start + PIECE_BYTES).min(next_piece))?;
            pieces.insert(start, piece);
        }
        Ok(())
    }

    fn start_piece(&self, range: Range<u64>) -> Result<Piece> {
        let (end, start_in_file) = (range.end, self.file.reserve(range.end - range.start));
        let (file, progress) = (self.file.clone(), self.progress.clone());
        let mut sink = Sink { missing: range, file, position_in_file: start_in_file, progress };
        let (origin, requests) = (self.origin.clone(), self.requests.clone());
        let task = network::spawn(async move {
            let _turns = (requests.acquire().await, REQUESTS.acquire().await);
            origin.fetch(&mut sink).await?;
            if !sink.missing.is_empty() {
                return Err(Error::new(ErrorKind::Io, "the download was cut short").advise("try again"));
            }
            Ok(())
        })?;
        let abort = task.abort_handle();
        let arrival = task.map(|ended| ended.unwrap_or_else(|_| Err(network::stopped())));
        Ok(Piece { end, start_in_file, arrival: arrival.boxed().shared(), task: Some(abort) })
    }

    fn read(&self, buffer: &mut [u8], position: u64) -> Result<usize> {
        let mut pieces = lock(&self.pieces);
        self.request(&mut pieces, position..position + buffer.len() as u64)?;
        let Some((start, piece)) = piece_at(&pieces, position) else { return Ok(0) };
        let piece = piece.clone();
        drop(pieces);
        match piece.arrival.peek() {
            Some(outcome) => outcome.clone()?,
            None => network::wait(&self.progress, piece.arrival.clone())?,
        }
        let count = (piece.end - position).min(buffer.len() as u64) as usize;
        self.file.read(&mut buffer[..count], piece.start_in_file + (position - start))?;
        Ok(count)
    }
}

/// The first bytes of an object, or all of them, in a temporary file.
pub(super) struct Head {
    file: Arc<SpillFile>,
    pub length: u64,
}

impl Head {
    /// For an answer whose length is not known beforehand. It has a file to itself, so that it can grow.
    pub fn new() -> Result<Self> {
        Ok(Self { file: Arc::new(SpillFile::new()?), length: 0 })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.append(bytes)?;
        self.length += bytes.len() as u64;
        Ok(())
    }
}

/// The piece that holds this position, and its start.
fn piece_at(pieces: &BTreeMap<u64, Piece>, position: u64) -> Option<(u64, &Piece)> {
    let (start, piece) = pieces.range(..=position).next_back()?;
    (position < piece.end).then_some((*start, piece))
}

impl ReadAt for Download {
    fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        self.read(buffer, position).map_err(io::Error::other)
    }

    fn expect(&self, ranges: &[Range<u64>]) {
        let mut pieces = lock(&self.pieces);
        for range in joined(ranges) {
            // Reading it will tell of any failure.
            let _ = self.request(&mut pieces, range);
        }
    }
}

/// Ranges that touch make one request.
fn joined(ranges: &[Range<u64>]) -> Vec<Range<u64>> {
    let mut ranges = ranges.to_vec();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    ranges
}

impl Drop for Download {
    fn drop(&mut self) {
        for task in lock(&self.pieces).values().filter_map(|piece| piece.task.as_ref()) {
            task.abort();
        }
        let mut open = lock(&OPEN);
        if open.get(&self.name).is_some_and(|download| download.strong_count() == 0) {
            open.remove(&self.name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each byte is the remainder of its position, and each range that is asked for is recorded.
    #[derive(Default)]
    struct Recording(Mutex<Vec<Range<u64>>>);

    fn content(range: Range<u64>) -> Vec<u8> {
        range.map(|position| (position % 251) as u8).collect()
    }

    impl Origin for Recording {
        fn fetch<'a>(&'a self, sink: &'a mut Sink) -> BoxFuture<'a, Result<()>> {
            lock(&self.0).push(sink.missing.clone());
            async { sink.write(&content(sink.missing.clone())) }.boxed()
        }
    }

    #[test]
    fn reads_in_any_order_give_the_right_bytes_and_fetch_each_once() {
        const LENGTH: u64 = 300_000;
        let (origin, progress) = (Arc::new(Recording::default()), Progress::default());
        let open = || Download::open("recording".into(), origin.clone(), LENGTH, None, &progress).unwrap();
        let blobs = [open(), open()];
        let mut random = fastrand::Rng::with_seed(1);
        for turn in 0..100 {
            let (start, length) = (random.u64(..LENGTH), random.u64(..9000));
            assert_eq!(blobs[turn % 2].slice(start, length).unwrap(), content(start..LENGTH.min(start + length)));
        }
        assert_eq!(blobs[0].slice(0, LENGTH).unwrap(), content(0..LENGTH));
        assert_eq!(lock(&origin.0).iter().map(|range| range.end - range.start).sum::<u64>(), LENGTH);
        assert_eq!(progress.bytes_received(), LENGTH);

        drop(blobs);
        assert!(Download::find("recording").is_none());
    }
}
