//! The names whose spelling means nothing: a function's registers, labels and variables.

use foldhash::{HashMap, HashSet};
use ptx_isa_table::StateSpace;
use ptx_tree_records::{
    Declaration, Item, NameId, Names, Referent, Span, Variable, Variables, split_index,
};
use ptx_tree_syntax::Kind;

/// What a local name stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Local {
    Register,
    /// Also the name of a target list or prototype.
    Label,
    /// A parameter, or a variable in memory.
    Variable,
    /// One of a range of variables in memory, which the range's id and an index place.
    Member(NameId, u32),
    /// One that hides a global, or is declared beside one that does, so that its spelling counts.
    /// The id is its own, or that of its range in memory.
    Spelled(NameId),
}

/// By id, what each name is, if it is local to the function at `extent`.
pub(super) fn locals(names: &Names<'_>, extent: Span) -> Vec<Option<Local>> {
    let (mut registers, mut spelled) = (HashSet::default(), HashMap::default());
    let local = |id| {
        // The members of a range are all alike.
        let number = names.declaration_number(id);
        if number.is_some_and(|it| registers.contains(&it)) {
            return Some(Local::Register);
        }
        let local = classify(names, id, extent)?;
        let declared = names
            .referent(id)
            .variable()
            .filter(|it| !it.is_parameter());
        if let Some(statement) = declared.map(Variable::item)
            && *spelled
                .entry(statement.index)
                .or_insert_with(|| hides_global(statement))
        {
            let place = if let Local::Member(range, _) = local {
                range
            } else {
                id
            };
            return Some(Local::Spelled(place));
        }
        if let Local::Register = local {
            registers.extend(number);
        }
        Some(local)
    };
    names.all().map(local).collect()
}

/// Whether `item` declares registers and says nothing more, so that their uses tell all.
#[inline]
pub(super) fn is_plain_registers(item: Item<'_>) -> bool {
    let first = || Variables::from_item(item).iter().next();
    item.kind() == Kind::VariableDeclaration
        && first().is_none_or(|it| it.space() == Some(StateSpace::Reg))
        && !hides_global(item)
}

fn hides_global(declaration: Item<'_>) -> bool {
    Variables::from_item(declaration)
        .iter()
        .any(Variable::hides_global)
}

fn classify(names: &Names<'_>, id: NameId, extent: Span) -> Option<Local> {
    let is_own = |it: Variable<'_>| extent.contains(it.item().start()) && !it.is_extern();
    let is_register = |it: Variable<'_>| it.space() == Some(StateSpace::Reg) && !it.is_parameter();
    match names.referent(id) {
        Referent::Member(it, _) | Referent::Declared(Declaration::Variable(it))
            if is_register(it) =>
        {
            extent
                .contains(it.item().start())
                .then_some(Local::Register)
        }
        Referent::Member(range, index) if is_own(range) => Some(Local::Member(
            names.id(Declaration::Variable(range).name())?,
            index,
        )),
        Referent::Declared(Declaration::Variable(it)) => is_own(it).then_some(Local::Variable),
        Referent::Declared(it @ (Declaration::Label(_) | Declaration::Directive(_))) => {
            names.id(it.name()).map(|_| Local::Label)
        }
        // Without a number it may be a special register that the table lacks; `%1` is an operand
        // of inline assembly.
        Referent::Undeclared(text) => {
            let (stem, index) = split_index(text);
            (stem.starts_with('%') && stem.len() > 1 && index.is_some()).then_some(Local::Register)
        }
        _ => None,
    }
}
