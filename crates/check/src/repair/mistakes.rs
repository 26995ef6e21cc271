//! Mistakes that are known by their look, mostly habits from C and other assembly languages.

use super::grammar::Grammar;
use super::statement::{Class, Statement};
use super::{pattern, words};
use crate::finding::{Code, Finding};
use crate::wording::quoted;
use ptx_tree_records::Span;
use ptx_tree_syntax::{Token, TokenKind};

/// A [`pattern`], its message, its help, and what to put in place of the text at fault. `{}` is
/// that text.
type Mistake = (
    &'static str,
    &'static str,
    &'static str,
    Option<&'static str>,
);

const COMPUTE: &str = "compute the value in a register first";

#[rustfmt::skip]
const IN_INSTRUCTIONS: &[Mistake] = &[
    ("^ « C_STATEMENT »", "PTX has no `{}`", "compare with `setp`, then branch with `@p bra label`", None),
    ("^ « TARGET » END", "missing `.target` before `{}`", "", Some(".target {}")),
    ("OPCODE|DOTTED « ~FRACTION »", "`{}` is not a modifier", "a type has a letter, as in `.u32`", None),
    ("] « +|- »", "an offset goes inside the brackets", "", None),
    ("« [ ] »", "this address is empty", "", None),
    ("NAME « - » NUMBER", "an offset can only be added", "write `+-`", Some("+-")),
    ("NAME +|-|*|/ « NAME »", "an offset must be a constant", COMPUTE, None),
    ("NUMBER + « NAME »", "a name must come first, and a constant after it", "write `name+4`", None),
    ("NAME « *|/|&|^ » NUMBER", "a name cannot take part in an expression", COMPUTE, None),
    ("NAME COMPONENT « +|- NUMBER »", "a component takes no offset", "`mov` it to a register, then add", None),
    ("^ « @ ANY » END", "a guard must be followed by an instruction", "to skip a block, branch around it", None),
    ("^ « @ ! ANY » END", "a guard must be followed by an instruction", "to skip a block, branch around it", None),
    ("^ « » REGISTER OPCODE", "missing `@` before the guard", "", Some("@")),
    ("^ « » ! NAME OPCODE", "missing `@` before the guard", "", Some("@")),
    ("^ « NUMBER » : END", "a label cannot start with a digit", "", None),
    ("^ « ; » END", "this `;` ends no statement", "remove it; none follows a `}` or a label", Some("")),
];

#[rustfmt::skip]
const IN_DIRECTIVES: &[Mistake] = &[
    ("^ « TYPE » [|{", "missing an opcode before `{}`", "", None),
    ("^ « MODIFIER » ~TYPE REGISTER|[|{", "missing an opcode before `{}`", "", None),
    ("= « [|( » ANY ,", "initial values go in braces", "", None),
    ("= « STRING »", "a string cannot be an initial value", "list its bytes in braces", None),
    ("[|< « NAME » ]|>", "this must be a plain number", "write out its value", None),
    ("[|<|.align « ANY +|-|*|/|< »", "this must be a plain number", "write out its value", None),
    ("TYPE « WARP_SZ »", "`WARP_SZ` is a reserved word, and cannot be a name", "", None),
    ("^ « DOTTED » : END", "a label cannot start with `.`", "start it with a letter or `$`", None),
    ("^ .version « INTEGER »", "the version needs a minor number", "", Some("{}.0")),
    ("^ « .version » ¬VERSION", "`.version` takes a number such as `8.0`", "", None),
    ("^ « .version » VERSION ¬;", "`.version` takes a number such as `8.0`", "", None),
    ("^ « .target » ¬NAME", "`.target` takes an architecture such as `sm_80`", "", None),
    ("^ .loc ANY « , »", "blanks part the numbers of `.loc`, not commas", "", None),
    ("^ « .pragma » NAME|;|END", "`.pragma` takes a string in double quotes", "", None),
    ("^ « .file » NUMBER NAME|/|END", "`.file` takes a string in double quotes", "", None),
    ("^ « TYPE » NAME ;|<|[|,", "missing a state space before `{}`", "write `.reg`, `.global` or another", None),
    ("^ « FUNCTION_DIRECTIVE »", "`{}` cannot stand here", "it belongs between a function's parameters and its `{`", None),
    ("^ « UNKNOWN_DIRECTIVE »", "unknown directive `{}`", "", None),
    ("^ LINKAGE « UNKNOWN_DIRECTIVE »", "unknown directive `{}`", "", None),
];

#[rustfmt::skip]
const ANYWHERE: &[Mistake] = &[
    ("« * ~/ »", "this `*/` closes no comment", "comments do not nest", None),
    ("^ « UNKNOWN_WORD » ¬DOTTED|:|END", "no statement starts with `{}`", "", None),
];

/// The mistakes that start at the first token that shows any, the likeliest first.
pub(super) fn find(statement: &Statement<'_>, grammar: &mut Grammar) -> Vec<Finding> {
    let own = match statement.class {
        Class::Instruction => IN_INSTRUCTIONS,
        _ => IN_DIRECTIVES,
    };
    let tokens = &statement.tokens;
    let at = |start: usize, grammar: &mut Grammar| {
        let listed = own
            .iter()
            .chain(ANYWHERE)
            .find_map(|&(pattern, message, help, fix)| {
                let span = pattern::find(pattern, statement, start)?;
                let text = &statement.text[span.range()];
                let fix = fix.map(|fix| fix.replace("{}", text));
                Some(mistake(
                    span,
                    message.replace("`{}`", &quoted(text)),
                    help,
                    fix.as_deref(),
                ))
            });
        Some(listed.map_or_else(|| across_tokens(statement, start, grammar), |it| vec![it]))
    };
    // A token that is wrong in itself explains what is wrong around it.
    let is_version = statement.first().text == ".version";
    let label = (statement.last().text == ":").then_some(statement.first().span);
    let single = tokens.iter().find_map(|&token| match token.kind {
        TokenKind::Number if is_version || Some(token.span) == label => None,
        _ => in_token(token, grammar),
    });
    let found = single.map(|it| vec![it]).or_else(|| {
        (0..tokens.len()).find_map(|start| at(start, grammar).filter(|it| !it.is_empty()))
    });
    found.unwrap_or_default()
}

fn mistake(span: Span, message: impl Into<String>, help: &str, fix: Option<&str>) -> Finding {
    let mut finding = Finding::new(Code::Syntax, span, message);
    finding.help = (!help.is_empty()).then(|| help.to_owned());
    if let Some(replacement) = fix {
        finding.fix(span, replacement);
    }
    finding
}

/// The mistakes whose fix is made of the tokens, or that only the grammar can tell.
fn across_tokens(statement: &Statement<'_>, start: usize, grammar: &mut Grammar) -> Vec<Finding> {
    let find = |pattern| pattern::find(pattern, statement, start);
    let text = |offset: usize| statement.tokens[start + offset].text;
    let is_code = statement.class == Class::Instruction;
    if let Some(span) = find("« ( NAME ) »").filter(|_| is_code && !statement.is_call()) {
        let message = "a name cannot stand in parentheses";
        let mut found = vec![
            mistake(span, message, "drop the parentheses", Some(text(1))),
            mistake(
                span,
                message,
                "an address takes square brackets",
                Some(&format!("[{}]", text(1))),
            ),
        ];
        found.sort_by_cached_key(|it| !grammar.knows(statement, it.fix.as_slice()));
        return found;
    }
    let found = if let Some(span) = find("NAME « ~DOTTED »")
        && !statement.tokens[start].starts_line
        && !words::is_opcode(text(0))
        && !words::is_known(text(1))
        && !grammar.parses(&format!("mov a{};", text(1)))
    {
        match text(0).starts_with('%') {
            true => mistake(
                span,
                format!("a register has no component {}", quoted(text(1))),
                "",
                Some(&text(1)[1..]),
            ),
            false => {
                let name = statement.tokens[start].span.cover(span);
                mistake(
                    name,
                    "a name cannot contain `.`",
                    "use only letters, digits, `_` and `$`",
                    None,
                )
            }
        }
    } else if let Some(span) =
        find("« TYPE .align NUMBER »").filter(|_| statement.class == Class::Declaration)
    {
        let fix = format!(".align {} {}", text(2), text(0));
        mistake(span, "`.align` must precede the type", "", Some(&fix))
    } else if let Some(span) = find("« STRING » ~NAME|NUMBER").filter(|_| text(0).ends_with("\\\""))
    {
        let escape = Span {
            start: span.end - "\\\"".len() as u32,
            ..span
        };
        mistake(
            escape,
            "this `\"` ends the string",
            "PTX strings have no escapes",
            None,
        )
    } else {
        return Vec::new();
    };
    vec![found]
}

/// The first `length` bytes of a token.
fn start_of(token: Token<'_>, length: usize) -> Span {
    Span {
        end: token.span.start + length as u32,
        ..token.span
    }
}

fn in_token(token: Token<'_>, grammar: &mut Grammar) -> Option<Finding> {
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
                8
            } else {
                16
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
