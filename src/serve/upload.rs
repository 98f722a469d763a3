//! A form's files, streamed to a private folder under names of our own.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use axum::extract::multipart::{Multipart, MultipartError};
use axum::http::StatusCode;

use super::failure::Failure;
use crate::leftovers::Leftover;
use crate::source::{Source, expands_past, is_zip_name, split_name};
use crate::text::quoted;

/// As much as a settings file may have on the command line.
pub(super) const MOST_TEXT_BYTES: u64 = 16 << 20;
/// A client that sends nothing for this long gives up its place.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Form {
    texts: HashMap<String, String>,
    /// The client's names for the texts that came as files.
    labels: HashMap<&'static str, String>,
    files: HashMap<&'static str, Upload>,
    most_bytes: u64,
    folder: OnceLock<Leftover>,
}

struct Upload {
    path: PathBuf,
    /// The client's name for the file, which is only ever shown.
    label: String,
}

impl Form {
    /// A query is a form without files.
    pub fn of_query(texts: HashMap<String, String>) -> Self {
        Self { texts, labels: HashMap::new(), files: HashMap::new(), most_bytes: 0, folder: OnceLock::new() }
    }

    /// Fields with other names are passed over.
    pub async fn read(
        mut parts: Multipart,
        files: &[&'static str],
        texts: &[&'static str],
        most_bytes: u64,
    ) -> Result<Self, Failure> {
        let mut form = Self { most_bytes, ..Self::of_query(HashMap::new()) };
        while let Some(mut field) = with_timeout(parts.next_field()).await? {
            let Some(name) = files.iter().chain(texts).copied().find(|name| Some(*name) == field.name()) else {
                continue;
            };
            let label = field.file_name().and_then(|name| name.rsplit(['/', '\\']).next()).unwrap_or(name).to_owned();
            let mut file = if files.contains(&name) { Some(form.create(name, &label)?) } else { None };
            let mut text = Vec::new();
            let mut size = 0;
            let most = if file.is_some() { most_bytes } else { MOST_TEXT_BYTES };
            while let Some(chunk) = with_timeout(field.chunk()).await? {
                size += chunk.len() as u64;
                if size > most {
                    // A client that is still sending would see a broken connection, and not the answer.
                    drop(field);
                    while let Ok(Some(_)) = with_timeout(parts.next_field()).await {}
                    if file.is_none() {
                        let detail = format!("{}: a settings file is at most 16 MiB", quoted(&label));
                        return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
                    }
                    return Err(too_large(&label, "is", most));
                }
                match &mut file {
                    Some(file) => file.write_all(&chunk)?,
                    None => text.extend(chunk),
                }
            }
            if file.is_none() {
                form.texts.insert(name.into(), crate::settings::read_all(&*text).map_err(|error| error.of(&label))?);
                form.labels.insert(name, label);
            }
        }
        Ok(form)
    }

    /// Of the client's name only the extension is used, and only one of ours.
    fn create(&mut self, field: &'static str, label: &str) -> Result<File, Failure> {
        let (stem, format) = split_name(label);
        if format.is_none() && !is_zip_name(label) {
            let detail = format!(
                "{} has no extension of a dataset, such as .csv, .json, .parquet, .xlsx, .zip or .profile.json",
                quoted(label)
            );
            return Err(Failure::new(StatusCode::BAD_REQUEST, detail));
        }
        let path = self.folder()?.join(format!("{field}{}", &label[stem.len()..]));
        if self.files.insert(field, Upload { path: path.clone(), label: label.into() }).is_some() {
            return Err(Failure::malformed(format_args!("the field '{field}' came twice")));
        }
        Ok(File::create_new(path)?)
    }

    fn folder(&self) -> std::io::Result<&Path> {
        if let Some(folder) = self.folder.get() {
            return Ok(folder.path());
        }
        let folder = Leftover::private_folder()?;
        Ok(self.folder.get_or_init(|| folder).path())
    }

    /// Writes a file that lasts as long as the form.
    pub fn save(&self, name: &'static str, text: &str) -> Result<PathBuf, Failure> {
        let path = self.folder()?.join(name);
        std::fs::write(&path, text)?;
        Ok(path)
    }

    /// A field that is blank was not chosen.
    pub fn choice(&self, field: &str) -> Option<&str> {
        self.text(field).filter(|text| !text.trim().is_empty())
    }

    pub fn label(&self, field: &'static str) -> &str {
        self.labels.get(field).map_or(field, String::as_str)
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.texts.get(field).map(String::as_str)
    }

    pub fn source(&self, field: &str) -> Result<Source, Failure> {
        let Upload { path, label } = self
            .files
            .get(field)
            .ok_or_else(|| Failure::malformed(format_args!("the file '{field}' is missing from the form")))?;
        if expands_past(path, self.most_bytes).map_err(|error| error.of(label))? {
            return Err(too_large(label, "unpacks to", self.most_bytes));
        }
        Ok(Source::new(path).shown_as(label))
    }
}

async fn with_timeout<T>(read: impl Future<Output = Result<T, MultipartError>>) -> Result<T, Failure> {
    let read = tokio::time::timeout(STALL_TIMEOUT, read)
        .await
        .map_err(|_| Failure::new(StatusCode::BAD_REQUEST, "the upload stalled"))?;
    read.map_err(|error| {
        Failure::new(error.status(), format_args!("the form could not be read ({})", error.body_text()))
    })
}

fn too_large(label: &str, verb: &str, most: u64) -> Failure {
    let most = crate::text::brief(most as f64 / f64::from(1 << 20));
    let way_out = "upload its profile, put it in the watched folder, or raise DATASEMVER_MAX_UPLOAD_MB";
    Failure::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        format_args!("{} {verb} more than the limit of {most} MB; {way_out}", quoted(label)),
    )
}
