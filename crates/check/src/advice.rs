//! Edits that may fix an operand. Each is offered only if it works.

use crate::finding::Finding;
use crate::wording::quoted;
use ptx_isa_table::check::{Code as IsaCode, Place};
use ptx_tree_records::Instruction;
use ptx_tree_syntax::{Field, Kind, Node};

/// Braces are tried in at most so many places.
const MOST_PLACES: usize = 4;

pub(crate) fn propose(
    finding: &mut Finding,
    code: IsaCode,
    place: Place,
    instruction: Instruction<'_>,
) {
    let Place::Operand { index, .. } = place else {
        return;
    };
    if code == IsaCode::OperandCount {
        return group_surplus(finding, index, instruction);
    }
    let mut nodes = instruction.syntax().descendants();
    let Some(node) = nodes.find(|node| node.span() == finding.span) else {
        return;
    };
    let (span, text) = (node.span(), node.text());
    let inside = || text[1..text.len() - 1].trim();
    let (replacement, help) = match (code, node.kind()) {
        (IsaCode::OperandType, Kind::Integer | Kind::UnaryExpression) => {
            match text.parse::<i64>() {
                Ok(value) if value.to_string() == text => (format!("{value}.0"), None),
                _ => return,
            }
        }
        (IsaCode::OperandKind, Kind::Address) => (
            inside().to_owned(),
            Some("drop the brackets, or `ld` the value into a register first"),
        ),
        (IsaCode::OperandKind | IsaCode::VectorLength, Kind::Vector)
            if node.named_children().count() == 1 =>
        {
            (inside().to_owned(), Some("drop the braces"))
        }
        (IsaCode::OperandKind, kind) if kind.is_name() || kind == Kind::OffsetExpression => {
            finding.or_fix(span, format!("[{text}]"), None);
            if kind != Kind::Register {
                return;
            }
            (format!("{{{text}}}"), Some("put it in braces"))
        }
        (IsaCode::InvalidSelector, Kind::Component) => match node.child(Field::Base) {
            Some(base) => (base.text().to_owned(), Some("remove it")),
            None => return,
        },
        _ => return,
    };
    finding.or_fix(span, replacement, help.map(str::to_owned));
}

/// A host language that takes braces for its own leaves the elements of a vector as operands.
fn group_surplus(finding: &mut Finding, wanted: usize, instruction: Instruction<'_>) {
    let operands: Vec<Node<'_>> = instruction.operands().map(|it| it.syntax()).collect();
    let length = operands.len().saturating_sub(wanted) + 1;
    let runs = operands.windows(length).filter(|run| {
        run.iter()
            .all(|it| it.kind().is_name() || it.kind() == Kind::Sink)
    });
    for run in runs.take(MOST_PLACES) {
        let span = run[0].span().cover(run[length - 1].span());
        let vector = format!("{{{}}}", &run[0].source()[span.range()]);
        let help = format!("a vector takes braces: write {}", quoted(&vector));
        finding.or_fix(span, vector, Some(help));
    }
}
