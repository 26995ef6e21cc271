//! Turns syntax errors into findings, and the text into one that parses.
//!
//! Tree-sitter says that a place is damaged, but seldom why, and what it recovers around the place
//! may be wrong. So each damaged statement is cut out and given small repairs until the grammar
//! takes it. The repair names the mistake, and the other checks run on the mended text.

mod braces;
mod cut;
mod lexer;
mod repair;
mod slips;
mod words;

use super::{Code, Finding, Fix, undeclared};
use braces::{Braces, Event};
use cut::{Class, Statement};
use foldhash::HashSet;
use ptx_tree_records::{Module, Span};
use ptx_tree_syntax::{Field, Kind, Node, SyntaxErrorKind};
use repair::Grammar;

/// Past this many, the text is not PTX or has one fault throughout.
const MOST_SYNTAX_ERRORS: usize = 100;
/// A syntax error this near another on its line is taken for the same.
const ECHO_BYTES: usize = 40;

pub(super) struct Mended<'a> {
    text: &'a str,
    findings: Vec<Finding>,
    edits: Vec<Fix>,
    /// Statements whose repair is a guess, and so are not judged further.
    guessed: Vec<Span>,
    /// The words of those, any of which may have been meant as a new name.
    doubtful: HashSet<&'a str>,
    /// Whether the whole text was read.
    is_complete: bool,
}

pub(super) fn mend<'a>(module: &'a Module<'a>) -> Mended<'a> {
    let text = module.text();
    let mut mended = Mended {
        text,
        findings: Vec::new(),
        edits: Vec::new(),
        guessed: Vec::new(),
        doubtful: HashSet::default(),
        is_complete: false,
    };
    let mut errors = module.errors().iter();
    match errors.find(|it| {
        matches!(
            it.kind,
            SyntaxErrorKind::TooDeep | SyntaxErrorKind::TooLarge
        )
    }) {
        Some(limit) => {
            mended
                .findings
                .push(Finding::new(Code::Limit, limit.span, limit.to_string()))
        }
        None => mended.read(module),
    }
    mended
}

impl<'a> Mended<'a> {
    fn read(&mut self, module: &'a Module<'a>) {
        let mut grammar = Grammar::new(self.text);
        let mut braces = Braces::default();
        let (mut at, mut item) = (0, 0);
        while let Some(first) = lexer::next(self.text, at) {
            if self.findings.len() >= MOST_SYNTAX_ERRORS {
                let message = format!(
                    "more than {MOST_SYNTAX_ERRORS} syntax errors; the rest was not checked"
                );
                return self
                    .findings
                    .push(Finding::new(Code::Limit, first.span, message));
            }
            while item < module.item_count() && module.item(item).start() < first.span.start {
                item += 1;
            }
            let parsed = (item < module.item_count()
                && module.item(item).start() == first.span.start)
                .then(|| module.item(item));
            let (event, end) = match (first.text, parsed.and_then(trusted)) {
                ("{", _) => (Event::Open, first.span.end),
                ("}", _) => (Event::Close, first.span.end),
                (_, Some(trusted)) => trusted,
                _ => {
                    let statement = cut::statement(self.text, first);
                    if !self.mend_statement(&statement, &mut grammar, &mut braces) {
                        return;
                    }
                    (statement.event(), statement.span().end)
                }
            };
            braces.push(
                event,
                Span {
                    start: first.span.start,
                    end,
                },
            );
            at = end;
        }
        for (finding, edit) in braces.balance(self.text) {
            self.findings.push(finding);
            self.edits.push(edit);
        }
        self.is_complete = true;
    }

    /// False if nothing after the statement can be read.
    fn mend_statement(
        &mut self,
        statement: &Statement<'a>,
        grammar: &mut Grammar,
        braces: &mut Braces,
    ) -> bool {
        let span = statement.span();
        if statement.lacks_body() {
            let end = Span::at(span.end);
            let mut finding =
                Finding::new(Code::Syntax, end, "missing `{` before the function's body");
            self.edits.extend(finding.fix(end, " {").fix.clone());
            self.findings.push(finding);
            braces.open_after_next();
        }
        if grammar.takes(statement, &[]) {
            return true;
        }
        let diagnosis =
            slips::find(statement, grammar).unwrap_or_else(|| repair::diagnose(statement, grammar));
        self.findings.extend(diagnosis.findings);
        if !diagnosis.is_certain {
            self.guessed.push(span);
            self.doubtful.extend(statement.declared_words());
        }
        match diagnosis.edits {
            Some(edits) => self.edits.extend(edits),
            None => {
                // A body still needs a header.
                let has_body =
                    statement.class == Class::Header && statement.event() != Event::Declaration;
                let replacement = match statement.first().text {
                    _ if !has_body => String::new(),
                    ".section" => ".section .unread".to_owned(),
                    _ => format!(".entry $unread${}", span.start),
                };
                self.edits.push(Fix { span, replacement });
            }
        }
        statement
            .tokens
            .iter()
            .all(|token| token.kind != lexer::Kind::OpenComment)
    }

    /// The syntax errors, and what `judge` finds in the mended text.
    pub fn findings_with(
        mut self,
        judge: impl FnOnce(&Module<'_>) -> Vec<Finding>,
    ) -> Vec<Finding> {
        self.drop_echoes();
        if self.is_complete {
            self.edits.sort_by_key(|edit| edit.span);
            let text = repair::apply(self.text, Span::from(0..self.text.len()), &self.edits);
            let module = Module::parse(text);
            let mut found = match module.errors().first() {
                None => judge(&module),
                Some(error) => vec![Finding::new(Code::Syntax, error.span, error.to_string())],
            };
            let origins = Origins::of(&self.edits);
            for finding in &mut found {
                origins.restore(&mut finding.span);
                finding
                    .fix
                    .iter_mut()
                    .for_each(|fix| origins.restore(&mut fix.span));
                finding
                    .related
                    .iter_mut()
                    .for_each(|related| origins.restore(&mut related.span));
            }
            // Nor is what goes wrong through a guessed declaration reported.
            found.retain(|finding| {
                let related = finding.related.iter().map(|related| related.span);
                !related
                    .chain([finding.span])
                    .any(|span| self.is_guessed(span))
            });
            if !self.doubtful.is_empty() {
                found.retain(|finding| finding.code != Code::Header || !self.lost_header());
                undeclared::excuse(&self.doubtful, self.text, &mut found);
            }
            self.findings.extend(found);
        }
        self.findings.sort_by_key(|finding| finding.span.start);
        self.findings
    }

    fn is_guessed(&self, place: Span) -> bool {
        let index = self.guessed.partition_point(|span| span.end < place.start);
        self.guessed
            .get(index)
            .is_some_and(|span| span.start <= place.start)
    }

    /// A stray `;` or brace cuts a statement in two, and both halves are then at fault.
    fn drop_echoes(&mut self) {
        self.findings.sort_by_key(|finding| finding.span.start);
        self.findings.dedup_by(|later, earlier| {
            let between = &self.text[earlier.span.start as usize..later.span.start as usize];
            later.code != Code::Limit && between.len() < ECHO_BYTES && !between.contains('\n')
        });
    }

    fn lost_header(&self) -> bool {
        ["version", "target"]
            .iter()
            .any(|word| self.doubtful.contains(word))
    }
}

/// What a statement that the grammar has read is, and where it ends; for a header, before its
/// body. Nothing if damage may have changed how it was read.
fn trusted(item: ptx_tree_records::Item<'_>) -> Option<(Event, u32)> {
    let node = item.node();
    let parts = || node.children().filter(|part| part.field() != Field::Body);
    if !node.kind().is_statement() || (node.has_error() && parts().any(Node::has_error)) {
        return None;
    }
    if item.has_body() {
        return Some((
            Event::Header,
            parts()
                .filter(|it| !it.kind().is_trivia())
                .last()?
                .span()
                .end,
        ));
    }
    let (text, end) = (node.text(), node.span().end);
    let ends_its_line = || {
        let is_one_line = node.kind() == Kind::DataDirective || !text.contains('\n');
        is_one_line
            && lexer::next(node.source(), end)
                .is_none_or(|next| next.starts_line && next.text != ";")
    };
    let event = match node.kind() {
        Kind::Function if !text.ends_with(';') => return None,
        _ if words::is_for_bodies(lexer::next(node.source(), node.span().start)?.text) => {
            Event::Code
        }
        _ => Event::Declaration,
    };
    (text.ends_with([';', ':', '}']) || ends_its_line()).then_some((event, end))
}

/// Leads from the mended text back to the original.
struct Origins {
    /// For each edit: its span in the mended text, and in the original.
    edits: Vec<(Span, Span)>,
}

impl Origins {
    fn of(edits: &[Fix]) -> Self {
        let (mut mended_end, mut original_end) = (0, 0);
        let spans = edits.iter().map(|edit| {
            let start = mended_end + edit.span.start.saturating_sub(original_end);
            (mended_end, original_end) = (
                start + edit.replacement.len() as u32,
                edit.span.end.max(original_end),
            );
            (
                Span {
                    start,
                    end: mended_end,
                },
                edit.span,
            )
        });
        Self {
            edits: spans.collect(),
        }
    }

    fn restore(&self, span: &mut Span) {
        let origin = |offset: u32, edits_before: usize| match edits_before
            .checked_sub(1)
            .map(|it| self.edits[it])
        {
            Some((mended, original)) if offset < mended.end => original.start,
            Some((mended, original)) => original.end + (offset - mended.end),
            None => offset,
        };
        let start = origin(
            span.start,
            self.edits.partition_point(|(it, _)| it.start <= span.start),
        );
        let end = origin(
            span.end,
            self.edits.partition_point(|(it, _)| it.start < span.end),
        );
        *span = Span {
            start,
            end: end.max(start),
        };
    }
}
