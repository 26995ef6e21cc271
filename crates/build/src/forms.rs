//! Holds instructions to the ISA table.

use crate::error::with_help;
use crate::{Error, Operand, Result, names};
use foldhash::HashMap;
use ptx_isa_table::check::{self as flat, Checker, Environment, Operand as Flat};
use ptx_isa_table::{Decoded, OperandShape, Type};
use ptx_tree_records::DirectiveKind;

/// The module's header, and the table's verdict on each spelling seen under it.
#[derive(Default)]
pub(crate) struct Forms {
    environment: Environment,
    /// By mnemonic and shapes, with whether they match a form.
    checkers: HashMap<(String, Vec<OperandShape>), (Checker, bool)>,
}

impl Forms {
    pub fn environment(&self) -> Environment {
        self.environment
    }

    pub fn change_header(&mut self, change: impl FnOnce(&mut Environment)) {
        change(&mut self.environment);
        self.checkers.clear();
    }

    /// Follows the header as its directives are copied.
    pub fn note(&mut self, directive: &DirectiveKind<'_>) {
        match directive {
            DirectiveKind::Version(version) => self.change_header(|it| it.version = Some(*version)),
            DirectiveKind::AddressSize(bits) => {
                self.change_header(|it| it.address_size = Some(*bits))
            }
            DirectiveKind::Target(words) => {
                let target = words.iter().rev().find_map(|word| word.parse().ok());
                self.change_header(|it| it.target = target.or(it.target));
            }
            _ => {}
        }
    }

    /// The instruction's text, if it is valid.
    pub fn instruction(
        &mut self,
        guard: Option<&Operand<'_>>,
        mnemonic: &str,
        operands: &[Operand<'_>],
    ) -> Result<String> {
        if let Some(flaw) = guard
            .into_iter()
            .chain(operands)
            .find_map(|it| it.flaw.clone())
        {
            return Err(flaw);
        }
        let mut text = guard.map_or_else(String::new, |guard| format!("@{} ", guard.text));
        text += mnemonic;
        for (index, operand) in operands.iter().enumerate() {
            text += if index == 0 { " " } else { ", " };
            text += &operand.text;
        }
        text.push(';');
        let wrong_guard = guard.filter(|guard| !may_be_predicate(guard));
        let wrong_guard = wrong_guard.map(|_| "a guard must be a `.pred` register".to_owned());
        match wrong_guard.or_else(|| self.objection(mnemonic, operands)) {
            Some(reason) => Err(Error::Instruction {
                text: names::settle(&text),
                reason,
            }),
            None => Ok(text),
        }
    }

    fn objection(&mut self, mnemonic: &str, operands: &[Operand<'_>]) -> Option<String> {
        if !mnemonic.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Some(
                "a mnemonic is an opcode and its modifiers, such as `ld.global.f32`".to_owned(),
            );
        }
        let key = (
            mnemonic.to_owned(),
            operands.iter().map(|it| it.shape).collect(),
        );
        let (checker, has_form) = self.checkers.entry(key).or_insert_with_key(|(_, shapes)| {
            let decoded = Decoded::from_mnemonic(mnemonic, shapes);
            (
                Checker::new(&decoded, self.environment),
                decoded.form().is_some(),
            )
        });
        let mut problems = checker.problems().to_vec();
        let flat = Vec::from_iter(operands.iter().flat_map(|it| it.flat.iter().copied()));
        checker.check_operands(&flat, &mut problems);
        match problems.first() {
            Some(problem) => Some(with_help(&problem.message, problem.help.as_deref())),
            None if *has_form => None,
            // What a copied operand names is unknown, so the checker lets it pass.
            None => {
                let shapes = Vec::from_iter(operands.iter().map(|it| it.shape.to_string()));
                Some(format!(
                    "no form of `{mnemonic}` takes operands of these kinds: {}",
                    shapes.join(", ")
                ))
            }
        }
    }
}

fn may_be_predicate(guard: &Operand<'_>) -> bool {
    let is_plain = names::is_name(&guard.text.replace(names::FRESH, "").replacen('!', "", 1));
    is_plain
        && match guard.flat[..] {
            [Flat::Name(name)] => {
                matches!(name.symbol, flat::Symbol::Register { ty: Type::Pred, .. })
            }
            _ => true,
        }
}
