//! Modules that take their parts from a parsed one.

use ptx_isa_table::Type;
use ptx_testing::assembler::{Accepted, conformance, corpus, each, sample};
use ptx_tree_build::{Error, FunctionBuilder, ModuleBuilder, Operand, Result, Variable};
use ptx_tree_records::{self as records, Module, OperandKind, Statement};

/// The operand made anew from its typed parts, where the builder has a way to say them.
fn remade<'f>(operand: records::Operand<'_>) -> Operand<'f> {
    let parts = || Vec::from_iter(operand.parts().map(remade));
    // Without optimisation, ptxas adds a zero that is written.
    let offset = |base: Operand<'f>, offset| match operand.text().contains('+') {
        true => base.plus(offset),
        false => base,
    };
    match operand.kind() {
        OperandKind::Register(it) => match it.selector {
            Some(selector) => Operand::from(it.name).select(selector),
            None => offset(it.name.into(), it.offset),
        },
        OperandKind::Symbol(it) => offset(it.name.into(), it.offset),
        OperandKind::Constant(constant) => constant.into(),
        OperandKind::Address(it) if !it.unified => match it.base {
            Some(base) => Operand::address([offset(base.into(), it.offset)]),
            None => Operand::address([it.offset]),
        },
        OperandKind::Vector => Operand::vector(parts()),
        OperandKind::Handle => Operand::address(parts()),
        OperandKind::List => Operand::list(parts()),
        OperandKind::Pair(left, right) => Operand::pair(remade(left), remade(right)),
        OperandKind::Negated(inner) => -remade(inner),
        OperandKind::Not(inner) => !remade(inner),
        OperandKind::Sink => Operand::sink(),
        _ => operand.into(),
    }
}

fn remake(statement: Statement<'_>, body: &mut FunctionBuilder<'_>) -> Result<()> {
    match statement {
        Statement::Instruction(it) => {
            let operands = Vec::from_iter(it.operands().map(remade));
            match it.guard() {
                Some(guard) => body.guarded(guard, it.mnemonic(), operands),
                None => body.instruction(it.mnemonic(), operands),
            }
        }
        Statement::Label(label) => body.place_named(label.name()).map(drop),
        Statement::Block(block) => {
            body.block(|body| block.statements().try_for_each(|it| remake(it, body)))
        }
        _ => body.copy(statement),
    }
}

/// Instruction by instruction, and operand by operand.
fn rebuilt(parsed: &Module<'_>) -> Result<String> {
    let mut module = ModuleBuilder::default();
    for statement in parsed.statements() {
        let Statement::Function(function) = statement else {
            module.copy(statement)?;
            continue;
        };
        let mut body = module.function_like(function)?;
        let mut statements = function.body().into_iter().flat_map(|it| it.statements());
        statements.try_for_each(|it| remake(it, &mut body))?;
    }
    module.finish()
}

fn copied(parsed: &Module<'_>) -> Result<String> {
    let mut module = ModuleBuilder::default();
    parsed.statements().try_for_each(|it| module.copy(it))?;
    module.finish()
}

/// Gives the rebuilt text, once copying whole statements has given the same.
fn rebuild(accepted: &Accepted) -> String {
    let parsed = Module::parse(&accepted.text);
    let [rebuilt, copied] =
        [rebuilt(&parsed), copied(&parsed)].map(|it| it.unwrap_or_else(|error| panic!("{error}")));
    let differing = rebuilt.lines().zip(copied.lines()).find(|(a, b)| a != b);
    assert_eq!((differing, rebuilt.len()), (None, copied.len()));
    rebuilt
}

fn gives_the_same_code(accepted: &Accepted) {
    let text = rebuild(accepted);
    assert!(accepted.assemble(&text, "rebuilt") == accepted.assemble(&accepted.text, "as it is"));
}

/// `PTX_EXHAUSTIVE` makes it every module.
#[test]
#[ignore = "needs PTX_SHARED, PTX_CUDA and PTX_OLD_PTXAS"]
fn the_corpus_is_rebuilt_to_the_same_machine_code() {
    each(&sample(corpus(|_| true), 60), gives_the_same_code);
}

#[test]
#[ignore = "needs PTX_SHARED and PTX_CUDA"]
fn conformance_cases_are_rebuilt_to_the_same_machine_code() {
    each(&sample(conformance(), 60), gives_the_same_code);
}

const KERNEL: &str = ".version 8.0\n.target sm_80\n.address_size 64
    .visible .entry k(.param .u64 p) .maxntid 64 {
        .reg .b32 %u32_<2>; // Named as the builder names its own.
        $L_0: mov.u32 %u32_0, 1 << 4;
    }";

#[test]
fn new_names_capture_none_that_is_copied() -> Result<()> {
    let parsed = Module::parse(KERNEL);
    let original = parsed.function("k").unwrap();
    let mut module = ModuleBuilder::like(&parsed);
    let mut k = module.function_like(original)?;
    k.rename("k2")?;
    let extra = k.parameter(Variable::parameter(Type::U32, "extra"))?;
    let (own, label) = (k.register(Type::U32), k.label());
    k.place(label);
    k.instruction("ld.param.u32", (own, extra.at(0)))?;
    original
        .body()
        .unwrap()
        .statements()
        .try_for_each(|it| k.copy(it))?;
    let expected = "\n.visible .entry k2(.param .u64 p, .param .u32 extra) .maxntid 64\n{
    .reg .u32 %_u32_<1>;\n$_L_0:\n    ld.param.u32 %_u32_0, [extra];
    .reg .b32 %u32_<2>;\n$L_0:\n    mov.u32 %u32_0, 16;\n}\n";
    assert_eq!(module.finish()?, parsed.header().to_string() + expected);
    Ok(())
}

#[test]
fn a_damaged_or_wrong_record_is_not_copied() {
    let copy = |from, to| copied(&Module::parse(KERNEL.replace(from, to)));
    for (from, to) in [
        ("1 << 4;", "1 <<;"),
        ("1 << 4;", "1"),
        (".u64 p", ".u64 p p"),
        ("64\n", "64 ???\n"),
    ] {
        assert!(matches!(copy(from, to), Err(Error::Damaged(_))), "{to}");
    }
    let unknown = copy("mov.u32", "move.u32").unwrap_err().to_string();
    assert!(unknown.contains("did you mean `mov`?"), "{unknown}");
    let shapes = copy("%u32_0, 1 << 4", "[%u32_0], 1")
        .unwrap_err()
        .to_string();
    assert!(
        shapes.ends_with("no form of `mov.u32` takes operands of these kinds: address, constant"),
        "{shapes}"
    );
}

#[test]
fn a_newer_version_may_have_unknown_instructions() {
    let text = KERNEL
        .replace("8.0", "12.0")
        .replace("mov.u32", "teleport.u32");
    assert!(
        copied(&Module::parse(text))
            .unwrap()
            .contains("teleport.u32 %u32_0, 16;")
    );
}
