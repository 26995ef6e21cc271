//! Changing what a search found, and nothing else.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
//! use ptx_tree::rewrite::{ModifierChange, Rewrite};
//! use ptx_tree::{Module, find::Search};
//!
//! let module = Module::parse("ld.global.ca.f32 %f1, [%rd1]; // x\nld.shared.f32 %f2, [%r1];");
//! let changes: [ModifierChange; 1] = [".ca=.cg".parse()?];
//! let mut rewrite = Rewrite::new(&module);
//! for found in Search::new("ld.global".parse()?).matches(&module) {
//!     rewrite.change_modifiers(found.instruction, &changes);
//! }
//! assert!(rewrite.finish()?.text().starts_with("ld.global.cg.f32 %f1, [%rd1]; // x\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod modifiers;
mod patch;
mod template;
mod verify;

pub use modifiers::ModifierChange;
pub use patch::unified_diff;
pub use template::Replacement;

use ptx_tree_records::{EditError, Edits, Module, Source, Span};
use ptx_tree_syntax::{MAX_TEXT_BYTES, Piece};

/// What is wrong with a [`Replacement`] or a [`ModifierChange`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

/// Why a [`Rewrite`] was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Refusal {
    /// The place in the original text.
    pub offset: u32,
    /// What is wrong there.
    pub message: String,
}

/// The edits to one module, gathered from matches.
#[derive(Clone)]
pub struct Rewrite<'m> {
    module: &'m Module<'m>,
    has_crlf: bool,
    edits: Vec<Edit>,
}

#[derive(Clone)]
struct Edit {
    span: Span,
    pieces: Vec<Piece>,
}

/// A module's new text, which has no error that the old one lacked.
#[derive(Clone)]
pub struct Rewritten {
    text: String,
    old_length: usize,
    edits: Vec<Edit>,
}

impl<'m> Rewrite<'m> {
    /// No edits yet.
    pub fn new(module: &'m Module<'m>) -> Self {
        let first_line = module.text().split_inclusive('\n').next();
        Self {
            module,
            has_crlf: first_line.is_some_and(|line| line.ends_with("\r\n")),
            edits: Vec::new(),
        }
    }

    /// The user's own words, with the module's line ends.
    fn literal(&self, text: &str) -> Piece {
        Piece::New(match self.has_crlf && text.contains('\n') {
            true => text.replace("\r\n", "\n").replace('\n', "\r\n"),
            false => text.into(),
        })
    }

    /// Makes the edits. The same edit from several matches is made once.
    ///
    /// # Errors
    /// If edits overlap, or `check` finds an error in the result that the module did not have.
    pub fn finish(mut self) -> Result<Rewritten, Refusal> {
        let old = self.module.text();
        let size = self.edits.iter().map(|edit| edit.length(old));
        if size.fold(old.len(), usize::saturating_add) > MAX_TEXT_BYTES {
            let message = format!(
                "the result would pass the limit of {} GiB",
                MAX_TEXT_BYTES >> 30
            );
            return Err(Refusal { offset: 0, message });
        }
        self.edits.sort_by_key(|edit| edit.span);
        self.edits
            .dedup_by(|a, b| a.span == b.span && a.text(old) == b.text(old));
        let mut edits = Edits::new(self.module);
        for edit in &self.edits {
            edits.replace(edit.span, edit.text(old));
        }
        let text = edits.apply().map_err(|error| overlap(error, old))?;
        if text != old {
            verify::adds_no_error(self.module, &text, &self.edits)?;
        }
        Ok(Rewritten {
            text,
            old_length: old.len(),
            edits: self.edits,
        })
    }
}

fn overlap(error: EditError, text: &str) -> Refusal {
    let (offset, message) = match error {
        EditError::Overlap(first, second) if first == second => (
            second.start,
            "two edits overlap: they replace the same text differently".into(),
        ),
        EditError::Overlap(first, second) => {
            let position = ptx_tree_records::Locator::new(text).position(first.start);
            (
                second.start,
                format!("this edit overlaps the one at {position}"),
            )
        }
        _ => (0, error.to_string()),
    };
    Refusal { offset, message }
}

impl Edit {
    fn length(&self, old: &str) -> usize {
        self.pieces.iter().map(|piece| piece.text(old).len()).sum()
    }

    fn text(&self, old: &str) -> String {
        self.pieces.iter().map(|piece| piece.text(old)).collect()
    }
}

impl Rewritten {
    /// The whole module.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The whole module as `source`, which it was parsed from, was saved: in its encoding, with its
    /// byte order mark and any stray bytes.
    pub fn bytes(&self, source: &Source<'_>) -> Vec<u8> {
        let (mut pieces, mut kept) = (Vec::new(), 0);
        for edit in &self.edits {
            pieces.push(Piece::Kept((kept..edit.span.start as usize).into()));
            pieces.extend(edit.pieces.iter().cloned());
            kept = edit.span.end as usize;
        }
        pieces.push(Piece::Kept((kept..self.old_length).into()));
        source.assemble(&pieces)
    }
}
