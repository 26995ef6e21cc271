//! Has the grammar say which parts of an `asm` are its template, operands and clobbers.
//!
//! The grammar is slow on long operand lists and knows nothing of macros. So it is given stand-ins
//! for each run of strings and each expression, and reads each distinct form once.

use super::lexer::{Kind, Token};
use crate::grammar::Grammar;
use foldhash::HashMap;
use std::ops::Range;
use std::rc::Rc;
use tree_sitter::Node;

/// The parts of a statement, as indices into its items.
pub(super) struct Form {
    pub operands: Vec<OperandForm>,
    pub clobbers: Vec<usize>,
}

pub(super) struct OperandForm {
    pub name: Option<usize>,
    pub constraint: usize,
    pub value: usize,
    pub is_output: bool,
}

/// The tokens of a statement, grouped into what has one stand-in. The first is the template.
pub(super) fn items(tokens: &[Token]) -> Vec<Range<usize>> {
    let is_text = |token: &Token| matches!(token.kind, Kind::Word | Kind::String { .. });
    let colon = tokens.iter().position(|it| it.kind == Kind::Mark(b':'));
    let template = 0..colon.unwrap_or(tokens.len());
    let mut at = template.end;
    let rest = tokens[at..]
        .chunk_by(|a, b| is_text(a) && is_text(b))
        .map(|run| {
            at += run.len();
            at - run.len()..at
        });
    std::iter::once(template).chain(rest).collect()
}

#[derive(Default)]
pub(super) struct Forms(HashMap<String, Option<Rc<Form>>>);

const OPENING: &str = "void f() { asm(";
/// Every stand-in is as long as this one, so that an offset gives its item.
const STRING: &str = r#""x" "#;

impl Forms {
    /// Nothing if the grammar does not take it for a statement.
    pub fn of(
        &mut self,
        tokens: &[Token],
        items: &[Range<usize>],
        grammar: &mut Grammar,
    ) -> Option<Rc<Form>> {
        let is_string = |index: usize| {
            tokens
                .get(index)
                .is_some_and(|it| matches!(it.kind, Kind::String { .. }))
        };
        let stand_ins = items[1..].iter().map(|item| match tokens[item.start].kind {
            Kind::Word | Kind::String { .. } => STRING,
            // nvcc needs no comma between operands.
            Kind::Mark(b'(') if is_string(item.end) => "(x),",
            Kind::Mark(b'(') => "(x) ",
            Kind::Mark(b'[') => "[x] ",
            Kind::Mark(b':') => " :  ",
            Kind::Mark(b',') => " ,  ",
            _ => " ?  ",
        });
        let text = String::from_iter(
            [OPENING, STRING]
                .into_iter()
                .chain(stand_ins)
                .chain(["); }"]),
        );
        self.0
            .entry(text)
            .or_insert_with_key(|text| read(text, grammar).map(Rc::new))
            .clone()
    }
}

fn read(text: &str, grammar: &mut Grammar) -> Option<Form> {
    let tree = grammar
        .parse(text)
        .filter(|tree| !tree.root_node().has_error())?;
    let statement =
        (tree.root_node()).named_descendant_for_byte_range(OPENING.len() - 1, OPENING.len())?;
    let item = |node: Node<'_>| (node.start_byte() - OPENING.len()) / STRING.len();
    let list = |field| {
        let list = statement.child_by_field_name(field);
        list.map_or(Vec::new(), |list| {
            list.named_children(&mut list.walk()).collect()
        })
    };
    let operands = ["output_operands", "input_operands"]
        .into_iter()
        .flat_map(list)
        .map(|operand| {
            Some(OperandForm {
                name: operand.child_by_field_name("symbol").map(item),
                constraint: item(operand.child_by_field_name("constraint")?),
                value: item(operand.child_by_field_name("value")?),
                is_output: operand.kind() == "gnu_asm_output_operand",
            })
        });
    Some(Form {
        operands: operands.collect::<Option<_>>()?,
        clobbers: list("clobbers").into_iter().map(item).collect(),
    })
}
