//! Patterns over the tokens of a damaged statement.
//!
//! Blanks part a pattern's words. A word is a token's text or one of the classes of [`is_a`], or
//! several such joined by `|`; after `¬` it is any other token, and after `~` the token must touch
//! the one before. `^` holds the pattern to the start. `«` and `»` enclose what is at fault.

use super::statement::Statement;
use super::words;
use ptx_isa_table::{Target, Version, nearest_spelling};
use ptx_tree_records::Span;
use ptx_tree_syntax::{Token, TokenKind};

/// The place at fault, if `pattern` matches from the token at `start`.
pub(super) fn find(pattern: &str, statement: &Statement<'_>, start: usize) -> Option<Span> {
    let tokens = &statement.tokens;
    let (mut at, mut fault) = (start, start..start);
    for word in pattern.split(' ') {
        match word {
            "^" if start > 0 => return None,
            "^" => {}
            "«" => fault.start = at,
            "»" => fault.end = at,
            _ => {
                let token = tokens.get(at).copied();
                let touches = || token.is_some_and(|token| tokens[at - 1].touches(token));
                let mut classes = word.trim_start_matches(['~', '¬']).split('|');
                let is_listed = classes.any(|class| match token {
                    Some(token) => is_a(class, token, at == 0),
                    None => class == "END",
                });
                if is_listed == word.starts_with('¬') || (word.starts_with('~') && !touches()) {
                    return None;
                }
                at += 1;
            }
        }
    }
    let first = tokens.get(fault.start)?.span;
    Some(match tokens.get(fault)?.last() {
        Some(last) => first.cover(last.span),
        None => Span::at(first.start),
    })
}

fn is_a(class: &str, Token { kind, text, .. }: Token<'_>, is_first: bool) -> bool {
    let (is_word, is_dotted) = (kind == TokenKind::Word, kind == TokenKind::Dotted);
    match class {
        "ANY" => true,
        "NAME" => is_word && !is_first && text != "WARP_SZ",
        "REGISTER" => is_word && text.starts_with('%'),
        "OPCODE" => words::is_opcode(text),
        "C_STATEMENT" => words::C_STATEMENTS.contains(&text),
        "UNKNOWN_WORD" => {
            is_word && !words::is_opcode(text) && !words::is_known(&format!(".{text}"))
        }
        "NUMBER" => kind == TokenKind::Number,
        "INTEGER" => text.bytes().all(|byte| byte.is_ascii_digit()),
        "VERSION" => text.parse::<Version>().is_ok(),
        "STRING" => kind == TokenKind::String,
        "DOTTED" => is_dotted,
        "MODIFIER" => {
            is_dotted
                && !words::starts_statement(text)
                && nearest_spelling(text, words::all()).is_none()
        }
        "FRACTION" => is_dotted && text[1..].bytes().all(|byte| byte.is_ascii_digit()),
        "TARGET" => text.parse::<Target>().is_ok(),
        "TYPE" => words::is_type(text),
        "LINKAGE" => words::is_linkage(text),
        "FUNCTION_DIRECTIVE" => words::is_function_directive(text),
        "COMPONENT" => matches!(text, ".x" | ".y" | ".z" | ".w"),
        "UNKNOWN_DIRECTIVE" => {
            is_dotted && !words::is_known(text) && nearest_spelling(text, words::all()).is_none()
        }
        _ => class == text,
    }
}
