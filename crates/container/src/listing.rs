//! The text that `cuobjdump -ptx` prints: modules between banners.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::UTF_8;

use super::payload::Payload;
use super::{Found, HEAD_BYTES};

pub(super) fn starts(bytes: &[u8]) -> bool {
    let head = UTF_8.decode(&bytes[..bytes.len().min(HEAD_BYTES)]).0;
    head.trim_start()
        .lines()
        .next()
        .and_then(Heading::of)
        .is_some()
}

pub(super) fn read<'a>(bytes: &'a [u8], found: &mut Found<'a>) {
    let text = UTF_8.decode(bytes).0;
    let mut lines = Lines {
        text: &text,
        offset: 0,
    };
    let outer = found.file().to_owned();
    while let Some(line) = lines.next_if(|_| true) {
        match Heading::of(line) {
            Some(Heading::ArchivedFile(name)) => found.rename_file(&outer, name.as_bytes()),
            Some(Heading::Code("ptx")) => {
                let (arch, range) = read_module(&mut lines, line.starts_with('\t'));
                let module = match &text {
                    Cow::Borrowed(text) => Cow::Borrowed(text[range].as_bytes()),
                    Cow::Owned(text) => Cow::Owned(text[range].into()),
                };
                found.module(arch.to_owned(), Payload::Plain(module));
            }
            _ => {}
        }
    }
}

/// Reads the rest of a banner and the text under it. The banners of `nvcc --concat` are indented.
fn read_module<'t>(lines: &mut Lines<'t>, indented: bool) -> (&'t str, Range<usize>) {
    let mut arch = "";
    while let Some(line) = lines.next_if(is_banner_detail) {
        arch = line.trim().strip_prefix("arch = ").unwrap_or(arch);
    }
    let start = lines.offset + usize::from(indented && lines.rest().starts_with('\t'));
    while lines.next_if(|line| Heading::of(line).is_none()).is_some() {}
    // With no text at all, that tab is the next heading's.
    let start = start.min(lines.offset);
    // cuobjdump adds an empty line below a module, and another above a heading.
    let added = if lines.rest().is_empty() { 1 } else { 2 };
    let last_lines = lines.text[start..lines.offset]
        .split_inclusive('\n')
        .rev()
        .take(added);
    let spacing: usize = last_lines
        .take_while(|line| line.trim().is_empty())
        .map(str::len)
        .sum();
    (arch, start..lines.offset - spacing)
}

/// A module starts with a blank, a comment or a directive, and a banner's lines never do.
fn is_banner_detail(line: &str) -> bool {
    line.trim_start()
        .starts_with(|first: char| first == '=' || first.is_ascii_alphabetic())
        && Heading::of(line).is_none()
}

enum Heading<'t> {
    /// `Fatbin ptx code:`, with its kind.
    Code(&'t str),
    /// `member libfoo.a:kernels.o:`, with the file's name.
    ArchivedFile(&'t str),
    /// `cuobjdump info : ...`, when standard error was saved too.
    Message,
}

impl<'t> Heading<'t> {
    fn of(line: &'t str) -> Option<Self> {
        let line = line.trim_ascii();
        if let Some(rest) = line.strip_prefix("Fatbin ") {
            rest.strip_suffix(" code:").map(Self::Code)
        } else if let Some(rest) = line.strip_prefix("member ") {
            let (_archive, file) = rest.strip_suffix(':')?.rsplit_once(':')?;
            Some(Self::ArchivedFile(file))
        } else {
            let (level, _) = line.strip_prefix("cuobjdump ")?.split_once(':')?;
            matches!(level.trim_end(), "info" | "warning").then_some(Self::Message)
        }
    }
}

struct Lines<'t> {
    text: &'t str,
    offset: usize,
}

impl<'t> Lines<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.offset..]
    }

    fn next_if(&mut self, wanted: impl Fn(&str) -> bool) -> Option<&'t str> {
        let line = self
            .rest()
            .split_inclusive('\n')
            .next()
            .filter(|line| wanted(line))?;
        self.offset += line.len();
        Some(line)
    }
}
