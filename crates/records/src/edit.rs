//! Changes to a module's text that leave every other byte alone.

use crate::{Module, Span};

/// Insertions, replacements and removals, all in terms of the spans of one module.
///
/// ```
/// # mod ptx_tree { pub use ptx_tree_records::*; }
/// use ptx_tree::{Edits, Module};
///
/// let module = Module::parse("  add.s32 %r1, %r2, 1; // next\n  ret;\n");
/// let [add, ret] = module.instructions().collect::<Vec<_>>()[..] else { panic!() };
/// let mut edits = Edits::new(&module);
/// edits.replace(add.operand("b").unwrap().span(), "2");
/// edits.insert_line_before(ret.span(), "bar.sync 0;");
/// assert_eq!(edits.apply()?, "  add.s32 %r1, %r2, 2; // next\n  bar.sync 0;\n  ret;\n");
/// # Ok::<(), ptx_tree::EditError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Edits<'m> {
    text: &'m str,
    edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
struct Edit {
    span: Span,
    side: Side,
    text: String,
}

/// The order of edits that start at one offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    AfterWhatEnds,
    BeforeWhatStarts,
    Instead,
}

/// Why [`Edits`] cannot be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The second edit changes or inserts into text that the first replaces.
    #[error("the edits of bytes {:?} and {:?} overlap", .0.range(), .1.range())]
    Overlap(Span, Span),
    /// The span is backwards, passes the end of the text or splits a character.
    #[error("bytes {:?} are not a piece of this module's text", .0.range())]
    BadSpan(Span),
}

impl<'m> Edits<'m> {
    /// No edits yet.
    pub fn new(module: &'m Module<'_>) -> Self {
        Self {
            text: module.text(),
            edits: Vec::new(),
        }
    }

    /// Puts `text` directly before `span`. Insertions at one place keep their order.
    pub fn insert_before(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.push(Span::at(span.start), Side::BeforeWhatStarts, text.into())
    }

    /// Puts `text` directly after `span`.
    pub fn insert_after(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.push(Span::at(span.end), Side::AfterWhatEnds, text.into())
    }

    /// Puts `line` before the statement at `span`, with that statement's indentation and line end.
    pub fn insert_line_before(&mut self, span: Span, line: &str) -> &mut Self {
        self.insert_before(span, line.to_owned() + &self.line_break(span))
    }

    /// Puts `line` after the statement at `span`, and after a `//` comment on its line.
    pub fn insert_line_after(&mut self, span: Span, line: &str) -> &mut Self {
        let rest = self.text.get(span.end as usize..).unwrap_or_default();
        let line_break = self.line_break(span);
        let next = rest.trim_start_matches([' ', '\t']);
        if next.is_empty() || next.starts_with(['\r', '\n']) || next.starts_with("//") {
            let length = rest.lines().next().map_or(0, str::len);
            self.insert_after(Span::at(span.end + length as u32), line_break + line)
        } else {
            // What follows must not end up in a comment that `line` ends with.
            self.insert_after(span, format!("{line_break}{line}{line_break}"))
        }
    }

    /// Puts `text` in place of `span`.
    pub fn replace(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.push(span, Side::Instead, text.into())
    }

    /// Removes `span`, and none of the space around it.
    pub fn remove(&mut self, span: Span) -> &mut Self {
        self.replace(span, "")
    }

    /// The new text. It is not parsed or checked.
    pub fn apply(&self) -> Result<String, EditError> {
        let mut edits: Vec<_> = self.edits.iter().collect();
        edits.sort_by_key(|edit| (edit.span.start, edit.side, edit.span.end));
        let added: usize = edits.iter().map(|edit| edit.text.len()).sum();
        let mut text = String::with_capacity(self.text.len() + added);
        let mut latest = Span::at(0);
        for edit in edits {
            if self.text.get(edit.span.range()).is_none() {
                return Err(EditError::BadSpan(edit.span));
            }
            if edit.span.start < latest.end {
                return Err(EditError::Overlap(latest, edit.span));
            }
            text.push_str(&self.text[latest.end as usize..edit.span.start as usize]);
            text.push_str(&edit.text);
            latest = edit.span;
        }
        text.push_str(&self.text[latest.end as usize..]);
        Ok(text)
    }

    fn push(&mut self, span: Span, side: Side, text: String) -> &mut Self {
        self.edits.push(Edit { span, side, text });
        self
    }

    /// The line end and the blanks that precede `span`; a plain line end if it starts no line.
    fn line_break(&self, span: Span) -> String {
        let before = self.text.get(..span.start as usize).unwrap_or_default();
        let (earlier, blanks) = before.split_at(before.trim_end_matches([' ', '\t']).len());
        match earlier.as_bytes() {
            [.., b'\r', b'\n'] => format!("\r\n{blanks}"),
            [] | [.., b'\n'] => format!("\n{blanks}"),
            _ => "\n".to_owned(),
        }
    }
}
