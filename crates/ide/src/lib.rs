//! What an editor asks of a module, by byte offset, and the [`server`] that answers it in the
//! Language Server Protocol.

mod calls;
mod completion;
mod document;
mod facts;
mod formula;
mod hints;
mod hover;
#[cfg(feature = "hosts")]
mod inline;
mod lines;
mod markdown;
mod occurrence;
mod outline;
mod rename;
pub mod server;
mod signature;
mod sources;
mod tokens;
mod unfinished;

pub use calls::Calls;
pub use completion::{Completion, CompletionKind, Completions};
pub use document::{Document, Snapshot};
pub use hints::{Hint, HintKind, hints};
pub use hover::Hover;
pub use lines::Lines;
pub use occurrence::{Occurrence, Reach, occurrences};
pub use outline::{Fold, OutlineEntry, OutlineKind, folds, outline};
pub use rename::{RenameError, renamable, rename};
pub use signature::{Signature, Signatures};
pub use sources::{SourceLink, source_links};
pub use tokens::{TokenClass, classify};

use ptx_tree_records::{Item, Module, Span};

const EVERYTHING: Span = Span {
    start: 0,
    end: u32::MAX,
};

/// The items that start in `within`, and the one before, which may reach into it.
fn items_near<'m>(module: &'m Module<'m>, within: Span) -> impl Iterator<Item = Item<'m>> {
    let first = module.items_before(within.start).saturating_sub(1);
    module.items(first..module.items_before(within.end).max(first))
}
