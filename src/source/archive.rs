//! A data file within a zip archive. It is unpacked to a temporary file, and then read as any other file is.

use std::fmt::Display;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::file;
use super::format::stream::damage;
use super::format::{InputFormat, is_zip_name, split_name};
use super::limits;
use super::options::ReadOptions;
use super::reader::{Reader, SourceInfo, Tasks};
use super::store::blob::{Blob, BlobReader};
use crate::error::{Error, ErrorKind, Result, contain_panic};
use crate::model::{Aside, Footer, Margins, Precedent, ReadNote, SetAside};
use crate::scratch::ScratchWriter;
use crate::text::{grouped, quoted, some_quoted, suggestion};

/// A zip archive that holds one of these is itself a workbook.
const WORKBOOK_PARTS: [&str; 4] = ["[Content_Types].xml", "xl/workbook.xml", "xl/workbook.bin", "content.xml"];
const COPY_BUFFER_BYTES: usize = 256 << 10;

pub(super) struct Archive {
    zip: ZipArchive<BufReader<BlobReader>>,
    stored_length: u64,
    /// Without folders, and without what a file manager adds.
    pub members: Vec<Member>,
}

#[derive(Clone)]
pub(super) struct Member {
    index: usize,
    name: String,
    /// Unpacked, as the archive states it.
    pub size: u64,
    checksum: u32,
    is_locked: bool,
    method: CompressionMethod,
}

impl Archive {
    /// `None` for any other file, a workbook too, and for one whose name says that it is something else.
    pub fn of(blob: &Blob, path: &Path) -> Result<Option<Self>> {
        let name = path.to_string_lossy();
        let may_be_archive = is_zip_name(&name) || split_name(&name).1.is_none();
        if !may_be_archive || !matches!(blob.slice(0, 4)?[..], [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6]) {
            return Ok(None);
        }
        blob.expect_whole();
        let bytes = BufReader::new(blob.reader()?);
        let mut zip = contain_panic(|| ZipArchive::new(bytes).map_err(unreadable))?;
        let mut members = Vec::new();
        for index in 0..zip.len() {
            let member = contain_panic(|| Member::at(&mut zip, index).map_err(unreadable))?;
            if WORKBOOK_PARTS.contains(&member.name.as_str()) {
                return Ok(None);
            }
            if !member.is_bookkeeping() {
                members.push(member);
            }
        }
        Ok(Some(Self { zip, stored_length: blob.len(), members }))
    }

    /// `wanted` is what follows the `#`: a member, a part of the only data file, or both with a `#` between them.
    pub fn open(mut self, path: &Path, wanted: Option<&str>, options: &ReadOptions) -> Result<Box<dyn Reader>> {
        if let Some((member, part)) = self.named(wanted) {
            return self.read(&member, part, path, options);
        }
        let member = self.default_member(path, wanted)?;
        let inner = self.read(&member, wanted, path, options)?;
        self.members.retain(|other| other.index != member.index);
        Ok(Box::new(Unpacked { inner, name: member.name, others: self.members }))
    }

    pub fn data_names(&self) -> Vec<String> {
        self.members.iter().filter(|member| member.is_data()).map(|member| member.name.clone()).collect()
    }

    fn named<'a>(&self, wanted: Option<&'a str>) -> Option<(Member, Option<&'a str>)> {
        let wanted = wanted?;
        let with_part = wanted.match_indices('#').map(|(hash, _)| (&wanted[..hash], Some(&wanted[hash + 1..])));
        for (name, part) in [(wanted, None)].into_iter().chain(with_part) {
            if let Some(member) = self.members.iter().find(|member| member.name == name) {
                return Some((member.clone(), part));
            }
        }
        None
    }

    /// The only data file, or the one that the archive is named after.
    fn default_member(&self, path: &Path, wanted: Option<&str>) -> Result<Member> {
        let names: Vec<&str> = self.members.iter().map(|member| member.name.as_str()).collect();
        let mut data: Vec<&Member> = self.members.iter().filter(|member| member.is_data()).collect();
        if data.is_empty() {
            data = self.members.iter().collect();
        }
        let own_name = path.file_stem().unwrap_or_default();
        if let Some(namesake) = data.iter().find(|member| own_name == member.name.as_str()) {
            data = vec![*namesake];
        }
        match (&data[..], wanted) {
            ([], _) => Err(Error::damaged("the zip archive is empty").advise("check the step that wrote it")),
            ([only], None) => Ok((*only).clone()),
            ([only], Some(part)) if only.has_parts() && split_name(part).1.is_none() => Ok((*only).clone()),
            (_, Some(wanted)) => {
                let cause = format!("the zip archive has no file {}", quoted(wanted));
                Err(Error::new(ErrorKind::NotFound, cause).advise(suggestion(wanted, &names)))
            }
            (_, None) => {
                let names: Vec<&str> = data.iter().map(|member| member.name.as_str()).collect();
                Err(Error::usage(format_args!("the zip archive holds several files: {}", some_quoted(&names)))
                    .advise("choose one after a #, as in file.zip#orders.csv, or unpack them into a folder"))
            }
        }
    }

    fn read(
        &mut self,
        member: &Member,
        part: Option<&str>,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<Box<dyn Reader>> {
        let blob = self.unpack(member, options)?;
        // The member of `orders.csv.zip` may have any name.
        let is_told_by_archive = !member.is_data() && split_name(&path.to_string_lossy()).1.is_some();
        let name = if is_told_by_archive { path } else { Path::new(&member.name) };
        match file::detect_format(&blob, name, false, options)? {
            InputFormat::Profile => Err(Error::new(ErrorKind::Unsupported, "the zip archive holds a stored profile")
                .advise("unpack it, or compress it with gzip")),
            format => file::open(blob, format, part, options),
        }
    }

    pub fn unpack(&mut self, member: &Member, options: &ReadOptions) -> Result<Blob> {
        member.check_can_unpack(self.stored_length)?;
        let mut copy = ScratchWriter::default();
        contain_panic(|| {
            let packed = self.zip.by_index(member.index).map_err(unreadable)?;
            // The stated size may be false. One byte more shows that, or reaches the test of the checksum.
            copy_all(packed.take(member.size + 1), &mut copy, options)
        })?;
        if copy.len() != member.size {
            return Err(damage(io::Error::other("a member is not of its stated size")));
        }
        Ok(copy.finish()?.into())
    }
}

/// Tells a failure to unpack, which is damage, from a failure to write.
fn copy_all(mut packed: impl Read, copy: &mut ScratchWriter, options: &ReadOptions) -> Result<()> {
    let mut buffer = vec![0; COPY_BUFFER_BYTES];
    loop {
        let count = packed.read(&mut buffer).map_err(damage)?;
        if count == 0 {
            return Ok(());
        }
        copy.write_all(&buffer[..count])?;
        options.progress.check()?;
    }
}

impl Member {
    fn at(zip: &mut ZipArchive<BufReader<BlobReader>>, index: usize) -> Result<Self, ZipError> {
        let entry = zip.by_index_raw(index)?;
        Ok(Self {
            index,
            name: entry.name()?.into_owned(),
            size: entry.size(),
            checksum: entry.crc32(),
            is_locked: entry.encrypted(),
            method: entry.compression(),
        })
    }

    fn is_bookkeeping(&self) -> bool {
        let file_name = self.name.rsplit('/').next().unwrap_or_default();
        matches!(file_name, "" | ".DS_Store") || file_name.starts_with("._") || self.name.starts_with("__MACOSX/")
    }

    /// Beside other files, a .txt is more often a read-me than data.
    fn is_data(&self) -> bool {
        let is_prose = self.name.to_lowercase().ends_with(".txt");
        !is_prose && split_name(&self.name).1.is_some_and(|format| format != InputFormat::Profile)
    }

    fn has_parts(&self) -> bool {
        matches!(split_name(&self.name).1, Some(InputFormat::Json | InputFormat::Workbook))
    }

    fn check_can_unpack(&self, stored_length: u64) -> Result<()> {
        let name = quoted(&self.name);
        let allowed = limits::most_unpacked(stored_length);
        let error = if self.is_locked {
            Error::new(ErrorKind::Unsupported, format_args!("{name} in the zip archive has a password"))
        } else if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&self.method) {
            Error::new(ErrorKind::Unsupported, format_args!("{name} in the zip archive is not packed with deflate"))
        } else if self.size > allowed {
            let (size, allowed) = (grouped(self.size >> 20), grouped(allowed >> 20));
            Error::limit(format_args!("{name} expands to {size} MiB, past the limit of {allowed} MiB for its archive"))
        } else {
            return Ok(());
        };
        Err(error.advise("unpack it first"))
    }
}

fn unreadable(cause: impl Display) -> Error {
    Error::damaged(format_args!("the zip archive is cut short or corrupt ({cause})"))
        .advise("copy or download it again")
}

/// The reader of a member that nobody named, which tells of the others.
struct Unpacked {
    inner: Box<dyn Reader>,
    name: String,
    others: Vec<Member>,
}

impl Reader for Unpacked {
    fn tasks(&self) -> Result<Tasks<'_>> {
        self.inner.tasks()
    }

    fn info(&self) -> SourceInfo {
        let mut info = self.inner.info();
        for Member { name, size, checksum, .. } in &self.others {
            SetAside::of(Aside::Files, format!("{size} {checksum} {name}").as_bytes()).add_to(&mut info.set_aside);
        }
        if !self.others.is_empty() {
            let others = self.others.iter().map(|member| member.name.clone()).collect();
            info.notes.push(ReadNote::ArchiveMember { name: self.name.clone(), others });
        }
        info
    }

    fn revise(&mut self) -> Result<bool> {
        self.inner.revise()
    }

    fn margins(&self) -> Margins {
        self.inner.margins()
    }

    fn follow(&mut self, precedent: &Precedent) -> Result<bool> {
        self.inner.follow(precedent)
    }

    fn footer(&self) -> Option<Footer> {
        self.inner.footer()
    }
}
