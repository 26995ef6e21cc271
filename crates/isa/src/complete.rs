//! Finds the modifiers that may follow an unfinished mnemonic.

use crate::binding::{Binding, Filling};
use crate::explain::meaning;
use crate::matcher::match_form;
use crate::rules::SlotSet;
use crate::table::Rule;
use crate::{Decoded, Form, Modifier};

/// A modifier that may come next.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Completion {
    /// The spelling, with its dot.
    pub modifier: &'static str,
    /// What it would mean.
    pub meaning: String,
}

/// The modifiers that can follow `mnemonic` on the way to a valid instruction.
///
/// ```
/// let next = ptx_isa_table::complete("mul.wide");
/// let next: Vec<_> = next.iter().map(|completion| completion.modifier).collect();
/// assert_eq!(next, [".u16", ".u32", ".s16", ".s32"]);
/// ```
pub fn complete(mnemonic: &str) -> Vec<Completion> {
    let decoded = Decoded::from_mnemonic(mnemonic.strip_suffix('.').unwrap_or(mnemonic), &[]);
    let mut completions: Vec<Completion> = Vec::new();
    let mut modifiers = decoded.modifiers().to_vec();
    for start in beginnings(&decoded) {
        for slot in start.form.slots.get() {
            for choice in slot.choices.get() {
                let modifier = choice.word.text();
                if completions.iter().any(|known| known.modifier == modifier) {
                    continue;
                }
                modifiers.push(Modifier::new(decoded.opcode(), modifier));
                if place_all(start.form, &modifiers).is_some_and(|it| can_append_rest(&it)) {
                    completions.push(Completion {
                        modifier,
                        meaning: meaning(slot, choice),
                    });
                }
                modifiers.pop();
            }
        }
    }
    completions
}

/// The forms that have a place for every modifier and can still be made valid.
pub(crate) fn beginnings(decoded: &Decoded) -> impl Iterator<Item = Binding> {
    let forms = decoded.opcode().forms().iter();
    forms
        .filter_map(|form| place_all(form, decoded.modifiers()))
        .filter(|it| can_finish(it, 0))
}

fn place_all(form: &'static Form, modifiers: &[Modifier]) -> Option<Binding> {
    let binding = match_form(form, modifiers, None, u32::MAX)?.binding;
    (binding.filled().count() == modifiers.len()).then_some(binding)
}

/// Whether the instruction can be finished without inserting anything.
fn can_append_rest(binding: &Binding) -> bool {
    let slots = binding.form.slots.get();
    let is_passed = |number: usize| {
        let mut later = (number + 1..slots.len()).filter(|it| binding.fillings[*it].is_some());
        let order = slots[number].order;
        later.any(|it| number < binding.form.name_parts || (order != 0 && slots[it].order == order))
    };
    let empty = (0..slots.len()).filter(|number| binding.fillings[*number].is_none());
    let mut passed = empty.filter(|number| is_passed(*number));
    let closed = passed
        .clone()
        .fold(0, |closed, number| closed | 1 << number);
    passed.all(|number| slots[number].optional) && can_finish(binding, closed)
}

/// Whether some way to fill the empty slots, but for the `closed` ones, breaks no rule.
pub(crate) fn can_finish(binding: &Binding, closed: SlotSet) -> bool {
    let rules = binding
        .form
        .rules
        .get()
        .iter()
        .filter(|rule| !rule.is_about_operands());
    let rules: Vec<_> = rules.map(|rule| (rule, rule.slots(binding.form))).collect();
    let tested = rules.iter().fold(0, |all, (_, slots)| all | slots);
    let filled = binding
        .choices()
        .fold(0, |all, (number, ..)| all | 1 << number);
    search(&mut { *binding }, &rules, tested & !filled & !closed)
}

fn search(binding: &mut Binding, rules: &[(&Rule, SlotSet)], undecided: SlotSet) -> bool {
    if rules
        .iter()
        .any(|(rule, slots)| slots & undecided == 0 && binding.breaks(rule))
    {
        return false;
    }
    // The rule nearest to a verdict prunes soonest.
    let open = rules
        .iter()
        .map(|(_, slots)| slots & undecided)
        .filter(|open| *open != 0);
    let Some(open) = open.min_by_key(|open| open.count_ones()) else {
        return true;
    };
    let number = open.trailing_zeros() as usize;
    let slot = &binding.form.slots.get()[number];
    let choices = slot.choices.iter().map(|it| {
        Some(Filling {
            word: it.word,
            position: 0,
        })
    });
    let found = slot
        .optional
        .then_some(None)
        .into_iter()
        .chain(choices)
        .any(|filling| {
            binding.fillings[number] = filling;
            search(binding, rules, undecided & !(1 << number))
        });
    binding.fillings[number] = None;
    found
}
