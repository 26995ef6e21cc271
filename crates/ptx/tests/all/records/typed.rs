//! The views that are generated from the ISA table.

use super::{last, parsed};
use ptx_tree::isa::{self, Comparison, MemoryOrder, Opcode, Scope, StateSpace, Type};
use ptx_tree::typed::{self, AtomOp, LdL1Priority, Subspace};
use ptx_tree::{Instruction, Module, Operand, Typed};
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

/// Runs `$body` on the view of an instruction.
macro_rules! with {
    ($text:literal, $view:ident($name:ident) => $body:block) => {
        let module = parsed($text);
        let Typed::$view($name) = last(&module).typed() else {
            panic!($text)
        };
        $body
    };
}

fn text(operand: Option<Operand<'_>>) -> Option<&str> {
    operand.map(Operand::text)
}

#[test]
fn modifiers_are_enums_whatever_their_order() {
    with!("ld.f32.L1::evict_last.gpu.acquire.global %f1, [%rd1];", Ld(ld) => {
        assert_eq!((ld.space(), ld.ty(), ld.vector()), (Some(StateSpace::Global), Type::F32, None));
        assert_eq!((ld.memory_order(), ld.memory_scope()), (Some(MemoryOrder::Acquire), Some(Scope::Gpu)));
        assert_eq!((ld.l1_priority(), ld.has_nc()), (Some(LdL1Priority::EvictLast), false));
        assert_eq!(ld.instruction().memory_scope(), Some(Scope::Gpu));
    });
    with!("atom.shared::cluster.cas.b32 d, [a], b, c;", Atom(atom) => {
        assert_eq!((atom.op(), atom.op().text()), (AtomOp::Cas, ".cas"));
        assert_eq!((atom.space(), atom.subspace()), (Some(StateSpace::Shared), Some(Subspace::Cluster)));
    });
    with!("cvt.rzi.s32.f32 d, a;", Cvt(cvt) => {
        assert_eq!((cvt.dtype(), cvt.atype()), (Type::S32, Type::F32));
    });
}

#[test]
fn operands_are_found_past_those_that_are_left_out() {
    with!("cp.async.ca.shared.global.L2::cache_hint [d], [s], 16, policy;", CpAsync(copy) => {
        assert_eq!((text(copy.src_size()), text(copy.cache_policy())), (None, Some("policy")));
        assert_eq!((copy.dst_space(), copy.src_space()), (StateSpace::Shared, StateSpace::Global));
    });
    with!("bar.red.popc.u32 d, 0, p;", BarRed(bar) => {
        assert_eq!((text(bar.b()), bar.c().text()), (None, "p"));
    });
    with!("setp.lo.u32 p|q, a, b;", Setp(setp) => {
        assert_eq!((setp.comparison(), setp.p().text(), text(setp.q())), (Comparison::Lo, "p", Some("q")));
    });
    with!("tex.1d.v4.f32.f32 d, [t, x];", Tex(tex) => {
        assert_eq!((tex.a().text(), text(tex.b()), tex.c().text()), ("t", None, "x"));
    });
    with!("tex.1d.v4.f32.f32 d, [t, s, x];", Tex(tex) => {
        assert_eq!((tex.a().text(), text(tex.b()), tex.c().text()), ("t", Some("s"), "x"));
    });
}

#[test]
fn an_array_element_is_an_address_to_load_from_or_to_take() {
    with!("ld.global.u32 d, table[2];", Ld(ld) => { assert_eq!(ld.a().text(), "table[2]") });
    with!("mov.u64 d, table[2];", Mov(mov) => { assert_eq!(mov.a().text(), "table[2]") });
}

#[test]
fn what_fits_no_form_is_unknown() {
    for text in [
        "teleport.u32 a;",
        "ld.gobal.u32 a, [b];",
        "add.s32 a, b;",
        "ld.u32 a, {b};",
    ] {
        assert!(
            matches!(last(&parsed(text)).typed(), Typed::Unknown(_)),
            "{text}"
        );
    }
}

/// What every method of a view gives.
trait Parts {
    fn parts(self) -> Vec<String>;
}

macro_rules! views {
    ($(#[$doc:meta] $name:ident = $number:literal,)*) => {
        const VIEW_COUNT: usize = [$($number),*].len();

        /// Having no `_` arm, this also shows that a match can be exhaustive.
        fn parts(instruction: Instruction<'_>) -> Option<(&'static str, Vec<String>)> {
            match instruction.typed() {
                $(Typed::$name(view) => Some((stringify!($name), view.parts())),)*
                Typed::Unknown(_) => None,
            }
        }
    };
}

macro_rules! accessors {
    ($name:ident $([$doc:literal $method:ident: $($rest:tt)*])*) => {
        impl Parts for typed::$name<'_> {
            fn parts(self) -> Vec<String> {
                vec![$(format!("{:?}", self.$method())),*]
            }
        }
    };
}

macro_rules! modifiers {
    ($($ignored:tt)*) => {};
}

isa::typed_views!();

static EXAMPLES: LazyLock<BTreeSet<String>> = LazyLock::new(examples);

/// Seeded examples of every form.
fn examples() -> BTreeSet<String> {
    let opcodes = Opcode::ALL.iter().filter(|it| **it != Opcode::Unknown);
    let forms = opcodes.flat_map(|opcode| isa::explain(opcode.name()).unwrap().forms);
    let (mut rng, mut examples) = (fastrand::Rng::with_seed(1), BTreeSet::new());
    for form in forms {
        let attempt = |_| {
            let opcode = form.syntax.split(['.', '{', ' ']).next().unwrap();
            let slots = Vec::from_iter(
                form.open_slots
                    .iter()
                    .filter(|it| !it.optional || rng.u8(..3) == 0),
            );
            let modifiers = slots
                .iter()
                .map(|slot| slot.choices[rng.usize(..slot.choices.len())].modifier);
            isa::explain(&String::from_iter([opcode].into_iter().chain(modifiers))).ok()
        };
        let explained = (0..300).filter_map(attempt).take(10);
        examples.extend(
            explained
                .flat_map(|it| it.forms)
                .filter_map(|it| it.example),
        );
    }
    examples
}

#[test]
fn a_view_loses_no_modifier_and_no_operand() {
    let text = Vec::from_iter(EXAMPLES.clone()).join("\n");
    let module = parsed(&text);
    let mut mnemonics = HashMap::new();
    for instruction in module.instructions() {
        let (view, mut parts) = parts(instruction).unwrap_or_else(|| panic!("{instruction}"));
        let is_pair = |operand: &Operand| operand.text().contains('|');
        let (pairs, others): (Vec<_>, Vec<_>) = instruction.operands().partition(is_pair);
        for operand in pairs.iter().flat_map(|it| it.parts()).chain(others) {
            let shown = format!("{operand:?}");
            assert!(
                parts.iter().any(|part| part.contains(&shown)),
                "{instruction}: {shown}"
            );
        }
        parts.retain(|part| !part.contains("Operand("));
        let first = *mnemonics
            .entry((view, parts))
            .or_insert(instruction.mnemonic());
        assert_eq!(first, instruction.mnemonic(), "these have equal views");
    }
    assert_eq!(
        BTreeSet::from_iter(mnemonics.keys().map(|it| it.0)).len(),
        VIEW_COUNT
    );
}

#[test]
fn no_method_panics_on_damaged_text() {
    let (mut rng, mut typed) = (fastrand::Rng::with_seed(2), 0);
    for mut text in EXAMPLES.clone() {
        let start = rng.usize(..text.len());
        text.replace_range(start..text.len().min(start + rng.usize(1..5)), "");
        typed += Module::parse(text).instructions().filter_map(parts).count();
    }
    assert!(typed > 100, "{typed}");
}
