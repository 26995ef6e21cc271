//! A text that is being edited.

use super::completion::{self, Completions};
use super::hover::{self, Hover};
use super::occurrence::Word;
use ptx_tree_check::{self as check, Finding};
use ptx_tree_records::{Declaration, Module, Parser, Span, Statement};
use ropey::Rope;
use std::sync::{Arc, OnceLock};

/// Converts between byte offsets and the places that editors use: lines and UTF-16 columns,
/// both counted from 0.
#[derive(Clone, Debug)]
pub struct Lines(Rope);

impl Lines {
    /// The line and column of `offset`.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let rope = &self.0;
        let character = rope.byte_to_char((offset as usize).min(rope.len_bytes()));
        let line = rope.char_to_line(character);
        let column =
            rope.char_to_utf16_cu(character) - rope.char_to_utf16_cu(rope.line_to_char(line));
        (line as u32, column as u32)
    }

    /// The offset of a place. One past the end of its line or of the text is that end.
    pub fn offset(&self, line: u32, column: u32) -> u32 {
        let Some(text) = self.0.get_line(line as usize) else {
            return self.0.len_bytes() as u32;
        };
        let ending = text
            .bytes_at(text.len_bytes())
            .reversed()
            .take_while(|byte| b"\r\n".contains(byte))
            .count();
        let character = text.utf16_cu_to_char((column as usize).min(text.len_utf16_cu() - ending));
        (self.0.line_to_byte(line as usize) + text.char_to_byte(character)) as u32
    }
}

/// One state of a [`Document`], wholly parsed. Another thread can work on it.
pub struct Snapshot {
    /// The records.
    pub module: Module<'static>,
    /// The lines of that text.
    pub lines: Lines,
    findings: OnceLock<Vec<Finding>>,
}

impl Snapshot {
    /// What the checker finds.
    pub fn findings(&self) -> &[Finding] {
        self.findings
            .get_or_init(|| check::check(&self.module, &check::Options::default()))
    }
}

/// A text that takes edits. Questions about one place parse only the functions that changed
/// since the last [`Document::snapshot`].
pub struct Document {
    lines: Lines,
    parser: Parser,
    snapshot: Arc<Snapshot>,
    /// How many bytes at the start and at the end are still the snapshot's, once it is stale.
    unchanged: Option<(u32, u32)>,
}

impl Document {
    /// Parses `text`.
    pub fn new(text: String) -> Self {
        let (lines, mut parser) = (Lines(Rope::from_str(&text)), Parser::new());
        let snapshot = Snapshot {
            module: parser.parse(text),
            lines: lines.clone(),
            findings: OnceLock::new(),
        };
        Self {
            lines,
            parser,
            snapshot: Arc::new(snapshot),
            unchanged: None,
        }
    }

    /// The lines of the present text.
    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    /// Puts `text` in place of `span`, which is cut to fit the document.
    pub fn edit(&mut self, span: Span, text: &str) {
        let rope = &mut self.lines.0;
        let length = rope.len_bytes();
        let start = rope.byte_to_char((span.start as usize).min(length));
        let end = rope
            .byte_to_char((span.end as usize).min(length))
            .max(start);
        let (before, after) = (
            rope.char_to_byte(start) as u32,
            (length - rope.char_to_byte(end)) as u32,
        );
        rope.remove(start..end);
        rope.insert(start, text);
        let (prefix, suffix) = self.unchanged.unwrap_or((before, after));
        self.unchanged = Some((prefix.min(before), suffix.min(after)));
    }

    /// The present text, wholly parsed.
    pub fn snapshot(&mut self) -> Arc<Snapshot> {
        if self.unchanged.take().is_some() {
            let module = self.parser.parse(String::from(&self.lines.0));
            self.snapshot = Arc::new(Snapshot {
                module,
                lines: self.lines.clone(),
                findings: OnceLock::new(),
            });
        }
        Arc::clone(&self.snapshot)
    }

    /// What to show for the word at `offset`.
    pub fn hover(&mut self, offset: u32) -> Option<Hover> {
        self.focus(offset, |focus| {
            let word = Word::at(focus.module, offset - focus.origin)?;
            let declaration = focus.resolve(word).map(|(declaration, _)| declaration);
            Some(Hover {
                span: focus.outward(word.node.span()),
                markdown: hover::describe(word, declaration)?,
            })
        })
    }

    /// Where the name at `offset` is declared.
    pub fn definition(&mut self, offset: u32) -> Option<Span> {
        self.focus(offset, |focus| {
            Some(
                focus
                    .resolve(Word::at(focus.module, offset - focus.origin)?)?
                    .1,
            )
        })
    }

    /// What could be typed at `offset`.
    pub fn completions(&mut self, offset: u32) -> Completions {
        self.focus(offset, |focus| {
            let local = focus.module.scope_at(offset - focus.origin).declarations();
            let outer = focus.outer.iter().flat_map(|outer| {
                outer
                    .module
                    .scope()
                    .declarations()
                    .filter(|d| outer.place(*d).is_some())
            });
            let found = completion::at(
                focus.module.text(),
                offset - focus.origin,
                local.chain(outer),
            );
            Completions {
                span: focus.outward(found.span),
                ..found
            }
        })
    }

    fn focus<T>(&mut self, offset: u32, ask: impl FnOnce(&Focus<'_>) -> T) -> T {
        let (old, length) = (&self.snapshot.module, self.lines.0.len_bytes() as u32);
        let Some((prefix, suffix)) = self.unchanged else {
            return ask(&Focus {
                module: old,
                origin: 0,
                outer: None,
            });
        };
        let old_length = old.text().len() as u32;
        let (first, last) = (
            prefix.min(offset),
            old_length - suffix.min(length.saturating_sub(offset)),
        );
        let bodies = old
            .statements()
            .filter(|s| matches!(s, Statement::Function(f) if f.body().is_some()));
        let ends = bodies.map(|function| function.span().end);
        let start = ends
            .clone()
            .take_while(|&end| end < first)
            .last()
            .unwrap_or(0);
        let old_end = ends.clone().find(|&end| end > last).unwrap_or(old_length);
        let end = length - (old_length - old_end);
        let module = self.parser.parse(String::from(
            self.lines.0.byte_slice(start as usize..end as usize),
        ));
        let outer = Outer {
            module: old,
            replaced: Span {
                start,
                end: old_end,
            },
            new_end: end,
        };
        ask(&Focus {
            module: &module,
            origin: start,
            outer: Some(outer),
        })
    }
}

/// The part of the text that a question needs, freshly parsed.
struct Focus<'a> {
    module: &'a Module<'a>,
    origin: u32,
    outer: Option<Outer<'a>>,
}

/// The last snapshot, which is still right outside the focus.
struct Outer<'a> {
    module: &'a Module<'a>,
    replaced: Span,
    new_end: u32,
}

impl<'a> Focus<'a> {
    fn outward(&self, span: Span) -> Span {
        Span {
            start: self.origin + span.start,
            end: self.origin + span.end,
        }
    }

    /// The word's declaration, and where its name stands in the present text.
    fn resolve(&self, word: Word<'a>) -> Option<(Declaration<'a>, Span)> {
        let near = word
            .declaration()
            .map(|found| (found, self.outward(found.name().span())));
        let far = || {
            let outer = self.outer.as_ref()?;
            let found = outer.module.scope().resolve(word.name()?)?;
            Some((found, outer.place(found)?))
        };
        match near {
            Some((Declaration::Function(prototype), _)) if prototype.body().is_none() => {
                far().or(near)
            }
            _ => near.or_else(far),
        }
    }
}

impl Outer<'_> {
    /// Where the declared name stands now, unless the focus replaced it.
    fn place(&self, declaration: Declaration<'_>) -> Option<Span> {
        let span = declaration.name().span();
        let moved = |offset| offset - self.replaced.end + self.new_end;
        if span.start >= self.replaced.end {
            return Some(Span {
                start: moved(span.start),
                end: moved(span.end),
            });
        }
        (span.end <= self.replaced.start).then_some(span)
    }
}
