//! Recognises a line that differs from an earlier one only in the digits of its holes.
//!
//! Most lines of compiler output do, and then take that line's layouts without being cut again.

use super::tokens::Hole;
use crate::syntax::tree::Item;
use hashbrown::HashTable;
use std::ops::Range;
use wide::u8x16;

/// Lines are compared this many bytes at a time, one bit a byte.
const BLOCK: usize = 64;
const MAX_BLOCKS: usize = 6;
/// The cache starts afresh at this size, so that it follows the text and stays in the CPU's.
const MAX_STORED_BLOCKS: usize = 16 << 10;
/// How many lines may share a hash: those that differ only in digits that matter.
const MAX_RIVALS: usize = 24;

#[derive(Clone, Copy)]
struct Pattern {
    bytes: [u8; BLOCK],
    /// Bytes that may be any digit.
    free: u64,
    /// Bytes past the end of the line.
    ignored: u64,
}

#[derive(Clone, Copy)]
struct Line {
    hash: u64,
    length: u32,
    patterns: u32,
    items: u32,
    item_count: u32,
}

#[derive(Default)]
pub(super) struct LineCache {
    lines: HashTable<Line>,
    patterns: Vec<Pattern>,
    /// With starts that count from the start of their line.
    items: Vec<Item>,
    /// The hash and length of the line at which `replay` stopped, if it could be stored.
    missed: Option<(u64, usize)>,
}

impl LineCache {
    /// Appends the items of known lines from `at` on, and returns the start of the first other.
    pub(super) fn replay(&mut self, bytes: &[u8], mut at: usize, items: &mut Vec<Item>) -> usize {
        loop {
            let (blocks, _) = bytes[at..].as_chunks::<BLOCK>();
            self.missed = hash_line(blocks);
            let Some((hash, length)) = self.missed else {
                return at;
            };
            let fits = |line: &Line| {
                let patterns = &self.patterns[line.patterns as usize..];
                line.length as usize == length
                    && (0..length.div_ceil(BLOCK)).all(|n| patterns[n].fits(&blocks[n]))
            };
            let Some(line) = self.lines.find(hash, fits) else {
                return at;
            };
            for item in &self.items[line.items as usize..][..line.item_count as usize] {
                items.push(Item {
                    start: at as u32 + item.start,
                    layout: item.layout,
                });
            }
            at += length;
        }
    }

    /// Stores the line at which `replay` stopped, if `line` is just that one.
    pub(super) fn remember(
        &mut self,
        bytes: &[u8],
        line: Range<usize>,
        holes: &[(Hole, Range<usize>)],
        items: &[Item],
    ) {
        let Some((hash, length)) = self.missed.filter(|(_, length)| *length == line.len()) else {
            return;
        };
        // A run may have been cut short by the next line, and any digit may be part of a `0x`.
        let has_run = holes.iter().any(|(hole, _)| *hole == Hole::IntegerRun);
        if has_run || self.lines.iter_hash(hash).nth(MAX_RIVALS).is_some() {
            return;
        }
        if self.patterns.len() >= MAX_STORED_BLOCKS {
            self.lines.clear();
            self.patterns.clear();
            self.items.clear();
        }
        let stored = Line {
            hash,
            length: length as u32,
            patterns: self.patterns.len() as u32,
            items: self.items.len() as u32,
            item_count: items.len() as u32,
        };
        self.lines.insert_unique(hash, stored, |line| line.hash);
        self.items.extend(items.iter().map(|item| Item {
            start: item.start - line.start as u32,
            ..*item
        }));

        let (blocks, _) = bytes[line.start..].as_chunks::<BLOCK>();
        for (block, start) in blocks.iter().zip(line.clone().step_by(BLOCK)) {
            let before =
                |offset: usize| !u64::MAX.unbounded_shl(offset.saturating_sub(start) as u32);
            let in_holes = holes.iter().fold(0, |bits, (hole, range)| {
                let has_prefix = matches!(hole, Hole::Integer | Hole::Float)
                    && !bytes[range.clone()].iter().all(u8::is_ascii_digit);
                bits | before(range.end) & !before(range.start + usize::from(has_prefix))
            });
            let free = in_holes & bits(vectors(block).map(digits));
            self.patterns.push(Pattern {
                bytes: *block,
                free,
                ignored: !before(line.end),
            });
        }
    }
}

impl Pattern {
    #[inline]
    fn fits(&self, block: &[u8; BLOCK]) -> bool {
        let (found, wanted) = (vectors(block), vectors(&self.bytes));
        let same = bits(std::array::from_fn(|n| found[n].simd_eq(wanted[n])));
        same | self.ignored | (self.free & bits(found.map(digits))) == u64::MAX
    }
}

/// The hash of the first line with all its digits made equal, and its length with the newline.
#[inline]
fn hash_line(blocks: &[[u8; BLOCK]]) -> Option<(u64, usize)> {
    static KEEP_FIRST: [u8; 2 * BLOCK] = {
        let mut mask = [0; 2 * BLOCK];
        mask.split_at_mut(BLOCK).0.copy_from_slice(&[0xFF; BLOCK]);
        mask
    };
    const SEEDS: [u64; 5] = [
        0x9E37_79B9_7F4A_7C15,
        0xC2B2_AE3D_27D4_EB4F,
        0x1656_67B1_9E37_79F9,
        0xD6E8_FEB8_6659_FD93,
        0xA076_1D64_78BD_642F,
    ];
    let mut hash = 0u64;
    for (index, block) in blocks.iter().take(MAX_BLOCKS).enumerate() {
        let text = vectors(block);
        let newlines = bits(text.map(|vector| vector.simd_eq(u8x16::splat(b'\n'))));
        let length = (newlines.trailing_zeros() as usize + 1).min(BLOCK);
        let keep = vectors(KEEP_FIRST[BLOCK - length..].first_chunk()?);
        hash = hash.rotate_left(23);
        for n in 0..4 {
            let plain = text[n] & !(digits(text[n]) & u8x16::splat(0x0F)) & keep[n];
            let halves = u128::from_le_bytes(plain.to_array());
            let product = u128::from(halves as u64 ^ SEEDS[n])
                * u128::from((halves >> 64) as u64 ^ SEEDS[n + 1]);
            hash ^= product as u64 ^ (product >> 64) as u64;
        }
        if newlines != 0 {
            return Some((hash, index * BLOCK + length));
        }
    }
    None
}

#[inline]
fn vectors(block: &[u8; BLOCK]) -> [u8x16; 4] {
    let (quarters, _) = block.as_chunks::<16>();
    std::array::from_fn(|n| u8x16::from_array(quarters[n]))
}

#[inline]
fn digits(vector: u8x16) -> u8x16 {
    let value = vector - u8x16::splat(b'0');
    value.min(u8x16::splat(9)).simd_eq(value)
}

#[inline]
fn bits(masks: [u8x16; 4]) -> u64 {
    (0..4).fold(0, |bits, n| {
        bits | u64::from(masks[n].to_bitmask()) << (16 * n)
    })
}
