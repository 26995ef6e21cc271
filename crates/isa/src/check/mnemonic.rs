//! Says how an opcode and its modifiers differ from the nearest form.

use std::collections::HashSet;
use std::mem::discriminant;

use super::{Code, Place, Problem, combination};
use crate::binding::Binding;
use crate::matcher::{is_overlooked, match_form};
use crate::modifier::classify;
use crate::phrase::{either, nearest_spelling, quoted, together};
use crate::table::{Slot, Word};
use crate::{Decoded, Modifier, ModifierKind, Opcode, Type};

pub(crate) fn problems(decoded: &Decoded) -> Vec<Problem> {
    let Some(found) = decoded.nearest() else {
        return vec![unknown_opcode(decoded)];
    };
    if found.mnemonic_fits {
        return Vec::new();
    }
    let diagnosis = Diagnosis {
        decoded,
        binding: &found.binding,
    };
    let problem = (diagnosis
        .strays()
        .next()
        .map(|position| diagnosis.stray(position)))
    .or_else(|| {
        diagnosis
            .missing()
            .next()
            .map(|slot| diagnosis.missing_modifier(slot))
    })
    .or_else(|| {
        let rule = found
            .binding
            .broken_rules()
            .find(|rule| !rule.is_about_operands())?;
        Some(combination::problem(&found.binding, rule))
    });
    // One mistake can make the nearest form a wrong guess, so only words that are wrong in every
    // form are reported after the first.
    let unknown = diagnosis
        .strays()
        .skip(1)
        .filter(|position| !diagnosis.is_offered(*position));
    let further = unknown
        .take(MOST_FURTHER_PROBLEMS)
        .map(|position| diagnosis.stray(position));
    problem.into_iter().chain(further).collect()
}

const MOST_FURTHER_PROBLEMS: usize = 4;

fn unknown_opcode(decoded: &Decoded) -> Problem {
    let name = decoded.opcode_name();
    let message = format!("unknown instruction `{name}`");
    let problem = Problem::new(Code::UnknownOpcode, Place::Opcode, message);
    let known = Opcode::ALL
        .iter()
        .filter(|opcode| **opcode != Opcode::Unknown);
    let near = known.filter(|opcode| nearest_spelling(name, [opcode.name()]).is_some());
    let has_such_form = |opcode: &&Opcode| {
        let words = decoded.modifiers().iter();
        let modifiers = Vec::from_iter(words.map(|it| Modifier::new(**opcode, it.text())));
        let shapes = Some(&decoded.shapes[..]).filter(|shapes| !shapes.is_empty());
        (opcode.forms().iter()).any(|form| match_form(form, &modifiers, shapes, 1).is_some())
    };
    let fitting = nearest_spelling(name, near.clone().filter(has_such_form).map(|it| it.name()));
    match fitting.or_else(|| nearest_spelling(name, near.map(|it| it.name()))) {
        Some(spelling) => problem.with_replacement(spelling),
        None => problem,
    }
}

struct Diagnosis<'a> {
    decoded: &'a Decoded,
    binding: &'a Binding,
}

impl Diagnosis<'_> {
    /// The positions of the modifiers that found no slot.
    fn strays(&self) -> impl Iterator<Item = usize> {
        let is_stray = |position: &usize| {
            let word = self.decoded.modifiers()[*position].word;
            self.binding
                .filled()
                .all(|filling| usize::from(filling.position) != *position)
                && !word.is_some_and(|word| is_overlooked(self.binding, word))
        };
        (0..self.decoded.modifiers().len()).filter(is_stray)
    }

    fn slots(&self) -> impl Iterator<Item = (usize, &'static Slot)> + use<> {
        self.binding.form.slots.get().iter().enumerate()
    }

    fn missing(&self) -> impl Iterator<Item = &'static Slot> {
        let is_missing = |(number, slot): &(usize, &Slot)| {
            !slot.optional && self.binding.fillings[*number].is_none()
        };
        self.slots().filter(is_missing).map(|(_, slot)| slot)
    }

    fn slots_of_every_form(&self) -> impl Iterator<Item = &'static Slot> + use<> {
        self.decoded
            .opcode()
            .forms()
            .iter()
            .flat_map(|form| form.slots.get())
    }

    fn is_offered(&self, position: usize) -> bool {
        let word = self.decoded.modifiers()[position].word;
        word.is_some_and(|word| {
            self.slots_of_every_form()
                .any(|slot| slot.choice(word).is_some())
        })
    }

    /// Whether some form takes the modifiers with `text` at `position`, which may be their end.
    fn fits_with(&self, text: &str, position: usize) -> bool {
        let (opcode, mut modifiers) = (self.decoded.opcode(), self.decoded.modifiers().to_vec());
        let old = position..modifiers.len().min(position + 1);
        modifiers.splice(old, [Modifier::new(opcode, text)]);
        (opcode.forms().iter()).any(|form| match_form(form, &modifiers, None, 1).is_some())
    }

    /// The modifiers like those of `slot`, from any form, that make the instruction valid when put
    /// at `position` or at the end. If none does, the slot's own.
    fn remedies(&self, slot: &Slot, position: Option<usize>) -> String {
        let opcode = self.decoded.opcode();
        let kind = |slot: &Slot| discriminant(&classify(opcode, slot.choices[0].word));
        let position = position.unwrap_or(self.decoded.modifiers().len());
        let alike = self
            .slots_of_every_form()
            .filter(|other| kind(other) == kind(slot));
        let mut candidates: Vec<_> = alike.flat_map(Slot::spellings).collect();
        let mut seen = HashSet::new();
        candidates.retain(|text| seen.insert(*text) && self.fits_with(text, position));
        if candidates.is_empty() {
            candidates.extend(slot.spellings());
        } else {
            // A long list is cut short, so the ordinary types go first.
            candidates.sort_by_key(|text| {
                Type::from_modifier(text).map(|ty| !Type::DECLARABLE.contains(&ty))
            });
        }
        either(candidates.into_iter().map(quoted))
    }

    fn usage(&self) -> String {
        format!("the nearest form is `{}`", self.binding.form)
    }

    fn stray(&self, position: usize) -> Problem {
        match self.decoded.modifiers()[position]
            .word
            .filter(|_| self.is_offered(position))
        {
            Some(word) => self.misfit(word, position),
            None => self.unknown(position),
        }
    }

    /// A modifier that no form of the opcode takes.
    fn unknown(&self, position: usize) -> Problem {
        let modifier = &self.decoded.modifiers()[position];
        let (text, opcode) = (modifier.text(), self.decoded.opcode());
        let message = match modifier.kind() {
            ModifierKind::Unknown => format!("unknown modifier `{text}` for `{opcode}`"),
            _ => format!("`{opcode}` does not take `{text}`"),
        };
        let problem = Problem::new(Code::UnknownModifier, Place::Modifier(position), message);
        if let Some(slot) = modifier.word.and_then(|word| self.empty_slot_like(word)) {
            return problem.with_help(format!("use {}", self.remedies(slot, Some(position))));
        }
        let all = || self.slots_of_every_form().flat_map(Slot::spellings);
        let fitting = all()
            .filter(|it| nearest_spelling(text, [*it]).is_some() && self.fits_with(it, position));
        let near = nearest_spelling(text, fitting)
            .or_else(|| nearest_spelling(text, self.missing().flat_map(Slot::spellings)))
            .or_else(|| nearest_spelling(text, all()));
        match (near, self.missing().next()) {
            (Some(spelling), _) => problem.with_replacement(spelling),
            (None, Some(slot)) => {
                problem.with_help(format!("use {}", self.remedies(slot, Some(position))))
            }
            (None, None) => problem.with_help(self.usage()),
        }
    }

    /// An empty slot for the kind of modifier that `word` is, a required one if possible.
    fn empty_slot_like(&self, word: Word) -> Option<&'static Slot> {
        let kind = |word| discriminant(&classify(self.decoded.opcode(), word));
        let alike = self.slots().filter(|(number, slot)| {
            self.binding.fillings[*number].is_none()
                && kind(slot.choices[0].word) == kind(word)
                && kind(word) != discriminant(&ModifierKind::Other)
        });
        alike.map(|(_, slot)| slot).min_by_key(|slot| slot.optional)
    }

    /// A modifier that the opcode takes, but not here.
    fn misfit(&self, word: Word, position: usize) -> Problem {
        let place = Place::Modifier(position);
        let text = word.text();
        let own = || self.slots().filter(|(_, slot)| slot.choice(word).is_some());
        let empty = own().find(|(number, _)| self.binding.fillings[*number].is_none());
        if let Some((number, _)) = empty.filter(|_| word.row().ty.is_none()) {
            let message = match number < self.binding.form.name_parts {
                true => format!("`{text}` is part of the instruction's name and cannot move"),
                false => format!("`{text}` is out of order"),
            };
            return Problem::new(Code::MisplacedModifier, place, message).with_help(self.usage());
        }
        let alike = self.empty_slot_like(word).filter(|slot| !slot.optional);
        let rival = own()
            .filter_map(|(number, _)| self.binding.fillings[number])
            .last();
        match rival
            .map(|filling| filling.word)
            .filter(|_| alike.is_none())
        {
            Some(_) if self.binding.filled().any(|filling| filling.word == word) => {
                let message = format!("`{text}` appears once too often");
                Problem::new(Code::RepeatedModifier, place, message).with_replacement("")
            }
            Some(rival) => {
                let message = format!("`{text}` conflicts with `{}`", rival.text());
                Problem::new(Code::ConflictingModifiers, place, message)
                    .with_help("keep one of them".to_owned())
            }
            None => {
                let help = match alike {
                    Some(slot) => format!("use {}", self.remedies(slot, Some(position))),
                    None => self.usage(),
                };
                let message = format!("`{text}` does not go with {}", self.opponents(word));
                Problem::new(Code::ConflictingModifiers, place, message).with_help(help)
            }
        }
    }

    /// The modifiers that never share a form with `word`, or else the rest of the mnemonic.
    fn opponents(&self, word: Word) -> String {
        let offers = |slots: &[Slot], word| slots.iter().any(|slot| slot.choice(word).is_some());
        let forms = self.decoded.opcode().forms();
        let placed = self.binding.filled().map(|filling| filling.word);
        let strangers = placed.clone().filter(|other| {
            !forms
                .iter()
                .any(|form| offers(&form.slots, word) && offers(&form.slots, *other))
        });
        match together(strangers.map(|word| quoted(word.text()))) {
            none if none.is_empty() => {
                format!(
                    "`{}{}`",
                    self.decoded.opcode(),
                    placed.map(Word::text).collect::<String>()
                )
            }
            strangers => strangers,
        }
    }

    fn missing_modifier(&self, slot: &Slot) -> Problem {
        // A type that ptxas overlooks was meant as the instruction's own.
        let is_foreign_type = |position: &usize| {
            matches!(
                self.decoded.modifiers()[*position].kind(),
                ModifierKind::Type(_)
            ) && !self.is_offered(*position)
        };
        if let Some(position) = (0..self.decoded.modifiers().len()).find(is_foreign_type) {
            return self.unknown(position);
        }
        let mnemonic = self.decoded.mnemonic();
        let choices = self.remedies(slot, None);
        let what = match classify(self.decoded.opcode(), slot.choices[0].word) {
            _ if slot.choices.len() == 1 => None,
            ModifierKind::Type(_) if self.decoded.types().is_empty() => Some("a type"),
            ModifierKind::Type(_) => Some("another type"),
            ModifierKind::Space(_) => Some("a state space"),
            ModifierKind::Vector(_) => Some("a vector length"),
            ModifierKind::Rounding(_) => Some("a rounding mode"),
            ModifierKind::Comparison(_) => Some("a comparison"),
            ModifierKind::MemoryOrder(_) => Some("a memory order"),
            ModifierKind::Scope(_) => Some("a scope"),
            ModifierKind::Shape(_) => Some("a shape"),
            _ => None,
        };
        let (message, help) = match what {
            Some(what) => (
                format!("`{mnemonic}` needs {what}"),
                format!("add {choices}"),
            ),
            None => (format!("`{mnemonic}` needs {choices}"), self.usage()),
        };
        Problem::new(Code::MissingModifier, Place::Mnemonic, message).with_help(help)
    }
}
