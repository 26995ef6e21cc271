//! What the checker says, and which part it blames.

use crate::decode::decode;
use ptx_isa_table::check::{Checker, Environment, Operand, Place, Problem};
use ptx_isa_table::{OperandShape, Type};

/// The one problem of an instruction on plain registers, under PTX 7.0 for sm_75.
fn problem(mnemonic: &str, types: &[Type]) -> Problem {
    let environment = Environment {
        version: "7.0".parse().ok(),
        target: "sm_75".parse().ok(),
        ..Environment::default()
    };
    let decoded = decode(mnemonic, &vec![OperandShape::Name; types.len()]);
    let checker = Checker::new(&decoded, environment);
    let mut problems = checker.problems().to_vec();
    let operands: Vec<_> = types.iter().copied().map(Operand::register).collect();
    checker.check_operands(&operands, &mut problems);
    assert_eq!(problems.len(), 1, "{mnemonic}: {problems:?}");
    problems.remove(0)
}

#[test]
fn misspellings_come_with_their_fix() {
    for (mnemonic, place, fix) in [
        ("fam.rn.f32", Place::Opcode, "fma"),
        ("ld.gobal.u32", Place::Modifier(0), ".global"),
        ("min.nan.f32", Place::Modifier(0), ".NaN"),
        ("add.ftz.ftz.f32", Place::Modifier(1), ""),
    ] {
        let problem = problem(mnemonic, &[Type::B32; 3]);
        assert_eq!(
            (problem.place, problem.replacement.as_deref()),
            (place, Some(fix))
        );
    }
}

#[test]
fn one_mistake_gives_one_clear_message() {
    for row in include_str!("messages.tsv").lines().skip(1) {
        let (instruction, _) = row.split_once('\t').unwrap();
        let mut words = instruction.split(' ');
        let mnemonic = words.next().unwrap();
        let types: Vec<_> = words
            .map(|word| Type::from_modifier(word).unwrap())
            .collect();
        let Problem {
            code,
            message,
            help,
            ..
        } = problem(mnemonic, &types);
        let found = format!(
            "{instruction}\t{code}\t{message}\t{}",
            help.unwrap_or_default()
        );
        assert_eq!(found.trim_end(), row);
    }
}
