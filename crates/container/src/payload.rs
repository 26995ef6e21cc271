//! Where a module's bytes are, and decompressing them on demand.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use lz4_flex::block::DecompressError;
use zstd::zstd_safe::{self, zstd_sys::ZSTD_ErrorCode};

use super::{Error, MAX_DECOMPRESSED, unread};

/// PTX seldom compresses better than this, so most modules fit the first buffer.
const FIRST_EXPANSION: usize = 32;
const GROWTH: usize = 4;

#[derive(Clone)]
pub(super) enum Payload<'a> {
    Plain(Cow<'a, [u8]>),
    Compressed(Compressed<'a>),
    Part(Arc<Group<'a>>, Range<usize>),
}

impl Payload<'_> {
    pub(super) fn read(&self) -> Result<Cow<'_, [u8]>, Error> {
        match self {
            Self::Plain(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::Compressed(compressed) => compressed.expand().map(Cow::Owned),
            Self::Part(group, range) => group.part(range.clone()).map(Cow::Owned),
        }
    }

    /// Of the bytes as they are stored; for a part, those of its whole group.
    pub(super) fn digest(&self) -> u64 {
        match self {
            Self::Plain(bytes) => unread::digest(bytes),
            Self::Compressed(compressed) => unread::digest(&compressed.data),
            Self::Part(group, _) => *group.digest.get_or_init(|| group.whole.digest()),
        }
    }
}

/// Copies payloads out of a buffer that is about to go. The parts of a group go on sharing it.
#[derive(Default)]
pub(super) struct Copier<'a> {
    latest_group: Option<(Arc<Group<'a>>, Arc<Group<'static>>)>,
}

impl<'a> Copier<'a> {
    pub(super) fn copy(&mut self, payload: Payload<'a>) -> Payload<'static> {
        match payload {
            Payload::Plain(bytes) => Payload::Plain(bytes.into_owned().into()),
            Payload::Compressed(compressed) => Payload::Compressed(Compressed {
                codec: compressed.codec,
                data: compressed.data.into_owned().into(),
                declared: compressed.declared,
            }),
            Payload::Part(group, range) => {
                let copy = match self.latest_group.take() {
                    Some((original, copy)) if Arc::ptr_eq(&original, &group) => copy,
                    _ => Arc::new(Group::new(self.copy(group.whole.clone()), group.parts)),
                };
                self.latest_group = Some((group, copy.clone()));
                Payload::Part(copy, range)
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Codec {
    Lz4,
    Zstd,
    Unknown,
}

#[derive(Clone)]
pub(super) struct Compressed<'a> {
    pub codec: Codec,
    pub data: Cow<'a, [u8]>,
    pub declared: u64,
}

impl Compressed<'_> {
    /// The declared size is only a ceiling: the buffer grows when the data has filled it.
    fn expand(&self) -> Result<Vec<u8>, Error> {
        let declared = usize::try_from(self.declared)
            .ok()
            .filter(|_| self.declared <= MAX_DECOMPRESSED)
            .ok_or(Error::TooLarge(self.declared))?;
        let mut room = (self.data.len() + 1)
            .saturating_mul(FIRST_EXPANSION)
            .min(declared);
        loop {
            match self.expand_within(room)? {
                Some(bytes) if bytes.len() == declared => return Ok(bytes),
                None if room < declared => room = room.saturating_mul(GROWTH).min(declared),
                _ => {
                    let what = format!("it does not hold the {declared} bytes that it declares");
                    return Err(Error::DamagedCompression(what));
                }
            }
        }
    }

    /// Gives `None` if the data needs more than `room` bytes.
    fn expand_within(&self, room: usize) -> Result<Option<Vec<u8>>, Error> {
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(room)
            .map_err(|_| Error::OutOfMemory(self.declared))?;
        match self.codec {
            Codec::Lz4 => {
                bytes.resize(room, 0);
                match lz4_flex::block::decompress_into(&self.data, &mut bytes) {
                    Ok(length) => bytes.truncate(length),
                    Err(DecompressError::OutputTooSmall { .. }) => return Ok(None),
                    Err(error) => return Err(Error::DamagedCompression(error.to_string())),
                }
            }
            Codec::Zstd => {
                if let Err(code) = zstd_safe::decompress(&mut bytes, &self.data) {
                    if code.wrapping_neg() == ZSTD_ErrorCode::ZSTD_error_dstSize_tooSmall as usize {
                        return Ok(None);
                    }
                    return Err(Error::DamagedCompression(
                        zstd_safe::get_error_name(code).into(),
                    ));
                }
            }
            Codec::Unknown => return Err(Error::UnknownCompression),
        }
        Ok(Some(bytes))
    }
}

/// Modules compressed as one. It is expanded once, and let go when every module has been read.
pub(super) struct Group<'a> {
    whole: Payload<'a>,
    parts: usize,
    digest: OnceLock<u64>,
    cache: Mutex<Option<Expanded>>,
}

struct Expanded {
    bytes: Result<Vec<u8>, Error>,
    unread: usize,
}

impl<'a> Group<'a> {
    pub(super) fn new(whole: Payload<'a>, parts: usize) -> Self {
        Self {
            whole,
            parts,
            digest: OnceLock::new(),
            cache: Mutex::new(None),
        }
    }

    fn part(&self, range: Range<usize>) -> Result<Vec<u8>, Error> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let expanded = cache.get_or_insert_with(|| Expanded {
            bytes: self.whole.read().map(Cow::into_owned),
            unread: self.parts,
        });
        let part = expanded
            .bytes
            .as_ref()
            .map_err(Error::clone)
            .and_then(|bytes| {
                let outside = Error::DamagedFatbin("a module lies outside its concatenated entry");
                bytes.get(range).map(<[u8]>::to_vec).ok_or(outside)
            });
        expanded.unread -= 1;
        if expanded.unread == 0 {
            *cache = None;
        }
        part
    }
}
