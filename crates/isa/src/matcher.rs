//! Finds the form that an instruction has, or the one that it comes nearest to.

use crate::binding::{Binding, Filling, MAX_OPERANDS, MAX_SLOTS};
use crate::table::{Accept, CodeKind, Flags, OperandCase, Parameter, Slot, Word};
use crate::{Form, Modifier, Opcode, OperandShape, Role};

/// How far an instruction is from a form, in units of the mildest flaw.
pub(crate) type Distance = u32;

/// A plain name where brackets or braces are usual: an array element or a vector register.
const UNUSUAL_SHAPE: Distance = 1;
pub(crate) const WRONG_SHAPE: Distance = 1 << 5;
const WRONG_COUNT: Distance = 1 << 7;
const BROKEN_RULE: Distance = 1 << 10;
const MISSING_MODIFIER: Distance = 3 << 11;
const MOVED_NAME_PART: Distance = 3 << 11;
const STRAY_MODIFIER: Distance = 4 << 11;
/// People get types right more often than the modifiers that go with them.
const STRAY_TYPE: Distance = 5 << 11;
const MISSING_NAME_PART: Distance = 5 << 11;

/// No form has room for more, and the search grows with their number.
const MAX_MODIFIERS: usize = MAX_SLOTS + 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Match {
    pub binding: Binding,
    pub distance: Distance,
    /// Every modifier has its place, no slot lacks one and they break no rule.
    pub mnemonic_fits: bool,
    pub count_fits: bool,
}

/// The nearest form of `opcode`. Without `shapes`, operands play no part.
pub(crate) fn nearest(
    opcode: Opcode,
    modifiers: &[Modifier],
    shapes: Option<&[OperandShape]>,
) -> Option<Match> {
    // Valid code never pays for the tolerant search.
    [MISSING_MODIFIER, Distance::MAX]
        .into_iter()
        .find_map(|mut limit| {
            let mut best = None;
            for form in opcode.forms() {
                if let Some(found) = match_form(form, modifiers, shapes, limit) {
                    limit = found.distance;
                    best = Some(found);
                    if limit == 0 {
                        break;
                    }
                }
            }
            best
        })
}

/// How `form` matches, if by less than `limit`.
pub(crate) fn match_form(
    form: &'static Form,
    modifiers: &[Modifier],
    shapes: Option<&[OperandShape]>,
    limit: Distance,
) -> Option<Match> {
    let (mut binding, mut distance) = place_modifiers(form, modifiers, limit)?;
    let mut mnemonic_fits = distance == 0;
    let mut count_fits = false;
    if let Some(shapes) = shapes {
        let mut search = OperandSearch {
            binding,
            shapes,
            best: None,
        };
        search.place(0, 0, 0);
        let (placed, operand_distance, is_whole) = search.best?;
        (binding.shapes, count_fits) = (placed, is_whole);
        distance += operand_distance.min(BROKEN_RULE - 1);
    }
    if mnemonic_fits {
        for rule in binding.broken_rules() {
            if !rule.is_about_operands() {
                mnemonic_fits = false;
            } else if count_fits {
                distance += WRONG_SHAPE;
            }
        }
        distance += if mnemonic_fits { 0 } else { BROKEN_RULE };
    }
    (distance < limit).then_some(Match {
        binding,
        distance,
        mnemonic_fits,
        count_fits,
    })
}

fn place_modifiers(
    form: &'static Form,
    modifiers: &[Modifier],
    limit: Distance,
) -> Option<(Binding, Distance)> {
    let excess = modifiers.len().saturating_sub(MAX_MODIFIERS);
    let modifiers = &modifiers[..modifiers.len() - excess];
    let (slots, binding) = (form.slots.get(), Binding::new(form));
    let mut search = ModifierSearch {
        slots,
        modifiers,
        binding,
        limit,
        best: None,
    };
    search.place_name(0, 0, if excess > 0 { STRAY_MODIFIER } else { 0 });
    Some((search.best?, search.limit))
}

struct ModifierSearch<'a> {
    slots: &'static [Slot],
    modifiers: &'a [Modifier],
    binding: Binding,
    /// The distance of `best`, which any further match must beat.
    limit: Distance,
    best: Option<Binding>,
}

impl ModifierSearch<'_> {
    fn with(&mut self, slot: usize, word: Word, position: usize, then: impl FnOnce(&mut Self)) {
        self.binding.fillings[slot] = Some(Filling {
            word,
            position: position as u8,
        });
        then(self);
        self.binding.fillings[slot] = None;
    }

    fn place_name(&mut self, slot: usize, position: usize, distance: Distance) {
        if distance >= self.limit {
            return;
        }
        if slot == self.binding.form.name_parts {
            return self.place(position, distance);
        }
        let word = self
            .modifiers
            .get(position)
            .and_then(|modifier| modifier.word);
        if let Some(word) = word.filter(|word| self.slots[slot].choice(*word).is_some()) {
            self.with(slot, word, position, |search| {
                search.place_name(slot + 1, position + 1, distance)
            });
            return;
        }
        let mut words = self.modifiers.iter().filter_map(|modifier| modifier.word);
        let missing = match &self.slots[slot] {
            part if part.optional => 0,
            _ if self.limit <= MISSING_MODIFIER => return,
            part if words.any(|word| part.choice(word).is_some()) => MOVED_NAME_PART,
            _ => MISSING_NAME_PART,
        };
        self.place_name(slot + 1, position, distance + missing);
        if position < self.modifiers.len() {
            self.place_name(slot, position + 1, distance + STRAY_MODIFIER);
        }
    }

    fn place(&mut self, position: usize, distance: Distance) {
        if distance >= self.limit {
            return;
        }
        let Some(modifier) = self.modifiers.get(position) else {
            return self.finish(distance);
        };
        let mut must_try_stray = true;
        if let Some(word) = modifier.word {
            for number in self.binding.form.name_parts..self.slots.len() {
                if self.is_open(number) && self.slots[number].choice(word).is_some() {
                    self.with(number, word, position, |search| {
                        search.place(position + 1, distance)
                    });
                    must_try_stray &= self.skips_a_required_slot(number);
                }
            }
            if must_try_stray && is_overlooked(&self.binding, word) {
                return self.place(position + 1, distance);
            }
        }
        if must_try_stray {
            self.place(position + 1, distance + self.stray_distance(modifier.word));
        }
    }

    fn stray_distance(&self, word: Option<Word>) -> Distance {
        let Some(word) = word else {
            return STRAY_MODIFIER;
        };
        let name = self
            .slots
            .iter()
            .zip(self.binding.fillings)
            .take(self.binding.form.name_parts);
        let mut missing = name.filter(|(slot, filling)| !slot.optional && filling.is_none());
        if missing.any(|(slot, _)| slot.choice(word).is_some()) {
            // It has moved out of the name, and the gap there is already counted.
            return 0;
        }
        if word.row().ty.is_some() {
            STRAY_TYPE
        } else {
            STRAY_MODIFIER
        }
    }

    /// Empty, and not overtaken by a slot that must come after it.
    fn is_open(&self, number: usize) -> bool {
        let order = self.slots[number].order;
        let overtakes = |later: usize| {
            self.slots[later].order == order && self.binding.fillings[later].is_some()
        };
        self.binding.fillings[number].is_none()
            && (order == 0 || !(number + 1..self.slots.len()).any(overtakes))
    }

    fn skips_a_required_slot(&self, number: usize) -> bool {
        let order = self.slots[number].order;
        let is_skipped = |earlier: usize| {
            self.slots[earlier].order == order
                && !self.slots[earlier].optional
                && self.is_open(earlier)
        };
        order != 0 && (0..number).any(is_skipped)
    }

    fn finish(&mut self, distance: Distance) {
        let slots = self
            .slots
            .iter()
            .zip(&self.binding.fillings)
            .skip(self.binding.form.name_parts);
        let missing = slots
            .filter(|(slot, filling)| !slot.optional && filling.is_none())
            .count();
        let distance = distance + missing as Distance * MISSING_MODIFIER;
        if distance < self.limit {
            (self.limit, self.best) = (distance, Some(self.binding));
        }
    }
}

/// Whether ptxas lets `word` pass although no slot is left for it.
pub(crate) fn is_overlooked(binding: &Binding, word: Word) -> bool {
    let form = binding.form;
    let mut movable = binding.fillings[form.name_parts..].iter().flatten();
    let mut all_slots = form.opcode.forms().iter().flat_map(|form| form.slots.get());
    (word.row().repeatable && movable.any(|filling| filling.word == word))
        || (word.row().ignored && all_slots.all(|slot| slot.choice(word).is_none()))
        || form.ignored.contains(&word)
}

struct OperandSearch<'a> {
    binding: Binding,
    shapes: &'a [OperandShape],
    /// The shapes by parameter, their distance, and whether the count is right.
    best: Option<([Option<OperandShape>; MAX_OPERANDS], Distance, bool)>,
}

impl OperandSearch<'_> {
    fn place(&mut self, number: usize, position: usize, distance: Distance) {
        if self
            .best
            .is_some_and(|(_, best, is_whole)| is_whole && best <= distance)
        {
            return;
        }
        let Some(parameter) = self.binding.form.parameters.get().get(number) else {
            return self.finish(position, distance);
        };
        let Some(case) = self.binding.case(parameter) else {
            return self.place(number + 1, position, distance);
        };
        if let Some(&shape) = self.shapes.get(position) {
            let misfit = shape_distance(&self.binding, parameter, case, shape);
            self.binding.shapes[number] = Some(shape);
            self.place(number + 1, position + 1, distance + misfit);
            self.binding.shapes[number] = None;
        } else if !parameter.optional {
            self.place(number + 1, position + 1, distance);
        }
        if parameter.optional {
            self.place(number + 1, position, distance);
        }
    }

    fn finish(&mut self, taken: usize, distance: Distance) {
        let off_by = taken.abs_diff(self.shapes.len()).min(MAX_OPERANDS) as Distance;
        let (distance, is_whole) = (distance + off_by * WRONG_COUNT, off_by == 0);
        let beats =
            |(_, best, was_whole): (_, Distance, bool)| (!is_whole, distance) < (!was_whole, best);
        if self.best.is_none_or(beats) {
            self.best = Some((self.binding.shapes, distance, is_whole));
        }
    }
}

fn shape_distance(
    binding: &Binding,
    parameter: &Parameter,
    case: &OperandCase,
    shape: OperandShape,
) -> Distance {
    let partner = parameter
        .partner
        .first()
        .filter(|partner| binding.case(partner).is_some());
    match (partner, shape) {
        (Some(_), OperandShape::Pair) => return 0,
        (Some(partner), _) if !partner.optional => return WRONG_SHAPE,
        _ => {}
    }
    let distances = case
        .accepts
        .iter()
        .map(|accept| accept_distance(binding, case, accept, shape));
    distances.min().unwrap_or(WRONG_SHAPE)
}

fn accept_distance(
    binding: &Binding,
    case: &OperandCase,
    accept: &Accept,
    shape: OperandShape,
) -> Distance {
    use OperandShape::{Address, Constant, List, Name, Sink, Vector};
    let fits = match (accept, shape) {
        (Accept::Address { .. }, Name) => return UNUSUAL_SHAPE,
        (Accept::Address { .. }, _) => shape == Address(1),
        (Accept::Brackets(items), Address(count)) => {
            let present = items.iter().filter(|item| binding.case(item).is_some());
            let fewest = present.clone().filter(|item| !item.optional).count();
            (fewest..=present.count()).contains(&count.into())
        }
        (Accept::Brackets(_), _) => false,
        (Accept::Braces(items), _) => shape == Vector(items.len() as u16),
        (Accept::Code(CodeKind::List), _) => shape == List,
        (Accept::Code(_), _) => shape == Name,
        (Accept::Value(value), _) => {
            let length = binding.length(value);
            match shape {
                Name if !length.takes_scalar() => return UNUSUAL_SHAPE,
                Name => !value.flags.has(Flags::CONSTANT),
                Constant => {
                    let takes_constant =
                        case.role == Role::Read && !value.flags.has(Flags::REGISTER);
                    length.takes_scalar() && takes_constant
                }
                Sink => value.flags.has(Flags::SINK),
                Vector(count) => length.takes_vector(count),
                _ => false,
            }
        }
    };
    if fits { 0 } else { WRONG_SHAPE }
}

impl Form {
    /// Whether it has a place of its own for a modifier that passes each of `tests`. Its rules may
    /// still forbid them together.
    pub fn has_room_for(&self, tests: &[impl Fn(&str) -> bool]) -> bool {
        let is_ignored = |test: &&_| self.ignored.get().iter().map(|word| word.text()).any(*test);
        let places = tests.iter().filter(|test| !is_ignored(test)).map(|test| {
            let slots = self.slots.get().iter().enumerate();
            let fitting = slots.filter(|(_, slot)| slot.spellings().any(test));
            fitting.fold(0_u64, |places, (index, _)| places | 1 << index)
        });
        let places = Vec::from_iter(places);
        places.iter().all(|some| {
            let rivals = places.iter().filter(|other| *other & !some == 0);
            rivals.count() <= some.count_ones() as usize
        })
    }
}
