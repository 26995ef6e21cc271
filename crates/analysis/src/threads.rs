//! The threads of one block.

use std::ops::{BitAnd, BitOr, Sub};

/// The threads of a warp.
pub(crate) const WARP: usize = 32;
/// The most threads that a block has.
pub(crate) const MAX_THREADS: usize = 1024;
pub(crate) const MAX_WARPS: usize = MAX_THREADS / WARP;

/// A block's size along each axis. It parses from `X[,Y[,Z]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct BlockShape {
    /// `%ntid.x`
    pub x: u32,
    /// `%ntid.y`
    pub y: u32,
    /// `%ntid.z`
    pub z: u32,
}

/// Why some text or numbers are no [`BlockShape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a block's shape is X[,Y[,Z]], of 1 to {MAX_THREADS} threads in all")]
pub struct BlockShapeError;

impl BlockShape {
    /// From one to three sizes.
    pub fn new(sizes: &[u64]) -> Result<Self, BlockShapeError> {
        let threads = sizes
            .iter()
            .fold(1u64, |product, &size| product.saturating_mul(size));
        let size = |axis: usize| sizes.get(axis).map_or(1, |&size| size as u32);
        let fits = (1..=3).contains(&sizes.len()) && (1..=MAX_THREADS as u64).contains(&threads);
        fits.then(|| Self {
            x: size(0),
            y: size(1),
            z: size(2),
        })
        .ok_or(BlockShapeError)
    }

    /// How many threads it has.
    pub fn threads(self) -> usize {
        self.sizes()
            .iter()
            .fold(1, |product, &size| size.saturating_mul(product)) as usize
    }

    /// Along `x`, `y` and `z`.
    pub fn sizes(self) -> [u32; 3] {
        [self.x, self.y, self.z]
    }

    /// The `%tid` of the thread with this number. Warps are 32 consecutive numbers.
    pub fn tid(self, thread: usize) -> [u32; 3] {
        let thread = thread as u32;
        [
            thread % self.x,
            thread / self.x % self.y,
            thread / self.x / self.y,
        ]
    }
}

impl std::str::FromStr for BlockShape {
    type Err = BlockShapeError;

    fn from_str(text: &str) -> Result<Self, BlockShapeError> {
        let sizes: Result<Vec<u64>, _> = text.split(',').map(|size| size.trim().parse()).collect();
        Self::new(&sizes.map_err(|_| BlockShapeError)?)
    }
}

impl std::fmt::Display for BlockShape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.sizes() {
            [x, 1, 1] => write!(f, "{x}"),
            [x, y, 1] => write!(f, "{x},{y}"),
            [x, y, z] => write!(f, "{x},{y},{z}"),
        }
    }
}

/// Some of a block's threads, as a mask of lanes for each warp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ThreadSet(pub [u32; MAX_WARPS]);

impl ThreadSet {
    pub const EMPTY: Self = Self([0; MAX_WARPS]);

    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|warp| {
            first_lanes(count.saturating_sub(warp * WARP))
        }))
    }

    /// The same lanes of every warp.
    pub fn of_lanes(lanes: u32) -> Self {
        Self([lanes; MAX_WARPS])
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, lanes| any | lanes) == 0
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|lanes| lanes.count_ones() as usize).sum()
    }

    #[inline]
    pub fn contains(&self, thread: usize) -> bool {
        self.0[thread / WARP] >> (thread % WARP) & 1 == 1
    }

    pub fn insert(&mut self, thread: usize) {
        self.0[thread / WARP] |= 1 << (thread % WARP);
    }

    /// The warps that have a thread in it, each with its lanes.
    #[inline]
    pub fn warps(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        self.0
            .iter()
            .copied()
            .enumerate()
            .filter(|&(_, lanes)| lanes != 0)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.warps()
            .flat_map(|(warp, mask)| lanes(mask).map(move |lane| warp * WARP + lane))
    }

    /// Every thread of the warps that have one in it.
    pub fn whole_warps(&self) -> Self {
        Self(self.0.map(|lanes| if lanes == 0 { 0 } else { u32::MAX }))
    }
}

pub(crate) fn first_lanes(count: usize) -> u32 {
    !u32::MAX.unbounded_shl(count as u32)
}

/// The lanes of a mask, ascending.
#[inline]
pub(crate) fn lanes(mut mask: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

impl BitAnd for ThreadSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|warp| self.0[warp] & other.0[warp]))
    }
}

impl BitOr for ThreadSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|warp| self.0[warp] | other.0[warp]))
    }
}

impl Sub for ThreadSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|warp| self.0[warp] & !other.0[warp]))
    }
}
