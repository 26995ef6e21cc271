//! Puts edited statements to the grammar, within a counted amount of work.

use super::statement::{Event, Statement};
use crate::edited::Edited;
use crate::finding::Fix;
use ptx_tree_records::Parser;
use ptx_tree_syntax::{self as syntax, Budget, parse_within};

/// What the trials of one text may parse.
const TRIAL_BYTES: usize = 64 << 10;
/// Once that is used up, each damaged statement still gets this many trials.
const TRIALS_PER_STATEMENT: usize = 8;

/// How many repairs of a statement are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    FirstRepair,
    /// Also others, for when the first does not make the module valid.
    Alternatives,
}

pub(super) struct Grammar {
    pub effort: Effort,
    parser: tree_sitter::Parser,
    records: Parser,
    trial_bytes: usize,
}

impl Grammar {
    pub fn new(effort: Effort) -> Self {
        Self {
            effort,
            parser: syntax::parser(),
            records: Parser::new(),
            trial_bytes: TRIAL_BYTES,
        }
    }

    /// Counts a statement's trial after `earlier` others, unless the work is used up.
    pub fn may_try(&mut self, statement: &Statement<'_>, earlier: usize) -> bool {
        self.trial_bytes = self
            .trial_bytes
            .saturating_sub(statement.span().range().len());
        self.trial_bytes > 0 || earlier < TRIALS_PER_STATEMENT
    }

    /// The offset of the first error in `text`.
    fn first_error(&mut self, text: &str) -> Option<usize> {
        let tree = match parse_within(&mut self.parser, text.as_bytes(), &mut Budget::default()) {
            Ok(tree) => tree,
            Err(reached) => return Some(reached),
        };
        let mut node = Some(tree.root_node()).filter(|root| root.has_error())?;
        let is_damaged = |it: &tree_sitter::Node<'_>| it.has_error() || it.is_error();
        while let Some(child) = node.children(&mut node.walk()).find(is_damaged) {
            node = child;
        }
        Some(node.start_byte())
    }

    pub fn parses(&mut self, text: &str) -> bool {
        self.first_error(text).is_none()
    }

    /// Whether the statement parses after `edits`.
    pub fn takes(&mut self, statement: &Statement<'_>, edits: &[Fix]) -> bool {
        self.parses(&edited(statement, edits))
    }

    /// Whether the ISA table has a form for each instruction of the edited statement.
    pub fn knows(&mut self, statement: &Statement<'_>, edits: &[Fix]) -> bool {
        let module = self.records.parse(edited(statement, edits));
        module.instructions().all(|it| it.form().is_some())
    }

    /// The index of the token at which tree-sitter's first error starts.
    pub fn blame(&mut self, statement: &Statement<'_>) -> usize {
        let offset = self
            .first_error(&edited(statement, &[]))
            .unwrap_or_default();
        let offset = statement.span().start + offset as u32;
        let tokens = &statement.tokens;
        (tokens.partition_point(|it| it.span.end <= offset)).min(tokens.len() - 1)
    }
}

fn edited(statement: &Statement<'_>, edits: &[Fix]) -> String {
    let text = Edited::new(statement.text, statement.span(), edits).text;
    match statement.event() {
        Event::Header | Event::HeaderWithoutBrace => text + "\n{}",
        _ => text,
    }
}
