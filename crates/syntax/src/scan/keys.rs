//! A set of shapes' keys. A key is the statement with a marker byte for each hole.

use hashbrown::HashTable;
use std::hash::BuildHasher;

/// The keys are numbered in the order of their arrival.
#[derive(Default)]
pub(crate) struct Keys {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    ids: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
}

impl Keys {
    pub(super) fn with_capacity(keys: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(32 * keys),
            ends: Vec::with_capacity(keys),
            ids: HashTable::with_capacity(keys),
            ..Self::default()
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.ends.len() as u32).map(|id| key(&self.bytes, &self.ends, id))
    }

    /// The length of all keys together.
    pub fn size(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn find(&self, wanted: &[u8]) -> Option<u32> {
        let is_wanted = |&id: &u32| key(&self.bytes, &self.ends, id) == wanted;
        self.ids
            .find(self.hasher.hash_one(wanted), is_wanted)
            .copied()
    }

    /// A buffer to append the next key to.
    pub fn draft(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }

    /// The number of the key that was appended, which is kept if it is new.
    pub fn finish_draft(&mut self) -> u32 {
        let (start, new_id) = (self.size(), self.ends.len() as u32);
        let (draft, of) = (&self.bytes[start..], |&id: &u32| {
            key(&self.bytes, &self.ends, id)
        });
        let hash = |key: &[u8]| self.hasher.hash_one(key);
        let entry = (self.ids).entry(hash(draft), |id| of(id) == draft, |id| hash(of(id)));
        let id = *entry.or_insert(new_id).get();
        match id == new_id {
            true => self.ends.push(self.bytes.len()),
            false => self.bytes.truncate(start),
        }
        id
    }
}

#[inline]
fn key<'a>(bytes: &'a [u8], ends: &[usize], id: u32) -> &'a [u8] {
    let start = id
        .checked_sub(1)
        .map_or(0, |earlier| ends[earlier as usize]);
    &bytes[start..ends[id as usize]]
}
