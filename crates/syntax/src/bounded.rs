//! Runs tree-sitter with a bound on error recovery, which can take quadratic time.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// Several times what a byte of sound text takes.
const NANOSECONDS_PER_BYTE: u64 = 400;

/// The time that a series of parses may take once they meet errors: a grace period, and more
/// for each byte that they get through. Text without errors is never cut short.
pub struct Budget {
    grace_ends: Instant,
    bytes_read: AtomicU64,
}

impl Budget {
    /// Starts counting.
    pub fn new(grace: Duration) -> Self {
        Self {
            grace_ends: Instant::now() + grace,
            bytes_read: AtomicU64::new(0),
        }
    }

    fn is_spent(&self) -> bool {
        let earned = Duration::from_nanos(self.bytes_read.load(Relaxed) * NANOSECONDS_PER_BYTE);
        Instant::now() > self.grace_ends + earned
    }
}

/// Parses `text`, or gives the offset at which the parser had first met an error.
pub fn parse_within(parser: &mut Parser, text: &[u8], budget: &Budget) -> Result<Tree, usize> {
    let mut first_error = None;
    let mut reached = 0;
    let mut on_progress = |state: &ParseState| {
        let offset = state.current_byte_offset().max(reached);
        budget
            .bytes_read
            .fetch_add((offset - reached) as u64, Relaxed);
        reached = offset;
        if state.has_error() {
            first_error.get_or_insert(offset);
        }
        if first_error.is_some() && budget.is_spent() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
    parser
        .parse_with_options(&mut read, None, Some(options))
        .ok_or_else(|| {
            parser.reset();
            first_error.unwrap_or_default()
        })
}
