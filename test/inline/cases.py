# For sm_80. Each paragraph is compiled with this one. Triton reports an error for each function
# with a line marked ERROR. A line marked UNREAD has a statement that ptxq cannot know.
import triton
import triton.language as tl
from triton.language import inline_asm_elementwise as ptx

F32 = tl.float32
SUFFIX = tl.constexpr("f32")


@triton.jit
def plain(x):
    return tl.inline_asm_elementwise("ex2.approx.f32 $0, $1;", "=f,f", [x], F32, True, 1)


@triton.jit
def by_keyword(x):
    return tl.inline_asm_elementwise(
        constraints="=r,r",  # A comment between arguments.
        asm="""{
            .reg .b32 %t;
            mov.u32 %t, %laneid;
            add.s32 ${0}, $1, %t;
        }""",
        args=[x], dtype=F32, is_pure=True, pack=1)


@triton.jit
def joined(x):
    return ptx(("{ .reg .pred p;\n" 'setp.gt.f32 p, $1, 0.0;\x20'
                r"selp.f32 $0, $1, 0.0, p; }"), "=f," "f,~{memory}", [x], F32, True, 1)


@triton.jit
def labels(x):
    return ptx("bra L${:uid}; L${:uid}: bra $$L; $$L: mov.b32 $0, $1;", "=r,0", [x], F32, False, 1)


@triton.jit
def float_as_bits(x):
    return ptx("add.s32 $0, $1, 1;", "=f,f", [x], F32, True, 1)


NEGATE = tl.constexpr("neg.f32 $0, $1;")
@triton.jit
def named_template(x):
    return ptx(NEGATE, "=f,f", [x], F32, True, 1)


ABSOLUTE = tl.constexpr("abs.f33 $0, $1;")  # ERROR
@triton.jit
def mistake_in_a_named_template(x):
    return ptx(ABSOLUTE, "=f,f", [x], F32, True, 1)


@triton.jit
def later_line(x):
    return tl.inline_asm_elementwise(
        "{ .reg .f32 t;\n"
        "mul.f32 t, $1, $1;\n"
        "fma.f32 $0, t, $1, t; }",  # ERROR
        "=f,f", [x], F32, True, 1)


@triton.jit
def wrong_constraint(x):
    return ptx("add.f32 $0, $1, $1;", "=f,d", [x.to(tl.float64)], F32, True, 1)  # ERROR


@triton.jit
def unknown_constraint(x):
    return ptx("neg.f32 $0, $1;", "=f,w", [x], F32, True, 1)  # ERROR


@triton.jit
def operand_past_the_end(x):
    return ptx("add.f32 $0, $1, $2;", "=f,f", [x], F32, True, 1)  # ERROR


@triton.jit
def cuda_operand(x):
    return ptx("neg.f32 $0, %1;", "=f,f", [x], F32, True, 1)  # ERROR


@triton.jit
def two_percents(x):
    return ptx("mov.u32 $0, %%laneid;", "=r,r", [x], F32, True, 1)  # ERROR


@triton.jit
def lone_dollar(x):
    return ptx("$L: mov.b32 $0, $1;", "=r,r", [x], F32, True, 1)  # ERROR


@triton.jit
def newer_target(x):
    return ptx("mov.u32 $0, %cluster_ctarank;", "=r,r", [x], F32, True, 1)  # ERROR on sm_80


HAS_CLUSTERS = tl.constexpr(False)
@triton.jit
def guarded(x):
    if HAS_CLUSTERS:
        x = ptx("mov.u32 $0, %cluster_ctarank;", "=r,r", [x], F32, True, 1)
    return x


@triton.jit
def without_a_hole(x):
    return ptx(f"{{ neg.f32 $0, $1; }}", "=f,f", [x], F32, True, 1)  # noqa: F541


@triton.jit
def with_a_hole(x):
    return ptx(f"neg.{SUFFIX} $0, $1;", "=f,f", [x], F32, True, 1)  # UNREAD


@triton.jit
def template_as_a_parameter(x, NEGATE: tl.constexpr = "abs.f32 $0, $1;"):
    return ptx(NEGATE, "=f,f", [x], F32, True, 1)  # UNREAD


INPUTS = tl.constexpr(",".join(["=f"] + ["f"] * 2))
@triton.jit
def computed_constraints(x):
    return ptx("add.f32 $0, $1, $2;", INPUTS, [x, x], F32, True, 1)


IS_AMD = tl.constexpr(False)
@triton.jit
def other_gpus(x):
    """Not `asm("neg.f33 %0, %0;")`, nor inline_asm_elementwise("neg.f33 $0, $1;")."""
    if IS_AMD:
        x = ptx("v_exp_f32 $0, $1;", "=v,v", [x], F32, True, 1)
    return x


CUDA = '__global__ void k() { asm("membar.gl;"); }'  # UNREAD
