//! Pairs the lines of two listings, and their local names.
//!
//! Two lines pair only if they are equal under one renaming that is one-to-one and holds for the
//! whole function. So whatever the search guesses, no change in data flow can hide; a poor guess
//! only makes the difference longer.

use super::listing::Listing;
use super::sequence;
use super::skeleton::PartKind;
use super::votes::Votes;
use foldhash::HashSet;
use foldhash::fast::FixedState;
use std::hash::BuildHasher;
use std::ops::Range;

const UNPAIRED: u32 = u32::MAX;
/// How many times over the lines may be aligned before the rest is guessed.
const PASSES: usize = 8;
/// How many places are tried for one inserted or removed run of lines.
const PLACES: usize = 64;
const REVISIONS: usize = 2;
/// A pass is slow in proportion to the lines that differ. With more, the first guess stands.
const MAX_REFINED_LINES: usize = 20_000;

/// An old and a new line.
pub(super) type Pair = (usize, usize);

/// Old and new lines that lie between two pairs.
#[derive(Clone)]
pub(super) struct Gap {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Gap {
    /// The gap before each pair, then the one after the last.
    pub(super) fn split(&self, pairs: &[Pair]) -> impl Iterator<Item = Gap> {
        let ends = pairs.iter().copied().chain([(self.old.end, self.new.end)]);
        ends.scan((self.old.start, self.new.start), |start, end| {
            let (old, new) = std::mem::replace(start, (end.0 + 1, end.1 + 1));
            Some(Gap {
                old: old..end.0,
                new: new..end.1,
            })
        })
    }

    fn differs_widely(&self, pairs: &[Pair]) -> bool {
        self.old.len().min(self.new.len()) - pairs.len() > MAX_REFINED_LINES
    }

    fn has_both_sides(&self) -> bool {
        !self.old.is_empty() && !self.new.is_empty()
    }
}

#[derive(Clone)]
pub(super) struct Alignment<'a, 'm> {
    old: &'a Listing<'m>,
    new: &'a Listing<'m>,
    /// In order.
    pub pairs: Vec<Pair>,
    new_of_old: Vec<u32>,
    old_of_new: Vec<u32>,
}

/// What two lines must share to be aligned.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Skeleton,
    /// Also their paired names. An unpaired name is like any other.
    Compatible,
    Equal,
}

impl<'a, 'm> Alignment<'a, 'm> {
    pub(super) fn of(old: &'a Listing<'m>, new: &'a Listing<'m>) -> Self {
        let mut alignment = Self::unpaired(old, new);
        let simple = alignment.around_one_run(&alignment.whole());
        if let Some(pairs) = simple.or_else(|| alignment.around_replacements()) {
            alignment.pairs = pairs;
            return alignment;
        }
        alignment.pair_names();
        alignment.pairs = alignment.common(&alignment.whole(), Likeness::Equal).0;
        let is_refined = !alignment.whole().differs_widely(&alignment.pairs);
        for _ in (0..REVISIONS).filter(|_| is_refined) {
            match alignment.revised() {
                better if better.pairs.len() > alignment.pairs.len() => alignment = better,
                _ => break,
            }
        }
        alignment
    }

    fn unpaired(old: &'a Listing<'m>, new: &'a Listing<'m>) -> Self {
        Self {
            old,
            new,
            pairs: Vec::new(),
            new_of_old: vec![UNPAIRED; old.locals.len()],
            old_of_new: vec![UNPAIRED; new.locals.len()],
        }
    }

    pub(super) fn whole(&self) -> Gap {
        Gap {
            old: 0..self.old.lines.len(),
            new: 0..self.new.lines.len(),
        }
    }

    /// The new local that an old one has become.
    pub(super) fn partner(&self, old: u32) -> Option<u32> {
        Some(self.new_of_old[old as usize]).filter(|&new| new != UNPAIRED)
    }

    /// Works from the lines that can pair in one way only. Their names then tell apart the lines
    /// that looked alike, such as an inserted `add` and its neighbours.
    fn pair_names(&mut self) {
        let mut gaps = vec![self.whole()];
        let mut budget = PASSES * self.old.lines.len();
        while !gaps.is_empty() {
            let (mut settled, mut open) = (Vec::new(), Vec::new());
            for gap in &gaps {
                let (mut pairs, doubtful) = self.common(gap, Likeness::Compatible);
                let key = |&(old, _): &Pair| self.old_key(old, Likeness::Compatible);
                if gap.differs_widely(&pairs) {
                    return self.vote(&pairs);
                }
                if pairs.is_empty() {
                    continue;
                }
                pairs.retain(|pair| doubtful.is_empty() || !doubtful.contains(&key(pair)));
                budget = budget.saturating_sub(gap.old.len());
                open.extend(gap.split(&pairs).filter(Gap::has_both_sides));
                settled.append(&mut pairs);
            }
            self.vote(&settled);
            gaps = open;
            if settled.is_empty() || budget == 0 {
                break;
            }
        }
        let mut guessed = Vec::new();
        for gap in &gaps {
            if self.around_one_run(gap).is_none() {
                guessed.append(&mut self.common(gap, Likeness::Compatible).0);
            }
        }
        self.vote(&guessed);
    }

    /// Pairs the names afresh, now that most lines have found their place.
    fn revised(&self) -> Self {
        let mut pairs = self.pairs.clone();
        for gap in self.whole().split(&self.pairs).filter(Gap::has_both_sides) {
            pairs.append(&mut self.common(&gap, Likeness::Skeleton).0);
        }
        let mut revised = Self::unpaired(self.old, self.new);
        if pairs.len() > self.pairs.len() {
            revised.vote(&pairs);
            revised.pairs = revised.common(&revised.whole(), Likeness::Equal).0;
        }
        revised
    }

    /// Pairs the unpaired names that most often stand in the same place.
    fn vote(&mut self, pairs: &[Pair]) {
        let mut votes = Votes::new(self.old.locals.len(), self.new.locals.len());
        for &(old, new) in pairs {
            for (old, new) in self.old.slots(old).iter().zip(self.new.slots(new)) {
                if self.are_free(old.local, new.local) {
                    votes.add((old.local, new.local), weight(old.kind));
                }
            }
        }
        for (old, new) in votes.ranked() {
            if self.are_free(old, new) {
                (self.new_of_old[old as usize], self.old_of_new[new as usize]) = (new, old);
            }
        }
    }

    #[inline]
    fn are_free(&self, old: u32, new: u32) -> bool {
        self.new_of_old[old as usize] == UNPAIRED && self.old_of_new[new as usize] == UNPAIRED
    }

    /// If the two sides are equal but for one run of lines, pairs the rest, and their names.
    fn around_one_run(&mut self, gap: &Gap) -> Option<Vec<Pair>> {
        let length = gap.old.len().min(gap.new.len());
        let from_start = |index| (gap.old.start + index, gap.new.start + index);
        let from_end = |index| (gap.old.end - length + index, gap.new.end - length + index);
        let around = |place| {
            (0..place)
                .map(from_start)
                .chain((place..length).map(from_end))
        };
        let prefix = self.agree(around(length));
        if prefix == length || gap.old.len() == gap.new.len() {
            return (prefix == length).then(|| around(length).collect());
        }
        let suffix = self.agree(around(0).rev());
        if suffix == length {
            return Some(around(0).collect());
        }
        let mut places = (length - suffix..=prefix).rev().take(PLACES);
        let place = places.find(|&place| self.agree(around(place)) == length)?;
        Some(around(place).collect())
    }

    /// If lines have only been replaced where they stand, as a new constant or modifier does, pairs
    /// the rest, and their names. No alignment is longer if no removed line is like an added one.
    fn around_replacements(&mut self) -> Option<Vec<Pair>> {
        let (old, new) = (&self.old.lines, &self.new.lines);
        if old.len() != new.len() {
            return None;
        }
        let (kept, replaced): (Vec<_>, Vec<_>) = (0..old.len())
            .map(|line| (line, line))
            .partition(|&(line, _)| old[line].skeleton == new[line].skeleton);
        let removed = HashSet::from_iter(replaced.iter().map(|&(line, _)| old[line].skeleton));
        let has_moved = (replaced.iter()).any(|&(_, line)| removed.contains(&new[line].skeleton));
        (!has_moved && self.agree(kept.iter().copied()) == kept.len()).then_some(kept)
    }

    /// How many of the first pairs are equal under one renaming, which is kept if all are.
    fn agree(&mut self, pairs: impl Iterator<Item = Pair>) -> usize {
        let mut paired = Vec::new();
        let mut count = 0;
        for (old, new) in pairs {
            let slots = self.old.slots(old).iter().zip(self.new.slots(new));
            let is_equal = self.old.lines[old].skeleton == self.new.lines[new].skeleton
                && slots
                    .map(|(old, new)| (old.local, new.local))
                    .all(|(old, new)| {
                        if self.are_free(old, new) {
                            (self.new_of_old[old as usize], self.old_of_new[new as usize]) =
                                (new, old);
                            paired.push((old as usize, new as usize));
                        }
                        self.new_of_old[old as usize] == new
                    });
            if !is_equal {
                for (old, new) in paired {
                    (self.new_of_old[old], self.old_of_new[new]) = (UNPAIRED, UNPAIRED);
                }
                break;
            }
            count += 1;
        }
        count
    }

    /// A longest sequence of like lines, and the keys of the lines that it leaves out.
    fn common(&self, gap: &Gap, likeness: Likeness) -> (Vec<Pair>, HashSet<u64>) {
        let old = Vec::from_iter(gap.old.clone().map(|line| self.old_key(line, likeness)));
        let new = Vec::from_iter(gap.new.clone().map(|line| self.new_key(line, likeness)));
        let pairs = sequence::common(&old, &new);
        let all = Gap {
            old: 0..old.len(),
            new: 0..new.len(),
        };
        let left_out = all
            .split(&pairs)
            .flat_map(|gap| old[gap.old].iter().chain(&new[gap.new]));
        let placed = |&(was, now): &Pair| (gap.old.start + was, gap.new.start + now);
        (
            pairs.iter().map(placed).collect(),
            left_out.copied().collect(),
        )
    }

    fn old_key(&self, line: usize, likeness: Likeness) -> u64 {
        let unpaired = UNPAIRED - u32::from(likeness == Likeness::Equal);
        key(self.old, line, likeness, |old| {
            self.partner(old).unwrap_or(unpaired)
        })
    }

    fn new_key(&self, line: usize, likeness: Likeness) -> u64 {
        key(self.new, line, likeness, |new| {
            match self.old_of_new[new as usize] {
                UNPAIRED => UNPAIRED,
                _ => new,
            }
        })
    }
}

fn key(listing: &Listing<'_>, line: usize, likeness: Likeness, name: impl Fn(u32) -> u32) -> u64 {
    let slots = (listing.slots(line).iter()).filter(|_| likeness != Likeness::Skeleton);
    slots.fold(listing.lines[line].skeleton, |hash, slot| {
        FixedState::default().hash_one((hash, name(slot.local)))
    })
}

/// A declaration outvotes the uses. On a tie it is the use that has changed, not the definition.
fn weight(kind: PartKind) -> u32 {
    match kind {
        PartKind::Declared => 1000,
        PartKind::Written => 3,
        _ => 2,
    }
}
