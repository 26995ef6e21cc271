//! Typed modifiers, matched forms and roles.

use ptx_isa_table::OperandShape::{self, Address, Constant, List, Name, Pair, Vector};
use ptx_isa_table::check::{Checker, Environment, Operand, Symbol};
use ptx_isa_table::*;

pub fn decode(mnemonic: &str, shapes: &[OperandShape]) -> Decoded {
    let mut words = mnemonic.split('.');
    let opcode = words.next().unwrap();
    let modifiers: Vec<_> = words.map(|word| format!(".{word}")).collect();
    Decoded::new(
        opcode,
        &modifiers.iter().map(String::as_str).collect::<Vec<_>>(),
        shapes,
    )
}

#[test]
fn modifiers_are_typed_whatever_their_order() {
    for mnemonic in [
        "ld.acquire.gpu.shared::cta.v4.f32",
        "ld.v4.f32.shared::cta.gpu.acquire",
    ] {
        let load = decode(mnemonic, &[Vector(4), Address(1)]);
        assert_eq!(load.opcode(), Opcode::Ld);
        assert_eq!(load.types(), [Type::F32]);
        assert_eq!(load.space(), Some(StateSpace::Shared));
        assert_eq!(load.memory_order(), Some(MemoryOrder::Acquire));
        assert_eq!(load.memory_scope(), Some(Scope::Gpu));
        assert_eq!((load.vector(), load.bits_moved()), (Some(4), Some(128)));
        assert!(load.form().is_some() && !load.is_generic());
    }
}

#[test]
fn types_and_name_parts_keep_their_place() {
    let form = |mnemonic, count| decode(mnemonic, &vec![Name; count]).form();
    assert_eq!(form("cvt.f32.rn.s32", 2), form("cvt.rn.f32.s32", 2));
    assert!(form("cvt.rn.f32.s32", 2).is_some() && form("cvt.rn.s32.f32", 2).is_none());
    assert!(form("mul.lo.s32", 3).is_some() && form("mul.s32.lo", 3).is_none());
}

#[test]
fn lo_is_a_comparison_only_where_something_is_compared() {
    assert_eq!(
        decode("setp.lo.u32", &[Name; 3]).comparison(),
        Some(Comparison::Lo)
    );
    assert_eq!(decode("mul.lo.u32", &[Name; 3]).comparison(), None);
}

#[test]
fn operands_are_named_by_the_form_that_their_shapes_choose() {
    for (mnemonic, shapes, names) in [
        (
            "shfl.sync.up.b32",
            &[Pair, Name, Constant, Constant, Name][..],
            "d a b c membermask",
        ),
        ("shfl.up.b32", &[Name, Name, Constant, Constant], "d a b c"),
        ("call", &[Name], "func"),
        ("call", &[Name, List], "func arguments"),
        ("call.uni", &[List, Name], "results func"),
        (
            "call",
            &[List, Name, List, Name],
            "results fptr arguments targets",
        ),
    ] {
        let decoded = decode(mnemonic, shapes);
        let found = (0..shapes.len()).map(|index| decoded.operand_name(index).unwrap());
        assert_eq!(found.collect::<Vec<_>>().join(" "), names);
    }
    let summary = |shapes: &[_]| decode("mov.b64", shapes).form().unwrap().summary();
    assert!(summary(&[Name, Name]).starts_with("Copies"));
    assert!(summary(&[Name, Vector(2)]).starts_with("Packs"));
    assert!(summary(&[Vector(2), Name]).starts_with("Unpacks"));
}

#[test]
fn unknown_words_are_kept_and_roles_guessed() {
    let future = decode("frobnicate.gently.f32", &[Name, Name]);
    assert_eq!(
        (future.opcode(), future.family()),
        (Opcode::Unknown, Family::Unknown)
    );
    assert_eq!(future.mnemonic(), "frobnicate.gently.f32");
    assert_eq!(future.modifiers()[0].kind(), ModifierKind::Unknown);
    assert_eq!(
        [0, 1].map(|index| future.operand_role(index)),
        [Role::Write, Role::Read]
    );

    let barrier = decode("bar.sync.gently", &[Name]);
    assert_eq!(
        (barrier.form(), barrier.operand_role(0)),
        (None, Role::Read)
    );
    assert_eq!(
        decode("ld.global.gently.u16", &[Name, Address(1)]).bits_moved(),
        Some(16)
    );
}

#[test]
fn special_registers_know_their_series_and_axes() {
    let find =
        |name| SpecialRegister::from_name(name).map(|it| (it.index(), it.ty(), it.has_axes()));
    assert_eq!(find("%envreg31"), Some((Some(31), Type::B32, false)));
    assert_eq!(find("%pm5_64"), Some((Some(5), Type::U64, false)));
    assert_eq!(find("%clock64"), Some((None, Type::U64, false)));
    assert_eq!(find("%tid"), Some((None, Type::U32, true)));
    assert_eq!(
        [find("%envreg32"), find("%envreg03"), find("%r1")],
        [None; 3]
    );
}

/// Random words and operands reach the messages that no valid instruction does.
#[test]
fn nonsense_is_refused_in_words() {
    let mut rng = fastrand::Rng::with_seed(1);
    let items = [
        Operand::register(Type::B32),
        Operand::register(Type::Pred),
        Operand::name(Symbol::Label),
        Operand::Integer(i64::MIN),
        Operand::Float { bits: 64 },
        Operand::Vector(2),
        Operand::Address {
            items: 2,
            unified: false,
        },
        Operand::Pair,
        Operand::Sink,
    ];
    for opcode in Opcode::ALL.iter().filter(|it| **it != Opcode::Unknown) {
        let forms = explain(opcode.name()).unwrap().forms;
        for _ in 0..30 {
            let mut mnemonic = opcode.to_string();
            for slot in &rng.choice(&forms).unwrap().open_slots {
                for _ in 0..[1, 1, 1, 1, 1, 1, 0, 2][rng.usize(..8)] {
                    mnemonic += rng.choice(&slot.choices).unwrap().modifier;
                }
            }
            let shapes = [Name, Name, Constant, Address(1), Vector(2), Pair];
            let shapes: Vec<_> = (0..rng.usize(..6))
                .map(|_| rng.choice(shapes).unwrap())
                .collect();
            let decoded = decode(&mnemonic, &shapes);
            let checker = Checker::new(&decoded, Environment::default());
            let mut problems = checker.problems().to_vec();
            assert!(
                decoded.explain().is_some() || !problems.is_empty(),
                "{mnemonic}"
            );
            let operands: Vec<_> = (0..8).map(|_| rng.choice(items).unwrap()).collect();
            checker.check_operands(&operands, &mut problems);
            for problem in problems {
                let words = format!(
                    "{} ({})",
                    problem.message,
                    problem.help.as_deref().unwrap_or("-")
                );
                assert!(
                    !["  ", " )", " (,", "``"]
                        .iter()
                        .any(|gap| words.contains(gap)),
                    "{words}"
                );
            }
        }
    }
}

#[test]
fn endless_modifiers_give_few_problems() {
    let decoded = decode(
        &format!("mma{}", ".f32.row.bogus".repeat(5000)),
        &[Name; 1000],
    );
    assert_eq!(decoded.modifiers().len(), 15_000);
    assert!(
        (1..=5).contains(
            &Checker::new(&decoded, Environment::default())
                .problems()
                .len()
        )
    );
}
