//! What a pattern can ask of a node, copied from shapes and from tree-sitter's trees.

use super::OUTSIDE;
use ptx_tree_syntax::{Field, Kind, Node, Span, language};
use smallvec::SmallVec;
use std::sync::{LazyLock, OnceLock};
use tree_sitter::{Query, QueryCursor, StreamingIterator};

/// Tree-sitter's number for an `ERROR` node.
pub(crate) const ERROR: u16 = u16::MAX;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flags: u16 {
        const NAMED = 1;
        const MISSING = 1 << 1;
        /// It is no `ERROR`, and so a wildcard takes it.
        const SOUND_KIND = 1 << 2;
        const STATEMENT = 1 << 3;
        const OPERAND = 1 << 4;
        const EXPRESSION = 1 << 5;
        /// Its shape holds a later sibling.
        const FOLLOWED = 1 << 6;
        /// A later sibling has the same field.
        const FIELD_RECURS = 1 << 7;
        /// Its children are items.
        const HOLDS_ITEMS = 1 << 8;
        const LEADS_ITEM = 1 << 9;
        /// Its text is the same in every statement of its shape.
        const FIXED_TEXT = 1 << 10;
        const DEBUG_DATA = 1 << 11;
        const SUPERTYPES = Self::STATEMENT.bits() | Self::OPERAND.bits() | Self::EXPRESSION.bits();
    }
}

const SUPERTYPES: [(&str, Flags); 3] = [
    ("statement", Flags::STATEMENT),
    ("operand", Flags::OPERAND),
    ("expression", Flags::EXPRESSION),
];

impl Flags {
    pub fn of_supertype(name: &str) -> Self {
        SUPERTYPES
            .iter()
            .filter(|(known, _)| *known == name)
            .map(|(_, flag)| *flag)
            .collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct NodeFacts {
    pub symbol: u16,
    pub flags: Flags,
    pub field: Field,
    kind: Kind,
    /// Below its item. It saturates, since patterns are shallow.
    pub depth: u8,
    /// This node and those below it in its shape.
    pub size: u32,
    pub parent: u32,
}

impl NodeFacts {
    fn new(kind: Kind, symbol: u16) -> Self {
        let mut flags = Flags::empty();
        flags.set(
            Flags::NAMED,
            !matches!(kind, Kind::Token | Kind::OpenBrace | Kind::CloseBrace),
        );
        flags.set(Flags::SOUND_KIND, kind != Kind::Error);
        Self {
            symbol,
            flags,
            field: Field::None,
            kind,
            depth: 0,
            size: 1,
            parent: OUTSIDE,
        }
    }

    fn of_kind(kind: Kind) -> Self {
        // Tree-sitter compares the name with every symbol's, which is too slow for each file.
        static SYMBOLS: [OnceLock<u16>; Kind::Token as usize] = [const { OnceLock::new() }; _];
        let is_named = !matches!(kind, Kind::OpenBrace | Kind::CloseBrace);
        let symbol = || language().id_for_node_kind(kind.name(), is_named);
        Self::new(kind, *SYMBOLS[kind as usize].get_or_init(symbol))
    }

    fn with(mut self, flags: Flags) -> Self {
        self.flags |= flags;
        self
    }

    pub(super) fn make_error(&mut self) {
        *self = Self::of_kind(Kind::Error).with(Flags::HOLDS_ITEMS);
    }
}

pub(super) fn root_and_brace() -> Vec<NodeFacts> {
    vec![
        NodeFacts::of_kind(Kind::Module).with(Flags::HOLDS_ITEMS),
        NodeFacts::of_kind(Kind::OpenBrace),
    ]
}

pub(super) fn add_statement(nodes: &mut Vec<NodeFacts>, statement: Node<'_>) {
    let first = nodes.len();
    match statement.kind() {
        Kind::OpenBrace => nodes.push(NodeFacts::of_kind(Kind::Block).with(Flags::HOLDS_ITEMS)),
        kind @ (Kind::CloseBrace | Kind::Error) => nodes.push(NodeFacts::of_kind(kind)),
        _ => nodes.extend(statement.descendants().map(|node| {
            let mut facts = NodeFacts::new(node.kind(), node.symbol());
            (facts.field, facts.size) = (node.field(), node.descendant_count());
            facts.flags.set(Flags::MISSING, node.is_missing());
            facts
                .flags
                .set(Flags::HOLDS_ITEMS, node.field() == Field::Body);
            facts.flags.set(Flags::FIXED_TEXT, node.has_fixed_text());
            facts
        })),
    }
    relate(nodes, first);
}

/// Adds all below `root`, whose text starts at `origin`, as one item.
pub(super) fn add_children(
    nodes: &mut Vec<NodeFacts>,
    spans: &mut Vec<Span>,
    root: tree_sitter::Node<'_>,
    origin: usize,
) {
    let first = nodes.len();
    let mut cursor = root.walk();
    // For each error, and so for few nodes, the supertypes of its children.
    let mut salvaged = foldhash::HashMap::default();
    loop {
        if cursor.node().is_error() {
            salvage_supertypes(cursor.node(), &mut salvaged);
        }
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return relate(nodes, first);
                }
            }
        }
        let node = cursor.node();
        let mut facts = NodeFacts::new(Kind::of(node), node.kind_id());
        (facts.field, facts.size) = (Field::at(&cursor), node.descendant_count() as u32);
        facts.flags.set(Flags::MISSING, node.is_missing());
        nodes.push(facts.with(salvaged.remove(&node.id()).unwrap_or(Flags::empty())));
        spans.push((origin + node.start_byte()..origin + node.end_byte()).into());
    }
}

/// In an error, a node's place does not tell its supertypes, and only a query can.
fn salvage_supertypes(error: tree_sitter::Node<'_>, found: &mut foldhash::HashMap<usize, Flags>) {
    if error.named_child_count() == 0 {
        return;
    }
    static QUERY: LazyLock<Query> = LazyLock::new(|| {
        let source = String::from_iter(SUPERTYPES.map(|(name, _)| format!("({name}) @node ")));
        Query::new(&language(), &source).expect("these are the grammar's supertypes")
    });
    let mut cursor = QueryCursor::new();
    cursor.set_max_start_depth(Some(1));
    cursor
        .matches(&QUERY, error, &[] as &[u8])
        .for_each(|each| {
            let flags = found
                .entry(each.captures()[0].node.id())
                .or_insert(Flags::empty());
            *flags |= SUPERTYPES[each.pattern_index].1;
        });
}

/// Fills in what the nodes from `first` on owe to their places.
fn relate(nodes: &mut [NodeFacts], first: usize) {
    let mut siblings = SmallVec::new();
    relate_siblings(nodes, first..nodes.len(), OUTSIDE, &mut siblings);
    for node in first..nodes.len() {
        let end = node + nodes[node].size as usize;
        if end > node + 1 {
            relate_siblings(nodes, node + 1..end, node as u32, &mut siblings);
        }
    }
    if let Some(leader) = nodes.get_mut(first) {
        leader.flags |= Flags::LEADS_ITEM;
    }
}

fn relate_siblings(
    nodes: &mut [NodeFacts],
    range: std::ops::Range<usize>,
    parent: u32,
    siblings: &mut SmallVec<[usize; 16]>,
) {
    let next =
        |&node: &usize| Some(node + nodes[node].size as usize).filter(|&next| next < range.end);
    siblings.clear();
    siblings.extend(std::iter::successors(
        (!range.is_empty()).then_some(range.start),
        next,
    ));
    let above = nodes.get(parent as usize).copied();
    let mut later_fields = 0u128;
    for &node in siblings.iter().rev() {
        let facts = &mut nodes[node];
        let field = 1 << facts.field as u8;
        facts.flags |= supertypes(facts, above.as_ref());
        facts.flags.set(Flags::FOLLOWED, later_fields != 0);
        facts
            .flags
            .set(Flags::FIELD_RECURS, later_fields & field != 0);
        later_fields |= field;
        facts.parent = parent;
        facts.depth = above.map_or(0, |above| above.depth.saturating_add(1));
    }
}

/// Tree-sitter hides the nodes of supertypes, so this says where the grammar puts them.
fn supertypes(node: &NodeFacts, parent: Option<&NodeFacts>) -> Flags {
    use Kind::*;
    let parent_kind = parent.map_or(Module, |parent| parent.kind);
    let is_operand = match parent_kind {
        Instruction => matches!(node.field, Field::Operand | Field::Target),
        ArgumentList => {
            node.flags.contains(Flags::NAMED | Flags::SOUND_KIND) && !node.kind.is_trivia()
        }
        _ => false,
    };
    let takes_expression = match parent_kind {
        Declarator | Mask | FieldInitializer => node.field == Field::Value,
        // Debug data has negative numbers and offsets of its own.
        UnaryExpression => parent.is_some_and(|parent| parent.flags.contains(Flags::EXPRESSION)),
        OffsetExpression => parent.is_some_and(|parent| !parent.flags.contains(Flags::DEBUG_DATA)),
        Address
        | ArrayElement
        | HandleAddress
        | Vector
        | InitializerList
        | ParenthesizedExpression
        | CastExpression
        | BinaryExpression
        | ConditionalExpression => true,
        _ => is_operand,
    };
    let mut flags = Flags::empty();
    flags.set(
        Flags::STATEMENT,
        node.kind.is_statement() && matches!(parent_kind, Module | Block | SectionBody),
    );
    flags.set(Flags::OPERAND, is_operand);
    flags.set(
        Flags::EXPRESSION,
        node.kind.is_expression() && takes_expression,
    );
    flags.set(
        Flags::DEBUG_DATA,
        matches!(parent_kind, DataDirective | LocDirective),
    );
    flags
}
