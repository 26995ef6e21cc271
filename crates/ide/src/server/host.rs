//! An open CUDA, Python or Rust source. Outside its inline PTX, every answer is null.

use super::content::{Content, Judge};
use super::{Files, Pending};
use crate::inline::{self, InlinePlace};
use crate::{Completions, Document, EVERYTHING, Hover, Lines, Signatures};
use ptx_tree_check::Options;
use ptx_tree_hosts::{Assembly, Language};
use ptx_tree_records::{Parser, Span};

pub(super) struct HostSource {
    language: Language,
    lines: Lines,
}

impl HostSource {
    /// Nothing if neither its extension nor the editor's name for its language is a host's.
    pub fn open(uri: &str, language: &str, text: &str) -> Option<Self> {
        let named = match language {
            "cuda" | "cuda-cpp" | "cpp" | "c" => Some(Language::Cpp),
            "python" => Some(Language::Python),
            "rust" => Some(Language::Rust),
            _ => None,
        };
        let extension = uri.rsplit_once('.').map_or("", |(_, extension)| extension);
        Some(Self {
            language: Language::from_extension(extension)
                .or(named.filter(|_| extension != "ptx"))?,
            lines: Lines::new(text),
        })
    }

    fn ask<T>(
        &self,
        offset: u32,
        question: impl FnOnce(&mut InlinePlace<'_>) -> Option<T>,
    ) -> Option<T> {
        let source = self.lines.text(EVERYTHING);
        let assembly = Assembly::find(&source, self.language);
        question(&mut InlinePlace::at(&assembly, offset)?)
    }
}

impl Content for HostSource {
    fn lines(&self) -> &Lines {
        &self.lines
    }

    fn edit(&mut self, span: Span, text: &str) {
        self.lines.replace(span, text);
    }

    fn judge(&mut self, _uri: &str, _files: &mut dyn Files) -> Result<Judge, Pending> {
        let (lines, language) = (self.lines.clone(), self.language);
        Ok(Box::new(move || {
            let source = lines.text(EVERYTHING);
            let assembly = Assembly::find(&source, language);
            ptx_tree_check::inline::check(&assembly, &Options::default(), &mut Parser::new())
        }))
    }

    fn hover(&mut self, offset: u32) -> Option<Hover> {
        self.ask(offset, |place| place.hover())
    }

    fn completions(&mut self, offset: u32) -> Option<Completions> {
        inline::completions(&self.lines.text(EVERYTHING), self.language, offset)
    }

    fn signatures(&mut self, offset: u32) -> Option<Signatures> {
        self.ask(offset, |place| place.signatures())
    }

    fn module(&mut self) -> Option<&mut Document> {
        None
    }
}
