//! Dependencies and conflicts between modifiers: whether they hold, and what they are about.

use crate::Form;
use crate::binding::Binding;
use crate::table::{ABSENT, Condition, Effect, Expression, Fact, Rule, Test};

/// Slots of one form, a bit each.
pub(crate) type SlotSet = u32;

fn one(slot: u8) -> SlotSet {
    if slot == ABSENT { 0 } else { 1 << slot }
}

fn union(sets: impl Iterator<Item = SlotSet>) -> SlotSet {
    sets.fold(0, |all, set| all | set)
}

impl Binding {
    pub fn breaks(&self, rule: &Rule) -> bool {
        match &rule.effect {
            Effect::Require(condition) => self.holds(&rule.when) && !self.holds(condition),
            Effect::Forbid(condition) => self.holds(&rule.when) && self.holds(condition),
            Effect::Needs(_) | Effect::Removed(_) => false,
        }
    }

    pub fn broken_rules(&self) -> impl Iterator<Item = &'static Rule> {
        self.form
            .rules
            .get()
            .iter()
            .filter(|rule| self.breaks(rule))
    }

    /// The tests of the first clause that holds.
    pub fn deciding_tests(&self, condition: &Condition) -> &'static [Test] {
        let mut clauses = condition.0.iter().map(|clause| clause.0.get());
        clauses
            .find(|tests| tests.iter().all(|test| self.passes(test)))
            .unwrap_or_default()
    }
}

impl Condition {
    pub fn tests(&self) -> impl Iterator<Item = &'static Test> + use<> {
        self.0.get().iter().flat_map(|clause| clause.0.get())
    }
}

impl Rule {
    /// The tests of a dependency or conflict; none for a requirement.
    fn tests(&self) -> impl Iterator<Item = &'static Test> {
        let conditions = match &self.effect {
            Effect::Require(condition) | Effect::Forbid(condition) => Some([&self.when, condition]),
            Effect::Needs(_) | Effect::Removed(_) => None,
        };
        conditions.into_iter().flatten().flat_map(Condition::tests)
    }

    pub fn is_about_operands(&self) -> bool {
        self.tests()
            .any(|test| matches!(test.fact, Fact::Operand(..)))
    }

    /// The slots that decide whether the rule is broken.
    pub fn slots(&self, form: &Form) -> SlotSet {
        union(self.tests().map(|test| test.slots(form)))
    }
}

impl Test {
    pub fn slots(&self, form: &Form) -> SlotSet {
        match &self.fact {
            Fact::Any(words) => union(form.slots.iter().zip(0..).map(|(slot, number)| {
                let offers = words.iter().any(|word| slot.choice(*word).is_some());
                if offers { one(number) } else { 0 }
            })),
            Fact::Filled(slot) | Fact::Holds(slot, _) => one(*slot),
            Fact::Same(first, second) => one(*first) | one(*second),
            Fact::Number(expression) => expression[0].slots(form),
            Fact::Operand(..) => 0,
        }
    }
}

impl Expression {
    fn slots(&self, form: &Form) -> SlotSet {
        match self {
            Self::Number(_) => 0,
            Self::Count(slot) | Self::Bits(slot) | Self::After(slot, _) => one(*slot),
            Self::Binary(_, sides) => union(sides.iter().map(|side| side.slots(form))),
            Self::Cases(cases) => union(cases.iter().map(|case| {
                case.value.slots(form) | union(case.when.tests().map(|test| test.slots(form)))
            })),
        }
    }
}
