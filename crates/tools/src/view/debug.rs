//! Finds the text that only debuggers read.

use foldhash::HashSet;
use ptx_tree_records::{Module, Span, Statement};
use ptx_tree_syntax::{Field, Kind, Node};

/// The debug data of `module`, in order, with the whole of each line that holds nothing else.
pub(super) fn debug_spans(module: &Module<'_>) -> Vec<Span> {
    let branch_targets: HashSet<&str> = (module.all_statements())
        .flat_map(|statement| statement.syntax().children_in(Field::Target))
        .map(Node::text)
        .collect();
    let is_debug = |statement: Statement<'_>| match statement {
        Statement::Label(label) => {
            marks_a_debug_range(label.name()) && !branch_targets.contains(label.name())
        }
        _ => matches!(
            statement.syntax().kind(),
            Kind::LocDirective
                | Kind::FileDirective
                | Kind::LineMarker
                | Kind::Section
                | Kind::DwarfDirective
                | Kind::SourceSection
        ),
    };
    let mut spans: Vec<Span> = Vec::new();
    for statement in module.all_statements() {
        let done = spans.last().map_or(0, |last| last.end);
        if statement.syntax().span().start >= done && is_debug(statement) {
            spans.push(with_its_line(module.text(), statement.span()));
        }
    }
    spans
}

/// LLVM's `$L__tmp3` and `Lfunc_end0`, and the `$LDWbegin_f` of older compilers.
fn marks_a_debug_range(label: &str) -> bool {
    let label = label.trim_start_matches('$');
    let stem = label
        .strip_prefix('L')
        .unwrap_or(label)
        .trim_start_matches('_');
    let unnumbered = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (unnumbered != stem && matches!(unnumbered, "tmp" | "func_begin" | "func_end"))
        || ["LDWbegin", "LDWend"]
            .iter()
            .any(|prefix| label.starts_with(prefix))
}

/// Takes in the indentation, a trailing comment and the line end, if `span` is alone on its lines.
fn with_its_line(text: &str, span: Span) -> Span {
    let before = text[..span.start as usize].trim_end_matches([' ', '\t']);
    let after = text[span.end as usize..].trim_start_matches([' ', '\t', '\r']);
    let starts_line = before.is_empty() || before.ends_with('\n');
    if !starts_line || !(after.is_empty() || after.starts_with('\n') || after.starts_with("//")) {
        return span;
    }
    let next_line = after.split_once('\n').map_or("", |(_, rest)| rest);
    (before.len()..text.len() - next_line.len()).into()
}
