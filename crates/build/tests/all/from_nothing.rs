//! Modules that start empty.

use crate::module;
use ptx_isa_table::directive::Keyword;
use ptx_isa_table::{StateSpace, Type};
use ptx_testing::assembler::Accepted;
use ptx_tree_build::{Operand, Result, Variable};
use ptx_tree_records::Linkage;

const SAXPY: &str = "\
.version 8.0
.target sm_80
.address_size 64

.visible .entry saxpy(.param .u32 n, .param .f32 a, .param .u64 x, .param .u64 y) .maxntid 256
{
    .reg .pred %pred_<1>;
    .reg .u32 %u32_<4>;
    .reg .u64 %u64_<2>;
    .reg .f32 %f32_<3>;
    mov.u32 %u32_0, %tid.x;
    mov.u32 %u32_1, %ctaid.x;
    mov.u32 %u32_2, %ntid.x;
    mad.lo.u32 %u32_0, %u32_1, %u32_2, %u32_0;
    ld.param.u32 %u32_3, [n];
    setp.lt.u32 %pred_0, %u32_0, %u32_3;
    @!%pred_0 bra $L_0;
    ld.param.u64 %u64_0, [x];
    cvta.to.global.u64 %u64_0, %u64_0;
    mad.wide.u32 %u64_0, %u32_0, 4, %u64_0;
    ld.global.f32 %f32_0, [%u64_0];
    ld.param.u64 %u64_1, [y];
    cvta.to.global.u64 %u64_1, %u64_1;
    mad.wide.u32 %u64_1, %u32_0, 4, %u64_1;
    ld.global.f32 %f32_1, [%u64_1];
    ld.param.f32 %f32_2, [a];
    fma.rn.f32 %f32_1, %f32_2, %f32_0, %f32_1;
    st.global.f32 [%u64_1], %f32_1;
$L_0:
    ret;
}
";

fn saxpy() -> Result<String> {
    let mut module = module();
    let mut k = module.kernel("saxpy")?;
    k.directive(Keyword::Maxntid, &[256])?;
    let n = k.parameter(Variable::parameter(Type::U32, "n"))?;
    let a = k.parameter(Variable::parameter(Type::F32, "a"))?;
    let [index, block, width, count] = [Type::U32; 4].map(|ty| k.register(ty));
    let (is_inside, done) = (k.register(Type::Pred), k.label());
    k.instruction("mov.u32", (index, "%tid.x"))?;
    k.instruction("mov.u32", (block, "%ctaid.x"))?;
    k.instruction("mov.u32", (width, "%ntid.x"))?;
    k.instruction("mad.lo.u32", (index, block, width, index))?;
    k.instruction("ld.param.u32", (count, n.at(0)))?;
    k.instruction("setp.lt.u32", (is_inside, index, count))?;
    k.guarded(!is_inside, "bra", [done])?;
    let mut load = |name| -> Result<_> {
        let array = k.parameter(Variable::parameter(Type::U64, name))?;
        let (address, value) = (k.register(Type::U64), k.register(Type::F32));
        k.instruction("ld.param.u64", (address, array.at(0)))?;
        k.instruction("cvta.to.global.u64", (address, address))?;
        k.instruction("mad.wide.u32", (address, index, 4, address))?;
        k.instruction("ld.global.f32", (value, address.at(0)))?;
        Ok((address, value))
    };
    let ((_, x), (result, y)) = (load("x")?, load("y")?);
    let factor = k.register(Type::F32);
    k.instruction("ld.param.f32", (factor, a.at(0)))?;
    k.instruction("fma.rn.f32", (y, factor, x, y))?;
    k.instruction("st.global.f32", (result.at(0), y))?;
    k.place(done);
    k.instruction("ret", ())?;
    module.finish()
}

/// Uses what a saxpy does not: data, calls, jump tables, blocks and line information.
fn tour() -> Result<String> {
    let mut module = module();
    let file = module.file("tour.dsl")?;
    let table = Variable::new(StateSpace::Const, Type::F64, "table")
        .array(2)
        .array(2);
    let rows = [[0.5f32, -1.0], [f32::INFINITY, 0.1]].map(Operand::vector);
    let table = module.declare(table.align(16).elements(rows))?;
    let pointer = Variable::new(StateSpace::Global, Type::U64, "pointer");
    module.declare(pointer.value(Operand::from(&table).generic().plus(8)))?;
    let dynamic = Variable::new(StateSpace::Shared, Type::B8, "dynamic").array(None);
    let dynamic = module.declare(dynamic.linkage(Linkage::Extern).align(16))?;

    let word = |name| Variable::parameter(Type::B32, name);
    let mut twice = module.function("twice")?;
    let (output, input) = (
        twice.result(word("output"))?,
        twice.parameter(word("input"))?,
    );
    let value = twice.register(Type::S32);
    twice.instruction("ld.param.s32", (value, input.at(0)))?;
    twice.instruction("add.s32", (value, value, value))?;
    twice.instruction("st.param.s32", (output.at(0), value))?;
    let twice = twice.symbol();
    let mut double = module.function("double")?;
    double.result(word("output"))?;
    double.parameter(word("input"))?;
    double.without_body();
    let double = double.symbol();
    module.alias(&double, &twice);

    let mut k = module.kernel("tour")?;
    k.parameter(Variable::parameter(Type::U64, "out").points_to(StateSpace::Global, 16))?;
    let (lane, half, took) = (
        k.register(Type::U32),
        k.register(Type::Bf16),
        k.register(Type::Pred),
    );
    let ([low, high], callee) = (
        [k.register(Type::F64), k.register(Type::F64)],
        k.register(Type::U64),
    );
    k.location(file, 7, 3);
    k.instruction(
        "ld.const.v2.f64",
        (Operand::vector([low, high]), table.at(16)),
    )?;
    k.instruction(
        "shfl.sync.down.b32",
        (Operand::pair(lane, took), lane, 1, 31, u32::MAX),
    )?;
    k.instruction(
        "mov.b32",
        [Operand::vector((half, Operand::sink())), lane.into()],
    )?;
    k.instruction("mov.u64", (callee, &twice))?;
    let prototype = k.call_prototype(&[word("r")], &[word("a")])?;
    k.block(|k| {
        let (result, argument) = (k.declare(word("result"))?, k.declare(word("argument"))?);
        k.instruction("st.param.b32", (argument.at(0), lane))?;
        k.instruction(
            "call",
            (
                Operand::list([&result]),
                callee,
                Operand::list([&argument]),
                prototype,
            ),
        )?;
        k.instruction("ld.param.b32", (lane, result.at(0)))
    })?;
    let cases = [k.label(), k.label()];
    let list = k.branch_targets(&cases);
    k.instruction("brx.idx", (lane, list))?;
    for case in cases {
        k.place(case);
        k.guarded(took, "bra", ["end"])?;
    }
    k.pragma("nounroll")?;
    k.instruction("st.shared.f64", (dynamic.at(8), low))?;
    k.place_named("end")?;
    module.finish()
}

#[test]
fn a_saxpy_prints_as_one_would_write_it() {
    assert_eq!(saxpy().unwrap(), SAXPY);
}

#[test]
fn data_and_calls_print_as_ptx() {
    let text = tour().unwrap();
    for line in [
        ".const .align 16 .f64 table[2][2] = {{0d3FE0000000000000, 0dBFF0000000000000}, \
         {0d7FF0000000000000, 0d3FB99999A0000000}};",
        ".global .u64 pointer = generic(table)+8;",
        ".extern .shared .align 16 .b8 dynamic[];",
        ".func (.param .b32 output) double(.param .b32 input);",
        ".visible .entry tour(.param .u64 .ptr .global .align 16 out)",
        "    mov.b32 {%b16_0, _}, %u32_0;",
        "    $L_0: .callprototype (.param .b32 r) _ (.param .b32 a);",
        "        call (result), %u64_0, (argument), $L_0;",
        "    $L_3: .branchtargets $L_1, $L_2;",
    ] {
        assert!(text.lines().any(|it| it == line), "{line}\n{text}");
    }
}

#[test]
#[ignore = "needs ptxas: set PTX_CUDA"]
fn what_is_built_from_nothing_assembles() {
    for (kernel, text) in [("saxpy", saxpy()), ("tour", tour())] {
        let module = Accepted::new(kernel, text.unwrap());
        let (size, _) = module.assemble(&module.text, "built")[&format!(".text.{kernel}")];
        assert!(size > 0, "{kernel}");
    }
}
