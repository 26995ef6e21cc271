//! Puts a shape's tree together from trees that the grammar made when this crate was built.
//!
//! A *phrase* is a statement or a member of a list, with one word for each list within it:
//! `@ %r op <modifiers> <operands> ;` or `[ %r + 0 ]`. A few hundred of them make up nearly all
//! PTX. Nothing is parsed here: a shape with any other phrase goes to tree-sitter.

mod lists;
mod table;
mod words;

use crate::node::RawNode;
use crate::{Field, Kind};
use lists::Speller;
use std::ops::Range;
use table::{Place, Role, Slot, Step};
use words::Word;

include!(concat!(env!("OUT_DIR"), "/phrases.rs"));

/// Each level reads its words again, so this keeps the work linear.
const MAX_DEPTH: usize = 8;

fn steps_of(place: Place, phrase: &[u8]) -> Option<&'static [Step]> {
    let mut slots = table::slots_for(place, phrase, SLOTS.len())
        .map(|slot| &SLOTS[slot])
        .take_while(|slot| slot.step_count > 0);
    let slot = slots.find(|slot| {
        slot.place == place as u8
            && TEXT.as_bytes()[slot.text.into()..][..slot.text_length.into()] == *phrase
    })?;
    Some(&STEPS[slot.steps.into()..][..slot.step_count.into()])
}

fn modifier_kind(word: &[u8]) -> Option<Kind> {
    Some(steps_of(Place::Modifiers, word)?[0].kind)
}

/// Buffers that serve key after key.
#[derive(Default)]
pub(super) struct Composer<'k> {
    words: Vec<Word<'k>>,
    phrase: Vec<u8>,
    lists: Vec<(Place, usize)>,
    nodes: Vec<RawNode>,
    /// The nodes that have not ended yet.
    parents: Vec<usize>,
}

impl<'k> Composer<'k> {
    /// The nodes of the shape with this key, if all its phrases are in the table.
    pub fn nodes(&mut self, key: &'k [u8]) -> Option<&[RawNode]> {
        self.lists.clear();
        self.nodes.clear();
        self.parents.clear();
        words::split(key, &mut self.words).then_some(())?;
        self.add_phrase(Place::Statement, 0..self.words.len(), 0)?;
        Some(&self.nodes)
    }

    fn add_phrase(&mut self, place: Place, words: Range<usize>, depth: usize) -> Option<()> {
        let first_list = self.lists.len();
        let steps = match &self.words[words.clone()] {
            [only] => steps_of(place, only.spelling)?,
            several => {
                Speller::new(place, several).spell(&mut self.phrase, &mut self.lists);
                steps_of(place, &self.phrase)?
            }
        };
        let (mut word, mut list) = (words.start, first_list);
        for step in steps {
            match step.role {
                Role::Parent => {
                    self.parents.push(self.nodes.len());
                    self.add_node(step, word);
                }
                Role::Leaf => {
                    self.add_node(step, word);
                    word += 1;
                }
                Role::List => {
                    let (place, length) = self.lists[list];
                    self.add_list(place, word..word + length, depth + 1)?;
                    (word, list) = (word + length, list + 1);
                }
            }
            for _ in 0..step.closes {
                let parent = self.parents.pop()?;
                self.nodes[parent].size = (self.nodes.len() - parent) as u32;
                self.nodes[parent].end = self.words[word - 1].end;
            }
        }
        self.lists.truncate(first_list);
        Some(())
    }

    fn add_list(&mut self, place: Place, mut words: Range<usize>, depth: usize) -> Option<()> {
        (depth <= MAX_DEPTH).then_some(())?;
        loop {
            let (length, has_comma) = lists::first_member(place, &self.words[words.clone()]);
            self.add_phrase(place, words.start..words.start + length, depth)?;
            words.start += length;
            if has_comma {
                self.add_node(&COMMA, words.start);
                words.start += 1;
            } else if words.is_empty() {
                return Some(());
            }
        }
    }

    #[inline]
    fn add_node(&mut self, step: &Step, word: usize) {
        let Word { start, end, .. } = self.words[word];
        self.nodes.push(RawNode {
            kind: step.kind,
            symbol: step.symbol,
            field: step.field,
            missing: false,
            has_error: false,
            size: 1,
            start,
            end,
        });
    }
}

#[cfg(test)]
mod tests;
