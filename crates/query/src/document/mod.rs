//! Stock tree-sitter's tree of a text, without building it: a cursor that walks the list of
//! statements and their shapes.

mod damage;
mod nodes;

pub(crate) use nodes::{ERROR, Flags, NodeFacts};

use ptx_tree_syntax::{Kind, Span, SyntaxError, Tree};
use std::ops::Range;

/// As a node's parent: it is a member of a block or of the module. As a list: the module's.
pub(crate) const OUTSIDE: u32 = u32::MAX;
const ROOT_NODE: u32 = 0;
/// The `{` of any block. Its item otherwise stands for the block.
const BRACE_NODE: u32 = 1;
/// The shape of the items that a damaged stretch has replaced.
const REPLACED: u32 = 0;

pub(crate) struct Document<'a> {
    pub text: &'a str,
    pub tree: Tree<()>,
    pub shapes: Vec<Shape>,
    /// By item.
    shape_ids: Vec<u32>,
    /// Those of all shapes, each in preorder.
    nodes: Vec<NodeFacts>,
    /// Those of the last nodes, which belong to damaged stretches.
    spans: Vec<Span>,
    root_span: Span,
    last_top_item: u32,
}

/// The nodes that some items have in common.
pub(crate) struct Shape {
    pub nodes: Range<u32>,
    /// An item of this shape.
    pub sample: u32,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// One item holds all its nodes.
    Whole,
    /// A block, or a function or section with a body. Its statements are the items that follow.
    Holder,
    /// Stock tree-sitter's nodes for the top-level items up to this one.
    Damaged { end: u32 },
}

/// A node of the document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cursor {
    pub item: u32,
    pub node: u32,
    /// The block whose member the item is.
    pub list: u32,
    /// Below the node that the walk began at.
    pub depth: u32,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str, tree: Tree<()>) -> Self {
        let first_start = if tree.is_empty() {
            text.len() as u32
        } else {
            tree.start(0)
        };
        let mut document = Self {
            text,
            shapes: vec![Shape {
                nodes: 0..0,
                sample: 0,
                form: Form::Whole,
            }],
            shape_ids: Vec::with_capacity(tree.len() as usize),
            nodes: nodes::root_and_brace(),
            spans: Vec::new(),
            root_span: Span {
                start: first_start,
                end: text.len() as u32,
            },
            last_top_item: 0,
            tree,
        };
        let stretches = damage::parse_stretches(text, &mut document.tree);
        let mut known = vec![REPLACED; document.tree.shape_count()];
        document.shapes.reserve(known.len());
        document.nodes.reserve(document.tree.shape_node_count());
        for stretch in &stretches {
            document.add_items(stretch.items.start, &mut known);
            document
                .shape_ids
                .resize(stretch.items.end as usize, REPLACED);
        }
        document.add_items(document.tree.len(), &mut known);
        stretches
            .iter()
            .for_each(|stretch| document.add_stretch(stretch));
        let top_items = std::iter::successors(Some(0), |&item| {
            (item < document.tree.len()).then(|| document.item_after(item))
        });
        document.last_top_item = top_items
            .take_while(|&item| item < document.tree.len())
            .last()
            .unwrap_or(0);
        document
    }

    fn add_items(&mut self, end: u32, known: &mut [u32]) {
        for item in self.shape_ids.len() as u32..end {
            let id = &mut known[self.tree.shape_id(item)];
            if *id == REPLACED {
                *id = self.shapes.len() as u32;
                let first = self.nodes.len() as u32;
                nodes::add_statement(&mut self.nodes, self.tree.node(self.text, item));
                let holds_items =
                    self.tree.kind(item) == Kind::OpenBrace || self.tree.has_body(item);
                let form = if holds_items {
                    Form::Holder
                } else {
                    Form::Whole
                };
                self.shapes.push(Shape {
                    nodes: first..self.nodes.len() as u32,
                    sample: item,
                    form,
                });
            }
            self.shape_ids.push(*id);
        }
    }

    fn add_stretch(&mut self, stretch: &damage::Stretch) {
        let (first, root) = (self.nodes.len() as u32, stretch.parsed.root_node());
        nodes::add_children(&mut self.nodes, &mut self.spans, root, stretch.origin);
        if root.is_error() {
            self.nodes[ROOT_NODE as usize].make_error();
        }
        if stretch.items.start == 0 {
            self.root_span.start = root.start_byte() as u32;
        }
        self.shape_ids[stretch.items.start as usize] = self.shapes.len() as u32;
        let form = Form::Damaged {
            end: stretch.items.end,
        };
        self.shapes.push(Shape {
            nodes: first..self.nodes.len() as u32,
            sample: stretch.items.start,
            form,
        });
    }

    pub fn errors(&self) -> &[SyntaxError] {
        &self.tree.errors
    }

    /// By item.
    pub fn shape_ids(&self) -> &[u32] {
        &self.shape_ids
    }

    #[inline]
    pub fn shape(&self, item: u32) -> &Shape {
        &self.shapes[self.shape_ids[item as usize] as usize]
    }

    #[inline]
    pub fn facts(&self, node: u32) -> &NodeFacts {
        &self.nodes[node as usize]
    }

    pub fn root(&self) -> Cursor {
        Cursor {
            item: OUTSIDE,
            node: ROOT_NODE,
            list: OUTSIDE,
            depth: 0,
        }
    }

    /// The `{` of each block that is not part of a damaged stretch.
    pub fn braces(&self) -> impl Iterator<Item = Cursor> {
        let blocks = self.tree.blocks.iter().zip(0..);
        let sound = blocks.filter(|(block, _)| self.shape(block.open).form == Form::Holder);
        sound.map(|(block, list)| Cursor {
            item: block.open,
            node: BRACE_NODE,
            list,
            depth: 0,
        })
    }

    /// The block, function or section that is a member of the list around `block`.
    pub fn holder(&self, block: u32) -> Cursor {
        let block = self.tree.blocks[block as usize];
        let item = self.tree.header_of(block).unwrap_or(block.open);
        self.member(item, block.parent.unwrap_or(OUTSIDE), 0)
    }

    #[inline]
    pub fn member(&self, item: u32, list: u32, depth: u32) -> Cursor {
        Cursor {
            item,
            node: self.shape(item).nodes.start,
            list,
            depth,
        }
    }

    /// Whether the cursor is on the first node of an item.
    #[inline]
    pub fn is_member(&self, at: Cursor) -> bool {
        self.facts(at.node).flags.contains(Flags::LEADS_ITEM)
    }

    /// The member of `list` that is or holds the text at `offset`.
    pub fn member_at(&self, list: u32, offset: u32) -> Option<u32> {
        let mut item = self.tree.items_before(offset + 1).checked_sub(1)?;
        if self.shape_ids[item as usize] == REPLACED {
            let stretches = self
                .shapes
                .iter()
                .rev()
                .take_while(|shape| matches!(shape.form, Form::Damaged { .. }));
            item = stretches
                .map(|shape| shape.sample)
                .find(|&first| first < item)?;
        }
        let mut around = self.tree.block_around(item).unwrap_or(OUTSIDE);
        while around != list {
            let holder = (around != OUTSIDE).then(|| self.holder(around))?;
            (item, around) = (holder.item, holder.list);
        }
        Some(item)
    }

    /// After a block's `{`.
    pub fn first_member(&self, list: u32) -> u32 {
        self.tree
            .blocks
            .get(list as usize)
            .map_or(0, |block| block.open + 1)
    }

    #[inline]
    pub fn last_member(&self, list: u32) -> u32 {
        self.tree
            .blocks
            .get(list as usize)
            .map_or(self.last_top_item, |block| block.close)
    }

    /// The member that follows `item`, if that is not its list's last.
    #[inline]
    pub fn item_after(&self, item: u32) -> u32 {
        match self.shape(item).form {
            Form::Whole => item + 1,
            Form::Holder => self.tree.block_of(item).map_or(item, |block| block.close) + 1,
            Form::Damaged { end } => end,
        }
    }

    #[inline]
    pub fn first_child(&self, at: Cursor) -> Option<Cursor> {
        let (facts, depth) = (self.facts(at.node), at.depth + 1);
        if !facts.flags.contains(Flags::HOLDS_ITEMS) {
            return (facts.size > 1).then_some(Cursor {
                node: at.node + 1,
                depth,
                ..at
            });
        }
        if at.node == ROOT_NODE {
            let has_children = !self.tree.is_empty() && !self.shape(0).nodes.is_empty();
            return has_children.then(|| self.member(0, OUTSIDE, depth));
        }
        let item = at.item + u32::from(facts.parent != OUTSIDE);
        let list = self
            .tree
            .blocks
            .binary_search_by_key(&item, |block| block.open)
            .ok()?;
        Some(Cursor {
            item,
            node: BRACE_NODE,
            list: list as u32,
            depth,
        })
    }

    #[inline]
    pub fn has_next_sibling(&self, at: Cursor) -> bool {
        let facts = self.facts(at.node);
        facts.flags.contains(Flags::FOLLOWED)
            || (facts.parent == OUTSIDE
                && at.node != ROOT_NODE
                && at.item != self.last_member(at.list))
    }

    #[inline]
    pub fn next_sibling(&self, at: Cursor) -> Option<Cursor> {
        let facts = self.facts(at.node);
        if facts.flags.contains(Flags::FOLLOWED) {
            return Some(Cursor {
                node: at.node + facts.size,
                ..at
            });
        }
        self.has_next_sibling(at).then(|| {
            let item = if at.node == BRACE_NODE {
                at.item + 1
            } else {
                self.item_after(at.item)
            };
            self.member(item, at.list, at.depth)
        })
    }

    pub fn has_later_named(&self, at: Cursor) -> bool {
        let mut later = std::iter::successors(self.next_sibling(at), |&at| self.next_sibling(at));
        later.any(|at| self.facts(at.node).flags.contains(Flags::NAMED))
    }

    /// The root is its own parent.
    #[inline]
    pub fn parent(&self, at: Cursor) -> Cursor {
        let depth = at.depth.saturating_sub(1);
        match self.facts(at.node).parent {
            OUTSIDE if at.list == OUTSIDE => Cursor {
                depth,
                ..self.root()
            },
            OUTSIDE => {
                let holder = self.holder(at.list);
                let mut nodes = self.shape(holder.item).nodes.clone();
                let body = nodes.rfind(|&node| self.facts(node).flags.contains(Flags::HOLDS_ITEMS));
                Cursor {
                    node: body.unwrap_or(holder.node),
                    depth,
                    ..holder
                }
            }
            node => Cursor { node, depth, ..at },
        }
    }

    #[inline]
    pub fn is_in_error(&self, at: Cursor) -> bool {
        match self.facts(at.node).parent {
            OUTSIDE => {
                at.list == OUTSIDE && at.node != ROOT_NODE && self.facts(ROOT_NODE).symbol == ERROR
            }
            parent => self.facts(parent).symbol == ERROR,
        }
    }

    /// A node, and the later siblings that its shape holds.
    #[inline]
    pub fn siblings_from(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |&node| {
            let facts = self.facts(node);
            facts
                .flags
                .contains(Flags::FOLLOWED)
                .then_some(node + facts.size)
        })
    }

    /// The children that its shape holds.
    pub fn children(&self, node: u32) -> impl Iterator<Item = &NodeFacts> {
        let children = (self.facts(node).size > 1).then(|| self.siblings_from(node + 1));
        children
            .into_iter()
            .flatten()
            .map(|child| self.facts(child))
    }

    #[inline]
    pub fn span(&self, item: u32, node: u32) -> Span {
        if node == ROOT_NODE {
            return self.root_span;
        }
        if let Some(index) = (node as usize).checked_sub(self.nodes.len() - self.spans.len()) {
            return self.spans[index];
        }
        let statement = self.tree.node(self.text, item);
        if node == BRACE_NODE {
            return statement.span();
        }
        if statement.kind() == Kind::OpenBrace {
            let close = self.tree.node(self.text, self.item_after(item) - 1);
            return statement.span().cover(close.span());
        }
        statement.at(node - self.shape(item).nodes.start).span()
    }
}
