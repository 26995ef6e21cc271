//! The places that point into the program that was compiled.

use ptx_tree_records::{Directive, DirectiveKind, Module, SourcePosition, Span};
use ptx_tree_syntax::{Field, Kind, Node};

/// The numbers of a `.loc` or of its `inlined_at`, or the path of a `.file`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLink {
    /// The text that points.
    pub span: Span,
    /// Where to. For a `.file`, line and column are 0.
    pub position: SourcePosition,
}

/// The links of the statements that touch `within`, in order.
pub fn source_links<'m>(
    module: &'m Module<'_>,
    within: Span,
) -> impl Iterator<Item = SourceLink> + 'm {
    let items = crate::items_near(module, within);
    let directives =
        items.filter(|item| matches!(item.kind(), Kind::LocDirective | Kind::FileDirective));
    directives
        .flat_map(|item| links(Directive::from_item(item)))
        .flatten()
}

fn links(directive: Directive<'_>) -> [Option<SourceLink>; 2] {
    let node = directive.syntax();
    let numbers = |node: Node<'_>, position| {
        let span = node
            .child(Field::File)?
            .span()
            .cover(node.child(Field::Column)?.span());
        Some(SourceLink { span, position })
    };
    match directive.kind() {
        DirectiveKind::Loc(loc) if !loc.intermediate => {
            let call = node.child(Field::InlinedAt).zip(loc.inlined_at);
            [
                numbers(node, loc.position),
                call.and_then(|(node, site)| numbers(node, site)),
            ]
        }
        DirectiveKind::File(file) => {
            let position = SourcePosition {
                file: file.index,
                line: 0,
                column: 0,
            };
            let path = node.child(Field::Path).map(Node::span);
            [path.map(|span| SourceLink { span, position }), None]
        }
        _ => [None, None],
    }
}
