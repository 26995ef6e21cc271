//! LLVM's offload binaries, which clang puts in the section `.llvm.offloading`.
//!
//! A 32-byte header (magic, version, size, and where the entries are) is followed by entries of 40
//! bytes, each with the place of one image and of its strings, such as its `triple`. Offsets count
//! from the header. Version 1 has one entry; later ones have a count, and a size for each string.

use super::cubin::Cubin;
use super::fatbin::{self, field, size};
use super::format::Format;
use super::objects::damaged;
use super::payload::Payload;
use super::{Code, Error, Found, text};

pub(super) const MAGIC: [u8; 4] = [0x10, 0xFF, 0x10, 0xAD];

const HEADER: usize = 32;
const ENTRY: usize = 40;
const LATEST_VERSION: u32 = 2;
/// An entry has a triple, an architecture and a few more.
const MOST_STRINGS: usize = 64;

/// Reads binaries laid end to end, with any zeros that a linker put between them.
pub(super) fn read<'a>(mut rest: &'a [u8], found: &mut Found<'a>) -> Result<(), Error> {
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        rest = &rest[start + read_binary(&rest[start..], found)?..];
    }
    Ok(())
}

/// Reads the binary that `bytes` starts with, and gives its length.
pub(super) fn read_binary<'a>(bytes: &'a [u8], found: &mut Found<'a>) -> Result<usize, Error> {
    let (length, images) = images(bytes)
        .ok_or_else(|| damaged("an offload binary is malformed, or of a later version"))?;
    for image in images {
        match (Format::of(image), Cubin::at(image)) {
            (_, Some(cubin)) => cubin.list(image, found),
            (Format::Fatbin, _) => fatbin::read(image, found),
            (Format::Text, _) => {
                let arch = text::header(image).unwrap_or_default();
                found.module(arch, Payload::Plain(image.into()));
            }
            (Format::Bitcode, _) => found.passed_over(Code::Intermediate, image),
            _ => found.passed_over(Code::Machine, image),
        }
    }
    Ok(length)
}

/// The binary's length, and its images for NVIDIA's GPUs.
fn images(bytes: &[u8]) -> Option<(usize, Vec<&[u8]>)> {
    let header = bytes
        .first_chunk::<HEADER>()
        .filter(|it| it.starts_with(&MAGIC))?;
    let (entries, string_bytes) = match u32::from_le_bytes(field(header, 4)) {
        1 => (1, 16),
        LATEST_VERSION => (word(header, 24), 24),
        _ => return None,
    };
    let binary = bytes.get(..word(header, 8).max(HEADER))?;
    let entries = binary
        .get(word(header, 16)..)?
        .as_chunks::<ENTRY>()
        .0
        .get(..entries)?;
    // Images that overlap could repeat one large module without end.
    let mut unread = binary.len();
    let mut images = Vec::new();
    for entry in entries {
        let image = binary.get(word(entry, 24)..)?.get(..word(entry, 32))?;
        unread = unread.checked_sub(image.len())?;
        let strings = binary.get(word(entry, 8)..)?.chunks_exact(string_bytes);
        let mut pairs = strings
            .take(word(entry, 16).min(MOST_STRINGS))
            .filter_map(|string| {
                let offsets = string.first_chunk::<16>()?;
                Some((
                    binary.get(word(offsets, 0)..)?,
                    binary.get(word(offsets, 8)..)?,
                ))
            });
        let triple = pairs.find(|(key, _)| key.starts_with(b"triple\0"));
        if !image.is_empty() && triple.is_none_or(|(_, triple)| triple.starts_with(b"nvptx")) {
            images.push(image);
        }
    }
    Some((binary.len(), images))
}

fn word<const N: usize>(record: &[u8; N], offset: usize) -> usize {
    size(u64::from_le_bytes(field(record, offset)))
}
