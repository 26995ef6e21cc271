//! One pass over a file's tokens, which notes its blocks, its directives and each `asm`.

use super::lexer::{Kind, Lexer, Token};
use super::preprocessor::{Effect, Preprocessor};
use crate::allowance::Allowance;
use crate::statement::GuardId;
use foldhash::HashSet;
use ptx_tree_syntax::Span;

pub(super) struct Outline<'a> {
    pub source: &'a str,
    pub allowance: &'a Allowance,
    pub preprocessor: Preprocessor<'a>,
    /// Each follows the block around it.
    pub blocks: Vec<Block>,
    pub sites: Vec<Site>,
    /// The words of each declaration of something on the device.
    pub symbols: Vec<Span>,
    /// The macros that stand for `asm` and its qualifiers alone.
    aliases: HashSet<&'a str>,
}

pub(super) struct Block {
    /// The text before its `{`, back to the last statement.
    pub header: Span,
    outside: Place,
}

impl Block {
    pub fn outer(&self) -> Option<usize> {
        self.outside.block
    }
}

/// A word that starts an `asm` statement.
pub(super) struct Site {
    pub keyword: Span,
    pub block: Option<usize>,
    pub guard: Option<GuardId>,
    pub is_in_parentheses: bool,
    /// The end of the `#define` that it stands in.
    pub macro_end: Option<u32>,
}

/// How deep in brackets a token is. Each branch of an `#if` starts from the same place.
#[derive(Clone, Copy, Default)]
struct Place {
    block: Option<usize>,
    parentheses: u32,
    header_start: u32,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a str, allowance: &'a Allowance) -> Self {
        let mut outline = Self {
            source,
            allowance,
            preprocessor: Preprocessor::new(source, allowance),
            blocks: Vec::new(),
            sites: Vec::new(),
            symbols: Vec::new(),
            aliases: HashSet::default(),
        };
        let (mut place, mut at_conditionals) = (Place::default(), Vec::new());
        let mut declares_symbol = false;
        let mut tokens = Lexer::new(source, (0..source.len()).into());
        while let Some(token) = tokens.next() {
            match token.kind {
                Kind::Word => match outline.text(token) {
                    word if outline.is_keyword(word) => outline.add_site(token, place, None),
                    "__device__" | "__global__" | "__shared__" | "__constant__" | "__managed__"
                    | "extern" => declares_symbol = true,
                    _ if declares_symbol && place.parentheses == 0 => {
                        outline.symbols.push(token.span)
                    }
                    _ => {}
                },
                Kind::Mark(b'(') => place.parentheses += 1,
                Kind::Mark(b')') => place.parentheses = place.parentheses.saturating_sub(1),
                Kind::Mark(mark @ (b';' | b'{' | b'}')) => {
                    place = outline.pass(mark, token.span, place, &tokens);
                    declares_symbol = false;
                }
                Kind::Directive => match outline.preprocessor.read(token.span) {
                    Effect::Opens => at_conditionals.push(place),
                    Effect::Continues => place = at_conditionals.last().copied().unwrap_or(place),
                    Effect::Closes => drop(at_conditionals.pop()),
                    Effect::Defines { name, body } => outline.read_macro(name, body),
                    Effect::Nothing => {}
                },
                _ => {}
            }
        }
        outline
    }

    pub fn text(&self, token: Token) -> &'a str {
        &self.source[token.span.range()]
    }

    pub fn is_keyword(&self, word: &str) -> bool {
        matches!(word, "asm" | "__asm" | "__asm__")
            || !self.aliases.is_empty() && self.aliases.contains(word)
    }

    /// The place after a `;` or a brace.
    fn pass(&mut self, mark: u8, span: Span, mut place: Place, rest: &Lexer<'_>) -> Place {
        let mut ends_header = true;
        match (mark, place.block) {
            (b'{', _) => {
                self.blocks.push(Block {
                    header: (place.header_start as usize..span.start as usize).into(),
                    outside: place,
                });
                place.block = Some(self.blocks.len() - 1);
            }
            (b'}', Some(block)) => {
                place = self.blocks[block].outside;
                // A header goes on after the braces of `int n = {}` and of `: count{0}, next{}`.
                let next = rest.clone().next().map(|token| token.kind);
                ends_header =
                    place.parentheses == 0 && !matches!(next, Some(Kind::Mark(b',' | b'{')));
            }
            _ => {}
        }
        if ends_header {
            place.header_start = span.end;
        }
        place
    }

    fn add_site(&mut self, keyword: Token, place: Place, macro_end: Option<u32>) {
        let guard = self.preprocessor.guard();
        if !self.preprocessor.is_dead(guard) {
            self.sites.push(Site {
                keyword: keyword.span,
                block: place.block,
                guard,
                is_in_parentheses: place.parentheses > 0,
                macro_end,
            });
        }
    }

    fn read_macro(&mut self, name: &'a str, body: Span) {
        let mut tokens = Lexer::of_directive(self.source, body);
        let keywords = tokens
            .clone()
            .filter(|&token| self.is_keyword(self.text(token)));
        let keywords = Vec::from_iter(keywords);
        if !keywords.is_empty() && tokens.all(|token| token.kind == Kind::Word) {
            self.aliases.insert(name);
            return;
        }
        for keyword in keywords {
            self.add_site(keyword, Place::default(), Some(body.end));
        }
    }
}
