//! A form with its slots filled, and the conditions and numbers that follow from that.

use crate::table::{
    ABSENT, Choice, Condition, Effect, Expression, Fact, Needs, OperandCase, Operator, Parameter,
    Test, Word, Written,
};
use crate::{Form, OperandShape, Requirement, Type};

/// The build script refuses a form that exceeds these.
pub(crate) const MAX_SLOTS: usize = 24;
pub(crate) const MAX_OPERANDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Filling {
    pub word: Word,
    /// Its position among the instruction's modifiers.
    pub position: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub form: &'static Form,
    /// By slot.
    pub fillings: [Option<Filling>; MAX_SLOTS],
    /// By parameter: the shape of the operand that stands for it.
    pub shapes: [Option<OperandShape>; MAX_OPERANDS],
}

/// A reason for which an instruction needs a version or target.
pub(crate) struct Demand {
    pub needs: &'static Needs,
    pub is_removal: bool,
    /// The condition of the rule that demands it.
    pub when: Option<&'static Condition>,
    /// The modifier that demands it by itself.
    pub filling: Option<Filling>,
}

impl Binding {
    pub fn new(form: &'static Form) -> Self {
        Self {
            form,
            fillings: [None; MAX_SLOTS],
            shapes: [None; MAX_OPERANDS],
        }
    }

    pub fn filling(&self, slot: u8) -> Option<Filling> {
        if slot == ABSENT {
            None
        } else {
            self.fillings[usize::from(slot)]
        }
    }

    pub fn word(&self, slot: u8) -> Option<Word> {
        self.filling(slot).map(|filling| filling.word)
    }

    pub fn ty(&self, slot: u8) -> Option<Type> {
        self.word(slot)?.row().ty
    }

    pub fn filled(&self) -> impl Iterator<Item = Filling> + Clone {
        self.fillings[..self.form.slots.len()]
            .iter()
            .flatten()
            .copied()
    }

    /// The filled slots, by number, with what was chosen in each.
    pub fn choices(&self) -> impl Iterator<Item = (usize, Filling, &'static Choice)> {
        self.form
            .slots
            .get()
            .iter()
            .enumerate()
            .filter_map(|(number, slot)| {
                let filling = self.fillings[number]?;
                Some((number, filling, slot.choice(filling.word)?))
            })
    }

    /// The parameters that have an operand, in the operands' order.
    pub fn given(&self) -> impl Iterator<Item = &'static Parameter> {
        let parameters = self.form.parameters.get().iter().zip(&self.shapes);
        parameters.filter_map(|(parameter, shape)| shape.map(|_| parameter))
    }

    /// The index of the operand that stands for parameter `number`, if one does.
    pub fn operand(&self, number: u8) -> Option<usize> {
        let number = usize::from(number);
        self.shapes.get(number)?.as_ref()?;
        Some(self.shapes[..number].iter().flatten().count())
    }

    /// Whether no part of the form's name is missing.
    pub fn has_name(&self) -> bool {
        let mut parts = self.form.slots[..self.form.name_parts]
            .iter()
            .zip(&self.fillings);
        parts.all(|(slot, filling)| slot.optional || filling.is_some())
    }

    /// The definition of `parameter` that applies; `None` if the operand is absent.
    pub fn case(&self, parameter: &Parameter) -> Option<&'static OperandCase> {
        parameter
            .cases
            .get()
            .iter()
            .find(|case| self.holds(&case.when))
    }

    pub fn holds(&self, condition: &Condition) -> bool {
        condition.0.is_empty()
            || condition
                .0
                .iter()
                .any(|clause| clause.0.iter().all(|test| self.passes(test)))
    }

    pub fn passes(&self, test: &Test) -> bool {
        let is_so = match &test.fact {
            Fact::Any(words) => self.filled().any(|filling| words.contains(&filling.word)),
            Fact::Filled(slot) => self.word(*slot).is_some(),
            Fact::Holds(slot, words) => self.word(*slot).is_some_and(|word| words.contains(&word)),
            Fact::Same(one, other) => self.word(*one) == self.word(*other),
            Fact::Number(expression) => self.number(&expression[0]).is_some_and(|value| value != 0),
            Fact::Operand(index, written) => {
                self.shapes[usize::from(*index)].is_some_and(|shape| {
                    matches!(
                        (written, shape),
                        (Written::Given, _)
                            | (Written::Pair, OperandShape::Pair)
                            | (Written::Sink, OperandShape::Sink)
                            | (Written::Constant, OperandShape::Constant)
                            | (Written::Vector, OperandShape::Vector(_))
                            | (Written::Address, OperandShape::Address(_))
                    )
                })
            }
        };
        is_so == test.expected
    }

    /// The value of `expression`; `None` if it rests on an empty slot or no case holds.
    pub fn number(&self, expression: &Expression) -> Option<i32> {
        match expression {
            Expression::Number(value) => Some(*value),
            Expression::Count(slot) => self
                .word(*slot)
                .map_or(Some(1), |word| first_number(word.text())),
            Expression::Bits(slot) => Some(self.ty(*slot)?.bits() as i32),
            Expression::After(slot, letter) => {
                first_number(self.word(*slot)?.text().split_once(*letter)?.1)
            }
            Expression::Cases(cases) => {
                self.number(&cases.iter().find(|case| self.holds(&case.when))?.value)
            }
            Expression::Binary(operator, sides) => {
                let (left, right) = (self.number(&sides[0])?, self.number(&sides[1])?);
                Some(match operator {
                    Operator::Add => left + right,
                    Operator::Subtract => left - right,
                    Operator::Multiply => left * right,
                    Operator::Divide => (left + right - 1).checked_div(right)?,
                    Operator::Min => left.min(right),
                    Operator::Max => left.max(right),
                    Operator::Equal => (left == right).into(),
                    Operator::Unequal => (left != right).into(),
                    Operator::Less => (left < right).into(),
                    Operator::AtMost => (left <= right).into(),
                    Operator::Greater => (left > right).into(),
                    Operator::AtLeast => (left >= right).into(),
                })
            }
        }
    }

    pub fn demands(&self) -> impl Iterator<Item = Demand> {
        let of_rules = self.form.rules.get().iter().filter_map(|rule| {
            let (Effect::Needs(needs) | Effect::Removed(needs)) = &rule.effect else {
                return None;
            };
            let is_removal = matches!(rule.effect, Effect::Removed(_));
            let demand = Demand {
                needs,
                is_removal,
                when: Some(&rule.when),
                filling: None,
            };
            self.holds(&rule.when).then_some(demand)
        });
        let of_choices = self.choices().flat_map(|(_, filling, choice)| {
            let filling = Some(filling);
            let demand = move |needs| Demand {
                needs,
                is_removal: false,
                when: None,
                filling,
            };
            choice.needs.get().iter().map(demand)
        });
        of_rules.chain(of_choices)
    }

    pub fn requirement(&self) -> Requirement {
        let mut requirement = Requirement::default();
        for demand in self.demands() {
            if demand.is_removal {
                requirement.remove(demand.needs);
            } else {
                requirement.add(demand.needs);
            }
        }
        requirement
    }
}

fn first_number(text: &str) -> Option<i32> {
    text.split(|letter: char| !letter.is_ascii_digit())
        .find(|run| !run.is_empty())?
        .parse()
        .ok()
}
