//! Patterns over opcodes and modifiers.

use super::ParseError;
use foldhash::HashSet;
use ptx_isa_table::{Decoded, Form, Modifier, ModifierKind, Opcode, nearest_spelling};
use std::fmt;
use wildmatch::WildMatch;

/// Each group multiplies their number.
const MOST_ALTERNATIVES: usize = 4096;

/// An opcode and modifiers to look for: `ld.global`, `*.ftz`, `(ld|st).local`, `mma|wgmma`.
///
/// An instruction may have more modifiers, in any order, but types keep theirs. `*` and `?` glob
/// within a word, and `.shared` covers `.shared::cta`.
#[derive(Clone, Debug)]
pub struct Pattern(Vec<Alternative>);

#[derive(Clone, Debug)]
struct Alternative {
    opcode: Word,
    modifiers: Vec<Word>,
}

/// A word without its dot.
#[derive(Clone, Debug)]
struct Word {
    text: String,
    glob: Option<WildMatch>,
}

impl Word {
    fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            glob: text.contains(['*', '?']).then(|| WildMatch::new(text)),
        }
    }

    fn matches(&self, word: &str) -> bool {
        let word = word.trim_start_matches('.');
        let Some(glob) = &self.glob else {
            let rest = word.strip_prefix(&self.text);
            return rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
        };
        let mut stems = word.match_indices("::").map(|(end, _)| &word[..end]);
        glob.matches(word) || stems.any(|stem| glob.matches(stem))
    }

    fn is_opcode(&self) -> bool {
        opcode_names().any(|name| self.matches(name))
    }

    fn is_modifier(&self) -> bool {
        Modifier::spellings().any(|spelling| self.matches(spelling))
    }
}

fn opcode_names() -> impl Iterator<Item = &'static str> {
    let known = Opcode::ALL
        .iter()
        .filter(|&&opcode| opcode != Opcode::Unknown);
    known.map(|opcode| opcode.name())
}

impl Pattern {
    /// Whether an instruction with these words matches.
    pub fn matches(&self, instruction: &Decoded) -> bool {
        self.0
            .iter()
            .any(|alternative| alternative.matches(instruction))
    }

    /// A remark on the first word that the ISA table lacks, which is likely misspelled, or else on
    /// words that never go together.
    pub fn doubt(&self) -> Option<String> {
        self.suspects().first().map(Suspect::to_string)
    }

    pub(super) fn suspects(&self) -> Vec<Suspect<'_>> {
        let (mut suspects, mut seen) = (Vec::new(), HashSet::default());
        for Alternative { opcode, modifiers } in &self.0 {
            if seen.insert((true, &opcode.text)) && !opcode.is_opcode() {
                suspects.push(Suspect(Lack::Opcode(opcode)));
            }
            let unknown = modifiers
                .iter()
                .filter(|it| seen.insert((false, &it.text)) && !it.is_modifier());
            suspects.extend(unknown.map(|word| Suspect(Lack::Modifier(word))));
        }
        // A choice such as `(ld|st).nc` is sound if any of its alternatives is.
        if suspects.is_empty() && !self.0.iter().any(Alternative::has_form) {
            suspects.push(Suspect(Lack::Form(self)));
        }
        suspects
    }
}

/// Something in a pattern that no valid instruction has.
pub(super) struct Suspect<'p>(Lack<'p>);

enum Lack<'p> {
    Opcode(&'p Word),
    Modifier(&'p Word),
    Form(&'p Pattern),
}

impl Suspect<'_> {
    /// An input may be newer than the table.
    pub(super) fn is_in(&self, instruction: &Decoded) -> bool {
        match self.0 {
            Lack::Opcode(word) => word.matches(instruction.opcode_name()),
            Lack::Modifier(word) => instruction
                .modifiers()
                .iter()
                .any(|it| word.matches(it.text())),
            Lack::Form(pattern) => pattern.matches(instruction),
        }
    }
}

impl fmt::Display for Suspect<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, word, known) = match self.0 {
            Lack::Opcode(word) => ("opcode", word.text.clone(), Vec::from_iter(opcode_names())),
            Lack::Modifier(word) => (
                "modifier",
                format!(".{}", word.text),
                Modifier::spellings().collect(),
            ),
            Lack::Form(pattern) => {
                let Alternative { opcode, modifiers } = &pattern.0[0];
                let words = String::from_iter(modifiers.iter().flat_map(|it| [".", &it.text]));
                return write!(f, "no form of `{}` has `{words}`", opcode.text);
            }
        };
        write!(f, "`{word}` is no known {kind}")?;
        let other_case = known
            .iter()
            .copied()
            .find(|it| it.eq_ignore_ascii_case(&word));
        match other_case.or_else(|| nearest_spelling(&word, known.iter().copied())) {
            Some(meant) => write!(f, "; did you mean `{meant}`?"),
            None => Ok(()),
        }
    }
}

impl Alternative {
    fn parse(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.:*?$".contains(c);
        if let Some(stray) = text.chars().find(|&c| !is_allowed(c)) {
            return Err(ParseError(format!(
                "{stray:?} cannot stand in a pattern, which is an opcode and modifiers such as \
                 `ld.global`; guards and operands are for filters"
            )));
        }
        let mut words = text.split('.');
        let opcode = Word::new(words.next().filter(|word| !word.is_empty()).unwrap_or("*"));
        if text.is_empty() || words.clone().any(str::is_empty) {
            return Err(ParseError("a word is missing; `*` matches any".into()));
        }
        if !opcode.is_opcode() && opcode.is_modifier() {
            return Err(ParseError(format!(
                "`{0}` is a modifier, not an opcode: write `*.{0}`, or a choice as in \
                 `ld.(global|shared)`",
                opcode.text
            )));
        }
        let modifiers = words.filter(|&word| word != "*").map(Word::new).collect();
        Ok(Self { opcode, modifiers })
    }

    fn has_form(&self) -> bool {
        let tests = Vec::from_iter(
            self.modifiers
                .iter()
                .map(|word| |spelling: &str| word.matches(spelling)),
        );
        let opcodes = Opcode::ALL
            .iter()
            .filter(|it| self.opcode.matches(it.name()));
        opcodes
            .flat_map(|it| it.forms())
            .any(|form: &Form| form.has_room_for(&tests))
    }

    fn matches(&self, instruction: &Decoded) -> bool {
        if !self.opcode.matches(instruction.opcode_name()) {
            return false;
        }
        if self.modifiers.is_empty() {
            return true;
        }
        let is_type = |modifier: &&Modifier| matches!(modifier.kind(), ModifierKind::Type(_));
        let mut types = instruction.modifiers().iter().filter(is_type);
        let mut others: Vec<_> = instruction
            .modifiers()
            .iter()
            .filter(|it| !is_type(it))
            .collect();
        // Plain words choose first, so that a glob does not take what one of them needs.
        let mut left: Vec<_> = self.modifiers.iter().collect();
        for globs in [false, true] {
            left.retain(|word| {
                let fits = |other: &&Modifier| word.matches(other.text());
                let taken = others
                    .iter()
                    .position(fits)
                    .filter(|_| word.glob.is_some() == globs);
                taken.map(|index| others.swap_remove(index)).is_none()
            });
        }
        left.iter()
            .all(|word| types.any(|ty| word.matches(ty.text())))
    }
}

impl std::str::FromStr for Pattern {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let alternatives = expand(text)?;
        let parsed = alternatives.iter().map(|text| Alternative::parse(text));
        Ok(Self(parsed.collect::<Result<_, _>>()?))
    }
}

/// `(a|b).c|d` gives `a.c`, `b.c` and `d`.
fn expand(text: &str) -> Result<Vec<String>, ParseError> {
    /// The alternatives before the latest `|`, and those that are still growing.
    type Group = (Vec<String>, Vec<String>);
    let new_group = || -> Group { (Vec::new(), vec![String::new()]) };
    let unbalanced = || ParseError("the parentheses do not pair up".into());
    let (mut group, mut outer) = (new_group(), Vec::new());
    for letter in text.chars() {
        match letter {
            '(' => outer.push(std::mem::replace(&mut group, new_group())),
            '|' => group
                .0
                .extend(std::mem::replace(&mut group.1, new_group().1)),
            ')' => {
                let around = outer.pop().ok_or_else(unbalanced)?;
                let (mut endings, last) = std::mem::replace(&mut group, around);
                endings.extend(last);
                if group.0.len() + group.1.len() * endings.len() > MOST_ALTERNATIVES {
                    return Err(ParseError(format!("over {MOST_ALTERNATIVES} alternatives")));
                }
                let extend = |start| {
                    endings
                        .iter()
                        .map(move |end| format!("{start}{}", end.trim()))
                };
                group.1 = group.1.iter().flat_map(extend).collect();
            }
            _ => group.1.iter_mut().for_each(|growing| growing.push(letter)),
        }
    }
    if !outer.is_empty() {
        return Err(unbalanced());
    }
    Ok([group.0, group.1].concat())
}
