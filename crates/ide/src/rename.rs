//! Renaming.

use super::Reach;
use super::occurrence::{Word, words_like};
use foldhash::HashMap;
use ptx_tree_check::Fix;
use ptx_tree_records::{
    Declaration, Directive, Edits, Label, Module, Referent, Span, Variable, split_index,
};
use ptx_tree_syntax::{Field, Kind};
use std::ops::Range;

/// Why a name cannot be changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenameError {
    /// Nothing that the module declares is named there.
    #[error("there is no declared name here")]
    NothingDeclared,
    /// The new name is not a PTX name.
    #[error("`{0}` is not a valid name here")]
    InvalidName(String),
    /// The new name would clash with another, hide it or be hidden by it.
    #[error("`{0}` is already in use")]
    InUse(String),
    /// A `.branchtargets` list names the label as part of a range.
    #[error("`{0}` is named by a range in a `.branchtargets` list")]
    InLabelRange(String),
}

/// The name at `offset`, if it can be renamed.
pub fn renamable(module: &Module<'_>, offset: u32) -> Option<Span> {
    Word::at(module, offset)
        .filter(|word| word.declaration().is_some())
        .map(|word| word.node.span())
}

/// The edits that rename what is named at `offset`. One register of a range gets a declaration
/// of its own; renaming the stem of `%r<9>` renames all nine.
pub fn rename(module: &Module<'_>, offset: u32, new_name: &str) -> Result<Vec<Fix>, RenameError> {
    let word = Word::at(module, offset).ok_or(RenameError::NothingDeclared)?;
    let declaration = word.declaration().ok_or(RenameError::NothingDeclared)?;
    let range = word
        .referent()
        .and_then(Referent::variable)
        .filter(|it| it.count().is_some());
    let renames_stem = range.is_some() && word.declares();
    if !is_name(new_name) || (renames_stem && split_index(new_name).1.is_some()) {
        return Err(RenameError::InvalidName(new_name.into()));
    }
    if word.node.text() == new_name {
        return Ok(Vec::new());
    }
    let old_name = declaration.name();
    if let Declaration::Label(label) = declaration
        && is_in_label_range(label)
    {
        return Err(RenameError::InLabelRange(old_name.as_str().into()));
    }
    let count = range.filter(|_| renames_stem).and_then(Variable::count);
    if let Some(taken) = overlap(declaration, new_name, count) {
        return Err(RenameError::InUse(taken));
    }

    let edit = |other: Word<'_>| match (range, other.node.span()) {
        (Some(_), span) if renames_stem => {
            let index = &other.node.text()[old_name.as_str().len()..];
            Fix {
                span,
                replacement: format!("{new_name}{index}"),
            }
        }
        (Some(range), _) if other.declares() => Fix {
            span: Span::at(range.span().end),
            replacement: format!(", {new_name}"),
        },
        (_, span) => Fix {
            span,
            replacement: new_name.into(),
        },
    };
    let edits = Vec::from_iter(words_like(word, Reach::Module).into_iter().map(edit));
    let mut changes = Edits::new(module);
    for edit in &edits {
        changes.replace(edit.span, &edit.replacement);
    }
    let in_use = || RenameError::InUse(new_name.into());
    let renamed = Module::parse(changes.apply().map_err(|_| in_use())?);
    if !keeps_meanings(module, &renamed, declaration.scope_span()) {
        return Err(in_use());
    }
    let item = renamed.item(old_name.item().index);
    let declared = item.mentions().iter().map(|&it| item.name(it));
    let mut declared = declared.filter(|it| it.as_str() == new_name);
    if declared.any(|it| it.referent().variable().is_some_and(Variable::hides_global)) {
        return Err(in_use());
    }
    Ok(edits)
}

/// A name that another declaration has, which `name` or `name<count>` would repeat, hide or be
/// hidden by, if `declaration` took it.
fn overlap(declaration: Declaration<'_>, name: &str, count: Option<u64>) -> Option<String> {
    let holds = |stem: &str, count: u64, member: &str| matches!(split_index(member), (own, Some(index)) if own == stem && u64::from(index) < count);
    let own = declaration.scope_span();
    let mut others = declaration.name().item().module.declarations();
    others.find_map(|other| {
        let theirs = other.name().as_str();
        let their_count = Referent::Declared(other)
            .variable()
            .and_then(Variable::count);
        let shared = match (count, their_count) {
            (None, None) => (name == theirs).then(|| name.to_owned()),
            (None, Some(count)) => holds(theirs, count, name).then(|| name.to_owned()),
            (Some(count), None) => holds(name, count, theirs).then(|| theirs.to_owned()),
            (Some(_), Some(_)) => (name == theirs).then(|| format!("{name}0")),
        }?;
        let scope = other.scope_span();
        (scope.start < own.end && own.start < scope.end).then_some(shared)
    })
}

/// Whether the names used within `scope` are alike and apart in both modules. A
/// new name can capture a special register, and the loss of an old one can uncover another.
fn keeps_meanings<'m>(module: &'m Module<'m>, renamed: &'m Module<'m>, scope: Span) -> bool {
    let items = module.items_before(scope.start)..module.items_before(scope.end);
    let uses = |module| uses(module, items.clone());
    let (mut forward, mut backward) = (HashMap::default(), HashMap::default());
    renamed.item_count() == module.item_count()
        && uses(module).count() == uses(renamed).count()
        && uses(module).zip(uses(renamed)).all(|(was, now)| {
            was.declaration().is_some() == now.declaration().is_some()
                && *forward.entry(was).or_insert(now) == now
                && *backward.entry(now).or_insert(was) == was
        })
}

/// What each label and each use of a name means, with the labels of ranges spelled out.
fn uses<'m>(module: &'m Module<'m>, items: Range<u32>) -> impl Iterator<Item = Referent<'m>> {
    module.items(items).flat_map(|item| {
        let listed = (item.kind() == Kind::BranchTargets)
            .then(|| Directive::from_item(item).branch_targets());
        let labels = listed
            .into_iter()
            .flatten()
            .map(|label| Referent::Declared(Declaration::Label(label)));
        let named = item
            .mentions()
            .iter()
            .filter(move |it| it.role.is_some() || item.kind() == Kind::Label);
        named.map(move |&it| item.name(it).referent()).chain(labels)
    })
}

/// Asks the grammar. Special registers and reserved words are refused too.
fn is_name(name: &str) -> bool {
    let module = Module::parse(format!("mov {name};"));
    let operand = module
        .instructions()
        .next()
        .and_then(|mov| mov.syntax().child(Field::Operand));
    operand.is_some_and(|node| {
        node.text() == name && matches!(node.kind(), Kind::Identifier | Kind::Register)
    }) && !matches!(name, "function_name" | "inlined_at")
}

fn is_in_label_range(label: Label<'_>) -> bool {
    let (module, scope) = (label.item().module, Declaration::Label(label).scope_span());
    let items = module.items(module.items_before(scope.start)..module.items_before(scope.end));
    items
        .filter(|item| item.kind() == Kind::BranchTargets)
        .any(|item| {
            let mut ranges = item.node().children_of(Kind::LabelRange);
            ranges.any(|range| Directive::from_item(item).labels_of(range).contains(&label))
        })
}
