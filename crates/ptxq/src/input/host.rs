//! Places in the file that the user sees, for PTX that was gathered from a file in another language.

use super::Input;
use ptx_tree::{Locator, Position, Span};

/// A file in another language, and the way back to it from the PTX that commands are given.
pub trait HostFile: Sync {
    fn text(&self) -> &str;

    /// Where a stretch of the PTX is written in [`HostFile::text`].
    fn span(&self, in_ptx: Span) -> Span;
}

impl Input<'_> {
    /// The text to quote lines from: the host file's, or else the module's own.
    pub fn shown_text(&self) -> &str {
        self.host.map_or(self.text(), HostFile::text)
    }

    /// Where a stretch of [`Input::text`] is in [`Input::shown_text`].
    pub fn shown_span(&self, span: Span) -> Span {
        self.host.map_or(span, |host| host.span(span))
    }

    /// Turns offsets in [`Input::text`] into the lines and columns to report.
    pub fn places(&self) -> Places<'_> {
        Places {
            input: self,
            locator: Locator::new(self.shown_text()),
        }
    }
}

/// As [`Locator`], through the map to a host file.
pub struct Places<'a> {
    input: &'a Input<'a>,
    locator: Locator<'a>,
}

impl Places<'_> {
    pub fn position(&mut self, offset: u32) -> Position {
        let (start, end) = (offset, offset);
        let shown = self.input.shown_span(Span { start, end });
        self.locator.position(shown.start)
    }
}
