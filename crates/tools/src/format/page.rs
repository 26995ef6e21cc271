//! Lines of output: indentation, filling, and the column of trailing comments.

use ptx_tree_records::indentation;

/// One level of indentation. The default is four spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indent {
    /// Its columns, of which at most 16 count.
    pub width: usize,
    /// Whether it is a tab.
    pub tabs: bool,
}

impl Default for Indent {
    fn default() -> Self {
        Self {
            width: indentation(1).len(),
            tabs: false,
        }
    }
}

const WIDEST_INDENT: usize = 16;

/// What separates a token from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    None,
    Space,
    /// A space, or a new line at this level if the line is full.
    Fill(usize),
    /// A new line at this level.
    Line(usize),
    /// The same after an empty line.
    Paragraph(usize),
}

const FULL_LINE: usize = 96;
/// A longer line does not push the comments of its neighbours out.
const WIDEST_ALIGNED: usize = 72;

#[derive(Default)]
pub(super) struct Page {
    text: String,
    line_start: usize,
    indent: Indent,
    /// The columns that the line's tabs take, beyond one each.
    tab_columns: usize,
    /// The offset and column of the trailing comment on each of the latest lines.
    comments: Vec<(usize, usize)>,
}

impl Page {
    pub(super) fn new(bytes: usize, indent: Indent) -> Self {
        Self {
            text: String::with_capacity(bytes),
            indent: Indent {
                width: indent.width.min(WIDEST_INDENT),
                ..indent
            },
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn put(&mut self, gap: Gap, word: &str) {
        match gap {
            Gap::None => {}
            Gap::Fill(level) if self.text.len() - self.line_start + word.len() >= FULL_LINE => {
                self.new_line(level, false);
            }
            Gap::Space | Gap::Fill(_) => self.text.push(' '),
            Gap::Line(level) => self.new_line(level, false),
            Gap::Paragraph(level) => self.new_line(level, true),
        }
        self.text.push_str(word);
    }

    /// Ends the line with a comment, in one column with those of the lines around it.
    pub(super) fn put_trailing(&mut self, comment: &str) {
        let line = &self.text[self.line_start..];
        let is_brace = matches!(line.trim_ascii_start(), "{" | "}");
        if line.len() <= WIDEST_ALIGNED && !line.contains('\n') && !is_brace {
            self.comments
                .push((self.text.len(), line.chars().count() + self.tab_columns));
        }
        self.put(Gap::Space, comment);
    }

    pub(super) fn finish(mut self) -> String {
        self.align_comments();
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text
    }

    fn new_line(&mut self, level: usize, after_empty_line: bool) {
        if let Some(&(latest, _)) = self.comments.last()
            && (after_empty_line || latest < self.line_start)
        {
            self.align_comments();
        }
        if after_empty_line && !self.text.is_empty() {
            self.text.push('\n');
        }
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.line_start = self.text.len();
        if self.indent == Indent::default() {
            return self.text.push_str(indentation(level));
        }
        let Indent { width, tabs } = self.indent;
        let levels = indentation(level).len() / indentation(1).len();
        let (blank, count) = if tabs {
            ('\t', levels)
        } else {
            (' ', levels * width)
        };
        self.tab_columns = (levels * width).saturating_sub(count);
        self.text.extend(std::iter::repeat_n(blank, count));
    }

    fn align_comments(&mut self) {
        if let [(first, _), _, ..] = self.comments[..] {
            let widest = self.comments.iter().map(|&(_, column)| column).max();
            let tail = self.text.split_off(first);
            let mut copied = 0;
            for &(offset, column) in &self.comments {
                self.text.push_str(&tail[copied..offset - first]);
                let padding = widest.unwrap_or(column) - column;
                self.text.extend(std::iter::repeat_n(' ', padding));
                copied = offset - first;
            }
            self.text.push_str(&tail[copied..]);
        }
        self.comments.clear();
    }
}
