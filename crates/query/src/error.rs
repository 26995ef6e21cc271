//! Says what is wrong with a query.

use ptx_tree_syntax::Span;
use tree_sitter::QueryErrorKind;

/// Why a query does not compile, or was stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct QueryError {
    /// The place in the query.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// What might be meant.
    pub help: Option<String>,
}

impl QueryError {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            help: None,
        }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub(crate) fn explain(source: &str, kind: &QueryErrorKind, offset: usize) -> Self {
        let start = source.floor_char_boundary(offset);
        let rest = &source[start..];
        let is_word = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let word = &rest[..rest.find(|c| !is_word(c)).unwrap_or(rest.len())];
        let at_word = |message: String| Self::new((start..start + word.len()).into(), message);
        let language = ptx_tree_syntax::language();
        let nearest = |error: Self, names: &mut dyn Iterator<Item = &str>| {
            let scored = names.map(|name| (strsim::jaro_winkler(word, name), name));
            match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, name)) => error.with_help(format!("the nearest is `{name}`")),
                None => error,
            }
        };
        match kind {
            QueryErrorKind::NodeType if source[..start].ends_with('"') => {
                at_word("no such keyword or punctuation in the grammar".into())
                    .with_help(r#"to match text, use a predicate: ((opcode) @op (#eq? @op "ld"))"#)
            }
            QueryErrorKind::NodeType => {
                let ids = (0..language.node_kind_count() as u16).filter(|&id| {
                    language.node_kind_is_named(id) || language.node_kind_is_supertype(id)
                });
                let error = at_word(format!("no node is called `{word}`"));
                nearest(
                    error,
                    &mut ids.filter_map(|id| language.node_kind_for_id(id)),
                )
            }
            QueryErrorKind::Field => {
                let ids = 1..=language.field_count() as u16;
                let error = at_word(format!("no field is called `{word}`"));
                nearest(
                    error,
                    &mut ids.filter_map(|id| language.field_name_for_id(id)),
                )
            }
            QueryErrorKind::Capture => at_word(format!("no capture is called `@{word}`")),
            QueryErrorKind::Structure => at_word("this can never stand here in a PTX tree".into())
                .with_help("`ptxq dump --cst` shows the tree that queries run on"),
            _ if rest.trim().is_empty() => at_word("the query ends too early".into()),
            _ => at_word("invalid query syntax".into())
                .with_help("a pattern looks like `(instruction opcode: (opcode) @op)`"),
        }
    }
}
