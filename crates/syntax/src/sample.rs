//! One statement as a text of its own, for tools that take text rather than trees.

use super::{Field, Node};

/// A statement's tokens, one a line. What a tool says of them holds for the whole shape.
pub struct Sample {
    /// The PTX.
    pub text: String,
    /// Each token's offset in `text`, and its [`Node::index`].
    tokens: Vec<(usize, u32)>,
}

/// Error recovery can take quadratic time, so a damaged statement is cut to this length.
const DAMAGED_BYTES: usize = 1024;

impl Sample {
    /// Empties the statement's body, and each part that `is_dull`.
    pub fn of(statement: Node<'_>, is_dull: impl Fn(Node<'_>) -> bool) -> Self {
        let (mut text, mut tokens) = (String::new(), Vec::new());
        let mut emptied_to = 0;
        for node in statement.descendants() {
            if node.span().start < emptied_to {
                continue;
            }
            if node.field() == Field::Body || is_dull(node) {
                emptied_to = node.span().end;
                text.push_str("{}\n");
            } else if node.is_leaf() {
                if statement.has_error() && text.len() + node.text().len() > DAMAGED_BYTES {
                    break;
                }
                tokens.push((text.len(), node.index()));
                text.push_str(node.text());
                text.push('\n');
            }
        }
        Self { text, tokens }
    }

    /// The [`Node::index`] of the token that starts at `offset`.
    pub fn token_at(&self, offset: usize) -> Option<u32> {
        let found = self.tokens.binary_search_by_key(&offset, |token| token.0);
        found.ok().map(|place| self.tokens[place].1)
    }
}
