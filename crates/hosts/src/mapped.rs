//! Text that knows where each of its parts is written.

use ptx_tree_syntax::Span;
use std::ops::Range;

/// Text made from parts of a source file, with the way back to them.
#[derive(Clone, Debug, Default)]
pub struct MappedText {
    text: String,
    pieces: Vec<Piece>,
}

/// A stretch of the text, up to the start of the next.
#[derive(Clone, Copy, Debug)]
struct Piece {
    start: u32,
    host: Span,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// The same bytes as in the source.
    Copied,
    /// What an escape or a macro stands for. Each part of it has the place of the whole.
    Expanded,
    /// Written nowhere, such as the function around the statements.
    Added,
}

impl MappedText {
    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The offset after the last byte.
    pub fn end(&self) -> u32 {
        self.text.len() as u32
    }

    /// Appends `source[span]`.
    pub fn push_copy(&mut self, source: &str, span: Span) {
        self.push(&source[span.range()], span, Kind::Copied);
    }

    /// Appends what the source's text at `host` stands for.
    pub fn push_expansion(&mut self, text: &str, host: Span) {
        self.push(text, host, Kind::Expanded);
    }

    /// Appends text that the source does not have. It is blamed on `host`.
    pub fn push_addition(&mut self, text: &str, host: Span) {
        self.push(text, host, Kind::Added);
    }

    /// Appends a part of another text, with its places.
    pub fn push_part(&mut self, other: &Self, part: Range<usize>) {
        let mut at = part.start;
        let mut index = other.piece_at(at as u32);
        while at < part.end {
            let piece = other.pieces[index];
            let end = part.end.min(other.end_of(index) as usize);
            let host = other.within(index, (at..end).into());
            self.push(&other.text[at..end], host, piece.kind);
            (at, index) = (end, index + 1);
        }
    }

    fn push(&mut self, text: &str, host: Span, kind: Kind) {
        if text.is_empty() {
            return;
        }
        let start = self.end();
        self.text.push_str(text);
        match self.pieces.last_mut() {
            Some(last)
                if (last.kind, kind) == (Kind::Copied, Kind::Copied)
                    && last.host.end == host.start =>
            {
                last.host.end = host.end;
            }
            _ => self.pieces.push(Piece { start, host, kind }),
        }
    }

    /// A copy with other text in these places, which are in order, and where that text now stands.
    pub fn replaced<T: AsRef<str>>(
        &self,
        edits: impl IntoIterator<Item = (Span, T)>,
    ) -> (Self, Vec<Span>) {
        let (mut new, mut places, mut copied) = (Self::default(), Vec::new(), 0);
        for (span, text) in edits {
            let text = text.as_ref();
            let start = new.text.len() + span.start as usize - copied;
            places.push((start..start + text.len()).into());
            if text != &self.text[span.range()] {
                new.push_part(self, copied..span.start as usize);
                new.push_expansion(text, self.host_span(span));
                copied = span.end as usize;
            }
        }
        new.push_part(self, copied..self.text.len());
        (new, places)
    }

    /// Where a stretch of the text is written. An empty one follows the byte before it.
    pub fn host_span(&self, span: Span) -> Span {
        if self.pieces.is_empty() {
            return Span::default();
        }
        let last = self.piece_at(span.end.saturating_sub(1));
        if span.start >= span.end {
            let place = self.within(last, span);
            let is_at_start = span.start == self.pieces[last].start;
            return Span::at(if is_at_start { place.start } else { place.end });
        }
        let first = self.within(self.piece_at(span.start), span);
        let last = self.within(last, span);
        // A named constant may be written after the text that follows it.
        match first.start <= last.start {
            true => first.cover(last),
            false => first,
        }
    }

    /// Whether a stretch is written just so and in one place, so that an edit of it can be made.
    pub fn is_copied(&self, span: Span) -> bool {
        let last = self.piece_at(span.end.saturating_sub(1));
        let piece = self.pieces.get(last);
        piece.is_some_and(|piece| piece.kind == Kind::Copied && piece.start <= span.start)
    }

    /// Whether the byte at `offset` stands for nothing in the source.
    pub fn is_added(&self, offset: u32) -> bool {
        let piece = self.pieces.get(self.piece_at(offset));
        piece.is_none_or(|piece| piece.kind == Kind::Added)
    }

    /// The offset in the text of a place within a literal of `source`, or at the end of one.
    pub fn offset_of(&self, host: u32, source: &str) -> Option<u32> {
        let is_in_literal = |(_, piece): &(usize, &Piece)| match piece.kind {
            Kind::Copied => true,
            Kind::Expanded => source[piece.host.range()].starts_with(['\\', '%', '$', '{', '}']),
            Kind::Added => false,
        };
        let mut written = self.pieces.iter().enumerate().filter(is_in_literal);
        let found = written.clone().find(|(_, it)| it.host.contains(host));
        let (index, piece) = found.or_else(|| written.find(|(_, it)| it.host.end == host))?;
        Some(match piece.kind {
            Kind::Copied => piece.start + host - piece.host.start,
            _ if host == piece.host.end => self.end_of(index),
            _ => piece.start,
        })
    }

    fn piece_at(&self, offset: u32) -> usize {
        let after = self.pieces.partition_point(|piece| piece.start <= offset);
        after.saturating_sub(1)
    }

    fn end_of(&self, index: usize) -> u32 {
        let next = self.pieces.get(index + 1);
        next.map_or(self.end(), |piece| piece.start)
    }

    /// The place of the part of `span` that lies in one piece.
    fn within(&self, index: usize, span: Span) -> Span {
        let piece = self.pieces[index];
        let moved = |offset: u32| {
            piece.host.start + offset.clamp(piece.start, self.end_of(index)) - piece.start
        };
        match piece.kind {
            Kind::Copied => Span {
                start: moved(span.start),
                end: moved(span.end),
            },
            _ => piece.host,
        }
    }
}
