//! The one place where the library uses threads.

use tree_sitter::Parser;

/// Does `work` on each job, in order. With `parallel` and the feature of that name, it uses
/// rayon's threads, each with a parser of its own.
pub(super) fn map_with_parser<J: Send, R: Send>(
    parser: &mut Parser,
    parallel: bool,
    jobs: Vec<J>,
    work: impl Fn(&mut Parser, J) -> R + Send + Sync,
) -> Vec<R> {
    if parallel && jobs.len() > 1 {
        #[cfg(feature = "parallel")]
        {
            use rayon::prelude::*;
            return jobs.into_par_iter().map_init(crate::parser, work).collect();
        }
    }
    jobs.into_iter().map(|job| work(parser, job)).collect()
}
