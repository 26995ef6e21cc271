//! The plain path: parses text as it stands and lists its statements, whatever errors it has.

use super::shape::{Annotate, Shape};
use super::{Budget, Kind, MAX_NESTING, SyntaxError, SyntaxErrorKind, Tree, parse_within};
use crate::Span;
use std::borrow::Cow;
use std::ops::Range;
use tree_sitter::{Node, Parser, TreeCursor};

/// How far past the parser's last report the text is still read when recovery is given up.
const READ_PAST_REPORT: usize = 256;

/// Appends the statements of `text[range]` to `tree`. False if a limit stopped the work.
pub(super) fn flatten<A: Annotate>(
    tree: &mut Tree<A::Note>,
    text: &str,
    range: Range<usize>,
    parser: &mut Parser,
    annotator: &A,
    budget: &mut Budget,
) -> bool {
    let mut text = &text[range.clone()];
    // Tree-sitter skips a byte order mark at the start of what it is given. U+FFFD is as long.
    let after_mark = text.strip_prefix('\u{FEFF}').filter(|_| range.start > 0);
    let given = after_mark.map_or(Cow::from(text), |rest| format!("\u{FFFD}{rest}").into());
    let mut given_up = false;
    let parsed = parse_within(parser, given.as_bytes(), budget).unwrap_or_else(|reached| {
        text = &text[..text.floor_char_boundary(reached + READ_PAST_REPORT)];
        given_up = true;
        parser
            .parse(&given[..text.len()], None)
            .expect("a parse without a callback is never cancelled")
    });
    let mut flattener = Flattener {
        tree,
        text,
        origin: range.start,
        annotator,
    };
    flattener.statements(&mut parsed.walk());
    if given_up {
        flattener.error(text.len()..text.len(), SyntaxErrorKind::TooDamaged);
    }
    !given_up
}

struct Flattener<'a, A: Annotate> {
    tree: &'a mut Tree<A::Note>,
    text: &'a str,
    origin: usize,
    annotator: &'a A,
}

/// A node whose children are being listed.
#[derive(Clone, Copy)]
enum Parent {
    /// The module, a block, or an error that holds statements.
    List {
        is_error: bool,
        errors_before: usize,
    },
    /// A function or section, of which only the body remains.
    Header,
}

impl<A: Annotate> Flattener<'_, A> {
    fn statements(&mut self, cursor: &mut TreeCursor<'_>) {
        let mut parents = Vec::new();
        let mut depth = 0;
        loop {
            if let Some(parent) = self.visit(cursor, parents.last().copied(), depth)
                && cursor.goto_first_child()
            {
                depth += usize::from(matches!(parent, Parent::List { .. }));
                parents.push(parent);
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = parents.pop() else { return };
                cursor.goto_parent();
                if let Parent::List {
                    is_error,
                    errors_before,
                } = parent
                {
                    depth -= 1;
                    if is_error && self.tree.errors.len() == errors_before {
                        self.error(cursor.node().byte_range(), SyntaxErrorKind::Unexpected);
                    }
                }
            }
        }
    }

    /// Adds the node's item, if it has one, and says whether to list its children.
    fn visit(
        &mut self,
        cursor: &mut TreeCursor<'_>,
        parent: Option<Parent>,
        depth: usize,
    ) -> Option<Parent> {
        let node = cursor.node();
        let kind = Kind::of(node);
        let list = Parent::List {
            is_error: kind == Kind::Error,
            errors_before: self.tree.errors.len(),
        };
        let in_error = match parent {
            None if kind == Kind::Error && node.child_count() == 0 => true,
            None => return Some(list),
            Some(Parent::Header) if cursor.field_name() != Some("body") => return None,
            Some(Parent::Header) => false,
            Some(Parent::List { is_error, .. }) => is_error,
        };
        match kind {
            _ if depth > MAX_NESTING
                && (kind.is_block() || node.child_by_field_name("body").is_some()) =>
            {
                self.skip(node.byte_range(), SyntaxErrorKind::TooDeep);
            }
            _ if kind.is_block() => return Some(list),
            Kind::OpenBrace | Kind::CloseBrace if !in_error => {
                self.push(
                    node.start_byte(),
                    Shape::leaf(kind, node.byte_range().len() as u32),
                );
                self.errors_in(node);
            }
            Kind::Error if holds_statements(node) => return Some(list),
            _ if kind.is_statement() || kind.is_trivia() => {
                let Some(shape) = Shape::copy(cursor, self.text, &[], self.annotator) else {
                    self.skip(node.byte_range(), SyntaxErrorKind::TooDeep);
                    return None;
                };
                let has_body = shape.has_body;
                self.push(node.start_byte(), shape);
                self.errors_in(node);
                return has_body.then_some(Parent::Header);
            }
            _ => self.skip(node.byte_range(), SyntaxErrorKind::Unexpected),
        }
        None
    }

    fn push(&mut self, start: usize, shape: Shape<A::Note>) {
        self.tree.push((self.origin + start) as u32, shape);
    }

    /// Records text that gives no statement, as one item with any such text right before it.
    fn skip(&mut self, mut range: Range<usize>, kind: SyntaxErrorKind) {
        let tree = &mut *self.tree;
        if let (Some(item), Some(error)) = (tree.len().checked_sub(1), tree.errors.last())
            && tree.kind(item) == Kind::Error
            && (error.kind, error.span.start) == (kind, tree.start(item))
            && let Some(start) = (error.span.start as usize).checked_sub(self.origin)
        {
            range.start = start;
            tree.errors.pop();
            tree.items.pop();
            tree.layouts.pop();
            tree.shapes.pop();
        }
        self.push(range.start, Shape::leaf(Kind::Error, range.len() as u32));
        self.error(range, kind);
    }

    /// Records the errors of a statement, less those of its body.
    fn errors_in(&mut self, statement: Node<'_>) {
        let mut pending = Vec::from_iter(statement.has_error().then_some(statement));
        let body = pending
            .first()
            .and_then(|node| node.child_by_field_name("body"));
        while let Some(node) = pending.pop() {
            if node.is_error() {
                self.error(node.byte_range(), SyntaxErrorKind::Unexpected);
            } else if node.is_missing() {
                self.error(
                    node.byte_range(),
                    SyntaxErrorKind::Missing(super::symbol_name(node.kind_id())),
                );
            } else {
                let first = pending.len();
                pending.extend(
                    node.children(&mut node.walk())
                        .filter(|c| c.has_error() || c.is_error()),
                );
                if pending.len() == first {
                    // The missing token is one that the tree hides.
                    self.error(node.byte_range(), SyntaxErrorKind::Unexpected);
                }
                pending.pop_if(|last| Some(*last) == body);
                pending[first..].reverse();
            }
        }
    }

    fn error(&mut self, range: Range<usize>, kind: SyntaxErrorKind) {
        let span = Span::from(self.origin + range.start..self.origin + range.end);
        self.tree.errors.push(SyntaxError { span, kind });
    }
}

fn holds_statements(error: Node<'_>) -> bool {
    error
        .children(&mut error.walk())
        .any(|child| Kind::of(child).is_statement())
}
