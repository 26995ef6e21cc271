//! What the ISA table's checker is told of the names in an instruction.

use crate::context::Context;
use crate::undeclared;
use ptx_isa_table::check::{self as isa, ParameterKind, Symbol};
use ptx_isa_table::{Opcode, StateSpace, Type, TypeClass};
use ptx_tree_records::{
    Declaration, Instruction, Module, NameId, Names, Referent, Scope, Variable,
};
use ptx_tree_syntax::{Field, Kind, Node};
use std::ops::Range;

/// The names of the function that is being checked.
pub(super) struct Symbols<'m> {
    names: Names<'m>,
    items: Range<u32>,
    /// By the number of a declaration, once it has been asked for.
    declared: Vec<Option<Option<Symbol>>>,
}

impl<'m> Symbols<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            names: Names::of_items(module, 0..0),
            items: 0..0,
            declared: Vec::new(),
        }
    }

    /// Makes ready for the names of `instruction`.
    #[inline]
    pub fn reach(&mut self, instruction: Instruction<'m>) {
        let item = instruction.item();
        if !self.items.contains(&item.index) {
            let function = item.function().map(|function| function.item().extent());
            self.items = function.unwrap_or(0..item.module.item_count());
            self.names = Names::of_items(item.module, self.items.clone());
        }
    }

    /// What each of its names stands for, if an earlier use of that declaration has asked.
    #[inline]
    pub fn known(&self, instruction: Instruction<'m>) -> impl Iterator<Item = Option<Symbol>> {
        let declared = |&id: &NameId| (*self.declared.get(self.names.declaration_number(id)?)?)?;
        self.names.ids(instruction).iter().map(declared)
    }

    /// Nothing for a name that is undeclared, which this reports, or badly declared.
    #[inline]
    pub fn symbol(
        &mut self,
        name: Node<'m>,
        user: Instruction<'m>,
        context: &mut Context<'m>,
    ) -> Option<Symbol> {
        let id = self.names.id_at(user, name.index())?;
        let number = self.names.declaration_number(id);
        match number.and_then(|number| self.declared.get(number)) {
            Some(&Some(known)) => known,
            _ => self.describe(id, name, user, context),
        }
    }

    fn describe(
        &mut self,
        id: NameId,
        name: Node<'m>,
        user: Instruction<'m>,
        context: &mut Context<'m>,
    ) -> Option<Symbol> {
        let referent = self.names.referent(id);
        if let Referent::Special(special) = referent {
            return Some(Symbol::Special(special));
        }
        let Some((declaration, number)) = referent
            .declaration()
            .zip(self.names.declaration_number(id))
        else {
            let is_label = user.opcode() == Opcode::Bra && name.field() == Field::Target;
            let noun = if is_label { "label" } else { "name" };
            undeclared::report(name.span(), noun, Scope::at(user.item()), context);
            return None;
        };
        let found = match declaration {
            Declaration::Variable(variable) => symbol(variable, context.is_before(1, 4)),
            Declaration::Function(_) => Some(Symbol::Function),
            Declaration::Label(_) => Some(Symbol::Label),
            Declaration::Directive(list) => Some(match list.syntax().kind() {
                Kind::BranchTargets => Symbol::BranchTargets,
                _ => Symbol::CallTargets,
            }),
        };
        self.declared
            .resize(self.declared.len().max(number + 1), None);
        *self.declared[number].insert(found)
    }
}

/// Before PTX 1.4 a kernel declared its parameters in its body.
fn symbol(variable: Variable<'_>, has_parameters_in_body: bool) -> Option<Symbol> {
    let space = variable.space()?;
    let ty = variable
        .ty()
        .filter(|ty| Type::DECLARABLE.contains(ty) || ty.class() == TypeClass::Opaque)?;
    let is_array = variable.syntax().child(Field::Dimension).is_some();
    if space == StateSpace::Reg {
        let lanes = variable.vector().unwrap_or(1);
        return (!is_array).then_some(Symbol::Register { ty, lanes });
    }
    let parameter = (space == StateSpace::Param).then(|| match has_parameters_in_body {
        true => ParameterKind::Kernel,
        false => parameter_kind(variable),
    });
    let ty = if space == StateSpace::Tex {
        Type::Texref
    } else {
        ty
    };
    Some(Symbol::Variable(isa::Variable {
        space,
        ty,
        is_array,
        parameter,
    }))
}

fn parameter_kind(variable: Variable<'_>) -> ParameterKind {
    if !variable.is_parameter() {
        return ParameterKind::Argument;
    }
    let header = variable.item().node();
    if header
        .child(Field::Kind)
        .is_some_and(|kind| kind.text() == ".entry")
    {
        ParameterKind::Kernel
    } else if header
        .child(Field::Results)
        .is_some_and(|list| list.span().contains(variable.span().start))
    {
        ParameterKind::Result
    } else {
        ParameterKind::Input
    }
}
