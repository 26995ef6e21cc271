//! Explanations and completions.

use ptx_isa_table::check::Code;
use ptx_isa_table::{Opcode, Role, complete, explain};
use std::collections::BTreeSet;

fn next(mnemonic: &str) -> String {
    complete(mnemonic)
        .iter()
        .map(|it| it.modifier)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_whole_mnemonic_has_its_words_and_operands_explained() {
    let explanation = explain("cvt.rzi.s32.f32").unwrap();
    let [form] = &explanation.forms[..] else {
        panic!("{explanation:?}")
    };
    assert!(explanation.is_complete);
    assert_eq!(form.summary, "Converts a float to an integer.");
    assert_eq!(
        form.modifiers[1].meaning,
        "Converts to this type. A signed 32-bit integer."
    );
    assert_eq!(
        (form.operands[0].name, form.operands[0].role),
        ("d", Role::Write)
    );
    assert_eq!(form.operands[0].accepts, "a `.s32` or wider register");
    assert_eq!(form.example.as_deref(), Some("cvt.rzi.s32.f32 %r1, %f1;"));
}

#[test]
fn a_partial_mnemonic_lists_the_forms_that_it_can_become() {
    let explanation = explain("add.cc").unwrap();
    assert!(!explanation.is_complete);
    let [form] = &explanation.forms[..] else {
        panic!("{explanation:?}")
    };
    assert_eq!((form.syntax, &form.example), ("add.cc.type d, a, b", &None));
    assert_eq!(
        explain("mul.wide").unwrap().forms[0].open_slots[0]
            .choices
            .len(),
        4
    );
    assert_eq!(
        explain("add").unwrap().forms.len(),
        Opcode::Add.forms().len()
    );
}

#[test]
fn a_hopeless_mnemonic_gives_its_problem() {
    assert_eq!(
        explain("addd.s32").unwrap_err()[0].code,
        Code::UnknownOpcode
    );
    assert_eq!(
        explain("add.sat.f64").unwrap_err()[0].code,
        Code::ConflictingModifiers
    );
    assert_eq!(explain("").unwrap_err()[0].code, Code::UnknownOpcode);
}

#[test]
fn completions_lead_to_valid_instructions() {
    assert_eq!(next("shf"), ".l .r");
    assert_eq!(next("shf.l."), ".clamp .wrap .b32");
    assert_eq!(next("vote.sync.ballot"), ".b32");
    assert_eq!(next("add.rn.sat.f64"), "");
    // `.lo` is part of the name, so it is too late for it.
    assert_eq!(next("mul.s32"), "");
    assert!(!next("setp.b32").contains(".lt"));
}

#[test]
fn every_modifier_and_operand_has_a_meaning() {
    let mut unexplained = BTreeSet::new();
    for opcode in Opcode::ALL.iter().filter(|it| **it != Opcode::Unknown) {
        for form in explain(opcode.name()).unwrap().forms {
            let choices = form.open_slots.iter().flat_map(|slot| &slot.choices);
            let modifiers = choices.map(|it| (it.modifier, it.meaning.as_str()));
            let operands = form.operands.iter().map(|it| (it.name, it.meaning));
            let bare = modifiers
                .chain(operands)
                .filter(|(_, meaning)| !meaning.ends_with('.'));
            unexplained.extend(bare.map(|(name, _)| format!("{opcode} {name}")));
        }
    }
    assert!(unexplained.is_empty(), "{unexplained:?}");
}
