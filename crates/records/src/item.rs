//! The flat list under the typed records, for passes that visit every statement in turn.

use crate::{Directive, Function, Label, Module, Section, Variables};
use ptx_tree_syntax::{Kind, Node};
use std::ops::Range;

/// One entry of the module's flat list of statements and braces. A block is its `{`, its
/// statements and its `}`; a function or section with a body is followed directly by that block.
#[derive(Clone, Copy)]
pub struct Item<'m> {
    /// The module that it is in.
    pub module: &'m Module<'m>,
    /// Its place in the list.
    pub index: u32,
}

impl<'m> Item<'m> {
    /// What it is.
    #[inline]
    pub fn kind(self) -> Kind {
        self.module.tree.kind(self.index)
    }

    /// Its syntax node.
    #[inline(always)]
    pub fn node(self) -> Node<'m> {
        self.module.tree.node(&self.module.text, self.index)
    }

    /// This item and those of its body.
    pub fn extent(self) -> Range<u32> {
        let body = self.module.tree.block_of(self.index);
        self.index..body.map_or(self.index, |body| body.close) + 1
    }

    /// The offset of its first byte.
    #[inline]
    pub fn start(self) -> u32 {
        self.module.tree.start(self.index)
    }

    /// A number below [`Module::shape_count`] that statements share when they differ only in
    /// names and numbers.
    #[inline]
    pub fn shape_id(self) -> usize {
        self.module.tree.shape_id(self.index)
    }

    /// Whether it is a function or section whose body follows.
    #[inline]
    pub fn has_body(self) -> bool {
        self.module.tree.has_body(self.index)
    }

    /// Whether it is the `{` of a function or section.
    #[inline]
    pub fn opens_body(self) -> bool {
        self.index > 0 && self.module.tree.has_body(self.index - 1)
    }

    /// Whether it lies in no block.
    pub fn is_top_level(self) -> bool {
        self.module.tree.block_around(self.index).is_none()
    }

    /// The innermost function whose text holds it.
    pub fn function(self) -> Option<Function<'m>> {
        self.module.function_at(self.module.tree.start(self.index))
    }
}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.module, other.module)
    }
}

impl Eq for Item<'_> {}

impl std::hash::Hash for Item<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl std::fmt::Debug for Item<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{:?}",
            self.node().text().lines().next().unwrap_or_default()
        )
    }
}

impl Module<'_> {
    /// The bound of [`Item::index`].
    #[inline]
    pub fn item_count(&self) -> u32 {
        self.tree.len()
    }

    /// The item at `index`.
    #[inline]
    pub fn item(&self, index: u32) -> Item<'_> {
        Item {
            module: self,
            index,
        }
    }

    /// The items at these indices.
    #[inline]
    pub fn items(&self, range: Range<u32>) -> impl DoubleEndedIterator<Item = Item<'_>> + Clone {
        range.map(|index| self.item(index))
    }

    /// The items at every depth.
    #[inline]
    pub fn all_items(&self) -> impl DoubleEndedIterator<Item = Item<'_>> + Clone {
        self.items(0..self.item_count())
    }

    /// The items that lie in no block.
    pub fn top_items(&self) -> impl Iterator<Item = Item<'_>> + Clone {
        self.tree
            .outermost(0..self.item_count())
            .map(|index| self.item(index))
    }

    /// How many items start before the byte at `offset`.
    pub fn items_before(&self, offset: u32) -> u32 {
        self.tree.items_before(offset)
    }

    /// The index of the first function's item after `index`.
    pub fn next_function_item(&self, index: u32) -> Option<u32> {
        let starts = &self.tree.functions;
        starts
            .get(starts.partition_point(|&start| start <= index))
            .copied()
    }
}

impl<'m> From<crate::Instruction<'m>> for Item<'m> {
    #[inline]
    fn from(instruction: crate::Instruction<'m>) -> Self {
        instruction.item
    }
}

macro_rules! whole_items {
    ($($record:ident),*) => {$(
        impl<'m> $record<'m> {
            /// Views an item whose [`Item::kind`] the caller has tested.
            #[inline]
            pub fn from_item(item: Item<'m>) -> Self {
                Self(item)
            }

            /// Its entry in the module's flat list.
            #[inline]
            pub fn item(self) -> Item<'m> {
                self.0
            }
        }
    )*};
}

whole_items!(Directive, Function, Label, Section, Variables);
