//! What the kernel needs of a program in order to plan: a listing, and commits and checkpoints as [`Actions`].

use std::io::{BufRead, BufReader};
use std::sync::Arc;

use bytes::Bytes;
use delta_kernel::schema::{DataType, MetadataColumnSpec, SchemaRef, StructField, StructType};
use delta_kernel::{
    Engine, EngineData, EvaluationHandler, FileDataReadResultIterator, FileMeta, FileSize, FileSlice,
    FilteredEngineData, JsonHandler, KernelError, KernelResult, KernelResultIterator, KernelResultIteratorStatic,
    ParquetFooter, ParquetHandler, PredicateRef, StorageHandler,
};
use serde_json::{Map, Value};
use url::Url;

use super::actions::{Actions, only_reads};
use super::expression::Expressions;
use super::log_files::{LogFiles, ROOT, describe};
use crate::error::{Error, Result};
use crate::source::format::arrow::{JsonBatch, Parquet};
use crate::source::options::ReadOptions;
use crate::source::store::blob::Blob;

#[derive(Clone)]
pub(super) struct LogEngine(pub Arc<LogFiles>);

impl Engine for LogEngine {
    fn evaluation_handler(&self) -> Arc<dyn EvaluationHandler> {
        Arc::new(Expressions)
    }

    fn storage_handler(&self) -> Arc<dyn StorageHandler> {
        Arc::new(self.clone())
    }

    fn json_handler(&self) -> Arc<dyn JsonHandler> {
        Arc::new(self.clone())
    }

    fn parquet_handler(&self) -> Arc<dyn ParquetHandler> {
        Arc::new(self.clone())
    }
}

impl LogEngine {
    fn blob(&self, url: &Url) -> KernelResult<Blob> {
        self.0.blob(url).map_err(in_file(url))?.ok_or_else(|| KernelError::file_not_found(short_name(url)))
    }

    fn checkpoint(&self, url: &Url) -> KernelResult<Parquet> {
        Parquet::open(self.blob(url)?, &ReadOptions::default()).map_err(in_file(url))
    }
}

fn short_name(url: &Url) -> &str {
    url.as_str().strip_prefix(ROOT).unwrap_or(url.path())
}

/// Wraps an error of ours, which comes out of the kernel as it went in.
fn in_file(url: &Url) -> impl Fn(Error) -> KernelError + use<> {
    let name = short_name(url).to_owned();
    move |error| KernelError::generic_err(error.at(&name))
}

impl StorageHandler for LogEngine {
    fn list_from(&self, after: &Url) -> KernelResult<KernelResultIteratorStatic<FileMeta>> {
        let files = self.0.clone();
        let first = files.listed.partition_point(|file| file.location <= *after);
        Ok(Box::new((first..files.listed.len()).map(move |place| Ok(files.listed[place].clone()))))
    }

    fn read_files(&self, slices: Vec<FileSlice>) -> KernelResult<KernelResultIteratorStatic<Bytes>> {
        let engine = self.clone();
        Ok(Box::new(slices.into_iter().map(move |(url, range)| {
            let blob = engine.blob(&url)?;
            let bytes = blob.joined(&[range.unwrap_or(0..blob.len())]);
            Ok(bytes.map_err(Error::from).map_err(in_file(&url))?.into())
        })))
    }

    fn head(&self, url: &Url) -> KernelResult<FileMeta> {
        Ok(describe(url, &self.blob(url)?))
    }

    fn copy_atomic(&self, _from: &Url, _to: &Url) -> KernelResult<()> {
        only_reads()
    }

    fn put(&self, _url: &Url, _bytes: Bytes, _overwrite: bool) -> KernelResult<()> {
        only_reads()
    }

    fn delete(&self, _url: &Url) -> KernelResult<()> {
        only_reads()
    }
}

impl JsonHandler for LogEngine {
    fn read_json_files(
        &self,
        files: &[FileMeta],
        schema: SchemaRef,
        _predicate: Option<PredicateRef>,
    ) -> KernelResult<FileDataReadResultIterator> {
        let mut commits = Vec::new();
        for file in files {
            let blob = self.blob(&file.location)?;
            blob.expect_whole();
            commits.push((blob, file.location.clone()));
        }
        Ok(Box::new(commits.into_iter().map(move |(blob, url)| {
            let actions = actions_of_commit(&blob, &schema).map_err(in_file(&url))?;
            Ok(with_origin(actions, &url, &schema))
        })))
    }

    fn parse_json(&self, _texts: Box<dyn EngineData>, _schema: SchemaRef) -> KernelResult<Box<dyn EngineData>> {
        only_reads()
    }

    fn write_json_file(
        &self,
        _: &Url,
        _: KernelResultIterator<'_, FilteredEngineData>,
        _: bool,
    ) -> KernelResult<FileSize> {
        only_reads()
    }
}

/// The kernel may ask for a column with the address of the file, from which it takes the version.
fn with_origin(mut actions: Actions, url: &Url, schema: &StructType) -> Box<dyn EngineData> {
    if let Some(column) = schema.metadata_column(&MetadataColumnSpec::FilePath) {
        for action in &mut actions.0 {
            action[column.name()] = url.as_str().into();
        }
    }
    Box::new(actions)
}

/// An action of a kind that `schema` lacks is an empty object.
fn actions_of_commit(blob: &Blob, schema: &StructType) -> Result<Actions> {
    // Read as having no actions, it would pass for a commit that changed nothing.
    if blob.len() == 0 {
        return Err(Error::damaged("a commit of the log is empty").advise("copy the table again"));
    }
    let mut actions = Vec::new();
    for line in BufReader::new(blob.reader()?).lines() {
        let line = line?;
        if !line.trim().is_empty() {
            let mut action: Map<String, Value> = serde_json::from_str(&line).map_err(malformed)?;
            action.retain(|kind, _| schema.contains(kind));
            actions.push(action.into());
        }
    }
    Ok(Actions(actions))
}

fn malformed(cause: serde_json::Error) -> Error {
    Error::damaged(format_args!("an action of the log is malformed ({cause})")).advise("copy the table again")
}

impl ParquetHandler for LogEngine {
    fn read_parquet_files(
        &self,
        files: &[FileMeta],
        schema: SchemaRef,
        _predicate: Option<PredicateRef>,
    ) -> KernelResult<FileDataReadResultIterator> {
        let mut checkpoints = Vec::new();
        for file in files {
            checkpoints.push((Arc::new(self.checkpoint(&file.location)?), file.location.clone()));
        }
        Ok(Box::new(checkpoints.into_iter().flat_map(move |(checkpoint, url)| {
            let schema = schema.clone();
            checkpoint.roots_as_json(schema.field_names().cloned().collect()).map(move |batch| {
                let actions = batch.and_then(actions_of_checkpoint).map_err(in_file(&url))?;
                Ok(with_origin(actions, &url, &schema))
            })
        })))
    }

    /// Only the kinds of action are told. The kernel would look within them for typed statistics, which are not wanted.
    fn read_parquet_footer(&self, file: &FileMeta) -> KernelResult<ParquetFooter> {
        let checkpoint = self.checkpoint(&file.location)?;
        let kinds = checkpoint.root_names().iter().map(|name| StructField::nullable(name, DataType::STRING));
        Ok(ParquetFooter { schema: Arc::new(StructType::try_new(kinds)?) })
    }

    fn write_parquet_file(&self, _: Url, _: KernelResultIteratorStatic<Box<dyn EngineData>>) -> KernelResult<FileSize> {
        only_reads()
    }
}

fn actions_of_checkpoint(JsonBatch { rows, columns }: JsonBatch) -> Result<Actions> {
    let mut actions = Vec::new();
    for row in 0..rows {
        let mut action = Map::new();
        for (kind, texts) in columns.iter().filter(|(_, texts)| !texts.is_missing(row)) {
            action.insert(kind.clone(), serde_json::from_slice(texts.get(row)).map_err(malformed)?);
        }
        actions.push(action.into());
    }
    Ok(Actions(actions))
}
