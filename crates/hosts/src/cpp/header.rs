//! What the text before a `{` says: which function it opens, and where that runs.

use super::lexer::{Kind, Lexer, Token};
use super::outline::Outline;
use crate::grammar::Grammar;
use crate::{Function, MappedText};
use ptx_tree_syntax::Span;
use tree_sitter::Node;

/// Only so much of a header is looked at. Parameters take most of it.
const LONGEST: u32 = 1 << 16;
/// The grammar is so much slower than the lexer.
const STEPS_PER_BYTE: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Decorations {
    pub is_kernel: bool,
    is_device: bool,
    is_host: bool,
}

impl Decorations {
    pub fn runs_only_on_device(self) -> bool {
        self.is_kernel || self.is_device && !self.is_host
    }

    fn note(&mut self, word: &str) {
        self.is_kernel |= word == "__global__";
        self.is_device |= word == "__device__" || word.contains("DEVICE");
        self.is_host |= word == "__host__" || word.contains("HOST");
    }
}

/// A header as the grammar can read it: without macros, and with nothing inside its parentheses.
pub(super) struct Header {
    plain: MappedText,
    /// The last macro with arguments, if it ends the header as `TEST(suite, name)` does.
    last_call: Option<Span>,
    pub decorations: Decorations,
}

impl Header {
    pub fn read(outline: &Outline<'_>, mut span: Span) -> Option<Self> {
        let mut header = Self {
            plain: MappedText::default(),
            last_call: None,
            decorations: Decorations::default(),
        };
        let source = outline.source;
        span.start = source
            .ceil_char_boundary(span.start.max(span.end.saturating_sub(LONGEST)) as usize)
            as u32;
        outline
            .allowance
            .spend(STEPS_PER_BYTE * span.range().len())?;
        let (mut tokens, mut angles) = (Lexer::new(source, span), 0);
        while let Some(token) = tokens.next() {
            let (word, next) = (outline.text(token), tokens.clone().next());
            let next = next.map(|token| token.kind);
            let is_qualified = next == Some(Kind::Mark(b':')) || header.plain.text().ends_with(':');
            match token.kind {
                Kind::Directive => continue,
                Kind::Word
                    if matches!(word, "public" | "protected" | "private") && is_qualified =>
                {
                    tokens.next();
                    continue;
                }
                Kind::Word if angles <= 0 && !is_qualified && is_decoration(word) => {
                    header.note(outline, token);
                    if next == Some(Kind::Mark(b'(')) {
                        tokens.next();
                        tokens.skip_group();
                        header.last_call = Some(token.span);
                    }
                    continue;
                }
                Kind::Word => {
                    header.plain.push_addition(" ", Span::at(token.span.start));
                    header
                        .last_call
                        .take_if(|_| !matches!(word, "const" | "noexcept"));
                }
                Kind::Mark(b'<') if !header.plain.text().ends_with("operator") => angles += 1,
                Kind::Mark(b'>') => angles = (angles - 1).max(0),
                _ => {}
            }
            header.plain.push_copy(source, token.span);
            if token.kind == Kind::Mark(b'(') {
                let close = tokens.skip_group().unwrap_or(token);
                header.plain.push_expansion(")", close.span);
            }
        }
        Some(header)
    }

    fn note(&mut self, outline: &Outline<'_>, decoration: Token) {
        let word = outline.text(decoration);
        let body = outline.preprocessor.body(word).into_iter().flatten();
        for word in body.map(|token| outline.text(token)).chain([word]) {
            self.decorations.note(word);
        }
    }

    /// The function that it defines.
    pub fn function(&self, source: &str, grammar: &mut Grammar) -> Option<Function> {
        let text = self.plain.text();
        let declared = || {
            let tree = grammar.parse(&format!("{text} {{}}"))?;
            let name = declared_name(tree.root_node())?;
            Some(self.plain.host_span(name.into()))
        };
        let span = text
            .contains('(')
            .then(declared)
            .flatten()
            .or(self.last_call)?;
        let words = Vec::from_iter(source[span.range()].split_whitespace());
        Some(Function {
            name: words.join(" "),
            span,
            is_kernel: self.decorations.is_kernel,
        })
    }
}

/// Whether a word is spelled as macros and CUDA's attributes are.
fn is_decoration(word: &str) -> bool {
    let is_upper_case = word.len() > 1 && !word.contains(char::is_lowercase);
    is_upper_case && !word.starts_with(char::is_numeric)
        || word.starts_with("__") && word.ends_with("__")
}

/// The name in the first function declarator outside a template's angle brackets.
fn declared_name(root: Node<'_>) -> Option<std::ops::Range<usize>> {
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        let declarator = node.child_by_field_name("declarator");
        match node.kind() {
            "function_declarator" => {
                let name = declarator?;
                let is_instance = matches!(name.kind(), "template_function" | "template_method");
                return Some(if is_instance { name.child(0)? } else { name }.byte_range());
            }
            "operator_cast" => return Some(node.start_byte()..declarator?.start_byte()),
            "template_parameter_list" | "template_argument_list" => {}
            _ => {
                let children = Vec::from_iter(node.named_children(&mut node.walk()));
                pending.extend(children.into_iter().rev());
            }
        }
    }
    None
}
