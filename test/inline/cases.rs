// For sm_80. Each paragraph is compiled with this one. rustc or ptxas refuses those with a line
// marked ERROR. A line marked UNREAD has a statement that ptxq cannot know.
use core::arch::asm;

pub unsafe fn plain(x: f32) -> f32 {
    let y;
    asm!("ex2.approx.f32 {}, {};", out(reg32) y, in(reg32) x, options(pure, nomem, nostack));
    y
}

pub unsafe fn by_name_and_number(address: u64, mut sum: u32) -> u32 {
    core::arch::asm!(
        "{{",
        ".reg .b32 %t;", // A comment between templates.
        r#"ld.global.u32 %t, [{0} + {offset}];"#,
        "add.s32\x20{sum}, {sum}, \
         %t;\n}}",
        in(reg64) address,
        sum = inout(reg32) sum,
        offset = const 16u32,
    );
    sum
}

pub unsafe fn concatenated(mut x: u16) -> u16 {
    asm!(concat!("not.b", 16, " {0}, {0};"), inout(reg16) x);
    x
}

pub unsafe fn shared_register(x: u32) {
    unsafe { asm!(".reg .b32 kept;") };
    unsafe { asm!("mov.b32 kept, {};", in(reg32) x) };
}

pub unsafe fn later_line(x: u32) {
    asm!(
        "{{ .reg .b32 t;",
        "mul.lo.s32 t, {0}, {0};",
        "mad.s32 t, t, {0}, 1; }}", // ERROR
        in(reg32) x,
    );
}

pub unsafe fn wrong_class(x: f64) {
    asm!("add.f32 {0}, {1}, {1};", out(reg32) _, in(reg64) x); // ERROR
}

pub unsafe fn class_of_a_cpu() {
    asm!("mov.u32 {}, %laneid;", out(reg) _); // ERROR
}

pub unsafe fn operand_past_the_end(x: u32) {
    asm!("add.s32 {}, {}, {};", out(reg32) _, in(reg32) x); // ERROR
}

pub unsafe fn unknown_name(x: u32) {
    asm!("neg.s32 {y}, {z}; // {x}", y = out(reg32) _, x = in(reg32) x); // ERROR
}

pub unsafe fn unused_operand(x: u32) {
    asm!(
        "mov.u32 {}, %laneid;",
        out(reg32) _,
        in(reg32) x, // ERROR
    );
}

pub unsafe fn single_braces(x: u32) {
    asm!("mov.b64 {0}, {{1}, {1}};", out(reg64) _, in(reg32) x); // ERROR
}

pub unsafe fn two_percents() {
    asm!("mov.u32 {}, %%laneid;", out(reg32) _); // ERROR
}

pub unsafe fn register_for_constant(n: u32) {
    asm!("cp.async.wait_group {};", in(reg32) n); // ERROR
}

pub unsafe fn without_operands() {
    asm!("bar.snyc 0;"); // ERROR
}

pub unsafe fn newer_target() {
    asm!("mov.u32 {}, %cluster_ctarank;", out(reg32) _); // ERROR on sm_80
}

#[cfg(target_feature = "sm_90")]
pub unsafe fn guarded() {
    asm!("mov.u32 {}, %cluster_ctarank;", out(reg32) _);
}

macro_rules! identity { ($($code:tt)*) => { $($code)* } }
pub unsafe fn within_a_macro() {
    identity! { asm!("membar.gpu.sys;") } // ERROR
}

macro_rules! width { () => { "32" } }
macro_rules! negate { ($x:expr) => { asm!("neg.s33 {0}, {0};", inout(reg32) $x) } } // UNREAD
pub unsafe fn computed_text() {
    asm!(concat!("mov.b", width!(), " {}, 0;"), out(reg32) _); // UNREAD
}

#[cfg(target_arch = "x86_64")]
pub unsafe fn other_processors(x: u64) {
    // asm!("not.an.instruction.b32;");
    asm!("mov {0}, {1}; add {0}, 1;", out(reg) _, in(reg) x);
    asm!("syscall", in("rax") x);
}
