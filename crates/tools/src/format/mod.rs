//! The canonical layout. Only the space between tokens changes.

mod page;
mod spacing;
mod statement;

pub use page::Indent;
pub(crate) use statement::Formatter;

use ptx_tree_records::Module;
use ptx_tree_syntax::SyntaxError;

/// The module's text in the canonical layout, or its first syntax error.
///
/// Comments, names and literals stay as written, and formatting again changes nothing.
///
/// ```
/// # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
/// let module = ptx_tree::Module::parse(".entry k(){ld .u32 %r1,[ a + 0x10 ];// why\n}");
/// assert_eq!(
///     ptx_tree::format(&module)?,
///     ".entry k()\n{\n    ld.u32 %r1, [a+0x10]; // why\n}\n"
/// );
/// # Ok::<(), ptx_tree_syntax::SyntaxError>(())
/// ```
pub fn format(module: &Module<'_>) -> Result<String, SyntaxError> {
    format_with(module, Indent::default())
}

/// As [`format()`], with an editor's own indentation.
pub fn format_with(module: &Module<'_>, indent: Indent) -> Result<String, SyntaxError> {
    if let Some(error) = module.errors().first() {
        return Err(*error);
    }
    let mut formatter = Formatter::faithful(module, indent);
    for item in module.all_items() {
        formatter.item(item);
    }
    Ok(formatter.finish())
}
