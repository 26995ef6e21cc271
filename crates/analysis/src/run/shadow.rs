//! For each word of a shared variable, the threads that touched it last.

use crate::threads::{ThreadSet, WARP, lanes};

const WORD: i64 = 4;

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
    /// Whether it can conflict with loads or atomics too.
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
        mut meets: impl FnMut(usize, Mark),
    ) -> Option<usize> {
        if self.words.len() < (end + WORD - 1) as usize / WORD as usize {
            self.words
                .resize((end + WORD - 1) as usize / WORD as usize, Word::default());
        }
        let mut unwritten = None;
        for (warp, mask) in sweep.threads.warps() {
            for thread in lanes(mask).map(|lane| warp * WARP + lane) {
                let start = sweep.base.wrapping_add(sweep.offsets[thread]);
                if start < 0 || start > end - sweep.bytes {
                    continue;
                }
                let bytes = if sweep.bytes < WORD {
                    ((1 << sweep.bytes) - 1) << (start % WORD)
                } else {
                    0xf
                };
                let own = Mark {
                    access: sweep.number,
                    thread: thread as u16,
                    bytes,
                };
                let is_rival = |mark: Mark| {
                    mark.access >= sweep.first_unordered
                        && mark.thread != own.thread
                        && mark.bytes & bytes != 0
                };
                for word in &mut self.words
                    [(start / WORD) as usize..=((start + sweep.bytes - 1) / WORD) as usize]
                {
                    if is_rival(word.store) {
                        meets(thread, word.store);
                    }
                    if sweep.minds_others {
                        word.others
                            .into_iter()
                            .filter(|&mark| is_rival(mark))
                            .for_each(|mark| meets(thread, mark));
                    }
                    if sweep.is_store {
                        word.store = own;
                        continue;
                    }
                    if word.store.access == 0 {
                        unwritten = unwritten.or(Some(thread));
                    }
                    let first = word.others[0];
                    let is_taken =
                        first.access >= sweep.first_unordered && first.thread != own.thread;
                    word.others[usize::from(is_taken)] = own;
                }
            }
        }
        unwritten
    }

    pub fn is_stored(&self, offset: i64) -> bool {
        self.words
            .get((offset / WORD) as usize)
            .is_some_and(|word| word.store.access > 0)
    }

    /// The bytes of the words that have been stored to.
    pub fn stored_bytes(&self) -> i64 {
        WORD * self
            .words
            .iter()
            .filter(|word| word.store.access > 0)
            .count() as i64
    }
}
