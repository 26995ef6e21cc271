//! What an open file holds.

use super::module::ModuleFile;
use super::{Files, Pending};
use crate::{Completions, Document, Hover, Lines, Signatures};
use ptx_tree_check::Finding;
use ptx_tree_records::Span;

/// The work of finding one text's mistakes, for any thread to do.
pub(super) type Judge = Box<dyn FnOnce() -> Vec<Finding> + Send>;

/// A text that has PTX in it. Offsets and spans are those of the whole text.
pub(super) trait Content {
    fn lines(&self) -> &Lines;

    fn edit(&mut self, span: Span, text: &str);

    /// How to judge the present text, which is at `uri` among `files`.
    fn judge(&mut self, uri: &str, files: &mut dyn Files) -> Result<Judge, Pending>;

    fn hover(&mut self, offset: u32) -> Option<Hover>;

    fn completions(&mut self, offset: u32) -> Option<Completions>;

    fn signatures(&mut self, offset: u32) -> Option<Signatures>;

    /// The text as a module. Where it is none, all other requests are answered with null.
    fn module(&mut self) -> Option<&mut Document>;
}

#[cfg_attr(not(feature = "hosts"), expect(unused_variables))]
pub(super) fn open(uri: &str, language: &str, text: &str) -> Box<dyn Content> {
    #[cfg(feature = "hosts")]
    if let Some(source) = super::host::HostSource::open(uri, language, text) {
        return Box::new(source);
    }
    Box::new(ModuleFile::new(text))
}
