//! The statements of a text, flat and in source order.

use super::shape::Shape;
use super::{Kind, Node, SyntaxError};
use std::ops::Range;
use std::sync::Arc;

/// One statement, comment, brace or piece of unparsed text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub start: u32,
    pub layout: u32,
}

/// A shape, with the lengths of its holes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub shape: u32,
    /// Where its running totals of hole lengths begin in `Tree::shifts`.
    pub shifts: u32,
    pub kind: Kind,
}

/// The items that are a block's braces.
#[derive(Clone, Copy, Debug)]
pub struct Braces {
    /// The `{`.
    pub open: u32,
    /// The `}`.
    pub close: u32,
    /// The block around it, as an index into `Tree::blocks`.
    pub parent: Option<u32>,
}

/// A block is its `{` item, its statements, then its `}` item. A function or section with a
/// body is followed directly by that block.
pub struct Tree<N> {
    pub(super) items: Vec<Item>,
    pub(super) layouts: Vec<Layout>,
    pub(super) shifts: Vec<u32>,
    pub(super) shapes: Vec<Arc<Shape<N>>>,
    /// In order of opening.
    pub blocks: Vec<Braces>,
    /// The function items.
    pub functions: Vec<u32>,
    /// The places that did not parse.
    pub errors: Vec<SyntaxError>,
}

impl<N> Default for Tree<N> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            layouts: Vec::new(),
            shifts: vec![0],
            shapes: Vec::new(),
            blocks: Vec::new(),
            functions: Vec::new(),
            errors: Vec::new(),
        }
    }
}

impl<N> Tree<N> {
    /// A copy that has only the syntax.
    pub fn without_notes(&self) -> Tree<()> {
        let bare = |shape: &Arc<Shape<N>>| {
            Arc::new(Shape {
                nodes: shape.nodes.clone(),
                has_body: shape.has_body,
                note: (),
            })
        };
        Tree {
            items: self.items.clone(),
            layouts: self.layouts.clone(),
            shifts: self.shifts.clone(),
            shapes: self.shapes.iter().map(bare).collect(),
            blocks: self.blocks.clone(),
            functions: self.functions.clone(),
            errors: self.errors.clone(),
        }
    }

    /// Whether the text has no items.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The number of items.
    pub fn len(&self) -> u32 {
        self.items.len() as u32
    }

    #[inline]
    fn layout(&self, item: u32) -> Layout {
        self.layouts[self.items[item as usize].layout as usize]
    }

    /// What an item is.
    #[inline]
    pub fn kind(&self, item: u32) -> Kind {
        self.layout(item).kind
    }

    /// The offset of an item's first byte.
    #[inline]
    pub fn start(&self, item: u32) -> u32 {
        self.items[item as usize].start
    }

    /// A number below [`Tree::shape_count`] that items of one shape share.
    #[inline]
    pub fn shape_id(&self, item: u32) -> usize {
        self.layout(item).shape as usize
    }

    /// The note of each shape.
    pub fn notes(&self) -> impl Iterator<Item = &N> {
        self.shapes.iter().map(|shape| &shape.note)
    }

    /// The number of shapes.
    pub fn shape_count(&self) -> usize {
        self.shapes.len()
    }

    /// The number of nodes in all shapes.
    pub fn shape_node_count(&self) -> usize {
        self.shapes.iter().map(|shape| shape.nodes.len()).sum()
    }

    /// The note of an item's shape.
    #[inline]
    pub fn note(&self, item: u32) -> &N {
        &self.shapes[self.shape_id(item)].note
    }

    /// An item's syntax, given the text that was parsed.
    #[inline(always)]
    pub fn node<'a>(&'a self, text: &'a str, item: u32) -> Node<'a> {
        let layout = self.layout(item);
        let nodes = &self.shapes[layout.shape as usize].nodes;
        Node::root(
            text,
            nodes,
            &self.shifts[layout.shifts as usize..],
            self.start(item),
        )
    }

    /// How many items start before `offset`.
    pub fn items_before(&self, offset: u32) -> u32 {
        self.items.partition_point(|item| item.start < offset) as u32
    }

    /// Whether an item is a function or section whose body follows.
    pub fn has_body(&self, item: u32) -> bool {
        self.shapes[self.shape_id(item)].has_body
    }

    /// The block that a `{`, function or section item opens.
    pub fn block_of(&self, item: u32) -> Option<Braces> {
        let open = match self.kind(item) {
            Kind::OpenBrace => item,
            Kind::Function | Kind::Section if self.has_body(item) => item + 1,
            _ => return None,
        };
        let index = self
            .blocks
            .binary_search_by_key(&open, |block| block.open)
            .ok()?;
        Some(self.blocks[index])
    }

    /// The items of `range` that lie in no block of that range.
    pub fn outermost(&self, range: Range<u32>) -> impl Iterator<Item = u32> + Clone {
        let after = |&item: &u32| {
            (item < self.len()).then(|| self.block_of(item).map_or(item, |block| block.close) + 1)
        };
        std::iter::successors(Some(range.start), after).take_while(move |&item| item < range.end)
    }

    /// The innermost block that holds `item` between its braces, as an index into `blocks`.
    pub fn block_around(&self, item: u32) -> Option<u32> {
        let last_opened = self
            .blocks
            .partition_point(|block| block.open < item)
            .checked_sub(1);
        self.blocks_outward(last_opened.map(|index| index as u32))
            .find(|&index| item < self.blocks[index as usize].close)
    }

    /// A block, then those around it.
    pub fn blocks_outward(&self, block: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(block, |&index| self.blocks[index as usize].parent)
    }

    /// The function or section item whose body this block is.
    pub fn header_of(&self, block: Braces) -> Option<u32> {
        block
            .open
            .checked_sub(1)
            .filter(|&item| self.has_body(item))
    }

    /// The innermost function item whose text holds `offset`.
    pub fn function_at(&self, text: &str, offset: u32) -> Option<u32> {
        let before = self
            .functions
            .partition_point(|&item| self.start(item) <= offset);
        let nearest = self.functions[before.checked_sub(1)?];
        // A body may declare other functions, so the nearest need not be the one.
        let outer = std::iter::once(nearest).flat_map(|item| {
            let blocks = self.blocks_outward(self.block_around(item));
            blocks.filter_map(|index| self.header_of(self.blocks[index as usize]))
        });
        std::iter::once(nearest).chain(outer).find(|&item| {
            self.kind(item) == Kind::Function && self.node(text, item).span().contains(offset)
        })
    }

    /// Adds a statement whose shape is its own.
    pub(super) fn push(&mut self, start: u32, shape: Shape<N>) {
        let kind = shape.nodes[0].kind;
        self.items.push(Item {
            start,
            layout: self.layouts.len() as u32,
        });
        self.layouts.push(Layout {
            shape: self.shapes.len() as u32,
            shifts: 0,
            kind,
        });
        self.shapes.push(Arc::new(shape));
    }
}
