//! What the names in an instruction stand for.

use super::{Context, undeclared};
use ptx_isa_table::check::{self as isa, ParameterKind, Symbol};
use ptx_isa_table::{Opcode, SpecialRegister, StateSpace, Type, TypeClass};
use ptx_tree_records::{Declaration, Instruction, Variable};
use ptx_tree_syntax::{Field, Kind, Node};

/// More ranges than this in one block are left to the module's own index.
const MOST_RANGES: usize = 16;

/// Nearly every name is a member of a range, such as `%r<99>`, that the innermost block declares.
/// Those are kept at hand.
#[derive(Default)]
pub(super) struct Names<'m> {
    ranges: Vec<Range<'m>>,
    /// Where each open block's ranges start.
    blocks: Vec<usize>,
}

struct Range<'m> {
    stem: &'m [u8],
    count: u64,
    symbol: Option<Symbol>,
}

impl<'m> Names<'m> {
    pub fn open_block(&mut self) {
        self.blocks.push(self.ranges.len());
    }

    pub fn close_block(&mut self) {
        self.ranges.truncate(self.blocks.pop().unwrap_or_default());
    }

    fn innermost(&self) -> &[Range<'m>] {
        &self.ranges[self.blocks.last().copied().unwrap_or_default()..]
    }

    pub fn declare(&mut self, variable: Variable<'m>) {
        if variable.space() == Some(StateSpace::Reg)
            && let Some(count) = variable
                .count()
                .filter(|_| self.innermost().len() < MOST_RANGES)
        {
            let (stem, symbol) = (variable.name().as_bytes(), symbol(variable, false));
            self.ranges.push(Range {
                stem,
                count,
                symbol,
            });
        }
    }

    /// Nothing for a name that is undeclared, which this reports, or badly declared.
    #[inline]
    pub fn symbol(
        &self,
        name: Node<'m>,
        user: Instruction<'m>,
        context: &mut Context<'m>,
    ) -> Option<Symbol> {
        let bytes = &name.source().as_bytes()[name.span().range()];
        let (mut stem, mut index, mut scale) = (bytes, 0, 1);
        while let [rest @ .., digit @ b'0'..=b'9'] = stem
            && scale < u64::from(u32::MAX)
        {
            (stem, index, scale) = (rest, index + u64::from(digit - b'0') * scale, scale * 10);
        }
        // Stems are a few bytes, too few for a call of `memcmp`.
        let has_stem = |range: &&Range<'_>| {
            range.stem.len() == stem.len() && range.stem.iter().zip(stem).all(|(a, b)| a == b)
        };
        match self.innermost().iter().find(has_stem) {
            Some(range) if scale > 1 && index < range.count => range.symbol,
            _ => resolve(name, user, context),
        }
    }
}

fn resolve<'m>(name: Node<'m>, user: Instruction<'m>, context: &mut Context<'m>) -> Option<Symbol> {
    let scope = user.scope();
    match scope.resolve(name.text()) {
        Some(Declaration::Variable(variable)) => symbol(variable, context.is_before(1, 4)),
        Some(Declaration::Function(_)) => Some(Symbol::Function),
        Some(Declaration::Label(_)) => Some(Symbol::Label),
        Some(Declaration::Directive(list)) => Some(match list.syntax().kind() {
            Kind::BranchTargets => Symbol::BranchTargets,
            _ => Symbol::CallTargets,
        }),
        None => {
            let special = SpecialRegister::from_name(name.text());
            if special.is_none() {
                let is_label = user.opcode() == Opcode::Bra && name.field() == Field::Target;
                undeclared::report(
                    name.span(),
                    if is_label { "label" } else { "name" },
                    scope,
                    context,
                );
            }
            special.map(Symbol::Special)
        }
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
