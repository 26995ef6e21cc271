//! ELF, PE and COFF files, and the archives of them that `ar` writes.

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use super::cubin::{self, Cubin};
use super::format::Format;
use super::found::Part;
use super::{Code, Error, Found, embedded, fatbin, offload, text};

/// Where GCC's `-flto` puts the `asm` statement that holds nvcc's fatbin.
const GCC_ASSEMBLY_SECTION: &[u8] = b".gnu.lto_.asm";

enum Section {
    Fatbins(Part),
    Offload,
    /// Large, and without code.
    Debug,
}

impl Section {
    /// PE images cut section names to eight bytes.
    fn named(name: &[u8]) -> Option<Self> {
        match name {
            b".nv_fatbin" | b".nv_fatb" => Some(Self::Fatbins(Part::Linked)),
            b"__nv_relfatbin" | b"__nv_rel" => Some(Self::Fatbins(Part::Relocatable)),
            b".llvm.offloading" => Some(Self::Offload),
            _ => name.starts_with(b".debug").then_some(Self::Debug),
        }
    }
}

pub(super) fn read_object<'a>(bytes: &'a [u8], found: &mut Found<'a>) -> Result<(), Error> {
    let file = object::File::parse(bytes).map_err(damaged)?;
    if cubin::is_cubin(bytes) {
        let cubin =
            Cubin::at(bytes).ok_or_else(|| damaged("its sections or symbols are malformed"))?;
        cubin.list(bytes, found);
        return Ok(());
    }
    // Sections that overlap could list the same modules without end.
    let mut unread = bytes.len();
    let mut known = Vec::new();
    let (mut gcc_assembly, mut has_fatbins) = (None, false);
    for section in file.sections() {
        let name = section.name_bytes().map_err(damaged)?;
        if name.starts_with(GCC_ASSEMBLY_SECTION) {
            gcc_assembly = section.data().ok();
        }
        let Some(kind) = Section::named(name) else {
            continue;
        };
        let data = match section.data() {
            Ok(data) => data,
            Err(error) => {
                found.damage(damaged(error));
                continue;
            }
        };
        unread = (unread.checked_sub(data.len())).ok_or_else(|| damaged("its sections overlap"))?;
        let start = section.file_range().map_or(0, |(start, _)| start as usize);
        known.push(start..start + data.len());
        match kind {
            Section::Fatbins(part) => {
                has_fatbins = true;
                found.within_part(part, |found| fatbin::read(data, found));
            }
            Section::Offload => offload::read(data, found).unwrap_or_else(|it| found.damage(it)),
            Section::Debug => {}
        }
    }
    if let Some(assembly) = gcc_assembly.filter(|_| !has_fatbins) {
        found.passed_over(Code::Intermediate, assembly);
    }
    known.sort_by_key(|range| range.start);
    known.push(bytes.len()..bytes.len());
    let mut start = 0;
    for range in known {
        embedded::read(bytes.get(start..range.start).unwrap_or_default(), found);
        start = start.max(range.end);
    }
    Ok(())
}

pub(super) fn read_library<'a>(bytes: &'a [u8], found: &mut Found<'a>) -> Result<(), Error> {
    let archive = ArchiveFile::parse(bytes).map_err(damaged)?;
    if archive.is_thin() {
        return Err(Error::ThinArchive);
    }
    for file in archive.members() {
        match file {
            Ok(file) => found.within_file(file.name(), |found| {
                let data = file.data(bytes).map_err(damaged)?;
                match Format::of(data) {
                    Format::Text if text::header(data).is_none() => Ok(()),
                    // Linkers do not look into an archive within an archive either.
                    Format::Library | Format::OtherBinary => Ok(()),
                    Format::Tar => found.unpacked(data.into()),
                    format => format.read(data, found),
                }
            }),
            Err(error) => found.damage(damaged(error)),
        }
    }
    Ok(())
}

pub(super) fn damaged(error: impl ToString) -> Error {
    Error::DamagedHost(error.to_string())
}
