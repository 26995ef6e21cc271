//! A control-flow graph in Graphviz's language.

use crate::commands::one_line;
use crate::commands::selection::readable_name;
use ptx_tree::Function;
use ptx_tree::flow::{BasicBlock, ControlFlow, EdgeKind};
use std::fmt::{self, Write};

/// A matrix instruction can name a hundred registers.
const WIDEST_LINE: usize = 72;

/// `lines` gives the line of each block, and `shown` how many instructions a block may show.
pub fn render(
    function: Function<'_>,
    flow: &ControlFlow<'_>,
    lines: &[u32],
    shown: usize,
) -> Result<String, fmt::Error> {
    let mut dot = String::from("digraph cfg {\n");
    let title = escaped(&clipped(&readable_name(function.name()), 2 * WIDEST_LINE));
    writeln!(
        dot,
        r#"  graph [label="{title}", labelloc=t, fontname=monospace];"#
    )?;
    dot.push_str(
        "  node [shape=box, style=filled, fillcolor=white, fontname=monospace, fontsize=10];\n",
    );
    dot.push_str("  edge [fontname=monospace, fontsize=10];\n");
    for (index, block) in flow.blocks().iter().enumerate() {
        let label = block_text(flow, index, lines[index], shown);
        let border = if block.exits { ", peripheries=2" } else { "" };
        let fill = if block.reachable {
            ""
        } else {
            ", fillcolor=gray85"
        };
        writeln!(dot, r#"  b{index} [label="{label}"{border}{fill}];"#)?;
    }
    write_loops(flow, &mut dot)?;
    for (index, block) in flow.blocks().iter().enumerate() {
        write_edges(flow, index, block, &mut dot)?;
    }
    dot.push('}');
    Ok(dot)
}

fn block_text(flow: &ControlFlow<'_>, index: usize, line: u32, shown: usize) -> String {
    let block = &flow.blocks()[index];
    let instructions = flow.instructions_of(block);
    let name = block.name().map(|name| name.as_str());
    let name = name.or((index == 0).then_some("entry"));
    let name = name
        .map(|name| clipped(name, WIDEST_LINE) + ": ")
        .unwrap_or_default();
    let unreachable = if block.reachable { "" } else { ", unreachable" };
    let mut text = format!("{}line {line}{unreachable}\\l", escaped(&name));
    let hidden = instructions.len().saturating_sub(shown);
    // Both ends are shown, since the last instruction explains the edges.
    let (head, tail) = instructions.split_at(shown.min(instructions.len()) / 2);
    let row = |text: &str| format!("  {}\\l", escaped(&clipped(&one_line(text), WIDEST_LINE)));
    text.extend(head.iter().map(|instruction| row(instruction.text())));
    match hidden {
        0 => {}
        1 => text += &row("(1 instruction)"),
        _ => text += &row(&format!("({hidden} instructions)")),
    }
    text.extend(
        tail[hidden..]
            .iter()
            .map(|instruction| row(instruction.text())),
    );
    text
}

/// Draws a box around each loop.
fn write_loops(flow: &ControlFlow<'_>, dot: &mut String) -> fmt::Result {
    let loops = flow.loops();
    let mut members = vec![Vec::new(); loops.len()];
    for (index, block) in flow.blocks().iter().enumerate() {
        block
            .innermost_loop
            .inspect(|&inner| members[inner].push(index));
    }
    let mut children = vec![Vec::new(); loops.len()];
    // A loop to open, or nothing for a brace to close.
    let mut pending = Vec::new();
    for (index, inner) in loops.iter().enumerate().rev() {
        inner
            .parent
            .map_or(&mut pending, |parent| &mut children[parent])
            .push(Some(index));
    }
    while let Some(next) = pending.pop() {
        let Some(index) = next else {
            dot.push_str("  }\n");
            continue;
        };
        let (kind, color) = match loops[index].irreducible {
            true => ("irreducible loop", "#d9480f"),
            false => ("loop", "#1c7ed6"),
        };
        writeln!(dot, "  subgraph cluster_loop{index} {{")?;
        writeln!(
            dot,
            r#"    graph [label="{kind}, depth {}", labeljust=l, color="{color}", bgcolor="{color}20"];"#,
            loops[index].depth
        )?;
        dot.push_str("   ");
        members[index]
            .iter()
            .try_for_each(|block| write!(dot, " b{block};"))?;
        dot.push('\n');
        pending.push(None);
        pending.append(&mut children[index]);
    }
    Ok(())
}

fn write_edges(
    flow: &ControlFlow<'_>,
    index: usize,
    block: &BasicBlock<'_>,
    dot: &mut String,
) -> fmt::Result {
    let guard = flow
        .instructions_of(block)
        .last()
        .and_then(|last| last.guard());
    for edge in &block.successors {
        let mut attributes = Vec::new();
        if let Some(guard) = guard.filter(|_| edge.kind != EdgeKind::Next) {
            let sign = if guard.negated { "!" } else { "" };
            let predicate = escaped(&clipped(guard.predicate.as_str(), WIDEST_LINE));
            attributes.push(format!(r#"label=" {sign}{predicate}""#));
        }
        attributes.extend((edge.kind == EdgeKind::Table).then(|| "style=dashed".into()));
        attributes.extend(edge.back.then(|| r##"color="#1c7ed6", penwidth=2"##.into()));
        write!(dot, "  b{index} -> b{}", edge.to)?;
        if !attributes.is_empty() {
            write!(dot, " [{}]", attributes.join(", "))?;
        }
        dot.push_str(";\n");
    }
    Ok(())
}

fn clipped(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// For the inside of a quoted label, where Graphviz reads backslashes and HTML entities.
fn escaped(text: &str) -> String {
    let text = text.replace(char::is_control, "\u{FFFD}");
    text.replace('\\', r"\\")
        .replace('"', r#"\""#)
        .replace('&', "&amp;")
}
