//! Printing. Text from an input goes through [`Output::text`] or [`Output::json`], which keep it
//! from acting on a terminal.

mod lines;
mod listing;
mod names;
mod printer;
mod save;
pub mod style;

pub use lines::LinePrinter;
pub use listing::Listing;
pub use names::RowNames;
pub use printer::{Gaps, Printer};
pub use save::Staged;

use crate::input::Input;
use anstyle::Style;
use std::fmt::Display;
use std::io::{self, Write};

/// How much is gathered before it is handed to the printer.
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ColorChoice {
    /// On a terminal, unless NO_COLOR is set
    Auto,
    Always,
    Never,
}

impl ColorChoice {
    pub fn applies_to(self, stream: &impl anstream::stream::RawStream) -> bool {
        match self {
            Self::Auto => anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never,
            Self::Always => true,
            Self::Never => false,
        }
    }
}

/// Draws source excerpts.
pub fn renderer(color: bool) -> annotate_snippets::Renderer {
    if color {
        annotate_snippets::Renderer::styled()
    } else {
        annotate_snippets::Renderer::plain()
    }
}

/// Writes a line to standard error.
pub fn complain(message: &str) {
    let mut line = b"ptxq: ".to_vec();
    push_harmless(&mut line, message);
    line.push(b'\n');
    // With standard error gone there is no one left to tell.
    let _ = io::stderr().write_all(&line);
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Appends `text` with control characters spelled out, but for tabs and line ends.
fn push_harmless(buffer: &mut Vec<u8>, text: &str) {
    // 0xC2 starts the controls from U+0080 on. Without `any`'s early exit this vectorises.
    let is_suspect =
        |byte: u8| (byte < b' ' && byte != b'\t' && byte != b'\n') || byte == 0x7F || byte == 0xC2;
    if !text
        .bytes()
        .fold(false, |found, byte| found | is_suspect(byte))
    {
        return buffer.extend_from_slice(text.as_bytes());
    }
    for c in text.replace("\r\n", "\n").chars() {
        if c.is_control() && c != '\t' && c != '\n' {
            buffer.extend(c.escape_unicode().map(|c| c as u8));
        } else {
            buffer.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
}

/// A line for standard error.
enum Complaint {
    Trouble(String),
    Unread(String),
}

/// What one job prints. It reaches standard output after that of all earlier jobs.
///
/// `write!` and [`Output::plain`] are for our own words only.
pub struct Output<'a> {
    printer: &'a Printer,
    job: usize,
    buffer: Vec<u8>,
    complaints: Vec<Complaint>,
    /// The size at which the buffer is next offered to the printer.
    offer_at: usize,
}

impl Output<'_> {
    pub fn has_color(&self) -> bool {
        self.printer.color
    }

    pub fn is_terminal(&self) -> bool {
        self.printer.terminal
    }

    #[inline]
    pub fn plain(&mut self, words: &str) -> &mut Self {
        self.buffer.extend_from_slice(words.as_bytes());
        self
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.plain(itoa::Buffer::new().format(number))
    }

    pub fn blanks(&mut self, count: usize) -> &mut Self {
        self.buffer.resize(self.buffer.len() + count, b' ');
        self
    }

    /// A number at the right of a column. Tables are mostly these, and `write!` pads slowly.
    pub fn number_in(&mut self, width: usize, number: impl itoa::Integer) -> &mut Self {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(number);
        self.blanks(width.saturating_sub(digits.len()))
            .plain(digits)
    }

    /// Text from an input.
    pub fn text(&mut self, text: &str) -> &mut Self {
        push_harmless(&mut self.buffer, text);
        self
    }

    /// A whole module: byte for byte for a file or pipe, as text for a terminal.
    pub fn document(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.is_terminal() {
            return self.text(&String::from_utf8_lossy(bytes)).offer_if_full();
        }
        (bytes.chunks(BUFFER_BYTES)).try_for_each(|chunk| self.write_all(chunk))
    }

    /// The new bytes of `input`, under a comment that names it if it is one of many.
    pub fn module(&mut self, input: &Input<'_>, bytes: &[u8]) -> io::Result<()> {
        if input.is_one_of_many {
            let label = input.label.replace('\n', " ");
            self.plain("// ").text(&label).end_line()?;
        }
        self.document(bytes)
    }

    /// Text from an input, in a style if there is colour.
    pub fn styled(&mut self, style: Style, text: &str) {
        if self.has_color() && !text.is_empty() {
            self.plain(&style.to_string()).text(text).plain("\x1b[0m");
        } else {
            self.text(text);
        }
    }

    #[inline]
    pub fn json(&mut self, value: &(impl serde::Serialize + ?Sized)) -> io::Result<()> {
        Ok(serde_json::to_writer(&mut self.buffer, value)?)
    }

    /// Ends a line. In a search it fails once the output has closed, which is the sign to stop.
    #[inline]
    pub fn end_line(&mut self) -> io::Result<()> {
        self.buffer.push(b'\n');
        self.offer_if_full()
    }

    /// Reports trouble with `place` on standard error, which makes the exit status 2.
    pub fn trouble(&mut self, place: &str, message: impl Display) {
        self.complain(format_args!("{place}: {message}"));
    }

    /// As [`Output::trouble`], for a message that names its place.
    pub fn complain(&mut self, message: impl Display) {
        self.complaints
            .push(Complaint::Trouble(message.to_string()));
    }

    /// Says that something at `place` was not read. A gate that would pass then exits with 2.
    pub fn unread(&mut self, place: &str, message: impl Display) {
        (self.complaints).push(Complaint::Unread(format!("{place}: {message}")));
    }

    #[inline]
    fn offer_if_full(&mut self) -> io::Result<()> {
        if self.buffer.len() >= self.offer_at {
            self.printer.offer(self.job, &mut self.buffer)?;
            self.offer_at = self.buffer.len() + BUFFER_BYTES;
        }
        Ok(())
    }
}

impl Write for Output<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.buffer.extend_from_slice(bytes);
        self.offer_if_full().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        self.printer.complete(
            self.job,
            std::mem::take(&mut self.buffer),
            std::mem::take(&mut self.complaints),
        );
    }
}

impl ptx_tree::wire::JsonSink for Output<'_> {
    #[inline]
    fn raw(&mut self, json: &[u8]) {
        self.buffer.extend_from_slice(json);
    }

    #[inline]
    fn value(&mut self, value: &(impl serde::Serialize + ?Sized)) {
        self.json(value).expect("a record's keys are strings");
    }

    fn written(&self) -> &[u8] {
        &self.buffer
    }
}
