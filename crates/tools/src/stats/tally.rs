//! Counts by key.

use foldhash::{HashMap, HashMapExt};
use serde::Serialize;
use std::hash::Hash;

/// Room for this many spares most tallies any regrowing.
const USUAL_KEYS: usize = 56;

/// Counts by key, the greatest first. It serialises as a map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally<K>(pub Vec<(K, u64)>);

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K> Tally<K> {
    /// The sum of the counts.
    pub fn total(&self) -> u64 {
        self.0
            .iter()
            .fold(0, |sum, (_, count)| sum.saturating_add(*count))
    }
}

impl<K: Hash + Ord> FromIterator<(K, u64)> for Tally<K> {
    fn from_iter<I: IntoIterator<Item = (K, u64)>>(counts: I) -> Self {
        let counts = counts.into_iter();
        let mut sums = HashMap::<K, u64>::with_capacity(counts.size_hint().0.min(USUAL_KEYS));
        for (key, count) in counts {
            let sum = sums.entry(key).or_default();
            *sum = sum.saturating_add(count);
        }
        let mut sums = Vec::from_iter(sums);
        sums.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        Self(sums)
    }
}

impl<K: Serialize> Serialize for Tally<K> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, count)| (key, count)))
    }
}
