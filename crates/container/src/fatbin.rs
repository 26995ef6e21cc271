//! The fatbin format, which NVIDIA does not document; this is what `fatbinary` writes.
//!
//! A fatbin is a 16-byte header (magic, version, header size, size of the entries) and a run of
//! entries. An entry is a header of 64 bytes or more and a payload: PTX, a cubin or other code.
//! `nvcc --concat` compresses several payloads as one, and nests their headers in the entry's.
//! Numbers are little-endian.

use std::sync::Arc;

use super::cubin::Image;
use super::payload::{Codec, Compressed, Group, Payload};
use super::{Error, Found, MAX_DECOMPRESSED, MOST_EXPANSION, cubin};

pub(super) const MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();

const FATBIN_HEADER: usize = 16;
const ENTRY_HEADER: usize = 64;
const ENTRY_VERSION: u16 = 0x0101;
const ALIGNMENT: usize = 8;

const KIND_PTX: u16 = 0x0001;
const KIND_CUBIN: u16 = 0x0002;
const KIND_INTERMEDIATE: u16 = 0x0008;
const KIND_GROUP: u16 = 0x0100;

const FLAG_DEBUG: u64 = 0x0002;
const FLAG_LZ4: u64 = 0x2000;
const FLAG_ZSTD: u64 = 0x8000;
const COMPRESSION_FLAGS: u64 = 0xF000;
const FLAG_ARCH_SPECIFIC: u64 = 0x10_0000;
const FLAG_FAMILY_SPECIFIC: u64 = 0x20_0000;

/// Reads fatbins laid end to end, with any zeros that a linker put between them.
pub(super) fn read<'a>(mut rest: &'a [u8], found: &mut Found<'a>) {
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        rest = &rest[start..];
        let length = read_fatbin(rest, found).unwrap_or_else(|(what, reached)| {
            found.damage(Error::DamagedFatbin(what));
            let next = memchr::memmem::find(&rest[reached..], &MAGIC);
            next.map_or(rest.len(), |next| reached + next)
        });
        rest = &rest[length..];
    }
}

/// Reads the fatbin that `bytes` starts with and gives its length, unless only its magic number is
/// there, as in a program that reads fatbins.
pub(super) fn read_embedded<'a>(bytes: &'a [u8], found: &mut Found<'a>) -> Option<usize> {
    let (header, entries) = bytes.split_first_chunk::<FATBIN_HEADER>()?;
    let first = Header(entries.first_chunk()?);
    let is_fatbin = usize::from(u16::from_le_bytes(field(header, 6))) == FATBIN_HEADER
        && first.version() == ENTRY_VERSION;
    is_fatbin.then(|| {
        read_fatbin(bytes, found).unwrap_or_else(|(what, reached)| {
            found.damage(Error::DamagedFatbin(what));
            reached
        })
    })
}

/// Gives the fatbin's length, or what is wrong and the offset from which to look for the next.
fn read_fatbin<'a>(bytes: &'a [u8], found: &mut Found<'a>) -> Result<usize, (&'static str, usize)> {
    if !bytes.starts_with(&MAGIC) {
        return Err(("expected a fatbin header", 0));
    }
    let header = bytes
        .first_chunk::<FATBIN_HEADER>()
        .ok_or(("it is cut short", bytes.len()))?;
    let start = usize::from(u16::from_le_bytes(field(header, 6)));
    if !(FATBIN_HEADER..=bytes.len()).contains(&start) {
        return Err(("its header has an impossible size", MAGIC.len()));
    }
    let end = start.saturating_add(size(u64::from_le_bytes(field(header, 8))));
    let reached = start + read_entries(&bytes[start..end.min(bytes.len())], found);
    if reached == end {
        Ok(end)
    } else {
        Err(("it is shorter than its header says", reached))
    }
}

/// Reads entries up to the end of `bytes` or the next fatbin, and gives the offset reached.
fn read_entries<'a>(bytes: &'a [u8], found: &mut Found<'a>) -> usize {
    let mut offset = 0;
    let mut lost = false;
    let mut images = Vec::new();
    while offset < bytes.len() && !bytes[offset..].starts_with(&MAGIC) {
        match Entry::at(&bytes[offset..]) {
            // In the middle of a damaged entry, only a header of the usual version is believed.
            Some(entry) if !lost || entry.header.version() == ENTRY_VERSION => {
                lost = false;
                offset += entry.whole_header.len() + entry.payload.len();
                match found
                    .spend(entry.unusual_expansion())
                    .and_then(|()| entry.parts())
                {
                    Ok(parts) => images.extend(
                        parts
                            .into_iter()
                            .map(|(header, payload)| header.list(payload, found)),
                    ),
                    Err(error) => found.damage(error),
                }
            }
            _ => {
                if !lost {
                    found.damage(Error::DamagedFatbin("an entry does not fit in it"));
                }
                lost = true;
                offset += ALIGNMENT;
            }
        }
    }
    cubin::read_alternatives(images, found);
    offset.min(bytes.len())
}

struct Entry<'a> {
    header: Header<'a>,
    whole_header: &'a [u8],
    payload: &'a [u8],
}

impl<'a> Entry<'a> {
    fn at(bytes: &'a [u8]) -> Option<Self> {
        let header = Header(bytes.first_chunk()?);
        let (whole_header, rest) = bytes.split_at_checked(header.payload_offset())?;
        let payload = rest.get(..header.payload_size())?;
        (whole_header.len() >= ENTRY_HEADER).then_some(Self {
            header,
            whole_header,
            payload,
        })
    }

    /// A library may hold any amount of code, so only what it declares beyond any that code
    /// compresses to counts against the limit. One module that is past it is refused by itself.
    fn unusual_expansion(&self) -> u64 {
        match self.payload() {
            Payload::Compressed(Compressed {
                data,
                declared: declared @ ..=MAX_DECOMPRESSED,
                ..
            }) => declared.saturating_sub(data.len() as u64 * MOST_EXPANSION),
            _ => 0,
        }
    }

    /// The entry itself, or those that are concatenated in it.
    fn parts(&self) -> Result<Vec<(Header<'a>, Payload<'a>)>, Error> {
        if self.header.kind() != KIND_GROUP {
            return Ok(vec![(self.header, self.payload())]);
        }
        let headers = self.nested_headers().ok_or(Error::DamagedFatbin(
            "the table of a concatenated entry is malformed",
        ))?;
        // Other code is looked at as the fatbin is listed, and modules later, so they count apart.
        let modules = headers.iter().filter(|it| it.kind() == KIND_PTX).count();
        let [modules, others] = [modules, headers.len() - modules]
            .map(|parts| Arc::new(Group::new(self.payload(), parts)));
        let part = |header: Header<'a>| {
            let start = header.payload_offset();
            let range = start..start + header.payload_size();
            let group = if header.kind() == KIND_PTX {
                &modules
            } else {
                &others
            };
            (header, Payload::Part(group.clone(), range))
        };
        Ok(headers.into_iter().map(part).collect())
    }

    fn payload(&self) -> Payload<'a> {
        let codec = match self.header.flags() & COMPRESSION_FLAGS {
            0 => return Payload::Plain(self.payload.into()),
            FLAG_LZ4 => Codec::Lz4,
            FLAG_ZSTD => Codec::Zstd,
            _ => Codec::Unknown,
        };
        let data = &self.payload[..self.header.compressed_size().min(self.payload.len())];
        Payload::Compressed(Compressed {
            codec,
            data: data.into(),
            declared: self.header.decompressed_size(),
        })
    }

    /// A group's own header is followed by a count, the table's size, and that many headers.
    fn nested_headers(&self) -> Option<Vec<Header<'a>>> {
        let (counts, mut rest) = self.whole_header[ENTRY_HEADER..].split_first_chunk::<8>()?;
        let mut headers = Vec::new();
        // Parts that overlap could repeat one large module without end.
        let mut previous_end = 0;
        for _ in 0..u32::from_le_bytes(field(counts, 0)) {
            let header = Header(rest.first_chunk()?);
            rest = rest.get(header.length_with_strings(rest)?..)?;
            let start = Some(header.payload_offset()).filter(|&start| start >= previous_end)?;
            previous_end = start.checked_add(header.payload_size())?;
            headers.push(header);
        }
        Some(headers)
    }
}

/// The fixed part of an entry's header.
#[derive(Clone, Copy)]
struct Header<'a>(&'a [u8; ENTRY_HEADER]);

impl Header<'_> {
    fn list<'a>(self, payload: Payload<'a>, found: &mut Found<'a>) -> (String, Image<'a>) {
        let image = match self.kind() {
            KIND_PTX => {
                found.module(self.arch(), payload);
                Image::Ptx
            }
            KIND_INTERMEDIATE => Image::Intermediate(payload),
            kind => Image::Machine {
                may_hold_ptx: kind == KIND_CUBIN
                    && (self.has_debug_information() || matches!(payload, Payload::Plain(_))),
                payload,
            },
        };
        (self.arch(), image)
    }

    /// With `-lineinfo` the header names the source file.
    fn has_debug_information(self) -> bool {
        self.flags() & FLAG_DEBUG != 0 || size_at(self.0, 36) > 0
    }

    fn kind(self) -> u16 {
        u16::from_le_bytes(field(self.0, 0))
    }

    fn version(self) -> u16 {
        u16::from_le_bytes(field(self.0, 2))
    }

    /// Counted from the header, or in a group from the start of the decompressed payload.
    fn payload_offset(self) -> usize {
        size_at(self.0, 4)
    }

    fn payload_size(self) -> usize {
        size(u64::from_le_bytes(field(self.0, 8)))
    }

    fn compressed_size(self) -> usize {
        size_at(self.0, 16)
    }

    fn flags(self) -> u64 {
        u64::from_le_bytes(field(self.0, 40))
    }

    fn decompressed_size(self) -> u64 {
        u64::from_le_bytes(field(self.0, 56))
    }

    fn arch(self) -> String {
        let suffix = match self.flags() {
            flags if flags & FLAG_ARCH_SPECIFIC != 0 => "a",
            flags if flags & FLAG_FAMILY_SPECIFIC != 0 => "f",
            _ => "",
        };
        format!("sm_{}{suffix}", u32::from_le_bytes(field(self.0, 28)))
    }

    /// A nested header states no length: it ends with its source name and compiler options, each
    /// given as an offset and a size, and followed by a NUL and padding.
    fn length_with_strings(self, bytes: &[u8]) -> Option<usize> {
        let string_end = |place: &[u8; 8]| {
            let nul = size_at(place, 0).checked_add(size_at(place, 4))?;
            nul.checked_add(1)?.checked_next_multiple_of(ALIGNMENT)
        };
        let options_end = match size_at(self.0, 20) {
            0 => 0,
            place => string_end(bytes.get(place..)?.first_chunk()?)?,
        };
        Some(
            ENTRY_HEADER
                .max(options_end)
                .max(string_end(&field(self.0, 32))?),
        )
    }
}

pub(super) fn field<const N: usize, const HEADER: usize>(
    header: &[u8; HEADER],
    offset: usize,
) -> [u8; N] {
    std::array::from_fn(|index| header[offset + index])
}

fn size_at<const HEADER: usize>(header: &[u8; HEADER], offset: usize) -> usize {
    size(u32::from_le_bytes(field(header, offset)).into())
}

pub(super) fn size(stated: u64) -> usize {
    usize::try_from(stated).unwrap_or(usize::MAX)
}
