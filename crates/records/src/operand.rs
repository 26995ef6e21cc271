//! Operands.

use super::{Constant, Item, Name, Referent};
use ptx_isa_table::{OperandShape, SpecialRegister};
use ptx_tree_syntax::{Field, Kind, Node};

/// An operand, or a part of one. [`Operand::kind`] says what it is.
#[derive(Clone, Copy)]
pub struct Operand<'m> {
    pub(super) item: Item<'m>,
    pub(super) node: u32,
}

/// What an [`Operand`] is. Registers and symbols are told apart by their declarations; without
/// one, by the leading `%`.
#[derive(Clone, Copy, Debug)]
pub enum OperandKind<'m> {
    /// `%r1`, `v.x`, `%r1.b0`
    Register(Register<'m>),
    /// `%tid.x`, `%envreg3`
    Special(Special<'m>),
    /// A variable, parameter, function or label: `table+8`
    Symbol(Symbol<'m>),
    /// A constant expression, evaluated.
    Constant(Constant),
    /// `[%rd1+8]`
    Address(Address<'m>),
    /// `table[%r1+2]`: the array, and the index.
    Element(Name<'m>, Operand<'m>),
    /// `{%f1, %f2}`, of any length: see [`Operand::parts`].
    Vector,
    /// `[map, {%r1, %r2}]`: a texture, surface, tensor or fabric handle, then its coordinates,
    /// in [`Operand::parts`].
    Handle,
    /// A call's `(a, b)`: see [`Operand::parts`].
    List,
    /// `d|p`
    Pair(Operand<'m>, Operand<'m>),
    /// `-%r1`
    Negated(Operand<'m>),
    /// `!%p1`
    Not(Operand<'m>),
    /// `_`
    Sink,
    /// Something without a value, such as `1/0` or `[%1+%2]`. Its text is still there.
    Unevaluated,
}

impl OperandKind<'_> {
    /// The variant's name, as JSON gives it: `register`, `constant`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Register(_) => "register",
            Self::Special(_) => "special",
            Self::Symbol(_) => "symbol",
            Self::Constant(_) => "constant",
            Self::Address(_) => "address",
            Self::Element(..) => "element",
            Self::Vector => "vector",
            Self::Handle => "handle",
            Self::List => "list",
            Self::Pair(..) => "pair",
            Self::Negated(_) => "negated",
            Self::Not(_) => "not",
            Self::Sink => "sink",
            Self::Unevaluated => "unevaluated",
        }
    }
}

/// A register operand.
#[derive(Clone, Copy, Debug)]
pub struct Register<'m> {
    /// The register.
    pub name: Name<'m>,
    /// The component or the bytes, with the dot: `.x`, `.b3210`.
    pub selector: Option<&'m str>,
    /// The constant of `%r1+4`.
    pub offset: i64,
}

/// A special register operand.
#[derive(Clone, Copy, Debug)]
pub struct Special<'m> {
    /// The name as written.
    pub name: Name<'m>,
    /// Which one it is, with any index.
    pub register: SpecialRegister,
    /// The component.
    pub axis: Option<Axis>,
    /// The constant of `%laneid+4`.
    pub offset: i64,
}

/// A component of a special register. `.r`, `.g`, `.b` and `.a` are the same four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say all")]
pub enum Axis {
    X,
    Y,
    Z,
    W,
}

/// A named address.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'m> {
    /// The name.
    pub name: Name<'m>,
    /// Bytes added to it.
    pub offset: i64,
}

/// A memory operand.
#[derive(Clone, Copy, Debug)]
pub struct Address<'m> {
    /// The register or symbol; none for an absolute address.
    pub base: Option<Name<'m>>,
    /// Bytes added to it.
    pub offset: i64,
    /// Whether `.unified` follows.
    pub unified: bool,
}

impl<'m> Operand<'m> {
    #[inline]
    pub(super) fn new(item: Item<'m>, node: Node<'m>) -> Self {
        Self {
            item,
            node: node.index(),
        }
    }

    /// The statement that it is in.
    #[inline]
    pub fn item(self) -> Item<'m> {
        self.item
    }

    /// Its syntax node.
    #[inline(always)]
    pub fn syntax(self) -> Node<'m> {
        self.item.node().at(self.node)
    }

    /// What it is.
    #[inline(always)]
    pub fn kind(self) -> OperandKind<'m> {
        let node = self.syntax();
        if node.kind() == Kind::Register && !self.item.module.has_percent_symbols() {
            let name = Name::new(self.item, node);
            return OperandKind::Register(Register {
                name,
                selector: None,
                offset: 0,
            });
        }
        self.classify(node).unwrap_or(OperandKind::Unevaluated)
    }

    /// Its syntax, as far as that chooses among an instruction's forms.
    pub fn shape(self) -> OperandShape {
        crate::instruction::operand_shape(self.syntax())
    }

    /// The items of a vector, handle, list or pair. Other operands have none.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = Operand<'m>> + Clone {
        let node = self.syntax();
        let has_parts = matches!(
            node.kind(),
            Kind::Vector | Kind::HandleAddress | Kind::ArgumentList | Kind::Pair
        );
        node.named_children()
            .take_while(move |_| has_parts)
            .map(move |part| Self::new(self.item, part))
    }

    fn classify(self, node: Node<'m>) -> Option<OperandKind<'m>> {
        let part = |field| node.child(field).map(|child| Self::new(self.item, child));
        let base = || {
            node.child(Field::Base)
                .map(|base| Name::new(self.item, base))
        };
        Some(match node.kind() {
            kind if kind.is_name() => named(Name::new(self.item, node), None, 0)?,
            Kind::Component => named(base()?, Some(node.child(Field::Selector)?.text()), 0)?,
            Kind::OffsetExpression => named(base()?, None, offset(node)?)?,
            Kind::Address => {
                let unified = node.child(Field::Modifier).is_some();
                OperandKind::Address(Address {
                    base: base(),
                    offset: offset(node)?,
                    unified,
                })
            }
            Kind::ArrayElement => OperandKind::Element(base()?, part(Field::Index)?),
            Kind::Vector => OperandKind::Vector,
            Kind::HandleAddress => OperandKind::Handle,
            Kind::ArgumentList => OperandKind::List,
            Kind::Pair => OperandKind::Pair(part(Field::Left)?, part(Field::Right)?),
            Kind::Negation if node.text().starts_with('!') => {
                OperandKind::Not(part(Field::Argument)?)
            }
            Kind::Negation => OperandKind::Negated(part(Field::Argument)?),
            Kind::Sink => OperandKind::Sink,
            _ => OperandKind::Constant(Constant::evaluate(node).ok()?),
        })
    }
}

/// The value of a node's `offset`: 0 without one, nothing if it is not an integer.
pub(super) fn offset(node: Node<'_>) -> Option<i64> {
    let Some(expression) = node.child(Field::Offset) else {
        return Some(0);
    };
    Some(Constant::evaluate(expression).ok()?.as_u64()? as i64)
}

fn named<'m>(name: Name<'m>, selector: Option<&'m str>, offset: i64) -> Option<OperandKind<'m>> {
    Some(match name.referent() {
        Referent::Special(register) => {
            let axis = match selector {
                None => None,
                Some(".x" | ".r") => Some(Axis::X),
                Some(".y" | ".g") => Some(Axis::Y),
                Some(".z" | ".b") => Some(Axis::Z),
                Some(".w" | ".a") => Some(Axis::W),
                Some(_) => return None,
            };
            OperandKind::Special(Special {
                name,
                register,
                axis,
                offset,
            })
        }
        other if selector.is_none() && !other.is_register() => {
            OperandKind::Symbol(Symbol { name, offset })
        }
        // Only a register has components.
        _ => OperandKind::Register(Register {
            name,
            selector,
            offset,
        }),
    })
}

impl std::fmt::Debug for Operand<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Operand").field(&self.text()).finish()
    }
}
