//! The text of a parsed record, for copying.

use crate::{Error, Result, names};
use ptx_tree_records::{Module, Span, Statement};

/// A damaged record prints as if what is missing had never been there.
pub(crate) fn ensure_whole(module: &Module<'_>, span: Span) -> Result<()> {
    let errors = module.errors();
    let first = errors.partition_point(|error| error.span.end <= span.start);
    match errors.get(first) {
        Some(error) if error.span.start <= span.end => Err(Error::Damaged(span)),
        _ => Ok(()),
    }
}

/// A statement's text; none for a comment.
pub(crate) fn text(statement: Statement<'_>) -> Result<Option<String>> {
    let item = match statement {
        Statement::Trivia(_) => return Ok(None),
        Statement::Unparsed(node) => return Err(Error::Damaged(node.span())),
        Statement::Block(_) => {
            return Err(Error::Misplaced("a block belongs in a function".to_owned()));
        }
        Statement::Function(_) => {
            return Err(Error::Misplaced(
                "a function cannot stand in another".to_owned(),
            ));
        }
        Statement::Instruction(it) => it.item(),
        Statement::Label(it) => it.item(),
        Statement::Variables(it) => it.item(),
        Statement::Section(it) => it.item(),
        Statement::Directive(it) => it.item(),
    };
    ensure_whole(item.module, statement.span())?;
    let text = statement.to_string();
    match text.contains(names::FRESH) {
        true => Err(Error::Damaged(statement.span())),
        false => Ok(Some(text)),
    }
}
