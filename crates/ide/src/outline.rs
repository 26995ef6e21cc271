//! The symbols and the foldable parts of a module.

use ptx_tree_records::{Module, Span, Statement, demangle};
use ptx_tree_syntax::{Field, Kind, Node};

/// One symbol of the outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineEntry<'m> {
    /// Its name as written.
    pub name: &'m str,
    /// Its name in the source language, if it is mangled.
    pub demangled: Option<String>,
    /// What it is.
    pub kind: OutlineKind,
    /// The whole of it.
    pub span: Span,
    /// Its name.
    pub name_span: Span,
    /// A function's variables other than registers, and its labels.
    pub children: Vec<OutlineEntry<'m>>,
}

/// The kinds of [`OutlineEntry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutlineKind {
    /// A kernel or function.
    Function,
    /// A variable.
    Variable,
    /// A label.
    Label,
    /// A debug section.
    Section,
}

/// The module's functions, variables and sections.
pub fn outline<'m>(module: &'m Module<'_>) -> Vec<OutlineEntry<'m>> {
    module
        .statements()
        .flat_map(|statement| entries(statement, true))
        .collect()
}

fn entries(statement: Statement<'_>, with_children: bool) -> Vec<OutlineEntry<'_>> {
    fn entry(node: Node<'_>, kind: OutlineKind) -> Option<OutlineEntry<'_>> {
        let name = node.child(Field::Name).filter(|name| !name.is_missing())?;
        let (name, name_span) = (name.text(), name.span());
        Some(OutlineEntry {
            name,
            demangled: demangle(name),
            kind,
            span: node.span(),
            name_span,
            children: Vec::new(),
        })
    }
    match statement {
        Statement::Function(function) => {
            let body = function
                .body()
                .filter(|_| with_children)
                .into_iter()
                .flat_map(|body| body.all_statements());
            let children = body
                .flat_map(|statement| entries(statement, false))
                .collect();
            Vec::from_iter(
                entry(function.syntax(), OutlineKind::Function)
                    .map(|entry| OutlineEntry { children, ..entry }),
            )
        }
        Statement::Variables(variables) => {
            use ptx_isa_table::StateSpace::{Param, Reg};
            let in_memory = variables
                .iter()
                .filter(|variable| !matches!(variable.space(), Some(Reg | Param)));
            in_memory
                .filter_map(|variable| entry(variable.syntax(), OutlineKind::Variable))
                .collect()
        }
        Statement::Label(label) => Vec::from_iter(entry(label.syntax(), OutlineKind::Label)),
        Statement::Section(section) => {
            Vec::from_iter(entry(section.syntax(), OutlineKind::Section))
        }
        _ => Vec::new(),
    }
}

/// Text that an editor may fold, if it spans lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    /// The text.
    pub span: Span,
    /// Whether it is comments.
    pub is_comment: bool,
}

/// Functions, blocks, sections, statements of several lines, and runs of comment lines.
pub fn folds(module: &Module<'_>) -> Vec<Fold> {
    let text = module.text();
    let mut folds: Vec<Fold> = Vec::new();
    let mut previous_end = 0;
    for statement in module.all_statements() {
        let (span, is_comment) = (statement.span(), statement.syntax().kind() == Kind::Comment);
        let gap = text
            .get(previous_end as usize..span.start as usize)
            .unwrap_or_default();
        let follows_directly = gap.trim().is_empty() && gap.matches('\n').count() == 1;
        match folds.last_mut() {
            Some(run)
                if is_comment
                    && run.is_comment
                    && run.span.end == previous_end
                    && follows_directly =>
            {
                run.span.end = span.end
            }
            _ if is_comment && (previous_end == 0 || gap.contains('\n')) => {
                folds.push(Fold { span, is_comment })
            }
            _ if text[span.range()].contains('\n') => folds.push(Fold { span, is_comment }),
            _ => {}
        }
        previous_end = span.end;
    }
    folds.retain(|fold| text[fold.span.range()].contains('\n'));
    folds
}
