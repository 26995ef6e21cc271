//! Names, and what they can stand for.

use crate::scope::Binding;
use crate::{Directive, Function, Item, Label, Module, Scope, Span, Variable};
use ptx_isa_table::{SpecialRegister, StateSpace};
use ptx_tree_syntax::{Field, Kind, Node};

/// A name where it is written.
#[derive(Clone, Copy)]
pub struct Name<'m> {
    pub(crate) text: &'m str,
    module: &'m Module<'m>,
    item: u32,
    start: u32,
}

impl<'m> Name<'m> {
    /// The name that `node`, a token of `item`, spells.
    #[inline]
    pub fn new(item: Item<'m>, node: Node<'m>) -> Self {
        let span = node.span();
        Self {
            text: &node.source()[span.range()],
            module: item.module,
            item: item.index,
            start: span.start,
        }
    }

    /// The name in a field of `parent`, or an empty one if damage took it.
    #[inline]
    pub(crate) fn of(item: Item<'m>, parent: Node<'m>, field: Field) -> Self {
        let empty = || Self {
            text: "",
            ..Self::new(item, parent)
        };
        parent
            .child(field)
            .map_or_else(empty, |name| Self::new(item, name))
    }

    /// The name itself.
    #[inline]
    pub fn as_str(self) -> &'m str {
        self.text
    }

    /// Where it stands.
    #[inline]
    pub fn span(self) -> Span {
        Span {
            start: self.start,
            end: self.start + self.text.len() as u32,
        }
    }

    /// The statement that it is in.
    #[inline]
    pub fn item(self) -> Item<'m> {
        self.module.item(self.item)
    }

    /// What it names here. Special registers have no declaration.
    #[inline]
    pub fn resolve(self) -> Option<Declaration<'m>> {
        Some(self.module.declaration(self.binding()?))
    }

    /// What it stands for. Two names mean the same exactly if this is equal.
    pub fn referent(self) -> Referent<'m> {
        self.referent_of(self.binding())
    }

    pub(crate) fn referent_of(self, binding: Option<Binding>) -> Referent<'m> {
        let Some(binding) = binding else {
            // Inline assembly doubles the sign.
            let plain = &self.text[usize::from(self.text.starts_with("%%"))..];
            let special = SpecialRegister::from_name(plain);
            return special.map_or(Referent::Undeclared(self.text), Referent::Special);
        };
        match (self.module.declaration(binding), binding.member) {
            (Declaration::Variable(range), Some(index)) => Referent::Member(range, index),
            (declaration, _) => Referent::Declared(declaration),
        }
    }

    #[inline]
    pub(crate) fn binding(self) -> Option<Binding> {
        let item = self.item();
        let used = || Scope::within(item, self.start).binding(self.text);
        match item.kind() {
            Kind::Instruction => used(),
            // The parameters of a prototype are in no scope.
            Kind::Function | Kind::CallPrototype => self.module.declared_by(self),
            _ => self.module.declared_by(self).or_else(used),
        }
    }

    /// Whether it names a register, special or not.
    pub fn is_register(self) -> bool {
        self.referent().is_register()
    }
}

impl std::fmt::Debug for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text.fmt(f)
    }
}

/// What a name can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Declaration<'m> {
    /// A variable, register or parameter. `%r12` resolves to `%r<20>`.
    Variable(Variable<'m>),
    /// A kernel or function.
    Function(Function<'m>),
    /// A label.
    Label(Label<'m>),
    /// A `.branchtargets`, `.calltargets` or `.callprototype`.
    Directive(Directive<'m>),
}

impl<'m> Declaration<'m> {
    /// The name where it is declared; for a range, the stem.
    pub fn name(self) -> Name<'m> {
        let (item, node) = match self {
            Self::Variable(variable) => (variable.item, variable.syntax()),
            Self::Function(Function(item))
            | Self::Label(Label(item))
            | Self::Directive(Directive(item)) => (item, item.node()),
        };
        Name::of(item, node, Field::Name)
    }
}

/// The one thing that a name means. Unlike a [`Declaration`], it tells `%r1` from `%r2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent<'m> {
    /// What has a declaration of its own. A range as a whole is named only where it is declared.
    Declared(Declaration<'m>),
    /// One member of a range such as `%r<20>`.
    Member(Variable<'m>, u32),
    /// A special register that nothing shadows.
    Special(SpecialRegister),
    /// A name that nothing declares, as in a fragment.
    Undeclared(&'m str),
}

impl<'m> Referent<'m> {
    /// Its declaration, or its range's.
    #[inline]
    pub fn declaration(self) -> Option<Declaration<'m>> {
        match self {
            Self::Declared(declaration) => Some(declaration),
            Self::Member(range, _) => Some(Declaration::Variable(range)),
            Self::Special(_) | Self::Undeclared(_) => None,
        }
    }

    /// Its declaration, if it is a variable, register or parameter.
    #[inline]
    pub fn variable(self) -> Option<Variable<'m>> {
        match self.declaration()? {
            Declaration::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// Whether it is a register, special or not. Without a declaration, the spelling decides.
    #[inline]
    pub fn is_register(self) -> bool {
        match self {
            Self::Special(_) => true,
            Self::Undeclared(text) => {
                matches!(text.as_bytes(), [b'%', ..] | [b'$', b'0'..=b'9' | b'{', ..])
            }
            _ => self.variable().and_then(Variable::space) == Some(StateSpace::Reg),
        }
    }
}

/// A name's stem, and its index in a range of that stem. All trailing digits are the index, which
/// ptxas keeps to 32 bits: `%r03` is `%r3`.
#[inline]
pub fn split_index(name: &str) -> (&str, Option<u32>) {
    let (mut stem, mut index, mut scale) = (name.as_bytes(), 0u32, 1u32);
    while let [rest @ .., digit @ b'0'..=b'9'] = stem {
        index = index.wrapping_add(u32::from(digit - b'0').wrapping_mul(scale));
        (stem, scale) = (rest, scale.wrapping_mul(10));
    }
    (
        &name[..stem.len()],
        (stem.len() < name.len()).then_some(index),
    )
}
