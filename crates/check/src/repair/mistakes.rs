//! Mistakes that are known by their look, mostly habits from C and other assembly languages.

use super::grammar::Grammar;
use super::statement::{Class, Statement};
use super::{pattern, token, words};
use crate::finding::{Code, Finding};
use crate::wording::quoted;
use ptx_tree_records::Span;
use ptx_tree_syntax::TokenKind;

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
        _ => token::mistake_in(token, grammar),
    });
    let found = single.map(|it| vec![it]).or_else(|| {
        (0..tokens.len()).find_map(|start| at(start, grammar).filter(|it| !it.is_empty()))
    });
    found.unwrap_or_default()
}

pub(super) fn mistake(
    span: Span,
    message: impl Into<String>,
    help: &str,
    fix: Option<&str>,
) -> Finding {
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
