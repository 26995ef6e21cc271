//! Lays out statements, and the comments in and between them.

use super::page::{Gap, Indent, Page};
use super::spacing::{is, is_short, touches};
use ptx_tree_records::{Item, Module};
use ptx_tree_syntax::{Field, Kind, Node};
use std::rc::Rc;

/// Writes a module's items in order.
pub(crate) struct Formatter<'m> {
    page: Page,
    source: &'m str,
    /// Whether comments and empty lines are kept.
    faithful: bool,
    /// How many blocks are open.
    depth: usize,
    /// The level of a line that a comment breaks off.
    continuation: usize,
    latest: Latest,
    /// Where the latest token ends in the source.
    end: usize,
    /// Whether an outermost block has ended since the latest line began.
    wants_paragraph: bool,
    /// New spellings by source offset, the next one last.
    renames: Vec<(u32, Rc<str>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Latest {
    /// The start of the text, or of a block.
    Opening,
    Token,
    BlockComment,
    Escape,
    /// Something that nothing may follow on its line.
    LineEnder,
}

impl<'m> Formatter<'m> {
    pub(super) fn faithful(module: &'m Module<'m>, indent: Indent) -> Self {
        Self {
            page: Page::new(module.text().len() + module.text().len() / 8, indent),
            faithful: true,
            ..Self::bare(module.text())
        }
    }

    /// A formatter that leaves out comments and empty lines.
    pub(crate) fn bare(source: &'m str) -> Self {
        Self {
            page: Page::default(),
            source,
            faithful: false,
            depth: 0,
            continuation: 1,
            latest: Latest::Opening,
            end: 0,
            wants_paragraph: false,
            renames: Vec::new(),
        }
    }

    /// The nodes side by side, without comments.
    pub(crate) fn one_line(nodes: impl IntoIterator<Item = Node<'m>>) -> String {
        let (mut formatter, mut gap) = (Self::bare(""), Gap::None);
        for node in nodes {
            formatter.source = node.source();
            formatter.node(node, std::mem::replace(&mut gap, Gap::Space));
        }
        let text = formatter.finish();
        text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    /// Gives new spellings to the tokens at these offsets, which are in order.
    pub(crate) fn rename(&mut self, renames: impl Iterator<Item = (u32, Rc<str>)>) {
        self.renames = renames.collect();
        self.renames.reverse();
    }

    /// Adds a statement that the source does not have.
    pub(crate) fn line(&mut self, statement: &str) {
        self.page.put(Gap::Line(self.depth), statement);
    }

    pub(crate) fn finish(self) -> String {
        self.page.finish()
    }

    pub(crate) fn item(&mut self, item: Item<'m>) {
        let node = item.node();
        self.continuation = self.depth + 1;
        match node.kind() {
            Kind::CloseBrace => {
                self.depth = self.depth.saturating_sub(1);
                self.token(node, Gap::Line(self.depth));
                self.wants_paragraph = self.depth == 0;
            }
            Kind::OpenBrace => {
                let is_body = item.opens_body();
                let gap = match is_body {
                    true => Gap::Line(self.depth),
                    false => self.line_before(node, self.depth),
                };
                self.token(node, gap);
                (self.depth, self.latest) = (self.depth + 1, Latest::Opening);
            }
            kind if kind.is_trivia() => {
                if self.faithful && self.starts_line(node) {
                    let gap = self.line_before(node, self.depth);
                    self.trivia(node, gap);
                } else {
                    self.trivia(node, Gap::Space);
                }
            }
            kind => {
                let level = self.depth.saturating_sub(usize::from(kind == Kind::Label));
                let gap = self.line_before(node, level);
                self.node(node, gap);
            }
        }
    }

    /// The source between the latest token and `node`.
    fn space_before(&self, node: Node<'_>) -> &'m [u8] {
        &self.source.as_bytes()[self.end..node.span().start as usize]
    }

    fn starts_line(&self, trivia: Node<'_>) -> bool {
        self.end == 0
            || self.latest == Latest::LineEnder
            || trivia.kind() == Kind::LineMarker
            || self.space_before(trivia).contains(&b'\n')
    }

    fn line_before(&mut self, node: Node<'_>, level: usize) -> Gap {
        let had_empty_line = self.faithful && self.latest != Latest::Opening && {
            let mut line_ends = self
                .space_before(node)
                .iter()
                .filter(|&&byte| byte == b'\n');
            line_ends.nth(1).is_some()
        };
        match std::mem::take(&mut self.wants_paragraph) || had_empty_line {
            true => Gap::Paragraph(level),
            false => Gap::Line(level),
        }
    }

    /// Recursion is bounded by the nesting limit of the syntax.
    #[inline]
    fn node(&mut self, node: Node<'m>, gap: Gap) {
        let is_renamed = || {
            self.renames
                .last()
                .is_some_and(|(start, _)| *start == node.span().start)
        };
        if node.is_leaf() || node.kind() == Kind::LabelRange && is_renamed() {
            self.token(node, gap);
        } else {
            self.children(node, gap);
        }
    }

    fn children(&mut self, parent: Node<'m>, first_gap: Gap) {
        let (kind, level) = (parent.kind(), self.continuation);
        let is_broken = match kind {
            Kind::InitializerList => !is_short(parent),
            Kind::ParameterList => {
                parent.at(0).kind() == Kind::Function
                    && parent.field() == Field::Parameters
                    && parent.named_children().next().is_some()
            }
            Kind::CodeBlock | Kind::MetadataSection | Kind::SourceSection => true,
            _ => false,
        };
        let mut previous = None;
        for child in parent.children() {
            if child.kind().is_trivia() {
                let own_line = self.faithful && self.starts_line(child);
                self.trivia(
                    child,
                    if own_line {
                        Gap::Line(level)
                    } else {
                        Gap::Space
                    },
                );
                continue;
            }
            let gap = match previous {
                None => first_gap,
                Some(_) if child.field() == Field::Body => break,
                Some(previous) => line_break(kind, is_broken, previous, child, level).unwrap_or(
                    match touches(kind, previous, child) {
                        true => Gap::None,
                        false => Gap::Space,
                    },
                ),
            };
            self.continuation = level + usize::from(is_broken && !child.is_leaf());
            if child.kind() == Kind::IntegerRun {
                self.run(
                    child,
                    gap,
                    if is_broken {
                        Gap::Fill(level)
                    } else {
                        Gap::Space
                    },
                );
            } else {
                self.node(child, gap);
            }
            self.continuation = level;
            previous = Some(child);
        }
    }

    /// A long run of integers is one token, laid out as if each were its own.
    fn run(&mut self, run: Node<'m>, first_gap: Gap, later_gap: Gap) {
        let mut gap = self.gap_after_trivia(run, first_gap);
        for number in run.text().split_terminator(',') {
            let number = number.trim_ascii_start();
            let (sign, digits) = number.split_at(usize::from(number.starts_with('-')));
            if !sign.is_empty() {
                self.page.put(std::mem::replace(&mut gap, Gap::None), sign);
            }
            self.page.put(gap, digits);
            self.page.put(Gap::None, ",");
            gap = later_gap;
        }
        (self.end, self.latest) = (run.span().end as usize, Latest::Token);
    }

    #[inline]
    fn token(&mut self, token: Node<'m>, gap: Gap) {
        let (gap, span) = (self.gap_after_trivia(token, gap), token.span());
        let text = &self.source[span.range()];
        (self.end, self.latest) = (span.end as usize, Latest::Token);
        match token.kind() {
            Kind::DwarfDirective | Kind::SourceText => {
                self.page.put(gap, text.trim_ascii_end());
                self.latest = Latest::LineEnder;
            }
            // Blanks may precede its `::`.
            Kind::Modifier if text.contains(':') => {
                self.page.put(gap, &text.replace([' ', '\t'], ""));
            }
            _ => match self.renames.pop_if(|(start, _)| *start == span.start) {
                Some((_, name)) => self.page.put(gap, &name),
                None => self.page.put(gap, text),
            },
        }
    }

    #[inline]
    fn gap_after_trivia(&self, token: Node<'_>, wanted: Gap) -> Gap {
        match (self.latest, wanted) {
            (Latest::Token | Latest::Opening, _) | (_, Gap::Line(_) | Gap::Paragraph(_)) => wanted,
            (Latest::LineEnder, _) => Gap::Line(self.continuation),
            (Latest::BlockComment, Gap::None) if is(token, ",") || is(token, ";") => Gap::None,
            (Latest::BlockComment, Gap::None) => Gap::Space,
            (Latest::BlockComment, _) => wanted,
            // What the host language puts here may be part of a name, as in `L%=:`.
            (Latest::Escape, _) => match self.space_before(token) {
                [] => Gap::None,
                space if space.contains(&b'\n') => Gap::Line(self.continuation),
                _ => Gap::Space,
            },
        }
    }

    fn trivia(&mut self, trivia: Node<'m>, gap: Gap) {
        if !self.faithful {
            return;
        }
        let text = trivia.text().trim_ascii_end();
        self.latest = match (trivia.kind(), gap) {
            (Kind::LineMarker, Gap::Paragraph(_)) => self.put_line(Gap::Paragraph(0), text),
            (Kind::LineMarker, _) => self.put_line(Gap::Line(0), text),
            (Kind::EscapeSequence, _) => {
                let touches = gap == Gap::Space && self.space_before(trivia).is_empty();
                self.page.put(if touches { Gap::None } else { gap }, text);
                Latest::Escape
            }
            _ if text.starts_with("/*") => {
                let lines: Vec<_> = text.split('\n').map(str::trim_ascii_end).collect();
                self.page.put(gap, &lines.join("\n"));
                Latest::BlockComment
            }
            (_, Gap::Space) => {
                self.page.put_trailing(text);
                Latest::LineEnder
            }
            _ => self.put_line(gap, text),
        };
        self.end = trivia.span().start as usize + text.len();
    }

    fn put_line(&mut self, gap: Gap, text: &str) -> Latest {
        self.page.put(gap, text);
        Latest::LineEnder
    }
}

/// The line break between two children, if one belongs there. `level` is that of a hanging line.
#[inline]
fn line_break(
    parent: Kind,
    is_broken: bool,
    previous: Node<'_>,
    next: Node<'_>,
    level: usize,
) -> Option<Gap> {
    let (inside, outside) = (Gap::Line(level), Gap::Line(level - 1));
    if !is_broken {
        let is_directive = matches!(next.kind(), Kind::FunctionDirective | Kind::PragmaDirective);
        return (parent == Kind::Function && is_directive).then_some(outside);
    }
    Some(match (parent, next.kind()) {
        (_, Kind::OpenBrace | Kind::CloseBrace) => outside,
        (Kind::ParameterList, Kind::Parameter) => inside,
        _ if is(next, ")") => outside,
        _ if is(next, ",") || is(next, ":") || is(previous, ":") => return None,
        (Kind::InitializerList, next) => match (previous.kind(), next) {
            (Kind::OpenBrace, _) | (_, Kind::InitializerList | Kind::FieldInitializer) => inside,
            _ => Gap::Fill(level),
        },
        _ => inside,
    })
}
