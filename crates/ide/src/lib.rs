//! What an editor asks of a module, by byte offset. `ptxq lsp` is a thin layer over this.

mod completion;
mod document;
mod hover;
mod occurrence;
mod outline;
mod rename;
mod tokens;

pub use completion::{Completion, CompletionKind, Completions};
pub use document::{Document, Lines, Snapshot};
pub use hover::Hover;
pub use occurrence::{Occurrence, Reach, occurrences};
pub use outline::{Fold, OutlineEntry, OutlineKind, folds, outline};
pub use rename::{RenameError, renamable, rename};
pub use tokens::{TokenClass, classify};
