//! The tokens between the parentheses of an `asm`, for each way through its `#if` directives.

use super::lexer::{Kind, Lexer, Token};
use super::outline::{Outline, Site};
use crate::statement::{Guard, GuardId};

/// A statement with more ways through it is not read.
pub(super) const MOST_WAYS: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Excerpt {
    /// An inner pair of brackets is one token, which has the kind of the first.
    pub tokens: Vec<Token>,
    pub branches: Vec<GuardId>,
    pub end: u32,
}

/// An excerpt that is being read.
#[derive(Clone)]
struct Way<'a> {
    excerpt: Excerpt,
    lexer: Lexer<'a>,
    depth: u32,
}

/// None if the word starts no statement, and more than [`MOST_WAYS`] if there are too many.
pub(super) fn all(outline: &Outline<'_>, site: &Site) -> Vec<Excerpt> {
    let (source, start) = (outline.source, site.keyword.end as usize);
    let lexer = match site.macro_end {
        Some(end) => Lexer::of_directive(source, (start..end as usize).into()),
        None => Lexer::new(source, (start..source.len()).into()),
    };
    let mut pending = vec![Way {
        excerpt: Excerpt::default(),
        lexer,
        depth: 0,
    }];
    let mut done = Vec::new();
    while let Some(mut way) = pending.pop().filter(|_| done.len() <= MOST_WAYS) {
        let step = way.advance(outline);
        if outline.allowance.is_spent() {
            break;
        }
        match step {
            Step::Ended => done.push(way.excerpt),
            Step::NoStatement => {}
            Step::Fork(conditional) => {
                let branches = outline.preprocessor.conditionals[conditional]
                    .branches
                    .iter();
                let possible = branches.filter(|(_, guard)| way.allows(*guard, site, outline));
                for &(start, guard) in possible.rev().take(MOST_WAYS + 1) {
                    let mut branch = way.clone();
                    branch.lexer.at = start as usize;
                    branch.excerpt.branches.push(guard);
                    pending.push(branch);
                }
                if pending.len() > MOST_WAYS {
                    return Vec::from_iter(pending.into_iter().map(|way| way.excerpt));
                }
            }
        }
    }
    done
}

enum Step {
    Ended,
    NoStatement,
    Fork(usize),
}

impl Way<'_> {
    /// Whether a branch agrees with those taken so far, and with those around the statement.
    fn allows(&self, branch: GuardId, site: &Site, outline: &Outline<'_>) -> bool {
        let guards = &outline.preprocessor.guards;
        let taken = self.excerpt.branches.iter().chain(&site.guard);
        let mut known = taken.flat_map(|&id| Guard::chain(guards, id));
        // A way that is allowed is copied.
        outline.allowance.spend(self.excerpt.tokens.len());
        let contradicts = |old: &Guard| {
            Guard::chain(guards, branch).any(|new| {
                outline.allowance.spend(1).is_none()
                    || old.condition == new.condition && old.holds != new.holds
            })
        };
        outline.allowance.spend(1).is_some() && !guards[branch.0].is_dead && !known.any(contradicts)
    }

    fn next_token(&mut self, outline: &Outline<'_>) -> Option<Token> {
        let start = self.lexer.at;
        let token = self.lexer.next();
        outline.allowance.spend(self.lexer.at - start)?;
        token
    }

    /// Reads on to the closing parenthesis or, in a statement that is still being typed, as far
    /// as it can reach.
    fn advance(&mut self, outline: &Outline<'_>) -> Step {
        let preprocessor = &outline.preprocessor;
        while let Some(token) = self.next_token(outline) {
            let depth = self.depth;
            match (token.kind, depth) {
                (Kind::Directive, _) => {
                    if let Some(&index) = preprocessor.conditional_at.get(&token.span.start) {
                        let conditional = &preprocessor.conditionals[index];
                        if conditional.start == token.span.start {
                            return Step::Fork(index);
                        }
                        self.lexer.at = conditional.end as usize;
                    }
                    continue;
                }
                (Kind::Word, _) if outline.is_keyword(outline.text(token)) => break,
                (Kind::Word, 0) => continue,
                (Kind::Mark(b'('), _) | (Kind::Mark(b'['), 1..) => self.depth += 1,
                (_, 0) | (Kind::Mark(b';' | b'}'), 1) => break,
                (Kind::Mark(b')' | b']'), _) => self.depth -= 1,
                _ => {}
            }
            self.excerpt.end = token.span.end;
            match (depth, self.depth, self.excerpt.tokens.last_mut()) {
                (_, 0, _) => return Step::Ended,
                (1, ..) => self.excerpt.tokens.push(token),
                (2.., _, Some(group)) => group.span.end = token.span.end,
                _ => {}
            }
        }
        if self.depth == 0 {
            Step::NoStatement
        } else {
            Step::Ended
        }
    }
}
