//! Puts a file's statements together as one PTX text, to be searched and counted.

use crate::{Assembly, Function, MappedText, OperandClass, Statement, Use, Variant};
use foldhash::HashSet;
use ptx_tree_syntax::Span;

impl Assembly<'_> {
    /// Every statement that was read, in a PTX function for each function of the host. The
    /// branches of an `#if` follow each other, and what they share is there once.
    pub fn gather(&self) -> MappedText {
        let mut all = MappedText::default();
        for statements in self.statements.chunk_by(|a, b| a.function == b.function) {
            let mut body = MappedText::default();
            for statement in statements {
                push_statement(&mut body, statement);
            }
            let start = Span::at(statements[0].span.start);
            let end = Span::at(statements[statements.len() - 1].span.end);
            let function = self.function_of(&statements[0]);
            if let Some(function) = function {
                let kind = if function.is_kernel {
                    ".entry "
                } else {
                    ".func "
                };
                all.push_addition(kind, function.span);
                all.push_expansion(&function.ptx_name(), function.span);
                all.push_addition("() {\n", start);
            }
            let braces = Braces::of(body.text());
            all.push_addition(&"{\n".repeat(braces.unopened.len()), start);
            all.push_part(&body, 0..body.text().len());
            let open = braces.unclosed.len() + usize::from(function.is_some());
            all.push_addition(&"}\n".repeat(open), end);
        }
        all
    }
}

impl Function {
    /// Its name in [`Assembly::gather`]'s text, with a code for what a PTX name cannot hold.
    pub fn ptx_name(&self) -> String {
        let spell = |c: char| match c.is_ascii_alphanumeric() || c == '_' && self.name != "_" {
            true => c.to_string(),
            false => format!("$x{:x}", u32::from(c)),
        };
        self.name.chars().map(spell).collect()
    }
}

fn push_statement(body: &mut MappedText, statement: &Statement) {
    let texts = Vec::from_iter(statement.variants.iter().map(as_written));
    let mut seen = HashSet::default();
    let mut parts = Vec::new();
    for ptx in &texts {
        let text = ptx.text();
        let ends = code_bytes(text).filter(|&(_, byte)| byte == b';');
        let ends = ends.map(|(offset, _)| offset + 1).chain([text.len()]);
        let mut start = 0;
        for end in ends {
            let part = std::mem::replace(&mut start, end)..end;
            let code = text[part.clone()].trim_start();
            let place = ptx.host_span((end - code.len()..end).into());
            if texts.len() == 1 || seen.insert((place.start, code)) {
                parts.push((place.start, ptx, part));
            }
        }
    }
    if texts.len() > 1 {
        parts.sort_by_key(|&(place, ..)| place);
    }
    for (_, ptx, part) in parts {
        body.push_part(ptx, part);
    }
    body.push_addition("\n", Span::at(statement.span.end));
}

/// The text, with a number for each constant that stands where the grammar takes no operand.
fn as_written(variant: &Variant) -> MappedText {
    let numbers = variant
        .uses
        .iter()
        .filter_map(|&used| match variant.class(used) {
            OperandClass::Constant(value) if !stands_alone(variant, used) => {
                Some((used.span, value.unwrap_or(1).to_string()))
            }
            _ => None,
        });
    variant.ptx.replaced(numbers).0
}

/// Whether a use is a whole operand, or the whole offset from a name.
fn stands_alone(variant: &Variant, used: Use) -> bool {
    let text = variant.ptx.text();
    let before = text[..used.span.start as usize].trim_end();
    let after = text[used.span.end as usize..].trim_start();
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_%$".contains(c);
    let starts_well = match before.strip_suffix('+').map(str::trim_end) {
        Some(base) => base
            .trim_end_matches(is_word)
            .trim_end()
            .ends_with(['[', ',']),
        None => before.ends_with(|c| is_word(c) || ",{".contains(c)),
    };
    starts_well && after.starts_with([',', ';', ']', '}']) && !variant.is_inside_word(used)
}

/// The braces of a text that have no partner in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Braces {
    /// The offset of each such `}`.
    pub unopened: Vec<usize>,
    /// The offset of each such `{`.
    pub unclosed: Vec<usize>,
}

impl Braces {
    /// Pairs the braces of `ptx`.
    pub fn of(ptx: &str) -> Self {
        let mut braces = Self::default();
        for (offset, byte) in code_bytes(ptx) {
            match byte {
                b'{' => braces.unclosed.push(offset),
                b'}' if braces.unclosed.pop().is_none() => braces.unopened.push(offset),
                _ => {}
            }
        }
        braces
    }
}

/// The bytes of `ptx` outside comments and strings, with their offsets.
fn code_bytes(ptx: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut at) = (ptx.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let (opener, closer) = match bytes[at..] {
                [] => return None,
                [b'/', b'/', ..] => (2, "\n"),
                [b'/', b'*', ..] => (2, "*/"),
                [b'"', ..] => (1, "\""),
                [byte, ..] => {
                    at += 1;
                    return Some((at - 1, byte));
                }
            };
            let length = ptx[at + opener..].find(closer)?;
            at += opener + length + closer.len();
        }
    })
}
