//! The options of commands that list matches.

use super::{Output, style};
use crate::input::Input;
use std::io;

#[derive(clap::Args)]
pub struct Listing {
    /// Print how many matches each input has
    #[arg(short, long)]
    pub count: bool,
    /// Print only the inputs that have a match
    #[arg(short = 'l', long, conflicts_with = "count")]
    pub files_with_matches: bool,
    /// Print JSON Lines
    #[arg(long)]
    pub json: bool,
    /// Show N lines after each match
    #[arg(short = 'A', long, value_name = "N")]
    after_context: Option<u32>,
    /// Show N lines before each match
    #[arg(short = 'B', long, value_name = "N")]
    before_context: Option<u32>,
    /// Show N lines before and after each match
    #[arg(short = 'C', long, value_name = "N")]
    context: Option<u32>,
    /// Name the path and function on every line, as when piped, not in headings
    #[arg(long)]
    pub(super) no_heading: bool,
}

impl Listing {
    /// Lines before and after.
    pub(super) fn context(&self) -> (u32, u32) {
        let or_both = |lines: Option<u32>| lines.or(self.context).unwrap_or(0);
        (or_both(self.before_context), or_both(self.after_context))
    }

    /// Whether [`Listing::summarize`] is all that is printed.
    pub fn is_summary(&self) -> bool {
        self.count || self.files_with_matches
    }

    pub fn summarize(
        &self,
        input: &Input<'_>,
        count: usize,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        if self.files_with_matches && count == 0 {
            return Ok(());
        }
        if self.json {
            out.plain(&input.origin.json_opening())
                .plain(r#""count":"#)
                .number(count)
                .plain("}");
        } else if self.files_with_matches {
            out.styled(style::PATH, &input.label);
        } else if input.is_one_of_many {
            out.styled(style::PATH, &input.label);
            out.plain(":").number(count);
        } else {
            out.number(count);
        }
        out.end_line()
    }
}
