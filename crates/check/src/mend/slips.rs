//! Mistakes that are known by their look, mostly habits from C and other assembly languages.

use super::cut::{Class, Statement};
use super::lexer::{Kind, Token};
use super::repair::{Diagnosis, Grammar};
use super::words;
use crate::finding::quoted;
use crate::{Code, Finding};
use ptx_isa_table::{Opcode, nearest_spelling};
use ptx_tree_records::Span;

pub fn find(statement: &Statement<'_>, grammar: &mut Grammar) -> Option<Diagnosis> {
    let tokens = &statement.tokens[..];
    let suffixes = || (0..tokens.len()).map(|index| &tokens[index..]);
    let mut found = suffixes().filter_map(|rest| in_tokens(rest, statement, grammar));
    let finding = found.next().or_else(|| at_start(statement))?;
    let edits = Vec::from_iter(finding.fix.clone());
    let edits = (!edits.is_empty() && grammar.takes(statement, &edits)).then_some(edits);
    Some(Diagnosis {
        findings: vec![finding],
        edits,
        is_certain: false,
    })
}

fn slip(span: Span, message: impl Into<String>, help: &str, fix: Option<&str>) -> Finding {
    let mut finding = Finding::new(Code::Syntax, span, message);
    if !help.is_empty() {
        finding.help(help);
    }
    if let Some(replacement) = fix {
        finding.fix(span, replacement);
    }
    finding
}

fn at_start(statement: &Statement<'_>) -> Option<Finding> {
    let first = statement.first();
    let texts: Vec<_> = statement
        .tokens
        .iter()
        .take(4)
        .map(|token| token.text)
        .collect();
    let kind = |index: usize| statement.tokens.get(index).map(|token| token.kind);
    let is_unknown = |word: &str| {
        word.starts_with('.')
            && !words::is_known(word)
            && nearest_spelling(word, words::all()).is_none()
    };
    Some(match texts[..] {
        [";"] => {
            let after_brace = statement.text[..first.span.start as usize]
                .trim_end()
                .ends_with('}');
            let message = if after_brace {
                "no `;` may follow a `}`"
            } else {
                "this `;` ends no statement"
            };
            slip(first.span, message, "remove it", Some(""))
        }
        [label, ":"] if first.kind == Kind::Dotted => slip(
            first.span,
            "a label cannot start with `.`",
            "start it with a letter or `$`",
            Some(&label[1..]),
        ),
        [_, ":"] if first.kind == Kind::Number => {
            slip(first.span, "a label cannot start with a digit", "", None)
        }
        ["@", _] | ["@", "!", _] => slip(
            statement.span(),
            "a guard must be followed by an instruction",
            "to skip a block, branch around it",
            None,
        ),
        [".version", number, ..] if number.bytes().all(|byte| byte.is_ascii_digit()) => {
            let span = statement.tokens[1].span;
            slip(
                span,
                "the version needs a minor number",
                "",
                Some(&format!("{number}.0")),
            )
        }
        [".version", ..] if texts.last() != Some(&";") => slip(
            statement.span(),
            "`.version` takes a number such as `8.0`",
            "",
            None,
        ),
        [".target", ..] if kind(1) != Some(Kind::Word) => slip(
            statement.span(),
            "`.target` takes an architecture such as `sm_80`",
            "",
            None,
        ),
        [".loc", _, ",", ..] => slip(
            statement.tokens[2].span,
            "blanks part the numbers of `.loc`, not commas",
            "",
            None,
        ),
        [word @ ".pragma", ..] | [word @ ".file", _, ..]
            if statement.tokens.iter().all(|it| it.kind != Kind::String) =>
        {
            slip(
                statement.span(),
                format!("`{word}` takes a string in double quotes"),
                "",
                None,
            )
        }
        [ty, _, ..]
            if words::is_type(ty)
                && kind(1) == Some(Kind::Word)
                && statement.last().text == ";" =>
        {
            slip(
                first.span,
                format!("missing a state space before `{ty}`"),
                "write `.reg`, `.global` or another",
                None,
            )
        }
        [word, ..] if is_unknown(word) => slip(
            first.span,
            format!("unknown directive {}", quoted(word)),
            "",
            None,
        ),
        [linkage, word, ..] if words::LINKAGES.contains(&linkage) && is_unknown(word) => slip(
            statement.tokens[1].span,
            format!("unknown directive {}", quoted(word)),
            "",
            None,
        ),
        [_, opcode, ..] | ["!", _, opcode, ..]
            if first.text.starts_with(['%', '!'])
                && Opcode::from_name(opcode) != Opcode::Unknown =>
        {
            slip(
                Span::at(first.span.start),
                "missing `@` before the guard",
                "",
                Some("@"),
            )
        }
        // Prose, or another language.
        [word, next, ..]
            if first.kind == Kind::Word
                && Opcode::from_name(word) == Opcode::Unknown
                && !next.starts_with(['.', ':'])
                && !words::is_known(&format!(".{word}")) =>
        {
            slip(
                first.span,
                format!("no statement starts with {}", quoted(word)),
                "",
                None,
            )
        }
        _ => return None,
    })
}

/// A slip that starts at the first of `tokens`.
fn in_tokens(
    tokens: &[Token<'_>],
    statement: &Statement<'_>,
    grammar: &mut Grammar,
) -> Option<Finding> {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let is = |index: usize, kind| tokens.get(index).is_some_and(|token| token.kind == kind);
    let is_name = |index: usize| is(index, Kind::Word) && text(index) != "WARP_SZ";
    let (token, is_code) = (tokens[0], statement.class == Class::Instruction);
    let touches_next = tokens.get(1).is_some_and(|next| token.touches(next));
    let second = tokens.get(1).map_or(token.span, |next| next.span);
    Some(match (token.kind, text(0), text(1)) {
        (Kind::OpenComment, ..) => {
            let start = Span {
                start: token.span.start,
                end: token.span.start + 2,
            };
            slip(
                start,
                "this comment is never closed",
                "end it with `*/`",
                None,
            )
        }
        (_, "*/", _) => slip(
            token.span,
            "this `*/` closes no comment",
            "comments do not nest",
            None,
        ),
        (Kind::Hash, ..) => hash(token),
        (Kind::Remark, ..) => {
            let sign = Span {
                start: token.span.start,
                end: token.span.start + 1,
            };
            slip(sign, "`;` does not start a comment", "use `//`", Some("//"))
        }
        (_, "(", _) if is_code && is_name(1) && text(2) == ")" && !statement.is_call() => {
            let span = token.span.cover(tokens[2].span);
            slip(
                span,
                "a name cannot stand in parentheses",
                "an address takes square brackets",
                None,
            )
        }
        (_, "]", "+" | "-") if is_code => {
            slip(second, "an offset goes inside the brackets", "", None)
        }
        (_, "=", "[" | "(") if text(3) == "," => {
            slip(second, "initial values go in braces", "", None)
        }
        (Kind::String, string, _)
            if string.ends_with("\\\"") && touches_next && !matches!(text(1), "," | ";") =>
        {
            let escape = Span {
                start: token.span.end - 2,
                end: token.span.end,
            };
            slip(
                escape,
                "this `\"` ends the string",
                "PTX strings have no escapes",
                None,
            )
        }
        (Kind::OpenString, string, _) => {
            let end =
                Span::at(token.span.start + string.trim_end().trim_end_matches(';').len() as u32);
            let mut finding = slip(token.span, "this string is never closed", "", None);
            finding.fix(end, "\"");
            finding
        }
        (Kind::Stray, ..) => stray(token),
        (Kind::Number, ..) if statement.first().text != ".version" && text(1) != ":" => {
            number(token, grammar)?
        }
        (_, ".", _)
            if is(1, Kind::Word) && statement.first().span != token.span && !touches_next =>
        {
            let gap = Span {
                start: token.span.start,
                end: second.start,
            };
            slip(gap, "no space may follow a modifier's `.`", "", Some("."))
        }
        (Kind::Dotted, _, ":") if is(2, Kind::Word) && tokens[1].touches(&tokens[2]) => slip(
            second,
            "a modifier's parts are joined by `::`",
            "",
            Some("::"),
        ),
        (_, "[", "]") if is_code => {
            slip(token.span.cover(second), "this address is empty", "", None)
        }
        (Kind::Word, _, "-")
            if is_code && is_name(0) && is(2, Kind::Number) && is_operand(token, statement) =>
        {
            slip(
                second,
                "an offset can only be added",
                "write `+-`",
                Some("+-"),
            )
        }
        (Kind::Word, _, "+" | "-" | "*" | "/")
            if is_code && is_name(2) && is_operand(token, statement) =>
        {
            slip(
                tokens[2].span,
                "an offset must be a constant",
                "compute the value in a register first",
                None,
            )
        }
        (_, "+", _) if is_code && is_name(1) => slip(
            second,
            "a name must come first, and a constant after it",
            "write `name+4`",
            None,
        ),
        (Kind::Word, _, "*" | "/" | "&" | "^")
            if is_code && is_name(0) && is_operand(token, statement) && is(2, Kind::Number) =>
        {
            slip(
                second,
                "a name cannot take part in an expression",
                "compute the value in a register first",
                None,
            )
        }
        (_, "[" | "<" | ".align", _)
            if !is_code
                && (is_name(1) || matches!(text(2), "+" | "-" | "*" | "/" | "<"))
                && matches!(text(2), "]" | ">" | "+" | "-" | "*" | "/" | "<") =>
        {
            slip(
                second.cover(tokens[2].span),
                "this must be a plain number",
                "write out its value",
                None,
            )
        }
        (_, "=", _) if is(1, Kind::String) => slip(
            second,
            "a string cannot be an initial value",
            "list its bytes in braces",
            None,
        ),
        (Kind::Dotted, ty, ".align")
            if statement.class == Class::Declaration
                && words::is_type(ty)
                && is(2, Kind::Number) =>
        {
            let fix = format!(".align {} {ty}", text(2));
            slip(
                token.span.cover(tokens[2].span),
                "`.align` must precede the type",
                "",
                Some(&fix),
            )
        }
        (Kind::Dotted, ty, "WARP_SZ") if !is_code && words::is_type(ty) => slip(
            second,
            "`WARP_SZ` is a reserved word, and cannot be a name",
            "",
            None,
        ),
        _ => return None,
    })
}

/// Whether a word is neither the opcode nor its guard.
fn is_operand(word: Token<'_>, statement: &Statement<'_>) -> bool {
    word.span != statement.first().span
}

fn hash(token: Token<'_>) -> Finding {
    let word = token.text[1..]
        .split_ascii_whitespace()
        .next()
        .unwrap_or_default();
    let sign = Span {
        start: token.span.start,
        end: token.span.start + 1,
    };
    match word {
        "define" | "include" | "if" | "ifdef" | "ifndef" | "else" | "elif" | "endif" | "undef"
        | "pragma" => slip(
            token.span,
            "ptxas has no preprocessor",
            "run the text through `cpp` first",
            None,
        ),
        _ if word == "line" || word.parse::<u64>().is_ok() && token.starts_line => slip(
            token.span,
            "a line marker needs a number and a file's name",
            "write `#line 1 \"file\"`",
            None,
        ),
        _ if word.starts_with(|c: char| c.is_ascii_digit()) && !token.starts_line => {
            slip(sign, "a constant takes no `#`", "remove it", Some(""))
        }
        _ => slip(sign, "`#` does not start a comment", "use `//`", Some("//")),
    }
}

fn stray(token: Token<'_>) -> Finding {
    let character = token.text.chars().next().unwrap_or_default();
    let (help, fix) = match character {
        '\'' | '`' | '‘' | '’' | '“' | '”' => (
            "strings take `\"`, and there are no character constants",
            None,
        ),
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
    let mut finding = slip(token.span, message, help, fix);
    if !character.is_ascii() {
        finding.code = Code::Encoding;
    }
    finding
}

fn number(token: Token<'_>, grammar: &mut Grammar) -> Option<Finding> {
    let (text, span) = (token.text, token.span);
    let is_hex = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit);
    let mut is_number = |text: &str| grammar.parses(&format!("mov {text};"));
    let (message, help, fix) = match text.as_bytes() {
        digits if digits.iter().all(u8::is_ascii_digit) => return None,
        [b'0', b'x' | b'X', digits @ ..] if is_hex(digits) => return None,
        [b'0', letter @ (b'f' | b'F' | b'd' | b'D'), digits @ ..] if is_hex(digits) => {
            let wanted = if letter.eq_ignore_ascii_case(&b'f') {
                8
            } else {
                16
            };
            if digits.len() == wanted {
                return None;
            }
            (
                format!(
                    "`{}` takes {wanted} hex digits, not {}",
                    &text[..2],
                    digits.len()
                ),
                "",
                None,
            )
        }
        _ if is_number(text)
            || text
                .find('.')
                .is_some_and(|dot| words::is_known(&text[dot..])) =>
        {
            return None;
        }
        _ => match text.trim_end_matches(['f', 'F', 'u', 'U', 'l', 'L']) {
            bare if &text[bare.len()..] == "u" && is_number(&format!("{bare}U")) => (
                "the unsigned suffix is a capital `U`".to_owned(),
                "",
                Some(format!("{bare}U")),
            ),
            bare if is_number(bare) => (
                format!("a number takes no suffix {}", quoted(&text[bare.len()..])),
                "remove it",
                Some(bare.to_owned()),
            ),
            _ => (format!("{} is not a number", quoted(text)), "", None),
        },
    };
    Some(slip(span, message, help, fix.as_deref()))
}
