//! Names whose declarations were at fault, so that uses of them are not.

use crate::finding::{Code, Finding};
use foldhash::HashSet;
use ptx_tree_records::Item;
use ptx_tree_syntax::{Kind, Node};

#[derive(Default)]
pub(crate) struct Doubts<'m> {
    /// Names, and the stems of ranges.
    words: HashSet<&'m str>,
}

impl<'m> Doubts<'m> {
    pub fn extend(&mut self, words: impl IntoIterator<Item = &'m str>) {
        self.words.extend(words);
    }

    /// Adds the names of a faulty statement, and of a function that it may be the body of.
    pub fn add_names_in(&mut self, item: Item<'m>) {
        let mut earlier = (0..=item.index).rev().map(|index| item.module.item(index));
        let header = earlier
            .find(|it| !it.kind().is_trivia() && (it.kind() != Kind::OpenBrace || *it != item));
        let nodes = header.into_iter().flat_map(|it| it.node().descendants());
        self.extend(nodes.filter(|node| node.kind().is_name()).map(Node::text));
    }

    /// Drops the findings that a doubtful name has no declaration, no body or no part in a call,
    /// and that a doubtful directive of the header is missing.
    pub fn excuse(&self, text: &str, findings: &mut Vec<Finding>) {
        let is_doubtful = |word| self.words.contains(word);
        findings.retain(|finding| {
            let name = &text[finding.span.range()];
            match finding.code {
                Code::UndeclaredName | Code::UndefinedFunction | Code::CallMismatch => {
                    !is_doubtful(name) && !is_doubtful(stem(name))
                }
                Code::Header => !is_doubtful("version") && !is_doubtful("target"),
                _ => true,
            }
        });
    }
}

/// The `%r` of `%r12`.
pub(crate) fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}
