//! Describes an instruction's operands as the ISA table's checker wants them.

use super::{Code, Context};
use crate::isa::check::{
    self as isa, Operand as Flat, ParameterKind, Prefix, Selector, Suffix, Symbol,
};
use crate::isa::{SpecialRegister, StateSpace};
use crate::syntax::{Field, Kind, Node};
use crate::{Constant, Declaration, Instruction, Scope, Span, Variable};

/// The operands of the instruction that was read last.
#[derive(Default)]
pub(super) struct Operands<'m> {
    pub flat: Vec<Flat>,
    /// The node of each item of `flat`.
    nodes: Vec<Node<'m>>,
}

impl<'m> Operands<'m> {
    pub fn read(&mut self, instruction: Instruction<'m>, context: &mut Context<'m>) {
        self.flat.clear();
        self.nodes.clear();
        for operand in instruction.operands() {
            self.add(operand.syntax(), instruction.scope(), context);
        }
    }

    pub fn span(&self, item: usize) -> Option<Span> {
        Some(self.nodes.get(item)?.span())
    }

    pub fn declaration(&self, item: usize, of: Instruction<'m>) -> Option<Declaration<'m>> {
        let Flat::Name(_) = self.flat.get(item)? else {
            return None;
        };
        let name = self.nodes[item]
            .descendants()
            .find(|it| it.kind().is_name())?;
        of.scope().resolve(name.text())
    }

    fn add(&mut self, node: Node<'m>, scope: Scope<'m>, context: &mut Context<'m>) {
        let parts = node.named_children();
        let flat = match node.kind() {
            Kind::Vector => Flat::Vector(parts.clone().count().try_into().unwrap_or(u16::MAX)),
            Kind::Pair => Flat::Pair,
            Kind::HandleAddress => Flat::Address {
                items: parts.clone().count().try_into().unwrap_or(u8::MAX),
                unified: false,
            },
            Kind::Address => {
                let unified = node.child(Field::Modifier).is_some();
                self.push(Flat::Address { items: 1, unified }, node);
                let offset = node.child(Field::Offset);
                let inside = match node.child(Field::Base) {
                    Some(base) => name(base, offset.map(|_| Suffix::Offset), scope, context),
                    None => offset.map_or(Flat::Unknown, constant),
                };
                return self.push(inside, node.child(Field::Base).unwrap_or(node));
            }
            _ => return self.push(scalar(node, scope, context), node),
        };
        self.push(flat, node);
        parts.for_each(|part| self.add(part, scope, context));
    }

    fn push(&mut self, flat: Flat, node: Node<'m>) {
        self.flat.push(flat);
        self.nodes.push(node);
    }
}

fn scalar<'m>(node: Node<'m>, scope: Scope<'m>, context: &mut Context<'m>) -> Flat {
    let suffix = match node.kind() {
        kind if kind.is_name() => return name(node, None, scope, context),
        Kind::Sink => return Flat::Sink,
        Kind::ArgumentList => return Flat::List,
        Kind::Negation => {
            let argument = node.child(Field::Argument);
            let mut flat = argument.map_or(Flat::Unknown, |it| scalar(it, scope, context));
            if let Flat::Name(name) = &mut flat {
                let is_not = node.text().starts_with('!');
                name.prefix = Some(if is_not { Prefix::Not } else { Prefix::Minus });
            }
            return flat;
        }
        Kind::Component => Suffix::Selector(Selector::new(
            node.child(Field::Selector).map_or("", Node::text),
        )),
        Kind::OffsetExpression => Suffix::Offset,
        Kind::ArrayElement => Suffix::Index,
        _ => return constant(node),
    };
    let base = node.child(Field::Base);
    base.map_or(Flat::Unknown, |it| name(it, Some(suffix), scope, context))
}

fn constant(node: Node<'_>) -> Flat {
    match Constant::evaluate(node) {
        Ok(Constant::Signed(value)) => Flat::Integer(value),
        Ok(Constant::Unsigned(value)) => Flat::Integer(value as i64),
        Ok(Constant::Single(_)) => Flat::Float { bits: 32 },
        Ok(Constant::Double(_)) => Flat::Float { bits: 64 },
        Err(_) => Flat::Unknown,
    }
}

fn name<'m>(
    node: Node<'m>,
    suffix: Option<Suffix>,
    scope: Scope<'m>,
    context: &mut Context<'m>,
) -> Flat {
    let text = node.text();
    let symbol = match scope.resolve(text) {
        Some(Declaration::Variable(variable)) => symbol_of(variable),
        Some(Declaration::Function(_)) => Some(Symbol::Function),
        Some(Declaration::Label(_)) => Some(Symbol::Label),
        Some(Declaration::Directive(list)) => Some(match list.syntax().kind() {
            Kind::BranchTargets => Symbol::BranchTargets,
            _ => Symbol::CallTargets,
        }),
        None => SpecialRegister::from_name(text)
            .map(Symbol::Special)
            .or_else(|| {
                let message = format!("`{text}` is not declared");
                context.report(Code::UndeclaredName, node.span(), message);
                None
            }),
    };
    symbol.map_or(Flat::Unknown, |symbol| {
        Flat::Name(isa::Name {
            symbol,
            prefix: None,
            suffix,
        })
    })
}

fn symbol_of(variable: Variable<'_>) -> Option<Symbol> {
    let (space, ty) = (variable.space()?, variable.ty()?);
    if space == StateSpace::Reg {
        let lanes = variable.vector().unwrap_or(1);
        return Some(Symbol::Register { ty, lanes });
    }
    Some(Symbol::Variable(isa::Variable {
        space,
        ty,
        is_array: variable.dimensions().next().is_some(),
        parameter: (space == StateSpace::Param).then(|| parameter_kind(variable)),
    }))
}

fn parameter_kind(variable: Variable<'_>) -> ParameterKind {
    let header = variable.item.node();
    let results = header.child(Field::Results);
    if !variable.is_parameter() {
        ParameterKind::Argument
    } else if results.is_some_and(|list| list.span().contains(variable.span().start)) {
        ParameterKind::Result
    } else if header
        .child(Field::Kind)
        .is_some_and(|kind| kind.text() == ".entry")
    {
        ParameterKind::Kernel
    } else {
        ParameterKind::Input
    }
}
