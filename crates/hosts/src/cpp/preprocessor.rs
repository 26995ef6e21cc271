//! A file's `#if` branches and macros.

use super::lexer::{Kind, Lexer, Token};
use crate::Language;
use crate::allowance::Allowance;
use crate::literal::{self, Joined};
use crate::statement::{Guard, GuardId};
use foldhash::HashMap;
use ptx_tree_syntax::Span;

/// How many tokens and bytes the macros of one statement may expand to.
const MOST_EXPANDED: usize = 1 << 16;
/// How deep macros may nest.
const DEEPEST: usize = 16;
/// A longer condition is taken as unknown, which also bounds the recursion over it.
const LONGEST_CONDITION: usize = 1000;

pub(super) struct Preprocessor<'a> {
    source: &'a str,
    allowance: &'a Allowance,
    pub guards: Vec<Guard>,
    pub conditionals: Vec<Conditional>,
    /// By the offset of each `#if`, `#elif` and `#else`.
    pub conditional_at: HashMap<u32, usize>,
    /// The conditionals that have not ended.
    open: Vec<usize>,
    macros: HashMap<&'a str, Vec<Macro>>,
}

/// From an `#if` to its `#endif`.
pub(super) struct Conditional {
    pub start: u32,
    /// Where each branch's text starts. Without `#else`, the last is empty.
    pub branches: Vec<(u32, GuardId)>,
    /// The offset after `#endif`.
    pub end: u32,
    /// What holds if no branch so far is taken; nothing after `#else`.
    otherwise: Option<GuardId>,
}

#[derive(Clone, Copy)]
struct Macro {
    body: Span,
    has_parameters: bool,
    /// Whether `#ifndef` lets the command line define it otherwise.
    is_default: bool,
}

/// What a directive does to the text around it.
pub(super) enum Effect<'a> {
    Opens,
    Continues,
    Closes,
    Defines { name: &'a str, body: Span },
    Nothing,
}

impl<'a> Preprocessor<'a> {
    pub fn new(source: &'a str, allowance: &'a Allowance) -> Self {
        Self {
            source,
            allowance,
            guards: Vec::new(),
            conditionals: Vec::new(),
            conditional_at: HashMap::default(),
            open: Vec::new(),
            macros: HashMap::default(),
        }
    }

    fn text(&self, token: Token) -> &'a str {
        &self.source[token.span.range()]
    }

    /// The innermost branch that has not ended.
    pub fn guard(&self) -> Option<GuardId> {
        let branches = &self.conditionals[*self.open.last()?].branches;
        branches.last().map(|&(_, guard)| guard)
    }

    pub fn is_dead(&self, guard: Option<GuardId>) -> bool {
        guard.is_some_and(|guard| self.guards[guard.0].is_dead)
    }

    /// Takes each directive in order.
    pub fn read(&mut self, line: Span) -> Effect<'a> {
        let mut tokens = Lexer::of_directive(self.source, line);
        let name = tokens.nth(1).map_or("", |token| self.text(token));
        match (name, self.open.last().copied()) {
            ("if" | "ifdef" | "ifndef", _) => {
                let (otherwise, index) = (self.guard(), self.conditionals.len());
                self.conditionals.push(Conditional {
                    start: line.start,
                    branches: Vec::new(),
                    end: self.source.len() as u32,
                    otherwise,
                });
                self.open.push(index);
                self.branch(index, name, line, tokens);
                Effect::Opens
            }
            ("elif" | "elifdef" | "elifndef", Some(index)) => {
                self.branch(index, &name[2..], line, tokens);
                Effect::Continues
            }
            ("else" | "endif", Some(index)) => {
                let conditional = &mut self.conditionals[index];
                let last = conditional.otherwise.take();
                conditional
                    .branches
                    .extend(last.map(|guard| (line.end, guard)));
                if name == "else" {
                    self.conditional_at.insert(line.start, index);
                    return Effect::Continues;
                }
                conditional.end = line.end;
                self.open.pop();
                Effect::Closes
            }
            ("define", _) if !self.is_dead(self.guard()) => self.define(line, tokens),
            _ => Effect::Nothing,
        }
    }

    fn branch(&mut self, index: usize, keyword: &str, line: Span, tokens: Lexer<'_>) {
        let written = String::from_iter(tokens.clone().map(|token| self.text(token)));
        let is_defined = tokens.clone().any(|token| self.text(token) == "defined");
        // Blanks go, so that equal conditions are equal texts; `defined X` alone needs one.
        let written = match is_defined {
            true => written.replace("defined", "defined ").replace(" (", "("),
            false => written,
        };
        let is_one_term = !written.contains(['&', '|', '<', '>', '=', '?']);
        let (condition, holds) = match (keyword, written.strip_prefix('!')) {
            ("if", Some(negated)) if is_one_term => (negated.to_owned(), false),
            ("if", _) => (written, true),
            _ => (format!("defined({written})"), keyword == "ifdef"),
        };
        // Each statement within looks its conditions up, so a long one is known by its place.
        let condition = match condition.len() {
            ..LONGEST_CONDITION => condition,
            _ => format!("unknown_at_{}", line.start),
        };
        let outer = self.conditionals[index].otherwise;
        let constant = literal::integer(&condition, Language::Cpp).map(|value| value != 0);
        let [taken, otherwise] = [holds, !holds].map(|holds| {
            self.guards.push(Guard {
                outer,
                condition: condition.clone(),
                holds,
                is_dead: self.is_dead(outer) || constant == Some(!holds),
            });
            GuardId(self.guards.len() - 1)
        });
        self.conditional_at.insert(line.start, index);
        self.conditionals[index].branches.push((line.end, taken));
        self.conditionals[index].otherwise = Some(otherwise);
    }

    fn define(&mut self, line: Span, mut tokens: Lexer<'_>) -> Effect<'a> {
        let Some(name) = tokens.next().map(|token| self.text(token)) else {
            return Effect::Nothing;
        };
        let has_parameters = self.source[tokens.at..].starts_with('(');
        let body = (tokens.at..line.end as usize).into();
        let own_guard = self.guard().map(|id| &mut self.guards[id.0]);
        let own_guard =
            own_guard.filter(|it| !it.holds && it.condition == format!("defined({name})"));
        let is_default = own_guard.is_some();
        if let Some(guard) = own_guard {
            // An include guard leaves nothing out.
            (guard.condition, guard.holds) = ("1".into(), true);
        }
        self.macros.entry(name).or_default().push(Macro {
            body,
            has_parameters,
            is_default,
        });
        Effect::Defines { name, body }
    }

    fn tokens_of(&self, definition: Macro) -> Option<Lexer<'a>> {
        self.allowance.spend(1 + definition.body.range().len())?;
        Some(Lexer::of_directive(self.source, definition.body))
    }

    /// The body of a macro without parameters that the file defines in one way only.
    pub fn body(&self, name: &str) -> Option<Lexer<'a>> {
        match self.macros.get(name)?[..] {
            [only] if !only.has_parameters => self.tokens_of(only),
            _ => None,
        }
    }

    /// Whether each of the file's definitions of a macro is one string.
    pub fn is_always_string(&self, name: &str) -> bool {
        let is_string = |&it: &Macro| {
            let mut tokens = self
                .tokens_of(it)
                .into_iter()
                .flatten()
                .map(|token| token.kind);
            matches!(
                (tokens.next(), tokens.next()),
                (Some(Kind::String { .. }), None)
            )
        };
        self.macros
            .get(name)
            .is_some_and(|all| all.iter().all(is_string))
    }

    /// The value of an integer literal, or of a macro that is one.
    pub fn integer(&self, text: &str) -> Option<i128> {
        match self.macros.get(text.trim()).map(Vec::as_slice) {
            Some(&[only]) if !only.is_default => {
                let tokens = self.tokens_of(only)?;
                let body = String::from_iter(tokens.map(|token| self.text(token)));
                literal::integer(&body, Language::Cpp)
            }
            _ => literal::integer(text, Language::Cpp),
        }
    }

    /// The string that adjacent literals and macros make.
    pub fn join(&self, tokens: impl IntoIterator<Item = Token>) -> Joined {
        let (mut joined, mut room) = (Joined::default(), MOST_EXPANDED);
        for token in tokens {
            self.push(&mut joined, token, 0, &mut room);
        }
        joined
    }

    fn push(&self, joined: &mut Joined, token: Token, depth: usize, room: &mut usize) {
        let body = match token.kind {
            Kind::String {
                content,
                is_raw: true,
            } => return joined.text.push_copy(self.source, content),
            Kind::String { content, .. } => {
                return joined.push_escaped(self.source, content, Language::Cpp);
            }
            Kind::Word if depth < DEEPEST => self.body(self.text(token)),
            _ => None,
        };
        let Some(body) = body else {
            return joined.push_hole(token.span);
        };
        let mut expansion = Joined::default();
        for inner in body {
            let Some(left) = room.checked_sub(inner.span.range().len()) else {
                return joined.push_hole(token.span);
            };
            *room = left;
            self.push(&mut expansion, inner, depth + 1, room);
        }
        joined.hole = joined.hole.or(expansion.hole.map(|_| token.span));
        joined
            .text
            .push_expansion(expansion.text.text(), token.span);
    }
}
