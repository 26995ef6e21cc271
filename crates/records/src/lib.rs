//! Typed records. Each is a small `Copy` view of a [`Module`], and reads its text on demand.

mod access;
mod by_shape;
mod constant;
mod data;
#[cfg(feature = "demangle")]
mod demangle;
mod directive;
mod display;
mod edit;
mod fact;
mod function;
mod globals;
mod initializer;
mod instruction;
mod item;
mod lazy;
mod location;
mod mention;
mod module;
mod name;
mod names;
mod operand;
mod scope;
#[cfg(feature = "demangle")]
mod select;
mod statement;
#[cfg(feature = "tags")]
mod tags;
#[cfg(feature = "typed")]
pub mod typed;
mod variable;
pub mod wire;

pub use access::MemoryAccess;
pub use by_shape::ByShape;
pub use constant::{Constant, ConstantError, ConstantErrorKind};
pub use data::{Data, Datum, Section};
pub use directive::{Directive, DirectiveKind, Header, Loc, SourceFile, SourcePosition};
pub use function::{Function, FunctionDirective, FunctionKind, Parameter, Signature};
pub use initializer::{Initializer, InitializerList};
pub use instruction::{Call, Guard, Instruction};
pub use location::Location;
pub use mention::Mention;
pub use name::{Declaration, Name, Referent, split_index};
pub use names::{NameId, Names};
pub use operand::{Address, Axis, Operand, OperandKind, Register, Special, Symbol};
pub use scope::Scope;
pub use statement::{Block, Label, Statement};
pub use variable::{Attribute, Linkage, Pointer, Variable, Variables};

#[cfg(feature = "demangle")]
pub use demangle::{demangle, short_name};
pub use display::indentation;
pub use edit::{EditError, Edits};
pub use fact::{FactKind, FactValue, OwnFact};
pub use globals::Global;
pub use item::Item;
#[doc(hidden)]
pub use lazy::Lazy;
pub use module::{Module, Parser};
pub use ptx_tree_syntax::{Locator, Position, Source, Span, line_at};
#[cfg(feature = "demangle")]
pub use select::{SelectError, Selector};
#[cfg(feature = "tags")]
pub use tags::{Tag, TagRole};
#[cfg(feature = "typed")]
pub use typed::Typed;

use ptx_tree_syntax::Node;

/// Gives a record that has a `syntax` method its span and text.
macro_rules! spanned {
    ($($record:ident),*) => {$(
        impl<'m> $record<'m> {
            /// Where it stands in the module's text.
            #[inline(always)]
            pub fn span(self) -> crate::Span {
                self.syntax().span()
            }

            /// Its text, as written.
            #[inline]
            pub fn text(self) -> &'m str {
                self.syntax().text()
            }
        }
    )*};
}

spanned!(
    Instruction,
    Operand,
    Function,
    FunctionDirective,
    Label,
    Directive,
    Section,
    Variable,
    Variables
);

/// The text between a string's quotes.
fn unquoted(string: Node<'_>) -> &str {
    string.text().trim_matches('"')
}
