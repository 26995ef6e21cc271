//! Tokens that are wrong in themselves: open strings, foreign characters, malformed numbers.

use super::grammar::Grammar;
use super::mistakes::mistake;
use super::words;
use crate::finding::{Code, Finding};
use crate::wording::quoted;
use ptx_tree_records::Span;
use ptx_tree_syntax::{Token, TokenKind};

/// The hex digits that follow `0f`.
const FLOAT_DIGITS: usize = 8;

/// The first `length` bytes of a token.
fn start_of(token: Token<'_>, length: usize) -> Span {
    Span {
        end: token.span.start + length as u32,
        ..token.span
    }
}

pub(super) fn mistake_in(token: Token<'_>, grammar: &mut Grammar) -> Option<Finding> {
    let Token { text, span, .. } = token;
    Some(match token.kind {
        TokenKind::OpenComment => mistake(
            start_of(token, "/*".len()),
            "this comment is never closed",
            "end it with `*/`",
            None,
        ),
        TokenKind::OpenString => {
            let length = text.trim_end().trim_end_matches(';').len();
            let mut finding = mistake(span, "this string is never closed", "", None);
            finding.fix(Span::at(start_of(token, length).end), "\"");
            finding.alternatives = vec![mistake(
                start_of(token, 1),
                "unexpected `\"`",
                "remove it",
                Some(""),
            )];
            finding
        }
        TokenKind::Line if text.starts_with(';') => mistake(
            start_of(token, 1),
            "`;` does not start a comment",
            "use `//`",
            Some("//"),
        ),
        TokenKind::Line if text.starts_with('#') => hash(token),
        TokenKind::Mark => character(token)?,
        TokenKind::Number => number(token, grammar)?,
        TokenKind::Dotted => {
            let (colon, _) = text.match_indices(':').next()?;
            let start = span.start as usize + colon;
            let message = "a modifier's parts are joined by `::`";
            (text.matches(':').count() == 1)
                .then(|| mistake((start..start + 1).into(), message, "", Some("::")))?
        }
        _ => return None,
    })
}

fn hash(token: Token<'_>) -> Finding {
    let word = token.text[1..]
        .split_ascii_whitespace()
        .next()
        .unwrap_or_default();
    let (line, sign) = (token.span, start_of(token, 1));
    match word {
        "define" | "include" | "if" | "ifdef" | "ifndef" | "else" | "elif" | "endif" | "undef"
        | "pragma" => mistake(
            line,
            "ptxas has no preprocessor",
            "run the text through `cpp` first",
            None,
        ),
        _ if word == "line" || word.parse::<u64>().is_ok() && token.starts_line => mistake(
            line,
            "a line marker needs a number and a file's name",
            "write `#line 1 \"file\"`",
            None,
        ),
        _ if word.starts_with(|c: char| c.is_ascii_digit()) && !token.starts_line => {
            mistake(sign, "a constant takes no `#`", "remove it", Some(""))
        }
        _ => {
            let mut finding = mistake(sign, "`#` does not start a comment", "use `//`", Some("//"));
            finding.alternatives = vec![mistake(sign, "unexpected `#`", "remove it", Some(""))];
            finding
        }
    }
}

/// A character that PTX has no use for.
fn character(token: Token<'_>) -> Option<Finding> {
    let character = token.text.chars().next()?;
    let (help, fix) = match character {
        '\'' | '`' | '‘' | '’' | '“' | '”' => (
            "strings take `\"`, and there are no character constants",
            None,
        ),
        _ if character.is_ascii_punctuation() => return None,
        '–' | '—' | '−' => ("write `-`", Some("-")),
        '；' | '\u{37E}' => ("write `;`", Some(";")),
        '，' => ("write `,`", Some(",")),
        '\u{FEFF}' | '\u{200B}' => ("it is invisible; remove it", Some("")),
        _ if character.is_whitespace() => ("write a plain space", Some(" ")),
        _ => ("outside comments, PTX is ASCII", None),
    };
    let message = match character.is_ascii_graphic() {
        true => format!("unexpected character {character}"),
        false => format!("unexpected character U+{:04X}", u32::from(character)),
    };
    let mut finding = mistake(token.span, message, help, fix);
    if !character.is_ascii() {
        finding.code = Code::Encoding;
    }
    Some(finding)
}

fn number(Token { text, span, .. }: Token<'_>, grammar: &mut Grammar) -> Option<Finding> {
    let mut is_number = |text: &str| grammar.parses(&format!("mov {text};"));
    let is_hex = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit);
    let bare = text.trim_end_matches(['f', 'F', 'u', 'U', 'l', 'L']);
    let suffix = &text[bare.len()..];
    Some(match text.as_bytes() {
        // Tables have too many of these to ask the grammar about each.
        digits if digits.iter().all(u8::is_ascii_digit) => return None,
        [b'0', b'x' | b'X', digits @ ..] if is_hex(digits) => return None,
        [b'0', letter @ (b'f' | b'F' | b'd' | b'D'), digits @ ..] if is_hex(digits) => {
            let wanted = if letter.eq_ignore_ascii_case(&b'f') {
                FLOAT_DIGITS
            } else {
                2 * FLOAT_DIGITS
            };
            let message = format!(
                "`0{}` takes {wanted} hex digits, not {}",
                char::from(*letter),
                digits.len()
            );
            (digits.len() != wanted).then(|| mistake(span, message, "", None))?
        }
        _ if is_number(text)
            || text
                .find('.')
                .is_some_and(|dot| words::is_known(&text[dot..])) =>
        {
            return None;
        }
        _ if suffix == "u" && is_number(&format!("{bare}U")) => mistake(
            span,
            "the unsigned suffix is a capital `U`",
            "",
            Some(&format!("{bare}U")),
        ),
        _ if is_number(bare) => mistake(
            span,
            format!("a number takes no suffix {}", quoted(suffix)),
            "remove it",
            Some(bare),
        ),
        _ => mistake(span, format!("{} is not a number", quoted(text)), "", None),
    })
}
