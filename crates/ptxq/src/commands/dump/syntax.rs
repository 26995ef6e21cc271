//! The syntax tree that queries run on.

use crate::input::Input;
use crate::output::{Output, style};
use ptx_tree::{Locator, syntax};
use std::io::{self, Write};

/// A line a node, spelled as a query would name it, with its place and any text.
pub fn print(input: &Input<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let text = input.text();
    let Some(tree) = syntax::parse(text) else {
        out.trouble(&input.label, "too much damage to show the syntax tree");
        return Ok(());
    };
    let (mut cursor, mut locator, mut depth) = (tree.walk(), Locator::new(text), 0);
    loop {
        let node = cursor.node();
        super::indent(depth, out)?;
        if let Some(field) = cursor.field_name() {
            write!(out, "{field}: ")?;
        }
        if node.is_missing() {
            out.styled(style::ERROR, "MISSING ");
        }
        match node.kind() {
            kind if !node.is_named() => write!(out, "{kind:?}")?,
            kind => out.styled(
                if node.is_error() {
                    style::ERROR
                } else {
                    style::NAME
                },
                &format!("({kind})"),
            ),
        }
        out.styled(
            style::NUMBER,
            &format!(" {}", locator.position(node.start_byte() as u32)),
        );
        if node.is_named() && node.child_count() == 0 {
            write!(out, " {:?}", &text[node.byte_range()])?;
        }
        out.end_line()?;
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Ok(());
            }
            depth -= 1;
        }
    }
}
