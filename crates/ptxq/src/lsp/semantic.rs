//! Semantic tokens, in the protocol's relative encoding.

use lsp_types::{SemanticToken, SemanticTokens};
use ptx_tree::Span;
use ptx_tree::ide::{self, Snapshot, TokenClass};

pub const TYPES: [&str; 11] = [
    "comment",
    "string",
    "number",
    "macro",
    "keyword",
    "type",
    "modifier",
    "variable",
    "parameter",
    "function",
    "label",
];
pub const MODIFIERS: [&str; 3] = ["readonly", "defaultLibrary", "static"];

/// An index into [`TYPES`], and bits for [`MODIFIERS`].
fn encode(class: TokenClass) -> (u32, u32) {
    match class {
        TokenClass::Comment => (0, 0),
        TokenClass::String => (1, 0),
        TokenClass::Number => (2, 0),
        TokenClass::Directive => (3, 0),
        TokenClass::Opcode => (4, 0),
        TokenClass::Type => (5, 0),
        TokenClass::Modifier => (6, 0),
        TokenClass::Register => (7, 0),
        TokenClass::Special => (7, 0b011),
        TokenClass::Variable => (7, 0b100),
        TokenClass::Parameter => (8, 0),
        TokenClass::Function => (9, 0),
        TokenClass::Label => (10, 0),
    }
}

pub fn tokens(snapshot: &Snapshot, within: Span) -> SemanticTokens {
    let text = snapshot.module.text();
    let width = |text: &str| text.encode_utf16().count() as u32;
    let mut data = Vec::new();
    let mut previous = 0;
    for (span, class) in ide::classify(&snapshot.module, within) {
        let (token_type, token_modifiers_bitset) = encode(class);
        let mut start = span.start as usize;
        // Not every client takes a token of several lines.
        for line in text[span.range()].split(['\r', '\n']) {
            if !line.is_empty() {
                let gap = &text[previous..start];
                let delta_line = gap.matches(['\r', '\n']).count() - gap.matches("\r\n").count();
                data.push(SemanticToken {
                    delta_line: delta_line as u32,
                    delta_start: width(gap.rsplit(['\r', '\n']).next().unwrap_or_default()),
                    length: width(line),
                    token_type,
                    token_modifiers_bitset,
                });
                previous = start;
            }
            start += line.len() + 1;
        }
    }
    SemanticTokens {
        result_id: None,
        data,
    }
}
