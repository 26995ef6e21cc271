//! Which old and new names stand in the same places, and how often.

use foldhash::HashMap;
use std::cmp::Reverse;

/// An old and a new local.
type Names = (u32, u32);

/// Nearly every name meets just one other, which takes no hashing to count and no sorting to rank.
pub(super) struct Votes {
    /// By old local: the first new one that it met, and their votes.
    first: Vec<(u32, u32)>,
    later: HashMap<Names, u32>,
    /// By old and by new local: whether it has met more than one, and how many it has.
    old_is_contested: Vec<bool>,
    rivals_of_new: Vec<u32>,
}

impl Votes {
    pub fn new(old_locals: usize, new_locals: usize) -> Self {
        Self {
            first: vec![(0, 0); old_locals],
            later: HashMap::default(),
            old_is_contested: vec![false; old_locals],
            rivals_of_new: vec![0; new_locals],
        }
    }

    #[inline]
    pub fn add(&mut self, (old, new): Names, weight: u32) {
        let (first, votes) = &mut self.first[old as usize];
        let votes = if *votes == 0 || *first == new {
            *first = new;
            votes
        } else {
            self.old_is_contested[old as usize] = true;
            self.later.entry((old, new)).or_default()
        };
        self.rivals_of_new[new as usize] += u32::from(*votes == 0);
        *votes = votes.saturating_add(weight);
    }

    /// Of those that share a name, the pair with the most votes comes first.
    pub fn ranked(self) -> impl Iterator<Item = Names> {
        let first = (0..).zip(self.first).filter(|(_, (_, votes))| *votes > 0);
        let all = first.map(|(old, (new, votes))| ((old, new), votes));
        let (mut contested, sure): (Vec<_>, Vec<_>) =
            all.chain(self.later).partition(|&((old, new), _)| {
                self.old_is_contested[old as usize] || self.rivals_of_new[new as usize] > 1
            });
        contested.sort_unstable_by_key(|&(names, votes)| (Reverse(votes), names));
        sure.into_iter().chain(contested).map(|(names, _)| names)
    }
}
