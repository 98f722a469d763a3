//! The files of one Delta table, by the URLs that the kernel knows them by.
//!
//! The kernel is told that every table lies at one made-up URL, so it never sees a store, a login or a path of Windows.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::UNIX_EPOCH;

use delta_kernel::FileMeta;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::error::{Error, ErrorKind, Result};
use crate::progress::{Progress, lock};
use crate::source::address::{Address, Location};
use crate::source::store;
use crate::source::store::blob::Blob;
use crate::source::store::table_format::DELTA_LOG;

pub(super) const ROOT: &str = "delta://table/";

pub(super) struct LogFiles {
    table: Location,
    /// The log as it was listed once, so that a commit which comes meanwhile changes nothing. In the order of the URLs.
    pub listed: Vec<FileMeta>,
    /// Holding them keeps what was downloaded of them. Any but those of the log are added as they are asked for.
    blobs: Mutex<BTreeMap<Url, Blob>>,
    pub progress: Progress,
}

impl LogFiles {
    pub fn open(table: &Location, progress: &Progress) -> Result<Self> {
        let log = table.join(DELTA_LOG).map(|log| store::open_folder(&log, progress)).transpose()?.flatten();
        let log = log.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format_args!("there is no Delta table at {table}")).advise(format_args!(
                "name the folder that holds {DELTA_LOG}; if the @ is part of a name, end the address with /"
            ))
        })?;
        let mut blobs = BTreeMap::new();
        for entry in log.list_top(&|name| name.starts_with(|c: char| c.is_ascii_digit()))? {
            blobs.insert(url_of(&format!("{DELTA_LOG}/{}", entry.path))?, entry.blob);
        }
        let listed = blobs.iter().map(|(url, blob)| describe(url, blob)).collect();
        Ok(Self { table: table.clone(), listed, blobs: Mutex::new(blobs), progress: progress.clone() })
    }

    /// `None` if there is no such file.
    pub fn blob(&self, url: &Url) -> Result<Option<Blob>> {
        if let Some(blob) = lock(&self.blobs).get(url) {
            return Ok(Some(blob.clone()));
        }
        let Some(blob) = store::open_file(&self.locate(url)?, &self.progress)? else { return Ok(None) };
        lock(&self.blobs).insert(url.clone(), blob.clone());
        Ok(Some(blob))
    }

    /// A shallow clone names the files of another table. A log may lead only to its own kind of store.
    pub fn locate(&self, url: &Url) -> Result<Location> {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let location = match (url.as_str().strip_prefix(ROOT), &self.table) {
            (Some(path), _) => Some(decoded(path))
                .filter(|path| !path.starts_with('/') && path.split(['/', '\\']).all(|name| name != ".."))
                .and_then(|path| self.table.join(&path)),
            (None, Location::Path(_)) => url.to_file_path().ok().filter(|_| url.scheme() == "file").map(Location::Path),
            (None, Location::Bucket(own)) => match Address::parse(decoded(url.as_str()).as_ref()) {
                Ok(Address::Object { location: Location::Bucket(other), .. }) if other.cloud == own.cloud => {
                    Some(Location::Bucket(other))
                }
                _ => None,
            },
            (None, _) => None,
        };
        location.ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, "the log names a file outside the table's own store")
                .advise("read the table where it was written, or make a deep clone")
        })
    }
}

/// `path` is as the log has it: from the table's folder, or a whole URL.
pub(super) fn url_of(path: &str) -> Result<Url> {
    Url::parse(ROOT)
        .and_then(|root| root.join(path))
        .map_err(|cause| Error::damaged(format_args!("a path in the log is malformed ({cause})")))
}

pub(super) fn describe(url: &Url, blob: &Blob) -> FileMeta {
    let since_1970 = blob.modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    FileMeta::new(url.clone(), since_1970.as_millis() as i64, blob.len())
}
