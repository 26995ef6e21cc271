//! Says what a mnemonic means, for documentation and editors.

use serde::Serialize;

use crate::binding::{Binding, Filling};
use crate::check::{Problem, mnemonic_problems};
use crate::complete::{beginnings, can_finish};
use crate::example::example;
use crate::expect::{Expected, Way, signature};
use crate::matcher::match_form;
use crate::table::{Choice, Parameter, Slot};
use crate::{Decoded, Family, Requirement, Role};

/// What a mnemonic means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    /// The opcode and modifiers.
    pub mnemonic: String,
    /// Whether it lacks no modifier.
    pub is_complete: bool,
    /// The forms that it has or, if incomplete, could come to have. Never empty.
    pub forms: Vec<FormExplanation>,
}

/// One form, with some or all of its modifiers chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FormExplanation {
    /// The form as the manual would write it.
    pub syntax: &'static str,
    /// What it does.
    pub summary: &'static str,
    /// The group that it belongs to.
    pub family: Family,
    /// The modifiers given, in their order.
    pub modifiers: Vec<ModifierExplanation>,
    /// The slots that can still be filled.
    pub open_slots: Vec<SlotExplanation>,
    /// The operands as they are written with these modifiers: `d{|p}, a, {b}`.
    pub signature: String,
    /// Each operand, followed by the other side of its pair or the items in its brackets.
    pub operands: Vec<OperandExplanation>,
    /// A valid instruction with these modifiers, unless some are missing.
    pub example: Option<String>,
    /// The versions and targets that the form, the given modifiers and the example need.
    pub requirement: Requirement,
}

/// A modifier and its meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ModifierExplanation {
    /// The spelling, with its dot.
    pub modifier: &'static str,
    /// What it means in this form.
    pub meaning: String,
}

/// A place for a modifier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SlotExplanation {
    /// What the form's syntax calls it: `.type`.
    pub name: &'static str,
    /// Whether it may stay empty.
    pub optional: bool,
    /// The modifiers that can fill it.
    pub choices: Vec<ModifierExplanation>,
}

/// An operand and its meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OperandExplanation {
    /// What the form's syntax calls it.
    pub name: &'static str,
    /// Whether it is read or written.
    pub role: Role,
    /// Whether it may be left out.
    pub optional: bool,
    /// What may be written there; empty while that depends on a missing modifier.
    pub accepts: String,
    /// What it is for.
    pub meaning: &'static str,
}

/// Explains a mnemonic such as `ld.global.nc.v4.f32`, or lists the forms of a partial one.
///
/// # Errors
/// What is wrong with the mnemonic, if no form can have these modifiers.
///
/// ```
/// let explanation = ptx_isa_table::explain("mul.wide.s32").unwrap();
/// assert_eq!(explanation.forms[0].operands[0].accepts, "a `.s64` register");
/// ```
pub fn explain(mnemonic: &str) -> Result<Explanation, Vec<Problem>> {
    let decoded = Decoded::from_mnemonic(mnemonic, &[]);
    let matches = decoded.opcode().forms().iter();
    let matches = matches.filter_map(|form| match_form(form, decoded.modifiers(), None, 1));
    let mut forms: Vec<_> = matches.map(|found| explain_form(&found.binding)).collect();
    let is_complete = !forms.is_empty();
    if !is_complete {
        forms.extend(beginnings(&decoded).map(|binding| explain_form(&binding)));
    }
    if forms.is_empty() {
        return Err(mnemonic_problems(&decoded));
    }
    Ok(Explanation {
        mnemonic: decoded.mnemonic(),
        is_complete,
        forms,
    })
}

impl Decoded {
    /// Explains the form that this instruction has, if its modifiers are valid.
    pub fn explain(&self) -> Option<FormExplanation> {
        let found = self.nearest().filter(|found| found.mnemonic_fits)?;
        Some(explain_form(&found.binding))
    }
}

/// What the slot is for, then what the modifier is.
pub(crate) fn meaning(slot: &Slot, choice: &Choice) -> String {
    format!("{} {}", slot.meaning.get(), choice.meaning.get())
        .trim()
        .to_owned()
}

fn explain_modifier(slot: &Slot, choice: &Choice) -> ModifierExplanation {
    ModifierExplanation {
        modifier: choice.word.text(),
        meaning: meaning(slot, choice),
    }
}

fn explain_form(binding: &Binding) -> FormExplanation {
    let (form, slots) = (binding.form, binding.form.slots.get());
    let mut given: Vec<_> = binding.choices().collect();
    given.sort_by_key(|(_, filling, _)| filling.position);
    let empty = (0..slots.len()).filter(|number| binding.fillings[*number].is_none());
    let open_slots: Vec<_> = empty
        .filter_map(|number| explain_slot(binding, number))
        .collect();
    let is_unfinished = open_slots.iter().any(|slot| !slot.optional);
    let expected = form.parameters.iter().filter_map(|parameter| {
        binding
            .expected(parameter)
            .or_else(|| is_unfinished.then(|| undecided(parameter)))
    });
    let expected: Vec<_> = expected.collect();
    let mut operands = Vec::new();
    expected
        .iter()
        .for_each(|operand| explain_operand(operand, &mut operands));
    let (example, of_example) = example(binding).unzip();
    FormExplanation {
        syntax: form.syntax(),
        summary: form.summary(),
        family: form.family(),
        modifiers: given
            .iter()
            .map(|(slot, _, it)| explain_modifier(&slots[*slot], it))
            .collect(),
        open_slots,
        signature: signature(&expected),
        operands,
        example,
        requirement: binding.requirement().and(&of_example.unwrap_or_default()),
    }
}

/// The empty slot with the choices that the rules still allow, if there are any.
fn explain_slot(binding: &Binding, number: usize) -> Option<SlotExplanation> {
    let slot = &binding.form.slots[number];
    let viable = slot.choices.iter().filter(|choice| {
        let mut trial = *binding;
        trial.fillings[number] = Some(Filling {
            word: choice.word,
            position: 0,
        });
        can_finish(&trial, 0)
    });
    let choices: Vec<_> = viable
        .map(|choice| explain_modifier(slot, choice))
        .collect();
    let (name, optional) = (slot.name.get(), slot.optional);
    (!choices.is_empty()).then_some(SlotExplanation {
        name,
        optional,
        choices,
    })
}

/// An operand that a modifier yet to come may bring.
fn undecided(parameter: &Parameter) -> Expected {
    let case = &parameter.cases[0];
    let (name, meaning) = (parameter.name.get(), case.meaning.get());
    Expected {
        name,
        meaning,
        role: case.role,
        optional: true,
        ways: Vec::new(),
        unchecked: false,
        partner: None,
    }
}

fn explain_operand(operand: &Expected, all: &mut Vec<OperandExplanation>) {
    let Expected {
        name,
        role,
        optional,
        meaning,
        ..
    } = *operand;
    all.push(OperandExplanation {
        name,
        role,
        optional,
        accepts: operand.describe_with_needs(),
        meaning,
    });
    let items = operand.ways.iter().flat_map(|way| match way {
        Way::Brackets(items) | Way::Braces(items) => &items[..],
        _ => &[],
    });
    items
        .chain(operand.partner.as_deref())
        .for_each(|item| explain_operand(item, all));
}
