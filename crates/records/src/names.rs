//! A function's names, resolved once and numbered.

use crate::scope::{Binding, UnshadowedRange};
use crate::{Function, Item, Module, Name, Referent, split_index};
use foldhash::HashMap;
use ptx_tree_syntax::Node;
use std::ops::Range;

/// More ranges than this would crowd the table of stems.
const QUICK_RANGES: usize = 16;
/// A table for a range's members has at most this many places for each statement.
const MEMBERS_PER_ITEM: usize = 16;
const STEM_PLACES: usize = 256;
const UNSEEN: NameId = NameId(u32::MAX);

/// One [`Referent`] within some [`Names`]. Ids count up from 0 in order of first mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameId(pub u32);

impl NameId {
    /// Its place in a table of [`Names::len`] entries.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What every name in a function stands for, as ids that can be compared and can index a table.
///
/// ```
/// # mod ptx_tree { pub use ptx_tree_records::*; }
/// let module = ptx_tree::Module::parse(
///     ".entry k() { .reg .b32 %r<4>; add.u32 %r1, %r01, %r2; { .reg .b32 %r1; not.b32 %r1, %r2; } }",
/// );
/// let kernel = module.function("k").unwrap();
/// let names = ptx_tree::Names::of(kernel);
/// let ids = Vec::from_iter(kernel.instructions().map(|instruction| names.ids(instruction)));
/// assert_eq!((ids[0][0], ids[0][2]), (ids[0][1], ids[1][1]));
/// assert_ne!(ids[0][0], ids[1][0]);
/// ```
#[derive(Clone)]
pub struct Names<'m> {
    module: &'m Module<'m>,
    first_item: u32,
    /// For each item, and after the last, where its ids start.
    starts: Vec<u32>,
    ids: Vec<NameId>,
    /// By id.
    known: Vec<Known>,
}

#[derive(Clone, Copy)]
struct Known {
    binding: Option<Binding>,
    /// The item and node of the first mention.
    first: (u32, u32),
}

impl<'m> Names<'m> {
    /// Those of a function's header and body.
    pub fn of(function: Function<'m>) -> Self {
        Self::of_items(function.item().module, function.item().extent())
    }

    /// Those of the items at these indices, such as all of a fragment. Blocks must be whole.
    pub fn of_items(module: &'m Module<'m>, items: Range<u32>) -> Self {
        let mut numbering = Numbering::new(module, items.clone());
        let mut starts = Vec::with_capacity(items.len() + 1);
        let mut ids = Vec::with_capacity(3 * items.len());
        for item in module.items(items.clone()) {
            starts.push(ids.len() as u32);
            let statement = item.node();
            for mention in item.mentions() {
                ids.push(numbering.id(item, statement.at(mention.node)));
            }
        }
        starts.push(ids.len() as u32);
        Self {
            module,
            first_item: items.start,
            starts,
            ids,
            known: numbering.known,
        }
    }

    /// How many ids there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.known.len()
    }

    /// Whether nothing is named.
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// Every id.
    pub fn all(&self) -> impl ExactSizeIterator<Item = NameId> + use<> {
        (0..self.known.len() as u32).map(NameId)
    }

    /// The id of each of a statement's [`Item::mentions`]; none if it lies elsewhere.
    #[inline]
    pub fn ids(&self, statement: impl Into<Item<'m>>) -> &[NameId] {
        let place = statement.into().index.wrapping_sub(self.first_item) as usize;
        match self.starts.get(place..) {
            Some(&[start, end, ..]) => &self.ids[start as usize..end as usize],
            _ => &[],
        }
    }

    /// The id of the name that is the node of `statement` with that index.
    #[inline]
    pub fn id_at(&self, statement: impl Into<Item<'m>>, node: u32) -> Option<NameId> {
        let item = statement.into();
        self.ids(item).get(item.mention_at(node)?).copied()
    }

    /// The id of a name that an operand, guard or declaration gave.
    #[inline]
    pub fn id(&self, name: Name<'m>) -> Option<NameId> {
        let item = name.item();
        let start = |mention: &crate::Mention| item.node().at(mention.node).span().start;
        let place = item
            .mentions()
            .binary_search_by_key(&name.span().start, start);
        self.ids(item).get(place.ok()?).copied()
    }

    /// What `id` stands for.
    #[inline]
    pub fn referent(&self, id: NameId) -> Referent<'m> {
        self.first(id).referent_of(self.known[id.index()].binding)
    }

    /// Where `id` is first mentioned, which gives its spelling.
    #[inline]
    pub fn first(&self, id: NameId) -> Name<'m> {
        let (item, node) = self.known[id.index()].first;
        let item = self.module.item(item);
        Name::new(item, item.node().at(node))
    }

    /// A number that the members of one range share with its stem; none without a declaration.
    /// Use it to do work once for a declaration.
    #[inline]
    pub fn declaration_number(&self, id: NameId) -> Option<usize> {
        Some(self.known[id.index()].binding?.entry as usize)
    }
}

struct Numbering<'m> {
    text: &'m str,
    known: Vec<Known>,
    /// Nearly every name is a member of one of a few ranges, which then needs no look-up by scope.
    ranges: Vec<Members<'m>>,
    /// By [`stem_place`]: the first of those ranges whose stem has it.
    by_stem: [u8; STEM_PLACES],
    others: HashMap<Result<Binding, &'m str>, NameId>,
}

struct Members<'m> {
    /// As [`packed`].
    stem: u64,
    range: UnshadowedRange<'m>,
    ids: Vec<NameId>,
}

impl<'m> Numbering<'m> {
    fn new(module: &'m Module<'m>, items: Range<u32>) -> Self {
        let most = (MEMBERS_PER_ITEM * items.len()) as u64;
        let ranges = module
            .unshadowed_ranges(items.clone(), QUICK_RANGES)
            .into_iter();
        let ranges = Vec::from_iter(ranges.filter_map(|range| {
            let mut padded = [0; 8];
            (padded.get_mut(..range.stem.len())?).copy_from_slice(range.stem.as_bytes());
            Some(Members {
                stem: packed(&padded, range.stem.len())?,
                ids: vec![UNSEEN; range.count.min(most) as usize],
                range,
            })
        }));
        let mut by_stem = [u8::MAX; STEM_PLACES];
        for (place, members) in ranges.iter().enumerate().rev() {
            by_stem[stem_place(members.stem)] = place as u8;
        }
        Self {
            text: module.text(),
            known: Vec::with_capacity(items.len()),
            ranges,
            by_stem,
            others: HashMap::default(),
        }
    }

    #[inline(always)]
    fn id(&mut self, item: Item<'m>, node: Node<'m>) -> NameId {
        let (span, first) = (node.span(), (item.index, node.index()));
        if let (stem, Some(index)) = split_index(&self.text[span.range()])
            && let Some(stem) = packed(&self.text.as_bytes()[span.start as usize..], stem.len())
            && let Some(members) = self
                .ranges
                .get_mut(usize::from(self.by_stem[stem_place(stem)]))
            && members.stem == stem
            && members.range.items.contains(&item.index)
            && let Some(id) = members.ids.get_mut(index as usize)
        {
            if *id == UNSEEN {
                *id = NameId(self.known.len() as u32);
                let binding = Some(Binding {
                    entry: members.range.entry,
                    member: Some(index),
                });
                self.known.push(Known { binding, first });
            }
            return *id;
        }
        self.look_up(item, first.1)
    }

    #[inline(never)]
    fn look_up(&mut self, item: Item<'m>, node: u32) -> NameId {
        let (name, first) = (Name::new(item, item.node().at(node)), (item.index, node));
        let (binding, next) = (name.binding(), NameId(self.known.len() as u32));
        let in_table = binding.and_then(|binding| {
            let (member, mut ranges) = (binding.member?, self.ranges.iter_mut());
            let members = ranges.find(|it| it.range.entry == binding.entry)?;
            members.ids.get_mut(member as usize)
        });
        let id = in_table.unwrap_or_else(|| {
            self.others
                .entry(binding.ok_or(name.as_str()))
                .or_insert(UNSEEN)
        });
        if *id == UNSEEN {
            *id = next;
            self.known.push(Known { binding, first });
        }
        *id
    }
}

/// The first `length` of `bytes` as a number, if that is one to eight and eight can be read.
#[inline]
fn packed(bytes: &[u8], length: usize) -> Option<u64> {
    let word = u64::from_le_bytes(*bytes.first_chunk()?);
    (1..=8).contains(&length).then(|| word << (64 - 8 * length))
}

/// Fibonacci hashing. A range that loses its place to another is found by scope.
#[inline]
fn stem_place(stem: u64) -> usize {
    (stem.swap_bytes().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - STEM_PLACES.ilog2()))
        as usize
}
