//! What is left of a statement without its local names and its spacing, as a hash.

use ptx_isa_table::Role;
use ptx_tree_records::Constant;
use ptx_tree_syntax::{Field, Kind, Node};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Folds `bytes` into `hash`, the same on every platform, since normalised names derive from it.
#[inline]
pub(super) fn mix(hash: u64, bytes: impl AsRef<[u8]>) -> u64 {
    xxh3_64_with_seed(bytes.as_ref(), hash)
}

/// How to hash any statement of one shape.
#[derive(Default)]
pub(super) struct Skeleton {
    /// The tokens that the shape fixes.
    pub fixed: u64,
    pub parts: Vec<Part>,
}

/// A node that differs among the statements of a shape.
pub(super) struct Part {
    pub node: u32,
    pub kind: PartKind,
    /// Sets it apart from the same value elsewhere in the statement.
    pub salt: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PartKind {
    Read,
    Written,
    Declared,
    Constant,
    /// A constant that is the same as none if it is zero.
    Offset,
    Text,
}

impl Skeleton {
    /// `role` tells what happens to each operand of an instruction.
    pub(super) fn of<'m>(
        nodes: impl IntoIterator<Item = Node<'m>>,
        role: impl Fn(usize) -> Role,
    ) -> Self {
        let (mut skeleton, mut operands) = (Self::default(), 0..);
        for node in nodes {
            let is_written = node.field() == Field::Operand
                && operands
                    .next()
                    .is_some_and(|index| role(index) == Role::Write);
            skeleton.add(node, is_written);
        }
        skeleton
    }

    /// Recursion is bounded by the nesting limit of the syntax.
    fn add(&mut self, node: Node<'_>, is_written: bool) {
        use Kind::*;
        let kind = match node.kind() {
            kind if kind.is_trivia() => return,
            kind if kind.is_name() && is_written => PartKind::Written,
            kind if kind.is_name() && node.field() == Field::Name => PartKind::Declared,
            kind if kind.is_name() => PartKind::Read,
            _ if node.field() == Field::Offset => PartKind::Offset,
            Integer
            | Float
            | WarpSize
            | ParenthesizedExpression
            | UnaryExpression
            | CastExpression
            | BinaryExpression
            | ConditionalExpression => PartKind::Constant,
            String | IntegerRun | Error => PartKind::Text,
            Token if node.text() == "+" => return,
            _ if node.is_leaf() => return self.fixed = mix_text(self.fixed, node),
            _ => {
                return node
                    .children()
                    .for_each(|child| self.add(child, is_written));
            }
        };
        self.parts.push(Part {
            node: node.index(),
            kind,
            salt: self.fixed,
        });
        self.fixed = match kind {
            PartKind::Offset => self.fixed,
            PartKind::Constant | PartKind::Text => mix(self.fixed, "value"),
            _ => mix(self.fixed, "name"),
        };
    }
}

impl Part {
    /// Folds in a part that is not a local name.
    #[inline]
    pub(super) fn mix(&self, hash: u64, node: Node<'_>) -> u64 {
        let salted = hash.rotate_left(1) ^ self.salt;
        let is_constant = matches!(self.kind, PartKind::Constant | PartKind::Offset);
        let (tag, bits) = match is_constant.then(|| Constant::evaluate(node)) {
            Some(Ok(Constant::Signed(value))) => (1, value as u64),
            Some(Ok(Constant::Unsigned(value))) => (1, value),
            Some(Ok(Constant::Double(value))) => (2, value.to_bits()),
            Some(Ok(Constant::Single(bits))) => (3, bits.into()),
            _ if node.kind().is_name() => return mix(salted, node.text()),
            _ => return mix_text(salted, node),
        };
        match (self.kind, tag, bits) {
            (PartKind::Offset, 1, 0) => hash,
            _ => mix(salted.wrapping_add(tag), bits.to_le_bytes()),
        }
    }
}

/// Only in a string do blanks count.
fn mix_text(hash: u64, node: Node<'_>) -> u64 {
    match node.text() {
        text if node.kind() == Kind::String || !text.bytes().any(|byte| byte <= b' ') => {
            mix(hash, text)
        }
        text => mix(hash, text.split_ascii_whitespace().collect::<String>()),
    }
}
