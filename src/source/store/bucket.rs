//! Object storage as a store: Amazon S3 and its likes, Azure Blob Storage and Google Cloud Storage.
//!
//! A folder is the objects whose keys start with its path. Every read of an object names the tag that it had when it
//! was first seen, so none gives bytes of another version.

use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryStreamExt};
use hashbrown::HashSet;
use object_store::path::Path as Key;
use object_store::{GetOptions, ObjectMeta, RetryError};

use super::blob::Blob;
use super::bookkeeping::is_bookkeeping;
use super::download::{Download, Origin, Sink};
use super::login::{Session, session};
use super::object::{Entry, Listing, Object, Wanted};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::source::address::BucketAddress;
use crate::source::network;

pub(super) fn open(address: &BucketAddress, progress: &Progress) -> Result<Object> {
    if address.key.is_empty() {
        return open_folder(address, progress);
    }
    let file = open_file(address, progress);
    let may_be_folder = match &file {
        // Some writers mark a folder with an empty object.
        Ok(blob) => blob.len() == 0,
        Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Denied),
    };
    if !may_be_folder || address.version.is_some() {
        return file.map(Object::File);
    }
    match (open_folder(address, progress), file) {
        (Ok(folder), _) => Ok(folder),
        // Only the refusal of a listing says why.
        (Err(listing), Err(head)) if listing.kind() == head.kind() || listing.kind() == ErrorKind::Io => Err(listing),
        (Err(_), file) => file.map(Object::File),
    }
}

pub(super) fn open_file(address: &BucketAddress, progress: &Progress) -> Result<Blob> {
    let bucket = Bucket::of(address, progress)?;
    let options = GetOptions { head: true, version: address.version.clone(), ..GetOptions::default() };
    let (session, key) = (bucket.session.clone(), bucket.key.clone());
    let found = bucket.ask(async move { session.store.get_opts(&key, options).await })?;
    bucket.blob(found.meta)
}

pub(super) fn open_folder(address: &BucketAddress, progress: &Progress) -> Result<Object> {
    let bucket = Bucket::of(address, progress)?;
    let mut objects = bucket.session.store.list(Some(&bucket.key));
    if bucket.ask(async move { objects.try_next().await })?.is_none() {
        return Err(Error::new(ErrorKind::NotFound, "the bucket has no such object or folder").advise("check the path"));
    }
    Ok(Object::Folder(Box::new(bucket)))
}

pub(super) fn open_part(address: &BucketAddress, length: u64, progress: &Progress) -> Result<Blob> {
    let Bucket { session, key, .. } = Bucket::of(address, progress)?;
    let object = StoredObject { session, key, version: None, length, tag: OnceLock::new() };
    Download::open(format!("{address} of {length} bytes"), Arc::new(object), length, None, progress)
}

/// A key in a bucket that is logged in to.
struct Bucket {
    address: BucketAddress,
    session: Arc<Session>,
    key: Key,
    progress: Progress,
}

impl Bucket {
    fn of(address: &BucketAddress, progress: &Progress) -> Result<Self> {
        let key = Key::parse(&address.key).map_err(|_| {
            Error::usage("the key has an empty part, a part of only dots, or a control character")
                .advise("check the path")
        })?;
        Ok(Self { address: address.clone(), session: session(address, progress)?, key, progress: progress.clone() })
    }

    fn ask<T: Send + 'static>(
        &self,
        request: impl Future<Output = object_store::Result<T>> + Send + 'static,
    ) -> Result<T> {
        let session = self.session.clone();
        network::wait(&self.progress, async move { request.await.map_err(|error| explain(&error, &session)) })
    }

    fn blob(&self, found: ObjectMeta) -> Result<Blob> {
        let name = format!("{}/{} {:?} {}", self.address.bucket, found.location, found.e_tag, found.last_modified);
        let object = StoredObject {
            session: self.session.clone(),
            key: found.location,
            version: self.address.version.clone(),
            length: found.size,
            tag: found.e_tag.map(OnceLock::from).unwrap_or_default(),
        };
        let blob = Download::open(name, Arc::new(object), found.size, None, &self.progress)?;
        Ok(blob.modified_at(Some(found.last_modified.into())))
    }

    fn entries(&self, objects: Vec<ObjectMeta>, is_wanted: Wanted<'_>) -> Result<Vec<Entry>> {
        let path_of = |object: &ObjectMeta| {
            object
                .location
                .as_ref()
                .get(self.key.as_ref().len()..)
                .unwrap_or_default()
                .trim_start_matches('/')
                .to_owned()
        };
        let paths: Vec<String> = objects.iter().map(path_of).collect();
        let folders: HashSet<&str> = paths.iter().flat_map(|path| folders_of(path)).collect();
        let mut entries = Vec::new();
        for (path, object) in paths.iter().zip(objects) {
            let marks_folder = object.size == 0 && (folders.contains(path.as_str()) || path.ends_with("_$folder$"));
            if !marks_folder && !path.is_empty() && is_wanted(path) && !is_bookkeeping(path)? {
                entries.push(Entry { path: path.clone(), blob: self.blob(object)? });
            }
        }
        Ok(entries)
    }
}

fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

impl Listing for Bucket {
    fn list(&self, is_wanted: Wanted<'_>) -> Result<Vec<Entry>> {
        self.entries(self.ask(self.session.store.list(Some(&self.key)).try_collect())?, is_wanted)
    }

    fn list_top(&self, is_wanted: Wanted<'_>) -> Result<Vec<Entry>> {
        let (session, key) = (self.session.clone(), self.key.clone());
        let listed = self.ask(async move { session.store.list_with_delimiter(Some(&key)).await })?;
        self.entries(listed.objects, is_wanted)
    }
}

struct StoredObject {
    session: Arc<Session>,
    key: Key,
    version: Option<String>,
    length: u64,
    /// Unless a listing gave it, that of the first answer.
    tag: OnceLock<String>,
}

impl Origin for StoredObject {
    fn fetch<'a>(&'a self, sink: &'a mut Sink) -> BoxFuture<'a, Result<()>> {
        let options = GetOptions {
            range: Some(sink.missing.clone().into()),
            if_match: self.tag.get().cloned(),
            version: self.version.clone(),
            ..GetOptions::default()
        };
        let failed = |error| explain(&error, &self.session);
        async move {
            let answer = self.session.store.get_opts(&self.key, options).await.map_err(failed)?;
            let is_same =
                |tag: &String| self.tag.get_or_init(|| tag.clone()).trim_matches('"') == tag.trim_matches('"');
            if answer.meta.size != self.length || !answer.meta.e_tag.as_ref().is_none_or(is_same) {
                return Err(network::changed());
            }
            let mut body = answer.into_stream();
            while let Some(bytes) = body.try_next().await.map_err(failed)? {
                sink.write(&bytes)?;
            }
            Ok(())
        }
        .boxed()
    }
}

/// The library's own message has the URL and the server's answer, and either can hold a key or a signature.
fn explain(error: &object_store::Error, session: &Session) -> Error {
    let outermost: &(dyn std::error::Error + 'static) = error;
    let mut chain = std::iter::successors(Some(outermost), |error| error.source());
    let answer = chain.find_map(|error| error.downcast_ref::<RetryError>());
    let Some((answer, status)) = answer.and_then(|answer| Some((answer, answer.status()?))) else {
        return network::broken(error);
    };
    if status == reqwest::StatusCode::PRECONDITION_FAILED {
        return network::changed();
    }
    let code = answer.body().and_then(|body| Some(body.split_once("<Code>")?.1.split_once("</Code>")?.0));
    let refusal = network::refusal(status, code.filter(|code| code.chars().all(|c| c.is_ascii_alphabetic())));
    if refusal.kind() == ErrorKind::Denied || status == reqwest::StatusCode::BAD_REQUEST {
        return refusal.advise(&session.advice);
    }
    refusal
}
