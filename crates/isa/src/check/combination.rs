//! Puts a broken dependency or conflict into words.

use super::{Code, Place, Problem};
use crate::binding::{Binding, Filling};
use crate::phrase::{either, quoted, together};
use crate::table::{Condition, Effect, Fact, Rule, Test, Word, Written};

/// The modifiers and operands that make `tests` pass.
pub(super) struct Culprits {
    fillings: Vec<Filling>,
    operands: Vec<String>,
}

impl Culprits {
    pub fn of<'a>(binding: &Binding, tests: impl IntoIterator<Item = &'a Test>) -> Self {
        let (mut slots, mut operands) = (0, Vec::new());
        for test in tests {
            match &test.fact {
                Fact::Operand(..) => operands.push(describe(binding, test)),
                Fact::Any(_) if !test.expected => {}
                Fact::Any(words) => {
                    let chosen = binding
                        .choices()
                        .filter(|(_, it, _)| words.contains(&it.word));
                    chosen.for_each(|(number, ..)| slots |= 1 << number);
                }
                _ => slots |= test.slots(binding.form),
            }
        }
        let involved = binding
            .choices()
            .filter(|(number, ..)| slots >> number & 1 == 1);
        Self {
            fillings: involved.map(|(_, filling, _)| filling).collect(),
            operands,
        }
    }

    pub fn place(&self) -> Place {
        self.fillings
            .first()
            .map_or(Place::Mnemonic, |it| Place::Modifier(it.position.into()))
    }

    fn names(&self) -> Vec<String> {
        let modifiers = self
            .fillings
            .iter()
            .map(|filling| quoted(filling.word.text()));
        modifiers.chain(self.operands.iter().cloned()).collect()
    }

    /// `` `add` with `.sat` and `.u32` ``
    pub fn subject(&self, binding: &Binding) -> String {
        let is_named = |it: &Filling| usize::from(it.position) < name_length(binding);
        let name: String = binding
            .filled()
            .filter(is_named)
            .map(|it| it.word.text())
            .collect();
        let name = format!("`{}{name}`", binding.form.opcode());
        let fillings = self
            .fillings
            .iter()
            .copied()
            .filter(|it| !is_named(it))
            .collect();
        match (Self {
            fillings,
            operands: self.operands.clone(),
        })
        .names()
        {
            names if names.is_empty() => mnemonic(binding),
            names => format!("{name} with {}", together(names)),
        }
    }

    pub fn only(filling: Filling) -> Self {
        Self {
            fillings: vec![filling],
            operands: Vec::new(),
        }
    }
}

fn name_length(binding: &Binding) -> usize {
    binding.fillings[..binding.form.name_parts]
        .iter()
        .flatten()
        .count()
}

pub(super) fn problem(binding: &Binding, rule: &Rule) -> Problem {
    let cause = binding.deciding_tests(&rule.when);
    let problem = match &rule.effect {
        Effect::Require(needed) => dependency(binding, cause, needed),
        Effect::Forbid(condition) => {
            let tests = binding.deciding_tests(condition).iter().chain(cause);
            conflict(binding, &Culprits::of(binding, tests))
        }
        Effect::Needs(_) | Effect::Removed(_) => unreachable!("a requirement is never broken"),
    };
    match rule.reason.get() {
        "" => problem,
        reason => problem.with_help(reason.to_owned()),
    }
}

fn dependency(binding: &Binding, cause: &[Test], needed: &Condition) -> Problem {
    let failed = || needed.tests().filter(|test| !binding.passes(test));
    let ways = needed.0.iter().map(|clause| {
        let failed = clause.0.iter().filter(|test| !binding.passes(test));
        together(failed.map(|test| describe(binding, test)))
    });
    let remedy = ways.collect::<Vec<_>>().join(", or ");
    let mut culprits = Culprits::of(binding, cause);
    let subject = culprits.subject(binding);

    // What fills a slot that the rule wants filled otherwise is the other half of a conflict.
    let wanted = failed().fold(0, |slots, test| slots | test.slots(binding.form));
    let rivals = binding
        .choices()
        .filter(|(number, ..)| wanted >> number & 1 == 1);
    let rivals: Vec<_> = rivals.map(|(_, filling, _)| filling).collect();
    if rivals.is_empty() {
        let message = format!("{subject} needs {remedy}");
        return Problem::new(Code::MissingModifier, culprits.place(), message);
    }
    for rival in rivals {
        if !culprits.fillings.contains(&rival) {
            culprits.fillings.push(rival);
        }
    }
    conflict(binding, &culprits).with_help(format!("{subject} needs {remedy}"))
}

fn conflict(binding: &Binding, culprits: &Culprits) -> Problem {
    let message = match culprits.names().split_first() {
        Some((first, others @ [_, ..])) => {
            format!(
                "{first} does not go with {}",
                together(others.iter().cloned())
            )
        }
        Some((only, [])) => format!("{only} is not allowed in {}", mnemonic(binding)),
        None => format!("{} is incomplete", mnemonic(binding)),
    };
    Problem::new(Code::ConflictingModifiers, culprits.place(), message)
}

fn mnemonic(binding: &Binding) -> String {
    let mut fillings: Vec<_> = binding.filled().collect();
    fillings.sort_by_key(|filling| filling.position);
    let modifiers: String = fillings.iter().map(|filling| filling.word.text()).collect();
    format!("`{}{modifiers}`", binding.form.opcode())
}

fn any_of(words: &[Word]) -> String {
    either(words.iter().map(|word| quoted(word.text())))
}

fn any_choice(binding: &Binding, slot: u8) -> Option<String> {
    Some(either(
        binding
            .form
            .slots
            .get()
            .get(usize::from(slot))?
            .spellings()
            .map(quoted),
    ))
}

/// Whether another slot takes the same kind of modifier, so that a message must name this one.
fn has_twin(binding: &Binding, slot: u8) -> bool {
    let slots = binding.form.slots.get();
    let order = slots.get(usize::from(slot)).map_or(0, |slot| slot.order);
    order != 0 && slots.iter().filter(|slot| slot.order == order).count() > 1
}

/// What passes `test`, as a noun phrase.
fn describe(binding: &Binding, test: &Test) -> String {
    let slot_name = |slot: u8| {
        let slot = binding.form.slots.get().get(usize::from(slot));
        slot.map_or("a modifier that it cannot take".to_owned(), |slot| {
            quoted(slot.name.get())
        })
    };
    let thing = match &test.fact {
        Fact::Any(words) => any_of(words),
        Fact::Holds(slot, words) if !has_twin(binding, *slot) => any_of(words),
        Fact::Holds(slot, words) => format!("{} as {}", any_of(words), slot_name(*slot)),
        Fact::Filled(slot) => any_choice(binding, *slot).unwrap_or_else(|| slot_name(*slot)),
        Fact::Same(one, other) => format!("equal {} and {}", slot_name(*one), slot_name(*other)),
        Fact::Number(_) => "other sizes".to_owned(),
        Fact::Operand(index, written) => {
            let name = binding.form.parameters[usize::from(*index)].name.get();
            match written {
                Written::Given => format!("operand `{name}`"),
                Written::Pair => format!("a pair as `{name}`"),
                Written::Sink => format!("`_` as `{name}`"),
                Written::Constant => format!("a constant as `{name}`"),
                Written::Vector => format!("a vector as `{name}`"),
                Written::Address => format!("an address as `{name}`"),
            }
        }
    };
    match (&test.fact, test.expected) {
        (_, true) => thing,
        (Fact::Operand(_, Written::Given) | Fact::Any(_) | Fact::Filled(_), _) => {
            format!("no {thing}")
        }
        _ => format!("something other than {thing}"),
    }
}
