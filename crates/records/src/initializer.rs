//! The initial values of variables.

use super::operand::offset;
use super::{Constant, Item, Name};
use ptx_tree_syntax::{Field, Kind, Node};

/// What follows a variable's `=`, or one item of such a list.
#[derive(Clone, Debug)]
pub enum Initializer<'m> {
    /// A constant expression, evaluated.
    Constant(Constant),
    /// `table+4` or `generic(table)+4`. In a field, also a word such as `linear`.
    Address {
        /// The variable or function.
        name: Name<'m>,
        /// Bytes added to its address.
        offset: i64,
        /// Whether the address is made generic.
        generic: bool,
    },
    /// `0xFF00(table)`: the mask, and the value that it takes a byte from.
    Masked(u64, Box<Initializer<'m>>),
    /// `width = 64`, for a texture, sampler or surface.
    Field(&'m str, Box<Initializer<'m>>),
    /// `{…}`
    List(InitializerList<'m>),
    /// Something without a value, such as `1/0`.
    Unevaluated(Node<'m>),
}

impl<'m> Initializer<'m> {
    pub(super) fn of(item: Item<'m>, node: Node<'m>) -> Self {
        Self::read(item, node).unwrap_or(Self::Unevaluated(node))
    }

    fn read(item: Item<'m>, node: Node<'m>) -> Option<Self> {
        let value = || {
            node.child(Field::Value)
                .map(|value| Box::new(Self::of(item, value)))
        };
        let address = |base: Node<'m>, offset| {
            let generic = base.kind() == Kind::GenericAddress;
            let name = if generic {
                base.child(Field::Name)?
            } else {
                base
            };
            Some(Self::Address {
                name: Name::new(item, name),
                offset,
                generic,
            })
        };
        match node.kind() {
            Kind::InitializerList => Some(Self::List(InitializerList {
                item,
                node: node.index(),
            })),
            Kind::Identifier | Kind::GenericAddress => address(node, 0),
            Kind::OffsetExpression => address(node.child(Field::Base)?, offset(node)?),
            Kind::Mask => Some(Self::Masked(
                Constant::literal(node, Field::Mask)?,
                value()?,
            )),
            Kind::FieldInitializer => Some(Self::Field(node.child(Field::Name)?.text(), value()?)),
            _ => Constant::evaluate(node).ok().map(Self::Constant),
        }
    }

    /// Its value, if that needs no address.
    pub fn constant(&self) -> Option<Constant> {
        match self {
            Self::Constant(constant) => Some(*constant),
            Self::Masked(mask, value) => {
                let bits = value.constant()?.as_u64()? & mask;
                Some(Constant::Unsigned(
                    bits.unbounded_shr(mask.trailing_zeros()),
                ))
            }
            _ => None,
        }
    }

    /// The items that are not lists, in order, however deeply they are nested.
    pub fn scalars(self) -> Box<dyn Iterator<Item = Self> + 'm> {
        let Self::List(list) = self else {
            return Box::new(std::iter::once(self));
        };
        let mut open = vec![list.iter()];
        Box::new(std::iter::from_fn(move || {
            loop {
                match open.last_mut()?.next() {
                    Some(Self::List(inner)) => open.push(inner.iter()),
                    None => drop(open.pop()),
                    scalar => return scalar,
                }
            }
        }))
    }
}

/// The items between an initializer's braces.
#[derive(Clone, Copy, Debug)]
pub struct InitializerList<'m> {
    item: Item<'m>,
    node: u32,
}

impl<'m> InitializerList<'m> {
    /// Its syntax node.
    pub fn syntax(self) -> Node<'m> {
        self.item.node().at(self.node)
    }

    /// Its items.
    pub fn iter(self) -> impl Iterator<Item = Initializer<'m>> + Clone {
        self.syntax().named_children().flat_map(move |node| {
            let is_run = node.kind() == Kind::IntegerRun;
            let run = Constant::run(if is_run { node.text() } else { "" }).map(move |value| {
                value.map_or(Initializer::Unevaluated(node), Initializer::Constant)
            });
            run.chain((!is_run).then(|| Initializer::of(self.item, node)))
        })
    }
}
