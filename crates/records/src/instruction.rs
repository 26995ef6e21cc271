//! Instructions.

use super::variable::Storage;
use super::{Function, Item, Location, Name, Operand, Scope};
use ptx_isa_table::{Decoded, Form, Modifier, Opcode, OperandShape, Role};
use ptx_tree_syntax::{Annotate, Field, Kind, Node};
use smallvec::SmallVec;

/// What all statements of one shape have in common.
#[derive(Default)]
pub(crate) struct ShapeFacts {
    instruction: Option<InstructionFacts>,
    pub(super) declares_percent_symbol: bool,
    /// Of a variable declaration.
    pub(super) storage: Option<Storage>,
    pub(super) mentions: std::sync::OnceLock<Box<[super::Mention]>>,
}

struct InstructionFacts {
    mnemonic: String,
    decoded: Decoded,
    /// As node indices.
    operands: SmallVec<[u32; 4]>,
    guarded: bool,
}

pub(super) struct Decoder;

impl Annotate for Decoder {
    type Note = ShapeFacts;

    fn annotate(&self, node: Node<'_>) -> ShapeFacts {
        if node.kind() == Kind::Instruction {
            return ShapeFacts {
                instruction: Some(InstructionFacts::of(node)),
                ..ShapeFacts::default()
            };
        }
        ShapeFacts {
            declares_percent_symbol: declares_percent_symbol(node),
            storage: (node.kind() == Kind::VariableDeclaration).then(|| Storage::of(node)),
            ..ShapeFacts::default()
        }
    }
}

fn declares_percent_symbol(node: Node<'_>) -> bool {
    let declares_registers = node
        .child(Field::Space)
        .is_some_and(|space| space.text() == ".reg");
    !declares_registers
        && node.children().any(|child| match child.field() {
            Field::Name => child.text().starts_with('%'),
            _ => {
                let declares = matches!(
                    child.kind(),
                    Kind::Declarator | Kind::ParameterList | Kind::Parameter
                );
                declares && declares_percent_symbol(child)
            }
        })
}

impl InstructionFacts {
    fn of(node: Node<'_>) -> Self {
        let mut mnemonic = String::with_capacity(32);
        let (mut operands, mut shapes) = (SmallVec::new(), SmallVec::<[_; 8]>::new());
        let mut guarded = false;
        for part in node.named_children() {
            match part.field() {
                Field::Guard => guarded = true,
                Field::Opcode | Field::Modifier => mnemonic.push_str(part.text()),
                _ => {
                    operands.push(part.index());
                    shapes.push(operand_shape(part));
                }
            }
        }
        // Blanks may precede a modifier's `::`.
        if mnemonic.contains(':') {
            mnemonic.retain(|it| !it.is_ascii_whitespace());
        }
        let decoded = Decoded::from_mnemonic(&mnemonic, &shapes);
        Self {
            mnemonic,
            decoded,
            operands,
            guarded,
        }
    }
}

pub(super) fn operand_shape(node: Node<'_>) -> OperandShape {
    let parts = || node.named_children().count();
    match node.kind() {
        Kind::Address => OperandShape::Address(1),
        Kind::HandleAddress => OperandShape::Address(parts().try_into().unwrap_or(u8::MAX)),
        Kind::Vector => OperandShape::Vector(parts().try_into().unwrap_or(u16::MAX)),
        Kind::Pair => OperandShape::Pair,
        Kind::Sink => OperandShape::Sink,
        Kind::ArgumentList => OperandShape::List,
        kind if kind.is_name() => OperandShape::Name,
        Kind::Component | Kind::OffsetExpression | Kind::ArrayElement | Kind::Negation => {
            OperandShape::Name
        }
        _ => OperandShape::Constant,
    }
}

/// An instruction. It dereferences to [`Decoded`], which has the typed modifiers and what
/// follows from them: `types`, `space`, `rounding`, `bits_moved`, `family` and more.
#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    pub(crate) item: Item<'m>,
    facts: &'m InstructionFacts,
}

/// `@p` or `@!p`.
#[derive(Clone, Copy, Debug)]
pub struct Guard<'m> {
    /// The predicate register.
    pub predicate: Name<'m>,
    /// Whether the instruction runs when the predicate is false.
    pub negated: bool,
}

/// The operands of a `call`, by their parts.
#[derive(Clone, Debug)]
pub struct Call<'m> {
    /// What receives the results.
    pub results: Vec<Operand<'m>>,
    /// The function, or the register that holds its address.
    pub callee: Name<'m>,
    /// The arguments.
    pub arguments: Vec<Operand<'m>>,
    /// For an indirect call: the prototype, target list or table.
    pub targets: Option<Name<'m>>,
}

impl<'m> Instruction<'m> {
    /// Its entry in the module's flat list.
    #[inline]
    pub fn item(self) -> Item<'m> {
        self.item
    }

    /// The instruction that `item` is.
    #[inline]
    pub fn of(item: Item<'m>) -> Option<Self> {
        let facts = item.module.tree.note(item.index).instruction.as_ref()?;
        Some(Self { item, facts })
    }

    /// Its syntax node.
    #[inline(always)]
    pub fn syntax(self) -> Node<'m> {
        self.item.node()
    }

    /// The guard, if it has one.
    #[inline]
    pub fn guard(self) -> Option<Guard<'m>> {
        let guard = self
            .facts
            .guarded
            .then(|| self.syntax().child(Field::Guard))??;
        let negated = guard.children_of(Kind::Token).count() > 1;
        Some(Guard {
            predicate: Name::of(self.item, guard, Field::Predicate),
            negated,
        })
    }

    /// The first word; [`Opcode::Unknown`] if the ISA table lacks it.
    #[inline]
    pub fn opcode(self) -> Opcode {
        self.facts.decoded.opcode()
    }

    /// The first word as written.
    #[inline]
    pub fn opcode_name(self) -> &'m str {
        self.mnemonic().split('.').next().unwrap_or_default()
    }

    /// The opcode and modifiers in their written order, without blanks: `ld.global.f32`.
    #[inline]
    pub fn mnemonic(self) -> &'m str {
        &self.facts.mnemonic
    }

    /// The modifiers in their written order.
    #[inline]
    pub fn modifiers(self) -> &'m [Modifier] {
        self.facts.decoded.modifiers()
    }

    /// What the opcode and modifiers mean.
    #[inline]
    pub fn decoded(self) -> &'m Decoded {
        &self.facts.decoded
    }

    /// The form of the ISA table that it matches.
    pub fn form(self) -> Option<&'static Form> {
        self.facts.decoded.form()
    }

    /// The operands by position.
    #[inline]
    pub fn operands(self) -> impl ExactSizeIterator<Item = Operand<'m>> + Clone {
        self.facts.operands.iter().map(move |&node| Operand {
            item: self.item,
            node,
        })
    }

    /// The operand at `index`, such as one that an [effect](ptx_isa_table::effect) names.
    #[inline]
    pub fn operand_at(self, index: usize) -> Option<Operand<'m>> {
        let (item, node) = (self.item, *self.facts.operands.get(index)?);
        Some(Operand { item, node })
    }

    /// The operand that its form calls `name`, such as `membermask`.
    pub fn operand(self, name: &str) -> Option<Operand<'m>> {
        let mut operands = self.operands().enumerate();
        operands
            .find(|(index, _)| self.operand_name(*index) == Some(name))
            .map(|(_, operand)| operand)
    }

    /// The name of its first state space, or `generic` if it uses a generic address.
    pub fn space_name(self) -> Option<&'static str> {
        let generic = || self.is_generic().then_some("generic");
        self.space().map(|space| space.name()).or_else(generic)
    }

    /// Its parts, if it is a `call`.
    pub fn call(self) -> Option<Call<'m>> {
        let node = self.syntax();
        let name = |field| node.child(field).map(|name| Name::new(self.item, name));
        let list = |field| {
            node.child(field)
                .map(|list| Operand::new(self.item, list).parts().collect())
        };
        Some(Call {
            callee: name(Field::Callee)?,
            results: list(Field::Results).unwrap_or_default(),
            arguments: list(Field::Arguments).unwrap_or_default(),
            targets: name(Field::Targets),
        })
    }

    /// Every name that it uses, the guard first, with what it does to what is named. A name
    /// inside brackets is only read, whatever happens to the memory.
    pub fn names(self) -> impl Iterator<Item = (Name<'m>, Role)> + Clone {
        let mentions = self.item.mentions().iter();
        mentions.filter_map(move |&mention| Some((self.item.name(mention), mention.role?)))
    }

    /// The registers that it reads, special ones and the guard included.
    pub fn reads(self) -> impl Iterator<Item = Name<'m>> + Clone {
        self.registers_unless(Role::Write)
    }

    /// The registers that it writes.
    pub fn writes(self) -> impl Iterator<Item = Name<'m>> + Clone {
        self.registers_unless(Role::Read)
    }

    fn registers_unless(self, excluded: Role) -> impl Iterator<Item = Name<'m>> + Clone {
        let names = self.names().filter(move |(_, role)| *role != excluded);
        names
            .map(|(name, _)| name)
            .filter(|name| name.is_register())
    }

    /// The function that it is in.
    pub fn function(self) -> Option<Function<'m>> {
        self.item.function()
    }

    /// The source position that the latest `.loc` gives it.
    pub fn location(self) -> Option<Location<'m>> {
        Location::of(self.item)
    }

    /// The names that are visible here. For `.gpu` and its kin, see [`Decoded::memory_scope`].
    #[inline]
    pub fn scope(self) -> Scope<'m> {
        Scope::at(self.item)
    }

    /// A number that instructions share when they differ only in names and numbers, below
    /// [`Module::shape_count`](super::Module::shape_count). Use it to do work once for all.
    #[inline]
    pub fn shape_id(self) -> usize {
        self.item.module.tree.shape_id(self.item.index)
    }
}

impl super::Module<'_> {
    /// The bound of [`Instruction::shape_id`].
    pub fn shape_count(&self) -> usize {
        self.tree.shape_count()
    }
}

impl std::ops::Deref for Instruction<'_> {
    type Target = Decoded;

    #[inline]
    fn deref(&self) -> &Decoded {
        &self.facts.decoded
    }
}

impl PartialEq for Instruction<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.item == other.item
    }
}

impl Eq for Instruction<'_> {}

impl std::fmt::Debug for Instruction<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Instruction").field(&self.text()).finish()
    }
}
