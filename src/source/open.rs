//! From an address to a dataset, by way of a store and a format, or of a database.
//!
//! Every error from here names the source.

use std::io::Read;

use super::address::{Address, Location, Source};
use super::archive::Archive;
use super::database::LazyTable;
use super::dataset::Dataset;
use super::delta::DeltaTable;
use super::folder::Folder;
use super::format::chunks::count_lines;
use super::format::stream::{Compression, Stream, damage};
use super::format::{InputFormat, conflict};
use super::limits;
use super::options::ReadOptions;
use super::reader::Reader;
use super::store::blob::Blob;
use super::store::{self, Object, stdin};
use super::{file, table_folder};
use crate::error::Result;
use crate::progress::lock;

pub(crate) enum Opened {
    Dataset(Box<Dataset>),
    /// The text of a stored profile.
    Profile(Vec<u8>),
}

pub(crate) fn open(source: &Source, options: &ReadOptions) -> Result<Opened> {
    let name = source.to_string();
    options.progress.begin("Opening", &name);
    let address = source.address()?;
    if let (Some(workbook), Address::Object { member, .. }) = (source.open_workbook(), &*address) {
        let mut workbook = lock(workbook);
        let sheet = workbook.read(member.as_deref(), options).map_err(|error| error.of(&name))?;
        return Ok(Opened::Dataset(Box::new(Dataset::new(name, Box::new(sheet), options))));
    }
    open_address(&address, &name, options).map_err(|error| error.of(&name))
}

fn open_address(address: &Address, name: &str, options: &ReadOptions) -> Result<Opened> {
    if let Address::Object { location: Location::Stdin, .. } = address {
        stdin::check_is_piped()?;
    }
    let reader: Box<dyn Reader> = match address {
        Address::Table(database) => {
            let table = LazyTable::open(database, name, options)?;
            let in_cluster = table.in_cluster()?;
            let dataset = Dataset::new(name.to_owned(), Box::new(table), options);
            return Ok(Opened::Dataset(Box::new(dataset.held_by(in_cluster))));
        }
        Address::Delta { location, version } => Box::new(DeltaTable::open(location, Some(*version), options)?),
        Address::Object { location, member } => match store::open(location, &options.progress)? {
            Object::Folder(_) if table_folder::is_delta_table(location, &options.progress)? => {
                Box::new(DeltaTable::open(location, None, options)?)
            }
            Object::Folder(listing) => {
                table_folder::check_is_not_in_table(location, &options.progress)?;
                let entries = listing.list(&|_| true)?;
                table_folder::check_holds_no_table(&entries)?;
                Box::new(Folder::open(name, entries, options)?)
            }
            Object::File(blob) if let Some(archive) = Archive::of(&blob, location.path())? => {
                archive.open(location.path(), member.as_deref(), options)?
            }
            Object::File(blob) => {
                let is_route = matches!(location, Location::Web(_));
                let format = file::detect_format(&blob, location.path(), is_route, options)?;
                if format == InputFormat::Profile {
                    return read_profile(blob).map(Opened::Profile);
                }
                file::open(blob, format, member.as_deref(), options)?
            }
        },
    };
    Ok(Opened::Dataset(Box::new(Dataset::new(name.to_owned(), reader, options))))
}

/// The limit holds for the file as it is stored, and again as it is unpacked.
fn read_profile(blob: Blob) -> Result<Vec<u8>> {
    limits::check_profile(blob.len())?;
    blob.expect_whole();
    let mut unpacked = Stream::unpack(&blob, Compression::of(&blob)?)?.take(limits::PROFILE_BYTES + 1);
    let mut text = Vec::new();
    unpacked.read_to_end(&mut text).map_err(damage)?;
    limits::check_profile(text.len() as u64)?;
    if let Some(offset) = conflict::first_opening(&text) {
        return Err(conflict::unresolved(1 + count_lines(&text[..offset])));
    }
    Ok(text)
}
