//! Text after edits, with the way back to the original.

use crate::finding::Fix;
use ptx_tree_records::Span;

pub(crate) struct Edited {
    pub text: String,
    /// For each edit: its place in `text`, and in the original.
    places: Vec<(Span, Span)>,
}

impl Edited {
    /// The part `within` of `original`, after `edits`. Where two overlap, the earlier wins.
    pub fn new<'f>(original: &str, within: Span, edits: impl IntoIterator<Item = &'f Fix>) -> Self {
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|edit| edit.span);
        let (mut text, mut places) = (String::with_capacity(within.range().len()), Vec::new());
        let mut copied = within.start;
        for edit in edits {
            if edit.span.start >= copied {
                text += &original[copied as usize..edit.span.start as usize];
                let start = text.len();
                text += &edit.replacement;
                places.push((Span::from(start..text.len()), edit.span));
                copied = edit.span.end;
            }
        }
        text += &original[copied as usize..within.end as usize];
        Self { text, places }
    }

    /// Where `span` was. What lies inside a replacement leads to the start of what it replaced.
    pub fn origin(&self, span: Span) -> Span {
        let origin = |offset: u32, edits_before: usize| match self.places[..edits_before].last() {
            Some((new, old)) if offset < new.end => old.start,
            Some((new, old)) => old.end + (offset - new.end),
            None => offset,
        };
        let places = &self.places;
        let start = origin(
            span.start,
            places.partition_point(|(it, _)| it.start <= span.start),
        );
        let end = origin(
            span.end,
            places.partition_point(|(it, _)| it.start < span.end),
        );
        Span {
            start,
            end: end.max(start),
        }
    }
}
