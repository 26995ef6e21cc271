//! A long common subsequence of two lists of keys, in time that grows with their length.

use super::align::Pair;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use gix_imara_diff::{Algorithm, Diff, InternedInput};
use std::hash::BuildHasher;

/// Up to this many keys in all go to the diff algorithm whole. Its time grows faster than they do.
const WHOLE: usize = 16 << 10;
/// Longer lists go to it this many keys a side at a time.
const WINDOW: usize = 512;
/// So many keys in a row, found once on each side, hold the two lists together.
const ANCHOR: usize = 16;

/// The indices of equal keys, rising on both sides.
pub(super) fn common(old: &[u64], new: &[u64]) -> Vec<Pair> {
    if old.len() + new.len() <= WHOLE || old == new {
        return by_myers(old, new);
    }
    let (mut pairs, mut from) = (Vec::new(), (0, 0));
    let end = (old.len(), new.len());
    for anchor in anchors(old, new).into_iter().chain([end]) {
        let between = by_windows(&old[from.0..anchor.0], &new[from.1..anchor.1]);
        pairs.extend(
            between
                .into_iter()
                .map(|(was, now)| (from.0 + was, from.1 + now)),
        );
        pairs.extend((anchor != end).then_some(anchor));
        from = (anchor.0 + 1, anchor.1 + 1);
    }
    pairs
}

fn by_myers(old: &[u64], new: &[u64]) -> Vec<Pair> {
    if old.is_empty() || new.is_empty() || old == new {
        return (0..old.len()).zip(0..new.len()).collect();
    }
    let mut input = InternedInput::default();
    input.reserve(old.len() as u32, new.len() as u32);
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let diff = Diff::compute(Algorithm::Myers, &input);
    let kept_old = (0..old.len()).filter(|&index| !diff.is_removed(index as u32));
    kept_old
        .zip((0..new.len()).filter(|&index| !diff.is_added(index as u32)))
        .collect()
}

/// A window's first half is kept, since its end was aligned without knowing what follows.
fn by_windows(old: &[u64], new: &[u64]) -> Vec<Pair> {
    let (mut pairs, mut from) = (Vec::new(), (0, 0));
    loop {
        let (old, new) = (&old[from.0..], &new[from.1..]);
        let is_last = old.len().min(new.len()) <= WINDOW;
        let reach = if is_last { WHOLE } else { WINDOW };
        let mut found = by_myers(&old[..old.len().min(reach)], &new[..new.len().min(reach)]);
        found.retain(|&(was, now)| is_last || was.min(now) < WINDOW / 2);
        let after = found
            .last()
            .map_or((0, 0), |&(was, now)| (was + 1, now + 1));
        pairs.extend(
            found
                .into_iter()
                .map(|(was, now)| (from.0 + was, from.1 + now)),
        );
        if is_last {
            return pairs;
        }
        from = (
            from.0 + after.0.max(WINDOW / 2),
            from.1 + after.1.max(WINDOW / 2),
        );
    }
}

#[derive(Clone, Copy, Default)]
enum Seen {
    #[default]
    Never,
    Once(u32),
    Often,
}

/// The longest rising chain of the runs that each side has exactly once.
fn anchors(old: &[u64], new: &[u64]) -> Vec<Pair> {
    let mut places = HashMap::<u64, [Seen; 2]>::default();
    for (side, keys) in [old, new].into_iter().enumerate() {
        for (index, run) in keys.windows(ANCHOR).enumerate() {
            let seen = &mut places
                .entry(FixedState::default().hash_one(run))
                .or_default()[side];
            *seen = match seen {
                Seen::Never => Seen::Once(index as u32),
                _ => Seen::Often,
            };
        }
    }
    let mut unique = Vec::from_iter(places.into_values().filter_map(|sides| match sides {
        [Seen::Once(was), Seen::Once(now)] => Some((was as usize, now as usize)),
        _ => None,
    }));
    unique.sort_unstable();

    // For each length, the chain of that length that ends lowest; for each run, the one before it.
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (index, &(_, now)) in unique.iter().enumerate() {
        let length = ends.partition_point(|&end| unique[end].1 < now);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let chain = std::iter::successors(ends.last().copied(), |&index| before[index]);
    let mut chain = Vec::from_iter(chain.map(|index| unique[index]));
    chain.reverse();
    chain
}
