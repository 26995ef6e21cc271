//! Recognises a line that differs from an earlier one only in the digits of its holes.
//!
//! Most lines of compiler output do, and then take that line's layouts without being cut again.

use crate::hole::Hole;
use crate::tree::Item;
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

struct Line {
    first: Pattern,
    hash: u64,
    length: u32,
    /// Where the patterns of its further blocks begin.
    patterns: u32,
    items: u32,
    item_count: u32,
}

#[derive(Default)]
pub(super) struct LineCache {
    index: HashTable<u32>,
    lines: Vec<Line>,
    patterns: Vec<Pattern>,
    /// With starts that count from the start of their line.
    items: Vec<Item>,
    /// The hash and length of the line at which `replay` stopped, if it could be stored.
    missed: Option<(u64, usize)>,
}

impl LineCache {
    pub(super) fn with_capacity(lines: usize) -> Self {
        Self {
            index: HashTable::with_capacity(lines),
            lines: Vec::with_capacity(lines),
            items: Vec::with_capacity(lines),
            ..Self::default()
        }
    }

    /// Appends the items of known lines from `at` on, and returns the start of the first other.
    pub(super) fn replay(&mut self, bytes: &[u8], mut at: usize, items: &mut Vec<Item>) -> usize {
        self.missed = None;
        while let [first, rest @ ..] = bytes[at..].as_chunks::<BLOCK>().0 {
            let first = Summary::of(first);
            let Some((hash, length)) = first.extended(rest) else {
                break;
            };
            // A pattern holds its newline, so a line that fits one block has its length.
            let fits = |&id: &u32| {
                let line = &self.lines[id as usize];
                let further = || rest.iter().zip(&self.patterns[line.patterns as usize..]);
                line.first.fits(&first.vectors, first.digits)
                    && (length <= BLOCK
                        || line.length as usize == length
                            && further()
                                .take((length - 1) / BLOCK)
                                .all(|(block, pattern)| {
                                    let block = vectors(block);
                                    pattern.fits(&block, bits(block.map(digits)))
                                }))
            };
            let Some(&id) = self.index.find(hash, fits) else {
                self.missed = Some((hash, length));
                break;
            };
            let line = &self.lines[id as usize];
            let (stored, count) = (&self.items[line.items as usize..], line.item_count as usize);
            let moved = |item: Item| Item {
                start: at as u32 + item.start,
                ..item
            };
            match stored.first_chunk::<2>() {
                // Copying two and dropping the excess spares a branch that is hard to predict.
                Some(pair) if count <= 2 => {
                    items.extend_from_slice(&pair.map(moved));
                    items.truncate(items.len() + count - 2);
                }
                _ => items.extend(stored[..count].iter().copied().map(moved)),
            }
            at += length;
        }
        at
    }

    /// Stores the line at which `replay` stopped, if `line` is just that one.
    pub(super) fn remember(
        &mut self,
        bytes: &[u8],
        line: Range<usize>,
        holes: &[(Hole, Range<usize>)],
        items: &[Item],
    ) {
        let Some((hash, _)) = self.missed.filter(|(_, length)| *length == line.len()) else {
            return;
        };
        // A run may have been cut short by the next line, and any digit may be part of a `0x`.
        let has_run = holes.iter().any(|(hole, _)| *hole == Hole::IntegerRun);
        if has_run || self.index.iter_hash(hash).nth(MAX_RIVALS).is_some() {
            return;
        }
        if self.lines.len() + self.patterns.len() >= MAX_STORED_BLOCKS {
            self.index.clear();
            self.lines.clear();
            self.patterns.clear();
            self.items.clear();
        }
        let (blocks, _) = bytes[line.start..].as_chunks::<BLOCK>();
        let mut patterns = blocks
            .iter()
            .zip(line.clone().step_by(BLOCK))
            .map(|(block, start)| {
                let before = |offset: usize| first_bits(offset.saturating_sub(start));
                let in_holes = holes.iter().fold(0, |bits, (hole, range)| {
                    let has_prefix = matches!(hole, Hole::Integer | Hole::Float)
                        && !bytes[range.clone()].iter().all(u8::is_ascii_digit);
                    bits | before(range.end) & !before(range.start + usize::from(has_prefix))
                });
                let free = in_holes & bits(vectors(block).map(digits));
                Pattern {
                    bytes: *block,
                    free,
                    ignored: !before(line.end),
                }
            });
        let Some(first) = patterns.next() else { return };
        self.index
            .insert_unique(hash, self.lines.len() as u32, |&id| {
                self.lines[id as usize].hash
            });
        self.lines.push(Line {
            first,
            hash,
            length: line.len() as u32,
            patterns: self.patterns.len() as u32,
            items: self.items.len() as u32,
            item_count: items.len() as u32,
        });
        self.patterns.extend(patterns);
        self.items.extend(items.iter().map(|item| Item {
            start: item.start - line.start as u32,
            ..*item
        }));
    }
}

impl Pattern {
    #[inline]
    fn fits(&self, block: &[u8x16; 4], digits: u64) -> bool {
        let wanted = vectors(&self.bytes);
        let same = bits(std::array::from_fn(|n| block[n].simd_eq(wanted[n])));
        same | self.ignored | (self.free & digits) == u64::MAX
    }
}

/// What the lookup needs of one block of a line.
struct Summary {
    vectors: [u8x16; 4],
    digits: u64,
    /// With the newline; more than a block if the line goes on.
    length: usize,
    hash: u64,
}

impl Summary {
    #[inline(always)]
    fn of(block: &[u8; BLOCK]) -> Self {
        static KEEP_FIRST: [u8; 2 * BLOCK] = {
            let mut mask = [0; 2 * BLOCK];
            mask.split_at_mut(BLOCK).0.copy_from_slice(&[0xFF; BLOCK]);
            mask
        };
        let text = vectors(block);
        let places = |byte| bits(text.map(|vector| vector.simd_eq(u8x16::splat(byte))));
        let length = places(b'\n').trailing_zeros() as usize + 1;
        let keep = vectors(
            KEEP_FIRST[BLOCK - length.min(BLOCK)..]
                .first_chunk()
                .unwrap_or(block),
        );
        let is_digit = text.map(digits);
        let digits = bits(is_digit) & first_bits(length);

        let others = (0..4).fold(u8x16::splat(0), |sum, n| {
            sum + (text[n] & keep[n] & !is_digit[n])
        });
        // Lines often differ only in a width, so the 3 of the last type such as `.u32` counts too.
        let last_width = (digits & places(b'.') << 2)
            .checked_ilog2()
            .map_or(0, |place| block[place as usize]);
        let halves = u128::from_le_bytes(others.to_array());
        let low = halves as u64 ^ digits.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let high = (halves >> 64) as u64 ^ 0xC2B2_AE3D_27D4_EB4F ^ u64::from(last_width) << 4;
        let product = u128::from(low ^ 0x1656_67B1_9E37_79F9) * u128::from(high);
        Self {
            vectors: text,
            digits,
            length,
            hash: product as u64 ^ (product >> 64) as u64,
        }
    }

    /// The hash and length of the whole line that starts with this block.
    #[inline]
    fn extended(&self, rest: &[[u8; BLOCK]]) -> Option<(u64, usize)> {
        let (mut hash, mut length) = (self.hash, self.length);
        let mut blocks = 1;
        while length > blocks * BLOCK {
            let next = Self::of(rest.get(blocks - 1).filter(|_| blocks < MAX_BLOCKS)?);
            (hash, length) = (
                hash.rotate_left(23) ^ next.hash,
                blocks * BLOCK + next.length,
            );
            blocks += 1;
        }
        Some((hash, length))
    }
}

#[inline]
fn first_bits(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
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
