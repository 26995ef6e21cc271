//! A CUDA, Python or Rust source as an input, and places in the file that the user sees.

use super::Input;
use ptx_tree::hosts::{Assembly, Language, MappedText, Obstacle};
use ptx_tree::{Locator, Position, Span};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// What a command takes of a source file.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SourceUse {
    /// Nothing: it is refused.
    #[default]
    Refused,
    /// Its statements as one PTX text, which is then the input's text.
    Gathered,
    /// Its statements one by one. The input's text is the file's own.
    Statements,
}

/// The language of a source file. `start` gives its first bytes, which are needed only if its
/// name has no extension, as the headers of C++ libraries do not.
pub fn language_of<B: AsRef<[u8]>>(path: &Path, start: impl FnOnce() -> B) -> Option<Language> {
    if let Some(extension) = path.extension() {
        return Language::from_extension(extension.to_str()?);
    }
    let start = start();
    let mut lines = start.as_ref().split(|&byte| byte == b'\n');
    let is_comment = |line: &[u8]| matches!(line.trim_ascii(), [] | [b'/' | b'*', ..]);
    let first = lines.find(|line| !is_comment(line))?;
    (first.starts_with(b"#ifndef ") || first.starts_with(b"#pragma once")).then_some(Language::Cpp)
}

/// A source file and its inline assembly.
pub struct HostFile<'a> {
    pub assembly: Assembly<'a>,
    pub gathered: Option<MappedText>,
    /// Indices into the assembly's functions, by their names in the gathered text.
    functions: HashMap<String, usize>,
}

impl<'a> HostFile<'a> {
    pub fn new(text: &'a str, language: Language, source_use: SourceUse) -> Self {
        let assembly = Assembly::find(text, language);
        let names = assembly
            .functions
            .iter()
            .map(|function| function.ptx_name());
        Self {
            gathered: (source_use == SourceUse::Gathered).then(|| assembly.gather()),
            functions: names.zip(0..).collect(),
            assembly,
        }
    }

    /// How many statements were not read, why, and where.
    pub fn unread(&self) -> Option<String> {
        const LISTED_LINES: usize = 8;
        let Assembly {
            source,
            statements,
            unread,
            ..
        } = &self.assembly;
        let mut locator = Locator::new(source);
        let mut lines = BTreeMap::<Obstacle, Vec<u32>>::new();
        for statement in unread {
            lines
                .entry(statement.obstacle)
                .or_default()
                .push(locator.position(statement.span.start).line);
        }
        let groups = lines.iter().map(|(obstacle, lines)| {
            let listed = Vec::from_iter(lines.iter().take(LISTED_LINES).map(u32::to_string));
            let plural = if lines.len() > 1 { "s" } else { "" };
            let more = if lines.len() > LISTED_LINES {
                ", …"
            } else {
                ""
            };
            format!(
                "{} {obstacle} (line{plural} {}{more})",
                lines.len(),
                listed.join(", ")
            )
        });
        let groups = Vec::from_iter(groups).join("; ");
        let (count, total) = (unread.len(), unread.len() + statements.len());
        let plural = if total > 1 { "s" } else { "" };
        (count > 0).then(|| format!("{count} of {total} asm statement{plural}: {groups}"))
    }
}

impl Input<'_> {
    fn gathered(&self) -> Option<&MappedText> {
        self.host?.gathered.as_ref()
    }

    /// The text to quote lines from: the host file's, or else the module's own.
    pub fn shown_text(&self) -> &str {
        self.host.map_or(self.text(), |host| host.assembly.source)
    }

    /// Where a stretch of [`Input::text`] is in [`Input::shown_text`].
    #[inline]
    pub fn shown_span(&self, span: Span) -> Span {
        self.gathered().map_or(span, |ptx| ptx.host_span(span))
    }

    /// Whether a stretch of [`Input::text`] is in the file, and was not added around its PTX.
    #[inline]
    pub fn is_written(&self, span: Span) -> bool {
        self.gathered().is_none_or(|ptx| !ptx.is_added(span.start))
    }

    /// A function's name as the file has it.
    pub fn shown_name<'n>(&'n self, name: &'n str) -> &'n str {
        let function = self
            .host
            .and_then(|host| Some(&host.assembly.functions[*host.functions.get(name)?]));
        function.map_or(name, |function| &function.name)
    }

    /// Turns offsets in [`Input::text`] into the lines and columns to report.
    pub fn places(&self) -> Places<'_> {
        Places {
            input: self,
            locator: Locator::new(self.shown_text()),
        }
    }
}

/// As [`Locator`], through the map to a host file.
pub struct Places<'a> {
    input: &'a Input<'a>,
    locator: Locator<'a>,
}

impl Places<'_> {
    /// The position of the byte at `offset`.
    pub fn position(&mut self, offset: u32) -> Position {
        let (start, end) = (offset, offset + 1);
        let shown = self.input.shown_span(Span { start, end });
        self.locator.position(shown.start)
    }
}
