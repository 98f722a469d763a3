//! A form's files, streamed to a private folder under names of our own.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use axum::extract::multipart::{Multipart, MultipartError};
use axum::http::StatusCode;
use hashbrown::HashMap;

use super::failure::Failure;
use crate::leftovers::Leftover;
use crate::source::{Source, expands_past, split_name};
use crate::text::quoted;

const MOST_TEXT_BYTES: u64 = 1 << 20;
/// A client that sends nothing for this long gives up its place.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Form {
    texts: HashMap<&'static str, String>,
    files: HashMap<&'static str, Upload>,
    most_bytes: u64,
    folder: Leftover,
}

struct Upload {
    path: PathBuf,
    /// The client's name for the file, which is only ever shown.
    label: String,
}

impl Form {
    /// Fields with other names are passed over.
    pub async fn read(
        mut parts: Multipart,
        files: &[&'static str],
        texts: &[&'static str],
        most_bytes: u64,
    ) -> Result<Self, Failure> {
        let mut form =
            Self { texts: HashMap::new(), files: HashMap::new(), most_bytes, folder: Leftover::private_folder()? };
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
                    return Err(too_large(&label, "is", most));
                }
                match &mut file {
                    Some(file) => file.write_all(&chunk)?,
                    None => text.extend(chunk),
                }
            }
            if file.is_none() {
                form.texts.insert(name, crate::settings::read_all(&*text)?);
            }
        }
        Ok(form)
    }

    /// Of the client's name only the extension is used, and only one of ours.
    fn create(&mut self, field: &'static str, label: &str) -> Result<File, Failure> {
        let (stem, Some(_)) = split_name(label) else {
            let detail = format!(
                "{} has no extension of a dataset, such as .csv, .json, .parquet, .xlsx or .profile.json",
                quoted(label)
            );
            return Err(Failure::new(StatusCode::BAD_REQUEST, detail));
        };
        let path = self.folder.path().join(format!("{field}{}", &label[stem.len()..]));
        if self.files.insert(field, Upload { path: path.clone(), label: label.into() }).is_some() {
            return Err(Failure::malformed(format_args!("the field '{field}' came twice")));
        }
        Ok(File::create_new(path)?)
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
