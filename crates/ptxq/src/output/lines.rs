//! Grep-like output: the lines of each match, with the function that they are in.

use super::{Listing, Output, style};
use crate::input::Input;
use ptx_tree::{Locator, Position, Span};
use std::io;
use std::ops::Range;

/// How much of a line is shown on each side of a match. A table's line can be megabytes long.
const MARGIN_BYTES: usize = 400;

pub struct LinePrinter<'a> {
    input: &'a Input<'a>,
    text: &'a str,
    no_heading: bool,
    context: (u32, u32),
    locator: Locator<'a>,
    /// The function of the latest match, once there has been one.
    function: Option<Option<&'a str>>,
    /// Where the line after the last one printed starts, if lines of context are wanted.
    next_line: usize,
}

impl<'a> LinePrinter<'a> {
    pub fn new(listing: &Listing, input: &'a Input<'_>) -> Self {
        Self {
            input,
            text: input.shown_text(),
            no_heading: listing.no_heading,
            context: listing.context(),
            locator: Locator::new(input.shown_text()),
            function: None,
            next_line: 0,
        }
    }

    /// Prints the lines that hold `spans`, which are sorted, with a `note` after the last.
    pub fn print(
        &mut self,
        spans: &[Span],
        function: Option<&'a str>,
        note: Option<&str>,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        let input = self.input;
        let function = function.map(|name| input.shown_name(name));
        let mut marks = spans
            .iter()
            .map(|&span| input.shown_span(span).range())
            .peekable();
        let Some(mut mark) = marks.next() else {
            return Ok(());
        };
        let before = self.close_gap(mark.start, out)?;
        if self.has_headings(out) && self.function != Some(function) {
            out.styled(style::PATH, &self.input.label);
            out.plain(if function.is_some() { ": " } else { ":" });
            out.styled(style::NAME, function.unwrap_or_default());
            out.end_line()?;
        }
        self.function = Some(function);
        self.print_context(before, u32::MAX, out)?;

        loop {
            self.prefix(mark.start, true, out);
            self.margin_before(mark.start, out);
            let mut at = mark.start;
            let rest = loop {
                let newline = memchr::memchr(b'\n', &self.text.as_bytes()[at..mark.end.max(at)]);
                let end = newline.map_or(mark.end.max(at), |length| at + length);
                out.styled(style::MATCH, self.text[at..end].trim_end_matches('\r'));
                at = end;
                if newline.is_some() {
                    break Some(end + 1..mark.end);
                }
                let on_this_line = |next: &Range<usize>| {
                    next.start <= at || !self.text[at..next.start].contains('\n')
                };
                let Some(next) = marks.next_if(on_this_line) else {
                    self.margin_after(at, out);
                    break marks.next();
                };
                out.text(&self.text[at..next.start.max(at)]);
                (at, mark) = (at.max(next.start), next);
            };
            if let (None, Some(note)) = (&rest, note) {
                out.plain("  ").styled(style::FAINT, note);
            }
            out.end_line()?;
            match rest {
                Some(rest) => mark = rest,
                None => break self.pass_line(at),
            }
        }
        Ok(())
    }

    /// Prints the context that follows the last match.
    pub fn finish(&mut self, out: &mut Output<'_>) -> io::Result<()> {
        self.print_context_after(self.text.len(), out)
    }

    fn has_headings(&self, out: &Output<'_>) -> bool {
        out.is_terminal() && !self.no_heading
    }

    /// Ends the last match's context, and returns the lines to show before the one at `offset`.
    fn close_gap(&mut self, offset: usize, out: &mut Output<'_>) -> io::Result<Range<usize>> {
        if self.context == (0, 0) || offset < self.next_line {
            return Ok(0..0);
        }
        let gap = &self.text.as_bytes()[self.next_line..offset];
        let mut starts =
            memchr::memrchr_iter(b'\n', gap).map(|newline| self.next_line + newline + 1);
        let line = starts.next().unwrap_or(self.next_line);
        let first = match self.context.0 {
            0 => line,
            lines => starts.nth(lines as usize - 1).unwrap_or(self.next_line),
        };
        self.print_context_after(line, out)?;
        if self.function.is_some() && self.next_line < first {
            out.plain("--").end_line()?;
        }
        Ok(first.max(self.next_line)..line)
    }

    fn print_context_after(&mut self, limit: usize, out: &mut Output<'_>) -> io::Result<()> {
        let lines = if self.function.is_some() {
            self.context.1
        } else {
            0
        };
        self.print_context(self.next_line..limit, lines, out)
    }

    fn print_context(
        &mut self,
        range: Range<usize>,
        lines: u32,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        let mut start = range.start;
        for line in self.text[range].split_inclusive('\n').take(lines as usize) {
            self.prefix(start, false, out);
            self.margin_after(start, out);
            out.end_line()?;
            start += line.len();
            self.next_line = start;
        }
        Ok(())
    }

    fn pass_line(&mut self, offset: usize) {
        if self.context != (0, 0) && offset >= self.next_line {
            let newline = memchr::memchr(b'\n', &self.text.as_bytes()[offset..]);
            self.next_line = newline.map_or(self.text.len(), |length| offset + length + 1);
        }
    }

    /// `path:line:column:function: ` for a match, and `path-line-` for context.
    fn prefix(&mut self, offset: usize, is_match: bool, out: &mut Output<'_>) {
        let Position { line, column } = self.locator.position(offset as u32);
        let (separator, inline) = (if is_match { ":" } else { "-" }, !self.has_headings(out));
        let mut field = |style, text: &str| {
            out.styled(style, text);
            out.plain(separator);
        };
        if inline {
            field(style::PATH, &self.input.label);
        }
        field(style::NUMBER, itoa::Buffer::new().format(line));
        if is_match && inline {
            field(style::NUMBER, itoa::Buffer::new().format(column));
            self.function
                .flatten()
                .inspect(|name| field(style::NAME, name));
        }
        out.plain(" ");
    }

    fn margin_before(&self, offset: usize, out: &mut Output<'_>) {
        let from = self
            .text
            .ceil_char_boundary(offset.saturating_sub(MARGIN_BYTES));
        match memchr::memrchr(b'\n', &self.text.as_bytes()[from..offset]) {
            Some(newline) => out.text(&self.text[from + newline + 1..offset]),
            None => out
                .plain(if from > 0 { "…" } else { "" })
                .text(&self.text[from..offset]),
        };
    }

    fn margin_after(&self, offset: usize, out: &mut Output<'_>) {
        let to = self.text.floor_char_boundary(offset + MARGIN_BYTES);
        let newline = memchr::memchr(b'\n', &self.text.as_bytes()[offset..to]);
        let end = newline.map_or(to, |length| offset + length);
        out.text(self.text[offset..end].trim_end_matches(['\r', '\0']));
        out.plain(if newline.is_none() && to < self.text.len() {
            "…"
        } else {
            ""
        });
    }
}
