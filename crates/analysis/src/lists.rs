//! Many short lists in one allocation.

/// A list for each of the keys `0..n`.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Files each item under its key, in the order given.
    pub fn grouped(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; keys + 2];
        let mut filler = None;
        pairs.clone().for_each(|(key, item)| {
            starts[key + 2] += 1;
            filler = Some(item);
        });
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = filler.map_or_else(Vec::new, |item| vec![item; starts[keys + 1] as usize]);
        pairs.for_each(|(key, item)| {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        });
        Self { starts, items }
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
