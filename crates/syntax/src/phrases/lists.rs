//! Proposes where a phrase's lists lie. A wrong guess spells a phrase that the table lacks.

use super::table::{OPCODE, Place, STATE_SPACE, TYPE};
use super::words::Word;
use crate::Kind;

/// A phrase being spelled, a word or a list at a time.
pub(super) struct Speller<'a, 'k> {
    place: Place,
    words: &'a [Word<'k>],
    /// Of an instruction.
    opcode: Option<usize>,
    previous: &'k [u8],
    has_parameters: bool,
}

impl<'a, 'k> Speller<'a, 'k> {
    pub fn new(place: Place, words: &'a [Word<'k>]) -> Self {
        let mark = |at: usize| words.get(at).and_then(Word::mark);
        let after_guard = match mark(0) {
            Some(b'@') => 2 + usize::from(mark(1) == Some(b'!')),
            _ => 0,
        };
        let is_opcode = |word: &Word<'_>| word.spelling[0].is_ascii_lowercase();
        let has_opcode = place == Place::Statement && words.get(after_guard).is_some_and(is_opcode);
        Self {
            place,
            words,
            opcode: has_opcode.then_some(after_guard),
            previous: b"",
            has_parameters: false,
        }
    }

    /// Writes the phrase to `text`, and adds its lists, with their lengths in words, to `lists`.
    pub fn spell(mut self, text: &mut Vec<u8>, lists: &mut Vec<(Place, usize)>) {
        text.clear();
        let mut at = 0;
        while at < self.words.len() {
            self.has_parameters |= self.previous == b")";
            (self.previous, at) = match self.list_at(at).filter(|(_, end)| *end > at) {
                Some((place, end)) => {
                    lists.push((place, end - at));
                    (place.word().as_bytes(), end)
                }
                None => (self.spelling(at), at + 1),
            };
            text.extend_from_slice(self.previous);
            text.push(b' ');
        }
        text.pop();
    }

    fn spelling(&self, at: usize) -> &'k [u8] {
        let word = self.words[at];
        let declares = match self.place {
            Place::Statement => self.opcode.is_none(),
            place => place == Place::Parameters,
        };
        let stand_in = match word.spelling {
            b"bra" | b"call" => None,
            _ if self.opcode == Some(at) => Some(OPCODE),
            _ if declares && word.is_dotted() => match super::modifier_kind(word.spelling) {
                Some(Kind::StateSpace) => Some(STATE_SPACE),
                // Only some types open a data directive.
                Some(Kind::Type) if at > 0 => Some(TYPE),
                _ => None,
            },
            _ => None,
        };
        stand_in.map_or(word.spelling, str::as_bytes)
    }

    /// The list that starts with this word, and its end.
    fn list_at(&self, at: usize) -> Option<(Place, usize)> {
        use Place::*;
        let (words, is_dotted) = (self.words, self.words[at].is_dotted());
        let bracketed = |place| Some((place, at + closer(&words[at..])?));
        let up_to_last = |place| Some((place, words.len() - 1));
        match (self.place, self.opcode, self.previous) {
            (Operands | Arguments, _, b"{") => bracketed(Elements),
            (Declarators | Initializers, _, b"{") => bracketed(Initializers),
            (Statement, Some(opcode), _) if at <= opcode => None,
            (Statement, Some(_), _) if is_dotted => {
                let length = words[at..].iter().position(|word| !word.is_dotted())?;
                Some((Modifiers, at + length))
            }
            (Statement, Some(opcode), previous) => match words[opcode].spelling {
                b"call" if previous == b"(" => bracketed(Arguments),
                b"call" | b"bra" => None,
                _ => up_to_last(Operands),
            },
            (Statement, None, b"(") => bracketed(Parameters),
            (Statement, None, b".b8" | b".b16" | b".b32" | b".b64") => Some((Data, words.len())),
            (Statement, None, b".branchtargets") => up_to_last(Targets),
            (Statement, None, previous) if previous == TYPE.as_bytes() => up_to_last(Declarators),
            (Statement, None, _) if is_dotted && self.has_parameters => {
                let is_comment = |word: &Word<'_>| word.spelling == b"//";
                let comment = words[at..].iter().position(is_comment);
                comment.map_or_else(|| up_to_last(Directives), |it| Some((Directives, at + it)))
            }
            _ => None,
        }
    }
}

/// The length of a list's first member, and whether a comma follows it.
pub(super) fn first_member(place: Place, words: &[Word<'_>]) -> (usize, bool) {
    if matches!(place, Place::Modifiers | Place::Directives) {
        let undotted = words.iter().skip(1).take_while(|word| !word.is_dotted());
        return (1 + undotted.count(), false);
    }
    let comma = outermost(words, |mark| mark == b',');
    (comma.unwrap_or(words.len()), comma.is_some())
}

fn closer(words: &[Word<'_>]) -> Option<usize> {
    outermost(words, |mark| matches!(mark, b')' | b']' | b'}'))
}

/// The first wanted mark that lies in no brackets.
fn outermost(words: &[Word<'_>], is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let mut depth = 0isize;
    words.iter().position(|word| {
        let mark = word.mark().unwrap_or_default();
        let is_found = depth == 0 && is_wanted(mark);
        depth += isize::from(matches!(mark, b'(' | b'[' | b'{'));
        depth -= isize::from(matches!(mark, b')' | b']' | b'}'));
        is_found
    })
}
