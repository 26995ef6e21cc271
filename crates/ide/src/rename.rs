//! Renaming.

use super::Reach;
use super::occurrence::{Word, words_like};
use ptx_tree_check::Fix;
use ptx_tree_records::split_index;
use ptx_tree_records::{Declaration, Module, Span};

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
    let range = match declaration {
        Declaration::Variable(variable) => variable.count().map(|_| variable),
        _ => None,
    };
    let renames_stem = range.is_some() && word.member_of(declaration).is_none();
    if !is_name(new_name) || (renames_stem && split_index(new_name).1.is_some()) {
        return Err(RenameError::InvalidName(new_name.into()));
    }
    let old_name = declaration.name();
    if matches!(declaration, Declaration::Label(_)) && is_in_label_range(module, old_name.as_str())
    {
        return Err(RenameError::InLabelRange(old_name.as_str().into()));
    }

    let mut edits = Vec::new();
    for other in words_like(word, Reach::Module) {
        let span = other.node.span();
        let index = if renames_stem {
            &other.node.text()[old_name.as_str().len()..]
        } else {
            ""
        };
        let replacement = format!("{new_name}{index}");
        let scope = module.scope_at(span.start).with_later_declarations();
        let clashes = |name: &str| {
            scope
                .resolve(name)
                .is_some_and(|found| found != declaration || !renames_stem)
        };
        if replacement != other.node.text()
            && (clashes(&replacement) || (renames_stem && clashes(&format!("{new_name}0"))))
        {
            return Err(RenameError::InUse(replacement));
        }
        edits.push(
            match range.filter(|_| !renames_stem && span == old_name.span()) {
                Some(range) => Fix {
                    span: Span::at(range.span().end),
                    replacement: format!(", {new_name}"),
                },
                None => Fix { span, replacement },
            },
        );
    }
    Ok(if word.node.text() == new_name {
        Vec::new()
    } else {
        edits
    })
}

/// Asks the grammar. Special registers and reserved words are refused too.
fn is_name(name: &str) -> bool {
    use ptx_tree_syntax::{Field, Kind};
    let module = Module::parse(format!("mov {name};"));
    let operand = module
        .instructions()
        .next()
        .and_then(|mov| mov.syntax().child(Field::Operand));
    operand.is_some_and(|node| {
        node.text() == name && matches!(node.kind(), Kind::Identifier | Kind::Register)
    }) && !matches!(name, "function_name" | "inlined_at")
}

fn is_in_label_range(module: &Module<'_>, label: &str) -> bool {
    let (stem, Some(index)) = split_index(label) else {
        return false;
    };
    module.declarations().any(|declaration| {
        let Declaration::Directive(directive) = declaration else {
            return false;
        };
        let ptx_tree_records::DirectiveKind::BranchTargets(_, targets) = directive.kind() else {
            return false;
        };
        targets.iter().any(|(name, count)| {
            name.as_str() == stem && count.is_some_and(|count| u64::from(index) < count)
        })
    })
}
