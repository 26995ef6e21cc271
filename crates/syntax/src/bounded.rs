//! Runs tree-sitter with a bound on error recovery, which can take quadratic time. The bound is
//! on counted work, so every machine stops at the same place.

use std::cell::Cell;
use std::ops::ControlFlow;
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// The parser reports once in this many steps.
const STEPS_PER_REPORT: i64 = 100;
/// The lexer gets the text in pieces, which shows how often it reads the same bytes.
const PIECE_BYTES: usize = 256;
/// Lexing a piece takes about as long as this many steps.
const STEPS_PER_PIECE: i64 = 8;
/// Sound text is lexed at most this often: a name is read again as a keyword.
const FREE_READINGS: usize = 3;
/// Twice what the densest sound text takes.
const STEPS_PER_BYTE: i64 = 8;
const GRACE_STEPS: i64 = 500_000;

/// The steps that a series of parses may take: some to start with, and more for each byte that
/// they get through. Text without errors never uses them up.
#[derive(Debug)]
pub struct Budget {
    steps: i64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: GRACE_STEPS }
    }
}

/// Parses `text`, or gives the offset that the parser had reached when the budget ran out.
pub fn parse_within(parser: &mut Parser, text: &[u8], budget: &mut Budget) -> Result<Tree, usize> {
    let steps = Cell::from_mut(&mut budget.steps);
    let is_spent = Cell::new(false);
    let spend = |amount: i64| {
        steps.set(steps.get() - amount);
        is_spent.set(is_spent.get() || steps.get() < 0);
        is_spent.get()
    };
    let mut reached = 0;
    let mut on_progress = |state: &ParseState| {
        let advance = state.current_byte_offset().saturating_sub(reached);
        if is_spent.get() || spend(STEPS_PER_REPORT - advance as i64 * STEPS_PER_BYTE) {
            return ControlFlow::Break(());
        }
        reached += advance;
        ControlFlow::Continue(())
    };
    // One token may be the whole text, and no progress is reported inside it.
    let mut free_pieces = FREE_READINGS * text.len().div_ceil(PIECE_BYTES);
    let mut read = |offset: usize, _| {
        let rest = text.get(offset..).unwrap_or_default();
        match free_pieces.checked_sub(1) {
            Some(left) => free_pieces = left,
            None if spend(STEPS_PER_PIECE) => return &[][..],
            None => {}
        }
        &rest[..rest.len().min(PIECE_BYTES)]
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    tree.filter(|_| !is_spent.get()).ok_or_else(|| {
        parser.reset();
        reached
    })
}

/// Whether `text` parses without an error. It stops soon after the first.
pub(super) fn is_sound(parser: &mut Parser, text: &str) -> bool {
    let mut on_progress = |state: &ParseState| match state.has_error() {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    parser.reset();
    tree.is_some_and(|tree| !tree.root_node().has_error())
}
