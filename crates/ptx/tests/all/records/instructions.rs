use super::{last, parsed, strings};
use ptx_tree::isa::{MemoryOrder, Opcode, Rounding, StateSpace, Type};
use ptx_tree::{Axis, Constant, Instruction, OperandKind};

#[test]
fn modifiers_are_typed_whatever_their_order() {
    for mnemonic in [
        "ld.acquire.gpu.global.v2.f32",
        "ld.v2.f32 .global.gpu\n.acquire",
    ] {
        let text = format!("{mnemonic} {{%f1, %f2}}, [%rd1];");
        let module = parsed(&text);
        let load = last(&module);
        assert_eq!(
            (load.opcode(), load.space()),
            (Opcode::Ld, Some(StateSpace::Global))
        );
        assert_eq!((load.types(), load.vector()), (&[Type::F32][..], Some(2)));
        assert_eq!(
            (load.memory_order(), load.width()),
            (Some(MemoryOrder::Acquire), Some(64))
        );
    }
    let module = parsed("cvt.f32.rn.s32 %f1, %r1;");
    let convert = last(&module);
    assert_eq!(convert.types(), [Type::F32, Type::S32]);
    assert_eq!(convert.rounding(), Some(Rounding::Rn));
}

#[test]
fn unknown_words_are_kept() {
    let module = parsed("@!%p1 teleport.far.f32 %f1, %f2;");
    let instruction = last(&module);
    assert_eq!(
        (instruction.opcode(), instruction.opcode_name()),
        (Opcode::Unknown, "teleport")
    );
    assert_eq!(strings(instruction.modifiers()), [".far", ".f32"]);
    assert!(instruction.form().is_none() && instruction.guard().unwrap().negated);
}

#[test]
fn each_operand_has_its_typed_form() {
    use OperandKind as Is;
    let module = parsed(
        "x %r1.b10, %ctaid.g, %envreg3, table+2*4, 1<<4, [%rd1+-8], [16], a[%r1+1], !%p, -%r2, _;",
    );
    let mut kinds = last(&module).operands().map(|operand| operand.kind());
    let mut next = || kinds.next().unwrap();
    assert!(matches!(next(), Is::Register(it) if it.selector == Some(".b10")));
    assert!(matches!(next(), Is::Special(it) if it.axis == Some(Axis::Y)));
    assert!(matches!(next(), Is::Special(it) if it.register.index() == Some(3)));
    assert!(matches!(next(), Is::Symbol(it) if (it.name.as_str(), it.offset) == ("table", 8)));
    assert!(matches!(next(), Is::Constant(Constant::Signed(16))));
    assert!(matches!(next(), Is::Address(it) if it.base.is_some() && it.offset == -8));
    assert!(matches!(next(), Is::Address(it) if it.base.is_none() && it.offset == 16));
    assert!(matches!(next(), Is::Element(_, index) if index.text() == "%r1+1"));
    assert!(matches!(next(), Is::Not(inner) if inner.text() == "%p"));
    assert!(matches!(next(), Is::Negated(inner) if inner.text() == "%r2"));
    assert!(matches!(next(), Is::Sink));
}

#[test]
fn compound_operands_have_parts() {
    let module = parsed("tex.2d.v4.f32.f32 {a, b, _, d}|p, [t, /* no part */ {x, y}];");
    let parts = last(&module)
        .operands()
        .map(|operand| strings(operand.parts()));
    assert_eq!(
        Vec::from_iter(parts),
        [["{a, b, _, d}", "p"], ["t", "{x, y}"]]
    );
}

#[test]
fn operands_have_names_and_roles() {
    let module = parsed("@%p2 shfl.sync.down.b32 %r1|%p1, %r2, 1, 31, %r3;");
    let shuffle = last(&module);
    assert_eq!(shuffle.operand("membermask").unwrap().text(), "%r3");
    assert_eq!(strings(shuffle.writes()), ["%r1", "%p1"]);
    assert_eq!(strings(shuffle.reads()), ["%p2", "%r2", "%r3"]);
    let module = parsed("st.v2.u32 [%rd1+4], {%r1, %r2};");
    assert_eq!(last(&module).writes().count(), 0);
    assert_eq!(strings(last(&module).reads()), ["%rd1", "%r1", "%r2"]);
}

#[test]
fn a_call_tells_its_parts_apart() {
    let module = parsed("call f; call.uni f, (a, 1); call (%r1), %rd1, (), proto; ret;");
    let calls = Vec::from_iter(module.instructions().filter_map(Instruction::call));
    assert_eq!(
        strings(&calls),
        ["f, ()", "f, (a, 1)", "(%r1), %rd1, (), proto"]
    );
    assert_eq!(strings(&calls[1].arguments), ["a", "1"]);
    assert_eq!(calls[2].targets.unwrap().as_str(), "proto");
    let indirect = module.instructions().nth(2).unwrap();
    assert_eq!(
        [strings(indirect.writes()), strings(indirect.reads())],
        [["%r1"], ["%rd1"]]
    );
}

#[test]
fn a_location_has_its_chain_of_inlined_calls() {
    let module = parsed(
        r#".entry k() {
             before;
             .loc 1 20 3
             .loc 2 5 1, function_name $names, inlined_at 1 20 3
             .loc 2 9 2, function_name $names+2, inlined_at 2 5 1
             .loc_intermediate 3 1 1
             inner;
           }
           .entry next() { after; }
           .file 1 "a.cu" .file 2 "include" "b.h"
           .section .debug_str { $names: .b8 102, 0 .b8 103, 104, 0 }"#,
    );
    let locations = Vec::from_iter(module.instructions().map(Instruction::location));
    let [None, Some(location), None] = locations[..] else {
        panic!("{locations:?}");
    };
    assert_eq!(
        strings(location.chain()),
        ["include/b.h:9:2", "include/b.h:5:1", "a.cu:20:3"]
    );
    let names = Vec::from_iter(location.chain().map(|place| place.function_name()));
    assert_eq!(names, [Some("gh".into()), Some("f".into()), None]);
}

#[test]
fn a_location_that_is_inlined_at_itself_ends() {
    let module = parsed(".loc 1 1 1, function_name a, inlined_at 1 1 1 ret;");
    assert_eq!(last(&module).location().unwrap().chain().take(9).count(), 2);
}
