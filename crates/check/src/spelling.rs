//! Spellings that the tolerant grammar takes and ptxas does not. None depends on the names or
//! numbers of a statement, so one verdict serves a whole shape.

use crate::context::Context;
use crate::finding::Code;
use crate::literal;
use crate::wording::quoted;
use ptx_isa_table::Opcode;
use ptx_isa_table::directive::Keyword;
use ptx_tree_records::Span;
use ptx_tree_syntax::{Field, Kind, Node};

const RESERVED_WORDS: [&str; 3] = ["WARP_SZ", "function_name", "inlined_at"];

/// Reports the first such spelling in `statement`. True if there is none.
pub(super) fn check(statement: Node<'_>, context: &mut Context<'_>) -> bool {
    let before = context.findings.len();
    statement.tokens().all(|token| {
        check_token(token, context);
        context.findings.len() == before
    })
}

fn check_token(token: Node<'_>, context: &mut Context<'_>) {
    let (text, span) = (token.text(), token.span());
    let rest = &token.source()[span.end as usize..];
    match token.kind() {
        Kind::EscapeSequence => {
            let message = format!("{} belongs in an inline assembly string", quoted(text));
            context
                .report(Code::InlineAssembly, span, message)
                .fix(span, "");
        }
        Kind::EscapedRegister => {
            context
                .report(
                    Code::InlineAssembly,
                    span,
                    "`%%` belongs in an inline assembly string",
                )
                .suggest(Some(&text[1..]));
        }
        Kind::AsmOperand | Kind::Identifier if text.starts_with("${") => {
            let message = format!("{} belongs in an inline assembly string", quoted(text));
            context.report(Code::InlineAssembly, span, message);
        }
        Kind::AsmOperand if token.field() == Field::Offset => {
            context
                .report(Code::Syntax, span, "an offset must be a constant")
                .help("add the two in a register first");
        }
        Kind::LineMarker if literal::is_ascii(token, context) && !ends_line(rest) => {
            context
                .report(Code::Syntax, span, "a line marker must end its line")
                .fix(Span::at(span.end), "\n");
        }
        Kind::Identifier if RESERVED_WORDS.contains(&text) => {
            let message = format!("`{text}` is a reserved word, and cannot be a name");
            context.report(Code::Syntax, span, message);
        }
        Kind::Opcode
            if Opcode::from_name(text) == Opcode::Unknown
                && Keyword::from_name(&format!(".{text}"))
                    .is_some_and(Keyword::starts_statement) =>
        {
            context
                .report(Code::Syntax, span, format!("missing `.` before `{text}`"))
                .fix(span, format!(".{text}"));
        }
        Kind::SourceText
            if text
                .split('\n')
                .next()
                .is_some_and(|line| line.ends_with('\r')) =>
        {
            let word = Span {
                start: span.start,
                end: span.start + ".source_begin".len() as u32,
            };
            context.report(
                Code::Encoding,
                word,
                "`.source_begin` must end in LF, not CR LF",
            );
        }
        Kind::Integer
            if rest.starts_with('.') && text.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            context
                .report(
                    Code::Syntax,
                    span,
                    format!("{} is read as a float", quoted(&format!("{text}."))),
                )
                .help("put a space before the `.`")
                .fix(Span::at(span.end), " ");
        }
        Kind::Token if text == "%" && rest.bytes().next().is_some_and(is_word) => {
            context
                .report(
                    Code::Syntax,
                    span,
                    "this `%` is read as the start of a name",
                )
                .help("put a space after it")
                .fix(Span::at(span.end), " ");
        }
        Kind::Integer | Kind::Float | Kind::VersionNumber | Kind::SourceText => {}
        // The grammar reads `.regx` as `.reg x`.
        _ if text.starts_with('.') => {
            let glued = rest.bytes().take_while(|&byte| is_word(byte)).count();
            if glued > 0 {
                let word = Span {
                    start: span.start,
                    end: span.end + glued as u32,
                };
                context
                    .report(
                        Code::Syntax,
                        word,
                        format!("unknown word {}", quoted(context.text(word))),
                    )
                    .help(format!("put a space after `{text}`"))
                    .fix(Span::at(span.end), " ");
            }
        }
        _ => {}
    }
}

fn ends_line(rest: &str) -> bool {
    let rest = rest.trim_start_matches([' ', '\t', '\r']);
    rest.is_empty() || rest.starts_with('\n')
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}
