//! Zip files, which wheels are, tar files, and files compressed with gzip or Zstandard.

use std::io::{self, Cursor, Read};

use super::format::{self, Format};
use super::objects::damaged;
use super::{Error, FileKind, Found, HEAD_BYTES, text};

pub(super) fn read_zip(bytes: &[u8], found: &mut Found<'_>) -> Result<(), Error> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    // Files that overlap could have the same bytes expanded without end.
    let mut unread = bytes.len() as u64;
    for index in 0..zip.len() {
        let name = zip.name_for_index(index).and_then(Result::ok);
        let name = name.unwrap_or_default().into_owned();
        found.within_file(name.as_bytes(), |found| {
            let mut file = zip.by_index(index).map_err(damaged)?;
            if !file.is_file() {
                return Ok(());
            }
            let left = unread.checked_sub(file.compressed_size());
            unread = left.ok_or_else(|| damaged("its files overlap"))?;
            let size = file.size();
            read_file(&name, size, &mut file, found)
        });
    }
    Ok(())
}

pub(super) fn read_tar(bytes: &[u8], found: &mut Found<'_>) -> Result<(), Error> {
    let mut tar = tar::Archive::new(Cursor::new(bytes));
    for file in tar.entries_with_seek().map_err(damaged)? {
        let file = match file {
            Ok(file) if file.header().entry_type().is_file() => file,
            Ok(_) => continue,
            Err(error) => {
                found.damage(damaged(error));
                break;
            }
        };
        let name = String::from_utf8_lossy(&file.path_bytes()).into_owned();
        found.within_file(name.as_bytes(), |found| {
            let rest = bytes.get(file.raw_file_position() as usize..);
            let data = rest.and_then(|rest| rest.get(..usize::try_from(file.size()).ok()?));
            let data = data.ok_or_else(|| damaged("it is cut short"))?;
            match is_input(&name, &data[..data.len().min(HEAD_BYTES)]) {
                true => found.unpacked(data.into()),
                false => Ok(()),
            }
        });
    }
    Ok(())
}

pub(super) fn read_gzip(bytes: &[u8], found: &mut Found<'_>) -> Result<(), Error> {
    read_stream(
        || Ok(flate2::bufread::MultiGzDecoder::new(bytes)),
        bytes.len(),
        found,
    )
}

pub(super) fn read_zstd(bytes: &[u8], found: &mut Found<'_>) -> Result<(), Error> {
    read_stream(|| zstd::Decoder::with_buffer(bytes), bytes.len(), found)
}

/// A stream does not state its size. One that grows beyond what code compresses to is measured
/// before it is kept, so that refusing it takes no memory.
fn read_stream<R: Read>(
    open: impl Fn() -> io::Result<R>,
    compressed: usize,
    found: &mut Found<'_>,
) -> Result<(), Error> {
    const USUAL_EXPANSION: u64 = 32;
    let allowed = found.allowance() + 1;
    let mut stream = open().map_err(damaged)?.take(allowed);
    let mut bytes = Vec::new();
    expand(&mut stream, HEAD_BYTES as u64, &mut bytes)?;
    let name = found.file().rsplit_once('.').map(|(name, _)| name);
    if name.is_some_and(|name| !is_input(name, &bytes)) {
        return Ok(());
    }
    let usual = (compressed as u64 * USUAL_EXPANSION).min(allowed / 8);
    let rest = expand(&mut stream, usual, &mut bytes)
        .and_then(|()| io::copy(&mut stream, &mut io::sink()).map_err(damaged));
    // The work counts even if it was in vain, or each of many such files could take as much.
    let size = allowed - stream.limit();
    found.spend(size.min(found.allowance()))?;
    if size == allowed {
        return Err(Error::ArchiveTooLarge);
    }
    if rest? > 0 {
        bytes.clear();
        reserve(size, &mut bytes)?;
        expand(&mut open().map_err(damaged)?, size, &mut bytes)?;
    }
    found.unpacked(bytes.into())
}

/// Only the start of a file that is no input is expanded.
fn read_file(
    name: &str,
    size: u64,
    file: &mut impl Read,
    found: &mut Found<'_>,
) -> Result<(), Error> {
    let mut bytes = Vec::new();
    expand(file, HEAD_BYTES as u64, &mut bytes)?;
    if !is_input(name, &bytes) {
        return Ok(());
    }
    found.spend(size)?;
    reserve(size, &mut bytes)?;
    // Reading past the end is what checks the checksum.
    expand(file, size + 1, &mut bytes)?;
    if bytes.len() as u64 != size {
        return Err(damaged("a file is not of the size that it declares"));
    }
    found.unpacked(bytes.into())
}

fn reserve(size: u64, bytes: &mut Vec<u8>) -> Result<(), Error> {
    (bytes.try_reserve_exact(size as usize + 1)).map_err(|_| Error::OutOfMemory(size))
}

fn expand(stream: &mut impl Read, most: u64, bytes: &mut Vec<u8>) -> Result<(), Error> {
    stream
        .take(most)
        .read_to_end(bytes)
        .map(drop)
        .map_err(damaged)
}

/// As in a folder, but archives are opened too, and PTX is known by its header under any name.
fn is_input(name: &str, head: &[u8]) -> bool {
    // macOS adds a file of attributes for each file.
    let is_attributes = head.starts_with(b"\0\x05\x16\x07");
    let by_contents = || match Format::of(head) {
        Format::Zip | Format::Tar | Format::Gzip | Format::Zstd | Format::Listing => true,
        Format::Text if text::header(head).is_some() => true,
        Format::OtherBinary if format::is_closed_archive(head) => true,
        _ => FileKind::is_compiled(name, Some(head)),
    };
    !is_attributes && (FileKind::named(name).is_some() || by_contents())
}
