//! Each sheet of a workbook as a source of its own. They share one opening of the file.

use std::sync::{Arc, Mutex};

use super::address::{Address, Source};
use super::file;
use super::format::workbook::Workbook;
use super::format::{InputFormat, is_zip_name, split_name};
use super::options::ReadOptions;
use super::store;
use crate::error::Result;
use crate::progress::{Progress, lock};

pub(crate) struct Sheets {
    pub names: Vec<String>,
    whole: Source,
    workbook: Arc<Mutex<Workbook>>,
}

impl Sheets {
    /// `None` unless the source is a file with a workbook's extension, and names no sheet.
    pub fn open(source: &Source) -> Result<Option<Self>> {
        let address = source.address()?;
        let Some(workbook) = open_workbook(&address).map_err(|error| error.of(source))? else { return Ok(None) };
        let names = workbook.sheet_names();
        Ok(Some(Self { names, whole: source.clone(), workbook: Arc::new(Mutex::new(workbook)) }))
    }

    pub fn source(&self, name: &str) -> Source {
        self.whole.sheet(name, self.workbook.clone())
    }

    /// Whether that sheet has no value at all.
    pub fn is_empty(&self, name: &str) -> Result<bool> {
        let mut workbook = lock(&self.workbook);
        workbook.is_empty(name).map_err(|error| error.of(&self.whole))
    }
}

fn open_workbook(address: &Address) -> Result<Option<Workbook>> {
    let Address::Object { location, member: None } = address else { return Ok(None) };
    let name = location.path().to_string_lossy();
    if split_name(&name).1 != Some(InputFormat::Workbook) || is_zip_name(&name) {
        return Ok(None);
    }
    let Some(blob) = store::open(location, &Progress::default())?.into_file() else { return Ok(None) };
    file::check_format(&blob, InputFormat::Workbook, &ReadOptions::default())?;
    blob.expect_whole();
    Workbook::open(&blob).map(Some)
}
