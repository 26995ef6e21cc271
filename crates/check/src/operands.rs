//! Describes an instruction's operands as the ISA table's checker wants them.

use crate::context::Context;
use crate::literal;
use crate::symbols::Symbols;
use crate::wording::quoted;
use ptx_isa_table::check::{
    Code as IsaCode, Name, Operand as Flat, ParameterKind, Prefix, Selector, Suffix, Symbol,
};
use ptx_isa_table::{Type, TypeClass};
use ptx_tree_records::{Declaration, Instruction};
use ptx_tree_syntax::{Field, Kind, Node};

/// The operands of the instruction that was read last.
#[derive(Default)]
pub(super) struct Operands {
    pub flat: Vec<Flat>,
    /// The index of the node of each item of `flat`.
    nodes: Vec<u32>,
    /// The item that names a `.param` result, or a `.param` variable of a body.
    call_parameter: Option<usize>,
}

impl Operands {
    /// Also reports what is wrong with its guard, names and constants.
    #[inline]
    pub fn read<'m>(
        &mut self,
        instruction: Instruction<'m>,
        symbols: &mut Symbols<'m>,
        context: &mut Context<'m>,
    ) {
        self.flat.clear();
        self.nodes.clear();
        self.call_parameter = None;
        let mut reader = Reader {
            operands: self,
            instruction,
            symbols,
            context,
        };
        for part in instruction.syntax().children() {
            match part.field() {
                Field::None | Field::Opcode | Field::Modifier => {}
                Field::Guard => reader.guard(part),
                _ => reader.operand(part),
            }
        }
    }

    pub fn call_parameter(&self) -> Option<usize> {
        self.call_parameter
    }

    pub fn node<'m>(&self, item: usize, of: Instruction<'m>) -> Node<'m> {
        of.syntax()
            .at(self.nodes.get(item).copied().unwrap_or_default())
    }

    pub fn declaration<'m>(&self, item: usize, of: Instruction<'m>) -> Option<Declaration<'m>> {
        let Flat::Name(_) = self.flat.get(item)? else {
            return None;
        };
        let name = self
            .node(item, of)
            .descendants()
            .find(|it| it.kind().is_name())?;
        of.scope().resolve(name.text())
    }
}

struct Reader<'a, 'm> {
    operands: &'a mut Operands,
    instruction: Instruction<'m>,
    symbols: &'a mut Symbols<'m>,
    context: &'a mut Context<'m>,
}

impl<'m> Reader<'_, 'm> {
    fn guard(&mut self, guard: Node<'m>) {
        let Some(name) = guard.child(Field::Predicate) else {
            return;
        };
        let help = match self.symbols.symbol(name, self.instruction, self.context) {
            None | Some(Symbol::Register { ty: Type::Pred, .. }) => return,
            Some(Symbol::Special(special)) if special.ty() == Type::Pred => {
                "copy it to a register with `mov.pred` first"
            }
            Some(_) => "compare it with `setp` first",
        };
        let message = format!(
            "a guard must be a `.pred` register, and {} is not",
            quoted(name.text())
        );
        let finding = self
            .context
            .report(IsaCode::OperandType, name.span(), message)
            .help(help);
        if let Some(declared) = self.instruction.scope().resolve(name.text()) {
            finding.related(declared.name().span(), "declared here");
        }
    }

    #[inline]
    fn operand(&mut self, node: Node<'m>) {
        let flat = match node.kind() {
            Kind::Register => self.name(node, None),
            Kind::Vector | Kind::Pair | Kind::HandleAddress => return self.group(node),
            Kind::Address => return self.address(node),
            _ => self.scalar(node).unwrap_or(Flat::Unknown),
        };
        self.push(flat, node);
    }

    #[inline]
    fn push(&mut self, flat: Flat, node: Node<'m>) {
        self.operands.flat.push(flat);
        self.operands.nodes.push(node.index());
    }

    fn group(&mut self, node: Node<'m>) {
        let count = node.named_children().count();
        let flat = match node.kind() {
            Kind::Vector => Flat::Vector(count.try_into().unwrap_or(u16::MAX)),
            Kind::Pair => Flat::Pair,
            _ => Flat::Address {
                items: count.try_into().unwrap_or(u8::MAX),
                unified: false,
            },
        };
        self.push(flat, node);
        node.named_children().for_each(|part| self.operand(part));
    }

    fn address(&mut self, node: Node<'m>) {
        let (mut base, mut offset, mut unified) = (None, None, false);
        for part in node.children() {
            match part.field() {
                Field::Base => base = Some(part),
                Field::Offset => offset = Some(part),
                Field::Modifier => unified = true,
                _ => {}
            }
        }
        self.push(Flat::Address { items: 1, unified }, node);
        let value = offset.and_then(|offset| self.integer(offset, "an offset"));
        let inside = match base {
            Some(base) => self.name(base, offset.map(|_| Suffix::Offset)),
            None => value.map_or(Flat::Unknown, |value| Flat::Integer(value as i64)),
        };
        if let Flat::Name(Name {
            symbol: Symbol::Variable(variable),
            ..
        }) = inside
            && matches!(
                variable.parameter,
                Some(ParameterKind::Argument | ParameterKind::Result)
            )
        {
            self.operands.call_parameter = Some(self.operands.flat.len());
        }
        self.push(inside, base.unwrap_or(node));
    }

    /// Nothing after a report.
    fn scalar(&mut self, node: Node<'m>) -> Option<Flat> {
        let suffix = match node.kind() {
            kind if kind.is_name() => return Some(self.name(node, None)),
            Kind::Sink => return Some(Flat::Sink),
            Kind::ArgumentList => return Some(Flat::List),
            Kind::Negation => {
                let Flat::Name(name) = self.scalar(node.child(Field::Argument)?)? else {
                    return None;
                };
                let prefix = if node.text().starts_with('!') {
                    Prefix::Not
                } else {
                    Prefix::Minus
                };
                return Some(Flat::Name(Name {
                    prefix: Some(prefix),
                    ..name
                }));
            }
            Kind::Component => Suffix::Selector(Selector::new(node.child(Field::Selector)?.text())),
            Kind::OffsetExpression => {
                self.integer(node.child(Field::Offset)?, "an offset");
                Suffix::Offset
            }
            Kind::ArrayElement => return self.element(node),
            _ => return Some(literal::evaluate(node, self.context)?.into()),
        };
        Some(self.name(node.child(Field::Base)?, Some(suffix)))
    }

    fn element(&mut self, node: Node<'m>) -> Option<Flat> {
        let (base, index) = (node.child(Field::Base)?, node.child(Field::Index)?);
        let is_integer = match self.scalar(index) {
            Some(Flat::Name(Name {
                symbol: Symbol::Register { ty, .. },
                ..
            })) => ty.is_integer() || ty.class() == TypeClass::Bits,
            index => !matches!(index, Some(Flat::Float { .. })),
        };
        if !is_integer {
            self.context.report(
                IsaCode::OperandType,
                index.span(),
                "an index must be an integer",
            );
        }
        match self.name(base, Some(Suffix::Index)) {
            Flat::Name(Name {
                symbol: Symbol::Register { .. } | Symbol::Special(_),
                ..
            }) => {
                let message = format!("{} is a register, not an array", quoted(base.text()));
                self.context
                    .report(IsaCode::OperandKind, node.span(), message);
                None
            }
            flat => Some(flat),
        }
    }

    fn integer(&mut self, node: Node<'m>, what: &str) -> Option<u64> {
        let value = literal::evaluate(node, self.context)?;
        literal::expect_integer(value, node, what, self.context)
    }

    #[inline]
    fn name(&mut self, node: Node<'m>, suffix: Option<Suffix>) -> Flat {
        let symbol = self.symbols.symbol(node, self.instruction, self.context);
        symbol.map_or(Flat::Unknown, |symbol| {
            Flat::Name(Name {
                symbol,
                prefix: None,
                suffix,
            })
        })
    }
}
