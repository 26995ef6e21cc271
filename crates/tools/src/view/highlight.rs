//! Runs tree-sitter-highlight on one statement of each shape.

use ptx_tree_records::Lazy;
use ptx_tree_syntax::{self as syntax, Node, Sample};
use tree_sitter_highlight::{HighlightConfiguration, HighlightEvent, Highlighter};

static CONFIGURATION: Lazy<HighlightConfiguration> = Lazy::new(|| {
    let query = tree_sitter_ptx::HIGHLIGHTS_QUERY;
    let mut configuration = HighlightConfiguration::new(syntax::language(), "ptx", query, "", "")
        .expect("the highlights query suits the grammar");
    let names: Vec<_> = configuration
        .names()
        .iter()
        .map(|name| name.to_string())
        .collect();
    configuration.configure(&names);
    configuration
});

/// A capture of the grammar's highlights query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight(u8);

impl Highlight {
    /// Every highlight, in order of [`Highlight::index`].
    pub fn all() -> impl Iterator<Item = Self> {
        (0..CONFIGURATION.names().len() as u8).map(Self)
    }

    /// Its place in [`Highlight::all`], for tables of styles.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The capture's name, such as `type.builtin`.
    pub fn name(self) -> &'static str {
        CONFIGURATION.names()[self.index()]
    }
}

/// The highlight of each node of `statement`, by [`Node::index`].
pub(super) fn highlights(
    highlighter: &mut Highlighter,
    statement: Node<'_>,
) -> Box<[Option<Highlight>]> {
    let sample = Sample::of(statement, |_| false);
    let mut by_node = vec![None; statement.descendants().count()];
    let events =
        highlighter.highlight(&CONFIGURATION, sample.text.as_bytes(), None, None, |_| None);
    let mut open = Vec::new();
    // Only cancelling makes an error.
    for event in events.into_iter().flatten().flatten() {
        match event {
            HighlightEvent::HighlightStart(highlight) => open.push(Highlight(highlight.0 as u8)),
            HighlightEvent::HighlightEnd => drop(open.pop()),
            HighlightEvent::Source { start, .. } => {
                if let Some(token) = sample.token_at(start) {
                    by_node[token as usize] = open.last().copied();
                }
            }
        }
    }
    by_node.into()
}
