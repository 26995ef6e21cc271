//! Goes straight to the statements that a predicate ties to an earlier capture, so that a pattern
//! for pairs does not try every pair.

use super::skip::Want;
use super::{Family, Machine, State};
use crate::document::{Cursor, Form};
use crate::pattern::Join;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use ptx_tree_syntax::Span;
use std::hash::BuildHasher;

/// By step, for the list that it last searched.
#[derive(Default)]
pub(super) struct Indexes(HashMap<u32, TextIndex>);

struct TextIndex {
    list: u32,
    /// The hash of each text that the step may capture, with its member. Sorted.
    texts: Vec<(u32, u32)>,
    /// The members whose texts are not all in their shape.
    others: Vec<u32>,
}

impl Machine<'_> {
    /// The next member from `at` on that the state's join allows, or else the last. Nothing if
    /// there is no join to use.
    pub(super) fn next_partner(
        &mut self,
        family: &mut Family,
        state: &State,
        at: Cursor,
    ) -> Option<u32> {
        let join = self.pattern.step(state.step).join.as_ref()?;
        let key = (state.step, at.list);
        if family
            .partners
            .as_ref()
            .is_none_or(|(known, _)| *known != key)
        {
            // The states of one family would take turns to replace the list.
            if family.states.iter().any(|other| {
                other.step != state.step
                    && other.depth == at.depth
                    && self.pattern.step(other.step).join.is_some()
            }) {
                return None;
            }
            let known = self
                .trails
                .backwards(state.trail)
                .find(|link| link.index == join.known)?
                .span;
            let mut members = self.partners(join, state.step, known, at);
            self.steps_left -= members.len() as i64;
            members.sort_unstable_by(|a, b| b.cmp(a));
            family.partners = Some((key, members));
        }
        let (_, members) = family.partners.as_mut()?;
        while members
            .pop_if(|&mut member| {
                member < at.item || !self.is_wanted(Want::Step(state.step), member)
            })
            .is_some()
        {}
        Some(
            members
                .last()
                .map_or(self.document.last_member(at.list), |&member| member),
        )
    }

    fn partners(&mut self, join: &Join, step: u32, known: Span, at: Cursor) -> Vec<u32> {
        let document = self.document;
        if let Some((call, side)) = self.pattern.predicates[join.predicate].relation(join.known) {
            let offsets = self.meaning.partners(call, known, side).into_iter();
            let later = offsets.filter(|&offset| offset >= document.tree.start(at.item));
            return later
                .filter_map(|offset| document.member_at(at.list, offset))
                .collect();
        }
        if self
            .indexes
            .0
            .get(&step)
            .is_none_or(|index| index.list != at.list)
        {
            let index = self.index_texts(join, step, at);
            self.indexes.0.insert(step, index);
        }
        let TextIndex { texts, others, .. } = &self.indexes.0[&step];
        let hash = hash(&document.text[known.range()]);
        let later = &texts[texts.partition_point(|&entry| entry < (hash, at.item))..];
        let equal = later
            .iter()
            .take_while(|entry| entry.0 == hash)
            .map(|entry| entry.1);
        equal.chain(others.iter().copied()).collect()
    }

    fn index_texts(&mut self, join: &Join, step: u32, at: Cursor) -> TextIndex {
        let document = self.document;
        let mut index = TextIndex {
            list: at.list,
            texts: Vec::new(),
            others: Vec::new(),
        };
        let last = document.last_member(at.list);
        let mut item = document.first_member(at.list);
        loop {
            let shape = document.shape(item);
            if self.is_wanted(Want::Step(step), item) {
                let is_sought = |&node: &u32| {
                    join.sought
                        .iter()
                        .any(|test| test.passes(document.facts(node)))
                };
                let entry = |node| {
                    (
                        hash(&document.text[document.span(item, node).range()]),
                        item,
                    )
                };
                match shape.form {
                    Form::Whole => index
                        .texts
                        .extend(shape.nodes.clone().filter(is_sought).map(entry)),
                    _ => index.others.push(item),
                }
            }
            self.steps_left -= 1;
            if item == last {
                break;
            }
            item = document.item_after(item);
        }
        index.texts.sort_unstable();
        index
    }
}

fn hash(text: &str) -> u32 {
    FixedState::default().hash_one(text) as u32
}
