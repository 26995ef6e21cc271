//! Finds the fatbins in host files: ELF, PE and COFF, and archives of them.

use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectSection};

use super::{Error, Found, fatbin};

/// Linked and relocatable device code; PE images cut section names to eight bytes.
const FATBIN_SECTIONS: [&[u8]; 4] = [b".nv_fatbin", b"__nv_relfatbin", b".nv_fatb", b"__nv_rel"];

#[derive(Clone, Copy)]
pub(super) enum Format {
    Fatbin,
    Object,
    Archive,
}

impl Format {
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(&fatbin::MAGIC) {
            Some(Self::Fatbin)
        } else if bytes.starts_with(&object::archive::MAGIC)
            || bytes.starts_with(&object::archive::THIN_MAGIC)
        {
            Some(Self::Archive)
        } else if bytes.starts_with(&object::elf::ELFMAG) {
            Some(Self::Object)
        } else {
            // An import library's stubs are of a known kind but have no sections.
            FileKind::parse(bytes)
                .ok()
                .filter(|&kind| kind != FileKind::CoffImport)?;
            Some(Self::Object)
        }
    }

    pub(super) fn read<'a>(self, bytes: &'a [u8], found: &mut Found<'a>) -> Result<(), Error> {
        match self {
            Self::Fatbin => fatbin::read(bytes, found),
            Self::Object => read_object(bytes, found)?,
            Self::Archive => read_archive(bytes, found)?,
        }
        Ok(())
    }
}

fn read_object<'a>(bytes: &'a [u8], found: &mut Found<'a>) -> Result<(), Error> {
    let file = object::File::parse(bytes).map_err(damaged)?;
    // Sections that overlap could list the same modules without end.
    let mut unread = bytes.len();
    for section in file.sections() {
        if !FATBIN_SECTIONS.contains(&section.name_bytes().map_err(damaged)?) {
            continue;
        }
        match section.data() {
            Ok(data) if data.len() > unread => {
                found.damage(Error::DamagedHost("its sections overlap".into()));
                break;
            }
            Ok(data) => {
                unread -= data.len();
                fatbin::read(data, found);
            }
            Err(error) => found.damage(damaged(error)),
        }
    }
    Ok(())
}

fn read_archive<'a>(bytes: &'a [u8], found: &mut Found<'a>) -> Result<(), Error> {
    let archive = ArchiveFile::parse(bytes).map_err(damaged)?;
    if archive.is_thin() {
        return Err(Error::ThinArchive);
    }
    for file in archive.members() {
        let read = file.map_err(damaged).and_then(|file| {
            found.enter_archived_file(file.name());
            let data = file.data(bytes).map_err(damaged)?;
            match Format::of(data) {
                // Linkers do not look into an archive within an archive either.
                None | Some(Format::Archive) => Ok(()),
                Some(format) => format.read(data, found),
            }
        });
        if let Err(error) = read {
            found.damage(error);
        }
        found.leave_archived_file();
    }
    Ok(())
}

fn damaged(error: object::Error) -> Error {
    Error::DamagedHost(error.to_string())
}
