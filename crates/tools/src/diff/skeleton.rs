//! What is left of a statement without its local names and its spacing, as a hash.

use super::spelling;
use ptx_isa_table::{Role, Type};
use ptx_tree_records::{Constant, Instruction, Item};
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
    /// Whether a declared type counts only by its width.
    by_width: bool,
    /// The type whose bits stand for an instruction's constants, where only its width counts.
    pub constant_type: Option<Type>,
    /// The tokens that the shape fixes.
    pub fixed: u64,
    pub parts: Vec<Part>,
}

/// A node that differs among the statements of a shape.
pub(super) struct Part {
    pub node: u32,
    pub kind: PartKind,
    /// For a name, its place among the statement's mentions.
    pub mention: Option<usize>,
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
    /// Of these nodes of `item`, less any initial values.
    pub(super) fn of<'m>(
        item: Item<'m>,
        nodes: impl IntoIterator<Item = Node<'m>>,
        by_width: bool,
    ) -> Self {
        let mut skeleton = Self {
            by_width,
            ..Self::default()
        };
        nodes.into_iter().for_each(|node| skeleton.add(item, node));
        skeleton
    }

    pub(super) fn of_instruction(instruction: Instruction<'_>, ignore_respelling: bool) -> Self {
        let parts = instruction.syntax().children();
        if !ignore_respelling {
            return Self::of(instruction.item(), parts, false);
        }
        let parts = parts.filter(|part| !matches!(part.field(), Field::Opcode | Field::Modifier));
        let mut skeleton = Self::of(instruction.item(), parts, false);
        skeleton.fixed = mix(skeleton.fixed, spelling::canonical(instruction));
        skeleton.constant_type = spelling::ignored_type(instruction);
        skeleton
    }

    /// Recursion is bounded by the nesting limit of the syntax.
    fn add(&mut self, item: Item<'_>, node: Node<'_>) {
        use Kind::*;
        let mention = node
            .kind()
            .is_name()
            .then(|| item.mention_at(node.index()))
            .flatten();
        let kind = match node.kind() {
            kind if kind.is_trivia() => return,
            kind if kind.is_name() => match mention.map(|place| item.mentions()[place].role) {
                Some(Some(Role::Write)) => PartKind::Written,
                Some(Some(_)) => PartKind::Read,
                Some(None) => PartKind::Declared,
                None => PartKind::Text,
            },
            Declarator => {
                let before_value = node
                    .children()
                    .take_while(|child| child.field() != Field::Value);
                return before_value.for_each(|child| self.add(item, child));
            }
            Type if self.by_width => {
                let ty = ptx_isa_table::Type::from_modifier(node.text());
                return self.fixed = mix(self.fixed, ty.map_or(node.text().into(), width_word));
            }
            _ if node.field() == Field::Offset => PartKind::Offset,
            kind if kind.is_expression() => PartKind::Constant,
            String | IntegerRun | Error => PartKind::Text,
            Token if node.text() == "+" => return,
            _ if node.is_leaf() => return self.fixed = mix_text(self.fixed, node),
            _ => {
                return node.children().for_each(|child| self.add(item, child));
            }
        };
        self.parts.push(Part {
            node: node.index(),
            kind,
            mention,
            salt: self.fixed,
        });
        self.fixed = match kind {
            PartKind::Offset => self.fixed,
            PartKind::Constant | PartKind::Text => mix(self.fixed, "value"),
            _ => mix(self.fixed, "name"),
        };
    }
}

/// What `ty` shares with the types that hold the same bits.
pub(super) fn width_word(ty: Type) -> String {
    match ty.class() {
        ptx_isa_table::TypeClass::Opaque => ty.name().into(),
        _ => ty.bits().to_string(),
    }
}

impl Part {
    /// Sets a value that follows apart from the same one elsewhere in the statement.
    #[inline]
    pub(super) fn salted(&self, hash: u64) -> u64 {
        hash.rotate_left(1) ^ self.salt
    }

    /// Folds in a part that names nothing.
    #[inline]
    pub(super) fn mix(&self, hash: u64, node: Node<'_>, ty: Option<Type>) -> u64 {
        let is_constant = matches!(self.kind, PartKind::Constant | PartKind::Offset);
        let Some(Ok(constant)) = is_constant.then(|| Constant::evaluate(node)) else {
            return mix_text(self.salted(hash), node);
        };
        let constant = match self.kind {
            PartKind::Offset if constant.as_u64() == Some(0) => return hash,
            PartKind::Offset => constant,
            _ => ty
                .and_then(|ty| constant.bits(ty))
                .map_or(constant, Constant::Unsigned),
        };
        mix_constant(self.salted(hash), constant)
    }
}

#[inline]
pub(super) fn mix_constant(hash: u64, constant: Constant) -> u64 {
    let (tag, bits) = match constant {
        Constant::Signed(value) => (1, value as u64),
        Constant::Unsigned(value) => (1, value),
        Constant::Double(value) => (2, value.to_bits()),
        Constant::Single(bits) => (3, bits.into()),
    };
    mix(hash.wrapping_add(tag), bits.to_le_bytes())
}

/// Only in a string do blanks count.
pub(super) fn mix_text(hash: u64, node: Node<'_>) -> u64 {
    match node.text() {
        text if node.kind() == Kind::String || !text.bytes().any(|byte| byte <= b' ') => {
            mix(hash, text)
        }
        text => mix(hash, text.split_ascii_whitespace().collect::<String>()),
    }
}
