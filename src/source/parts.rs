//! The datasets that one file holds: a workbook's sheets, or the data files in a zip archive.

use super::address::Source;
use super::archive::Archive;
use super::sheets::Sheets;
use super::store::file_system;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PartKind {
    Sheet,
    Member,
}

pub(crate) struct Parts {
    pub kind: PartKind,
    /// Without the empty sheets.
    pub names: Vec<String>,
    pub whole: Source,
}

impl Parts {
    /// `None` for any other kind of file, and for one that is not on this machine.
    pub fn of(source: &Source) -> Result<Option<Self>> {
        let whole = source.clone();
        if let Some(sheets) = Sheets::open(source)? {
            // A sheet that cannot be read is listed, and tells of its fault when it is compared.
            let names = sheets.names.iter().filter(|name| !matches!(sheets.is_empty(name), Ok(true)));
            return Ok(Some(Self { kind: PartKind::Sheet, names: names.cloned().collect(), whole }));
        }
        let address = source.address()?;
        let Some(path) = address.local_path() else { return Ok(None) };
        let archive = file_system::open_file(path).and_then(|blob| Archive::of(&blob, path));
        let archive = archive.map_err(|error| error.of(source))?;
        Ok(archive.map(|archive| Self { kind: PartKind::Member, names: archive.data_names(), whole }))
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    pub fn source(&self, name: &str) -> Source {
        match self.kind {
            // The quotes keep a name of digits from being taken for a position.
            PartKind::Sheet => self.whole.within(&format!("'{name}'")).shown_as(format!("{}#{name}", self.whole)),
            PartKind::Member => self.whole.within(name),
        }
    }
}
