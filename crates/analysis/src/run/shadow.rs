//! For each word of a shared variable, the threads that touched it last.

use crate::threads::{ThreadSet, WARP, lanes};

const WORD: usize = 4;

/// One thread's part in an access.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    /// The access's number, from 1.
    pub access: u32,
    pub thread: u16,
    /// A bit for each byte of the word.
    bytes: u8,
}

#[derive(Clone, Copy, Default)]
struct Word {
    store: Mark,
    /// Loads and atomics. Two threads are enough: one of them is not the one that stores next.
    others: [Mark; 2],
}

/// An access, as far as the words care.
pub(super) struct Sweep<'a> {
    pub number: u32,
    /// Accesses with lower numbers are ordered before everything.
    pub first_unordered: u32,
    pub offsets: &'a [i64],
    pub base: i64,
    pub bytes: i64,
    pub threads: &'a ThreadSet,
    pub is_store: bool,
    /// Whether it can conflict with loads or atomics too, as every store can.
    pub minds_others: bool,
}

#[derive(Default)]
pub(super) struct Shadow {
    words: Vec<Word>,
}

impl Shadow {
    /// Marks the words of an access that lie below `end`, and shows `meets` each thread with the
    /// marks of other threads on its bytes. Gives a thread that touched a word without a store.
    #[inline]
    pub fn sweep(
        &mut self,
        sweep: &Sweep<'_>,
        end: i64,
        meets: impl FnMut(usize, Mark),
    ) -> Option<usize> {
        let words = (end as usize).div_ceil(WORD);
        if self.words.len() < words {
            self.words.resize(words, Word::default());
        }
        let last_start = usize::try_from(end - sweep.bytes).ok()?;
        // A loop for each kind, so that none chooses again for every thread.
        match (sweep.is_store, sweep.minds_others) {
            (true, _) => self.mark::<true, true>(sweep, last_start, meets),
            (false, true) => self.mark::<false, true>(sweep, last_start, meets),
            (false, false) => self.mark::<false, false>(sweep, last_start, meets),
        }
    }

    fn mark<const IS_STORE: bool, const MINDS_OTHERS: bool>(
        &mut self,
        &Sweep {
            number,
            first_unordered,
            offsets,
            base,
            bytes,
            threads,
            ..
        }: &Sweep<'_>,
        last_start: usize,
        mut meets: impl FnMut(usize, Mark),
    ) -> Option<usize> {
        let (words, bytes, mut unwritten) = (&mut self.words[..], bytes as usize, None);
        // An access of whole words has every byte, wherever it starts.
        let (first_bytes, place_in_word) = match bytes {
            ..WORD => ((1 << bytes) - 1, WORD - 1),
            _ => ((1 << WORD) - 1, 0),
        };
        for (warp, mask) in threads.warps() {
            for thread in lanes(mask).map(|lane| warp * WARP + lane) {
                let start = base.wrapping_add(offsets[thread]) as u64;
                if start > last_start as u64 {
                    continue;
                }
                let start = start as usize;
                let own = Mark {
                    access: number,
                    thread: thread as u16,
                    bytes: first_bytes << (start & place_in_word),
                };
                let is_other = |it: Mark| it.access >= first_unordered && it.thread != own.thread;
                let mut meet = |mark: Mark| {
                    if is_other(mark) && mark.bytes & own.bytes != 0 {
                        meets(thread, mark);
                    }
                };
                let mut place = start / WORD;
                while place * WORD < start + bytes {
                    let word = &mut words[place];
                    place += 1;
                    meet(word.store);
                    if MINDS_OTHERS {
                        meet(word.others[0]);
                        meet(word.others[1]);
                    }
                    if IS_STORE {
                        word.store = own;
                    } else {
                        if word.store.access == 0 && unwritten.is_none() {
                            unwritten = Some(thread);
                        }
                        word.others[usize::from(is_other(word.others[0]))] = own;
                    }
                }
            }
        }
        unwritten
    }

    pub fn is_stored(&self, offset: i64) -> bool {
        let word = self.words.get(offset as usize / WORD);
        word.is_some_and(|word| word.store.access > 0)
    }

    /// The bytes of the words that have been stored to.
    pub fn stored_bytes(&self) -> i64 {
        let stored = self.words.iter().filter(|word| word.store.access > 0);
        (WORD * stored.count()) as i64
    }
}
