//! Explains syntax errors by repairing them.
//!
//! Tree-sitter says that a place is damaged, but seldom why, and what it recovers around the place
//! may be wrong. So each damaged statement is cut out and edited until the grammar takes it. The
//! edit names the mistake, and the other checks run on the repaired text.

mod braces;
mod diagnosis;
mod grammar;
mod mistakes;
mod pattern;
mod statement;
mod token;
mod trials;
mod words;

pub(crate) use grammar::Effort;

use crate::doubts::Doubts;
use crate::edited::Edited;
use crate::finding::{Code, Finding, Fix};
use braces::Braces;
use diagnosis::Diagnosis;
use grammar::Grammar;
use ptx_tree_records::{Item, Module, Span};
use ptx_tree_syntax::{Field, Kind, Node, SyntaxErrorKind, TokenKind};
use statement::{Class, Event, Statement, next_token};

/// Past this many, the text is not PTX or has one fault throughout.
const MOST_SYNTAX_ERRORS: usize = 100;

/// Where the text departs from the grammar.
pub(crate) struct Damage<'a> {
    text: &'a str,
    statements: Vec<Statement<'a>>,
    /// What is wrong beyond single statements: the braces, or else a limit.
    others: Vec<Diagnosis>,
    /// Whether the whole text was read.
    is_complete: bool,
    grammar: Grammar,
}

impl<'a> Damage<'a> {
    pub fn of(module: &'a Module<'a>, effort: Effort) -> Self {
        let mut damage = Self {
            text: module.text(),
            statements: Vec::new(),
            others: Vec::new(),
            is_complete: false,
            grammar: Grammar::new(effort),
        };
        let is_unread = |kind| matches!(kind, SyntaxErrorKind::TooDeep | SyntaxErrorKind::TooLarge);
        match module.errors().iter().find(|error| is_unread(error.kind)) {
            Some(limit) => damage.stop(limit.span, limit.to_string()),
            None => damage.read(module),
        }
        damage
    }

    fn stop(&mut self, span: Span, reason: String) {
        self.others
            .push(Finding::new(Code::Limit, span, reason).into());
    }

    fn stop_at_too_many(&mut self, span: Span) {
        self.stop(
            span,
            format!("more than {MOST_SYNTAX_ERRORS} syntax errors; the rest was not checked"),
        );
    }

    fn read(&mut self, module: &'a Module<'a>) {
        let mut braces = Braces::default();
        let mut at = 0;
        while let Some(first) = next_token(self.text, at) {
            if self.statements.len() >= MOST_SYNTAX_ERRORS {
                return self.stop_at_too_many(first.span);
            }
            let index = module.items_before(first.span.start);
            let item = (index < module.item_count()).then(|| module.item(index));
            let item = item.filter(|item| item.start() == first.span.start);
            let (event, end) = match (first.text, item.and_then(sound_statement)) {
                ("{", _) => (Event::Open, first.span.end),
                ("}", _) => (Event::Close, first.span.end),
                (_, Some(sound)) => sound,
                _ => {
                    let statement = Statement::cut(self.text, first);
                    let (found, last) =
                        ((statement.event(), statement.span().end), statement.last());
                    if !self.grammar.takes(&statement, &[]) {
                        self.statements.push(statement);
                    }
                    if last.kind == TokenKind::OpenComment {
                        return;
                    }
                    found
                }
            };
            braces.push(event, first.span.cover(Span::at(end)));
            at = end;
        }
        self.others = braces.balance(self.text);
        match self
            .others
            .get(MOST_SYNTAX_ERRORS)
            .map(|it| it.findings[0].span)
        {
            Some(span) => {
                self.others.truncate(MOST_SYNTAX_ERRORS);
                self.stop_at_too_many(span);
            }
            None => self.is_complete = true,
        }
    }

    /// The first error and the number of the others, which are not put into words.
    pub fn first(mut self) -> Option<(Finding, usize)> {
        let others = self.others.into_iter().flat_map(|it| it.findings);
        let mut found = Vec::from_iter(others.filter(|it| it.code != Code::Limit));
        let rest = (found.len() + self.statements.len()).checked_sub(1)?;
        if let Some(statement) = self.statements.first() {
            found.extend(trials::diagnose(statement, &mut self.grammar).findings);
        }
        Some((found.into_iter().min_by_key(|it| it.span.start)?, rest))
    }

    /// The syntax errors, and what `judge` finds in the repaired text.
    pub fn explain(mut self, judge: impl FnOnce(&Module<'_>) -> Vec<Finding>) -> Vec<Finding> {
        let (mut findings, mut edits) = (Vec::<Finding>::new(), Vec::new());
        // Statements whose repair is a guess, and so are not judged further.
        let (mut guessed, mut doubts) = (Vec::<Span>::new(), Doubts::default());
        for statement in &self.statements {
            let (span, diagnosis) = (
                statement.span(),
                trials::diagnose(statement, &mut self.grammar),
            );
            // A stray `;` or brace cuts a statement in two, and both parts are then at fault.
            let is_rest_of_line = guessed.last().is_some_and(|earlier| {
                !self.text[earlier.end as usize..span.start as usize].contains('\n')
            });
            if !is_rest_of_line {
                findings.extend(diagnosis.findings);
            }
            if diagnosis.is_guess {
                guessed.push(span);
                doubts.extend(statement.declared_words());
            }
            edits.extend(diagnosis.edits.unwrap_or_else(|| vec![removal(statement)]));
        }
        let has_guessed_blocks = !self.others.is_empty();
        for diagnosis in self.others {
            // A header in the wrong place also upsets the braces around it.
            for finding in diagnosis.findings {
                let is_told = |other: &Finding| {
                    let (a, b) = (other.span.start as usize, finding.span.start as usize);
                    !self.text[a.min(b)..a.max(b)].contains('\n')
                };
                if finding.code == Code::Limit || !findings.iter().any(is_told) {
                    findings.push(finding);
                }
            }
            edits.extend(diagnosis.edits.into_iter().flatten());
        }
        if self.is_complete {
            let repaired = Edited::new(self.text, Span::from(0..self.text.len()), &edits);
            let module = Module::parse(&repaired.text);
            let mut found = match module.errors().first() {
                None => judge(&module),
                Some(_) if !findings.is_empty() => Vec::new(),
                Some(error) => vec![Finding::new(Code::Syntax, error.span, error.to_string())],
            };
            found
                .iter_mut()
                .for_each(|it| it.move_places(|span| repaired.origin(span)));
            let is_guessed = |place: Span| {
                let later = &guessed[guessed.partition_point(|span| span.end < place.start)..];
                later.first().is_some_and(|span| span.start <= place.start)
            };
            // Nor is what goes wrong through a guessed declaration reported.
            found.retain(|it| {
                !is_guessed(it.span) && !it.related.iter().any(|it| is_guessed(it.span))
            });
            // Where the blocks are a guess, so is the scope of a name.
            found.retain(|it| {
                !has_guessed_blocks || it.code != Code::UndeclaredName || it.related.is_none()
            });
            doubts.excuse(self.text, &mut found);
            findings.extend(found);
        }
        findings.sort_by_key(|finding| finding.span.start);
        findings
    }
}

/// Takes out a statement that nothing repairs. A body still needs a header.
fn removal(statement: &Statement<'_>) -> Fix {
    let span = statement.span();
    let replacement = match statement.first().text {
        _ if statement.class != Class::Header || statement.event() == Event::Declaration => {
            String::new()
        }
        ".section" => ".section .unread".to_owned(),
        _ => format!(".entry $unread${}", span.start),
    };
    Fix { span, replacement }
}

/// What a statement that the grammar has read is, and where it ends; for a header, before its
/// body. Nothing if damage may have changed how it was read.
fn sound_statement(item: Item<'_>) -> Option<(Event, u32)> {
    let node = item.node();
    let parts = || node.children().filter(|part| part.field() != Field::Body);
    if !node.kind().is_statement() || (node.has_error() && parts().any(Node::has_error)) {
        return None;
    }
    if item.has_body() {
        let last = parts().filter(|it| !it.kind().is_trivia()).last()?;
        return Some((Event::Header, last.span().end));
    }
    let (text, end) = (node.text(), node.span().end);
    let next = next_token(node.source(), end);
    let is_whole = match text.ends_with([';', ':', '}']) {
        true => !next.is_some_and(statement::continues_line),
        false if node.kind() == Kind::Function => false,
        false => {
            (node.kind() == Kind::DataDirective || !text.contains('\n'))
                && next.is_none_or(|next| next.starts_line && next.text != ";")
        }
    };
    let first = next_token(node.source(), node.span().start)?;
    is_whole.then_some((Event::of_statement(first.text), end))
}
