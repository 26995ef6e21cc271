//! Semantic tokens, in the protocol's relative encoding.

use super::rpc::{Answer, Parameters, answer};
use super::{Client, Workspace, convert};
use crate::TokenClass;
use gen_lsp_types::Range;

pub(super) const TYPES: [&str; 11] = [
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
pub(super) const MODIFIERS: [&str; 3] = ["readonly", "defaultLibrary", "static"];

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

fn is_name(class: TokenClass) -> bool {
    use TokenClass::{Function, Label, Parameter, Register, Special, Variable};
    matches!(
        class,
        Register | Special | Variable | Parameter | Function | Label
    )
}

fn width(text: &str) -> u32 {
    text.chars().map(char::len_utf16).sum::<usize>() as u32
}

/// The lines that end in `gap`, and the columns after the last.
fn distance(gap: &str) -> (u32, u32) {
    let (mut lines, mut columns, mut previous) = (0, 0, ' ');
    for character in gap.chars() {
        match (std::mem::replace(&mut previous, character), character) {
            ('\r', '\n') => {}
            (_, '\r' | '\n') => (lines, columns) = (lines + 1, 0),
            _ => columns += character.len_utf16() as u32,
        }
    }
    (lines, columns)
}

#[derive(serde::Serialize)]
struct Tokens {
    data: Vec<u32>,
}

pub(super) fn tokens(workspace: &mut Workspace, client: &Client, request: &Parameters) -> Answer {
    let snapshot = workspace.document(request)?.snapshot();
    let range = request.get::<Option<Range>>("range")?;
    let within = range.map_or(crate::EVERYTHING, |range| {
        convert::span(&snapshot.lines, range)
    });
    let text = snapshot.module.text();
    let mut data = Vec::new();
    let mut previous = 0;
    let words = crate::classify(&snapshot.module, within);
    for (span, class) in words.filter(|&(_, class)| !client.has_own_colours || is_name(class)) {
        let (token_type, modifiers) = encode(class);
        let mut start = span.start as usize;
        // Not every client takes a token of several lines.
        for line in text[span.range()].split(['\r', '\n']) {
            if !line.is_empty() {
                let (lines_down, columns_on) = distance(&text[previous..start]);
                data.extend([lines_down, columns_on, width(line), token_type, modifiers]);
                previous = start;
            }
            start += line.len() + 1;
        }
    }
    answer(Tokens { data })
}
