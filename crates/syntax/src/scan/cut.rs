//! Guesses where a statement ends, and lists its holes.

use super::tokens::{self, comment, is_space, is_word, line_end, word_end};
use crate::hole::Hole;
use ptx_isa_table::directive::{self, Keyword, Place};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Semicolon,
    /// `.loc`, `.b8` and their like have no terminator, but end their lines.
    Line,
    /// A function or section header, which ends at `;` or before its body.
    Header,
    /// The `;` to come belongs to a `.pragma` in a header.
    HeaderPragma,
    /// The `}` that closes its first `{`.
    Brace,
}

/// The end of the statement, comment or brace at `start`, which is never `start` itself; and
/// whether it is a header that what follows it has ended.
pub(super) fn statement(
    bytes: &[u8],
    start: usize,
    holes: &mut Vec<(Hole, Range<usize>)>,
) -> (usize, bool) {
    match bytes[start..] {
        [b'{' | b'}', ..] => return (start + 1, false),
        [b'\\', b'n' | b'r' | b't', ..] => return (start + 2, false),
        [b'#', ..] | [b'@', b'@', ..] => return (line_end(bytes, start), false),
        _ => {}
    }
    if let Some((hole, end)) = comment(bytes, start) {
        holes.push((hole, start..end));
        return (end, false);
    }
    let is_directive = bytes[start] == b'.';
    let mut cut = Cut {
        bytes,
        start,
        holes,
        ending: Ending::Semicolon,
        opcode_is_next: !is_directive,
        lists_data: false,
    };
    let end = cut.end();
    (end, cut.ending == Ending::Header && bytes[end - 1] != b';')
}

struct Cut<'a> {
    bytes: &'a [u8],
    start: usize,
    holes: &'a mut Vec<(Hole, Range<usize>)>,
    ending: Ending,
    opcode_is_next: bool,
    /// Whether the grammar lexes integer runs here.
    lists_data: bool,
}

impl Cut<'_> {
    fn end(&mut self) -> usize {
        let bytes = self.bytes;
        let (mut at, mut last_end) = (self.start, self.start);
        let mut braces = 0usize;
        while let Some(&byte) = bytes.get(at) {
            at = match byte {
                b'\n' if self.ending == Ending::Line => return last_end,
                _ if is_space(byte) => {
                    at += 1;
                    continue;
                }
                b'0'..=b'9' | b'-' => self.number(at, last_end),
                b'.' if self.ending == Ending::Header => match self.prototype_end(at, last_end) {
                    Some(end) => return end,
                    None => self.dotted_word(at),
                },
                b'.' => self.dotted_word(at),
                _ if byte == b'%' || is_word(byte) => self.name(at, last_end),
                b';' if self.ending == Ending::HeaderPragma => {
                    self.ending = Ending::Header;
                    at + 1
                }
                b';' => return at + 1,
                b':' if self.is_label(at, last_end) => return at + 1,
                b'{' if self.ending == Ending::Header && !self.is_in_placeholder(at) => {
                    return self.hole(Hole::Body, at..at);
                }
                b'{' => {
                    braces += 1;
                    at + 1
                }
                // With the blanks, so that no line is remembered for how a later one ends it.
                b'}' if braces == 0 => return at,
                b'}' if braces == 1 && self.ending == Ending::Brace => return at + 1,
                b'}' => {
                    braces -= 1;
                    at + 1
                }
                b'\\' if matches!(bytes.get(at + 1), Some(b'n' | b'r' | b't')) => at + 2,
                b'@' if bytes.get(at + 1) == Some(&b'@') => line_end(bytes, at),
                b'=' => {
                    self.lists_data = true;
                    at + 1
                }
                b'"' => match tokens::string_end(bytes, at) {
                    Some(end) => self.hole(Hole::String, at..end),
                    None => at + 1,
                },
                b'/' => match comment(bytes, at) {
                    Some(_) if self.ending == Ending::Line => return last_end,
                    Some((hole, end)) => self.hole(hole, at..end),
                    // Searching for the end of each unclosed comment in turn would be quadratic.
                    None if bytes.get(at + 1) == Some(&b'*') => {
                        memchr::memmem::rfind(bytes, b"/*").map_or(at, |last| last.max(at)) + 2
                    }
                    None => at + 1,
                },
                _ => at + 1,
            };
            last_end = at;
        }
        last_end
    }

    fn hole(&mut self, hole: Hole, range: Range<usize>) -> usize {
        self.holes.push((hole, range.clone()));
        range.end
    }

    /// Old compilers put no `;` after a prototype. If this word opens the next statement, gives
    /// the end of the parameters, and leaves the comments after them to the next cuts.
    fn prototype_end(&mut self, at: usize, mut end: usize) -> Option<usize> {
        let word = &self.bytes[at..word_end(self.bytes, at + 1)];
        matches!(
            word,
            b".visible" | b".extern" | b".func" | b".entry" | b".file"
        )
        .then_some(())?;
        let mut holes = self.holes.len();
        while let [.., (Hole::LineComment, comment)] = &self.holes[..holes]
            && comment.end == end
        {
            (holes, end) = (
                holes - 1,
                self.bytes[..comment.start].trim_ascii_end().len(),
            );
        }
        self.follows(end, b")").then_some(())?;
        self.holes.truncate(holes);
        Some(end)
    }

    /// Whether this brace is that of an operand of inline assembly, `${1}`.
    fn is_in_placeholder(&self, brace: usize) -> bool {
        self.follows(brace, b"$") && self.bytes.get(brace + 1).is_some_and(u8::is_ascii_digit)
    }

    /// `previous` is the end of the token before.
    fn follows(&self, previous: usize, any_of: &[u8]) -> bool {
        previous > self.start && any_of.contains(&self.bytes[previous - 1])
    }

    fn name(&mut self, at: usize, previous: usize) -> usize {
        let end = tokens::name_end(self.bytes, at);
        if self.opcode_is_next && !self.follows(previous, b"@!") {
            self.opcode_is_next = false;
            if !matches!(self.bytes[end..], [b':', ..] | [b' ', b':', ..]) {
                return end;
            }
        }
        tokens::name_hole(&self.bytes[at..end]).map_or(end, |hole| self.hole(hole, at..end))
    }

    fn number(&mut self, at: usize, previous: usize) -> usize {
        let starts_item = self.follows(previous, b"{,")
            || (self.ending == Ending::Line && !self.bytes[self.start..previous].contains(&b' '));
        let end = word_end(self.bytes, at + 1);
        if self.lists_data
            && starts_item
            && self.bytes.get(end) == Some(&b',')
            && let Some(end) = tokens::integer_run(self.bytes, at)
        {
            return self.hole(Hole::IntegerRun, at..end);
        }
        if self.bytes[at] == b'-' {
            return at + 1;
        }
        let end = tokens::past_fraction(self.bytes, end);
        match tokens::number_hole(&self.bytes[at..end]) {
            Some(hole) => self.hole(hole, at..end),
            None => tokens::past_exponent(self.bytes, end),
        }
    }

    fn dotted_word(&mut self, at: usize) -> usize {
        let bytes = self.bytes;
        let mut end = word_end(bytes, at + 1);
        if bytes[self.start] != b'.' {
            end = tokens::past_colons(bytes, end);
        } else {
            match keyword(&bytes[at..end]) {
                Some(Keyword::Pragma) if self.ending == Ending::Header => {
                    self.ending = Ending::HeaderPragma
                }
                Some(Keyword::SourceBegin) => return source_text_end(bytes, end),
                Some(keyword) => match keyword.ending() {
                    directive::Ending::Header => self.ending = Ending::Header,
                    directive::Ending::Line if at == self.start => {
                        (self.ending, self.lists_data) =
                            (Ending::Line, keyword.stands_in(Place::Section));
                    }
                    directive::Ending::Braces if at == self.start => self.ending = Ending::Brace,
                    _ => {}
                },
                None => {}
            }
        }
        if bytes.get(at + 1).is_some_and(u8::is_ascii_digit) {
            tokens::past_exponent(bytes, end)
        } else {
            end
        }
    }

    /// Whether this colon ends a label, rather than naming a target list or a prototype.
    fn is_label(&self, colon: usize, previous: usize) -> bool {
        if self.bytes[self.start] == b'.' || previous != word_end(self.bytes, self.start + 1) {
            return false;
        }
        let rest = self.bytes[colon + 1..].trim_ascii_start();
        !rest.starts_with(b".")
            || !keyword(&rest[..word_end(rest, 1)]).is_some_and(|it| it.stands_in(Place::List))
    }
}

fn keyword(word: &[u8]) -> Option<Keyword> {
    Keyword::from_name(str::from_utf8(word).ok()?)
}

fn source_text_end(bytes: &[u8], mut at: usize) -> usize {
    for line in bytes[at..].split_inclusive(|&byte| byte == b'\n') {
        at += line.len();
        if line.trim_ascii() == b".source_end" {
            break;
        }
    }
    at
}
