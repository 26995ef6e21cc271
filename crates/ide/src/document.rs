//! A text that is being edited.

use super::completion::{self, Completions};
use super::hover::{self, Hover};
use super::lines::Lines;
use super::occurrence::Word;
use super::signature::{self, Signatures};
use ptx_tree_check::{self as check, Finding};
use ptx_tree_records::{Declaration, Linkage, Module, Parser, Span, Statement};
use std::sync::{Arc, OnceLock};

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
        let (lines, mut parser) = (Lines::new(&text), Parser::new());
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
        let length = self.lines.len();
        let removed = self.lines.replace(span, text);
        let (before, after) = (removed.start, length - removed.end);
        let (prefix, suffix) = self.unchanged.unwrap_or((before, after));
        self.unchanged = Some((prefix.min(before), suffix.min(after)));
    }

    /// The present text, wholly parsed.
    pub fn snapshot(&mut self) -> Arc<Snapshot> {
        if self.unchanged.take().is_some() {
            // Damage spoils the shapes that are parsed with it, so a parser that knows some
            // already would recover otherwise than one that has just opened this text.
            self.parser = Parser::new();
            let module = self.parser.parse(self.lines.text(crate::EVERYTHING));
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
            if let Some(hover) = hover::keyword_at(focus.module, offset - focus.origin) {
                let span = focus.outward(hover.span);
                return Some(Hover { span, ..hover });
            }
            let word = Word::at(focus.module, offset - focus.origin)?;
            let declaration = focus.resolve(word).map(|(declaration, _)| declaration);
            Some(Hover {
                span: focus.outward(word.node.span()),
                markdown: hover::describe(word, declaration)?,
            })
        })
    }

    /// Whether the word at `offset` is an opcode or a modifier.
    pub(crate) fn is_mnemonic(&mut self, offset: u32) -> bool {
        self.focus(offset, |focus| {
            Word::at(focus.module, offset - focus.origin).is_some_and(hover::is_mnemonic)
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

    /// The name at `offset`, if it is declared here and defined in another module.
    pub fn external_name(&mut self, offset: u32) -> Option<String> {
        self.focus(offset, |focus| {
            let (declaration, _) = focus.resolve(Word::at(focus.module, offset - focus.origin)?)?;
            is_external(declaration).then(|| declaration.name().as_str().to_owned())
        })
    }

    /// The operands of the instruction that is being typed at `offset`.
    pub fn signatures(&mut self, offset: u32) -> Option<Signatures> {
        self.focus(offset, |focus| {
            let outer = |name: &str| focus.outer.as_ref()?.module.scope().resolve(name);
            signature::at(focus.module, offset - focus.origin, outer)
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
        let (old, length) = (&self.snapshot.module, self.lines.len());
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
        let module = self.parser.parse(self.lines.text(Span { start, end }));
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

pub(crate) fn is_external(declaration: Declaration<'_>) -> bool {
    match declaration {
        Declaration::Function(function) => function.linkage() == Some(Linkage::Extern),
        Declaration::Variable(variable) => variable.is_extern(),
        _ => false,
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
