//! The runs of top-level items that shapes cannot vouch for, and so are parsed as they stand.

use super::Tree;
use super::tree::Braces;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Doubts {
    pub ranges: Vec<Range<usize>>,
}

impl Doubts {
    pub fn add<N>(&mut self, tree: &Tree<N>, text: &str, item: u32, open: &[usize]) {
        let first = open.first().map_or(item, |&block| tree.blocks[block].open);
        self.add_from(first, tree, text, item);
    }

    /// Any refused shape may have taken this brace's partner. If none did, the last function
    /// closed early.
    pub fn add_unpaired<N>(&mut self, tree: &Tree<N>, text: &str, brace: u32) {
        let first_doubt = self.ranges.first().map(|range| range.start as u32);
        let is_top_level = |&item: &u32| tree.block_around(item).is_none();
        let function = || tree.functions.iter().rev().copied().find(is_top_level);
        self.add_from(
            first_doubt.or_else(function).unwrap_or(brace),
            tree,
            text,
            brace,
        );
    }

    fn add_from<N>(&mut self, first: u32, tree: &Tree<N>, text: &str, last: u32) {
        let covered = self.ranges.last().map_or(0, |range| range.end) as u32;
        // The statement before may be this one's header, or may be continued by it.
        let previous = (covered..first)
            .rev()
            .find(|&item| !tree.kind(item).is_trivia());
        let is_closed =
            |item| !tree.has_body(item) && tree.node(text, item).text().ends_with([';', '}']);
        let start = match previous {
            Some(item) if is_closed(item) => first,
            Some(item) => item,
            None => covered.min(first),
        } as usize;
        let mut range = start..last as usize + 1;
        while let Some(earlier) = self.ranges.pop_if(|earlier| earlier.end >= range.start) {
            range.start = range.start.min(earlier.start);
        }
        self.ranges.push(range);
    }

    /// Doubt about anything in a top-level block reaches to its end.
    pub fn close(&mut self, block: Braces) {
        if let Some(range) = self
            .ranges
            .last_mut()
            .filter(|range| range.end >= block.open as usize)
        {
            range.end = block.close as usize + 1;
        }
    }
}

/// The statements after a doubt may finish its text. It takes them in if that makes it sound:
/// otherwise error recovery could only spoil them.
pub(super) fn with_continuations<N>(
    doubts: Vec<Range<usize>>,
    tree: &Tree<N>,
    text: &str,
    mut is_sound: impl FnMut(&str) -> bool,
) -> Vec<Range<usize>> {
    let offset = |item: usize| {
        tree.items
            .get(item)
            .map_or(text.len(), |it| it.start as usize)
    };
    let text_of = |items: &Range<usize>| &text[offset(items.start)..offset(items.end)];
    let is_closed = |item: usize| {
        let own = text_of(&(item..item + 1)).trim_ascii_end();
        !tree.kind(item as u32).is_trivia() && own.ends_with([';', '}'])
    };
    let (mut done, mut rest) = (Vec::new(), &doubts[..]);
    while let [doubt, later @ ..] = rest {
        let (mut wider, mut later) = (doubt.clone(), later);
        while wider.end < tree.items.len() && !is_closed(wider.end - 1) {
            let block = tree.block_of(wider.end as u32);
            wider.end = block.map_or(wider.end, |block| block.close as usize) + 1;
            while let [next, after @ ..] = later
                && next.start < wider.end
            {
                (wider.end, later) = (wider.end.max(next.end), after);
            }
        }
        // After one error, the text has an error either way.
        if wider != *doubt && !is_sound(text_of(&wider)) {
            break;
        }
        done.push(wider);
        rest = later;
    }
    done.extend_from_slice(rest);
    done
}
