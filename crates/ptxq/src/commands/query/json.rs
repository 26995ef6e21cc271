//! A match as a line of JSON.

use crate::input::Input;
use crate::output::Output;
use ptx_tree::Locator;
use ptx_tree::query::{Match, Query};
use std::io;

/// Writes the fixed parts of each line as ready bytes, since matches come by the million.
pub struct JsonPrinter<'a> {
    input: &'a Input<'a>,
    locator: Locator<'a>,
    opening: String,
    capture_openings: Vec<String>,
}

impl<'a> JsonPrinter<'a> {
    pub fn new(query: &Query, input: &'a Input<'_>) -> Self {
        let opening = |name| format!(r#"{{"name":{},"kind":"#, serde_json::json!(name));
        Self {
            input,
            locator: Locator::new(input.shown_text()),
            opening: input.origin.json_opening(),
            capture_openings: query.capture_names().iter().map(opening).collect(),
        }
    }

    pub fn print(&mut self, found: &Match, out: &mut Output<'_>) -> io::Result<()> {
        out.plain(&self.opening)
            .plain(r#""pattern":"#)
            .number(found.pattern)
            .plain(r#","captures":["#);
        for (index, capture) in found.captures.iter().enumerate() {
            let shown = self.input.shown_span(capture.span);
            let position = self.locator.position(shown.start);
            out.plain(if index > 0 { "," } else { "" });
            out.plain(&self.capture_openings[capture.index as usize])
                .json(capture.kind)?;
            out.plain(r#","text":"#)
                .json(&self.input.text()[capture.span.range()])?;
            out.plain(r#","start_byte":"#).number(shown.start);
            out.plain(r#","end_byte":"#).number(shown.end);
            out.plain(r#","line":"#).number(position.line);
            out.plain(r#","column":"#)
                .number(position.column)
                .plain("}");
        }
        out.plain("]}").end_line()
    }
}
