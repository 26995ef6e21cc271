//! Texts that try to tell the fast path from the plain one.

use fastrand::Rng;

/// `#` becomes a random digit. Several lines are whole statements only in some places.
const LINES: &[&str] = &[
    "add.s32 %r#, %r##, #;",
    "\tld.global.v#.b## {%r#, %r#}, [%rd#+-#]; // load #",
    "@!%p# bra $L__BB#_#;",
    "$L__BB#_#:",
    "L#: ex#.approx.f32 f#, 0f3F8#000#;",
    "mov.u32 %r#, %pm#; mov.u64 %rd#, %clock6#; mov.u32 %r#, %envreg3#;",
    "mov.u32 %r#, 0x#f; mov.u32 %r#, 0b0#U; mov.f64 %fd#, #.#e-#;",
    "mov.u32 %value, %tid.x; mov.u32 %v#x, %laneid; mov.u32 %res#, %lanemask_eq;",
    "mov.u32 $#, %#; mov.u32 %%r#, %%tid.x;\\n\\t",
    "{ .reg .b16 lo#, hi; mov.b32 {lo#, hi}, %r#; }",
    "{ cvt.f32.f16 %f#, %rs#;\n}",
    ".loc # ## #",
    ".loc # # #, function_name $L__info#+#, inlined_at # # # // a.py:#",
    ".loc # #\n#",
    ".target sm_#0\n, debug",
    ".file # \"a#.cu\"",
    ".file # \"two\nadd.s32 %r#, %r##, #;\nlines\"",
    "/* open\nadd.s32 %r#, %r##, #;\n} */",
    "call.uni (retval#),\nf#,\n(\nparam#,\nparam#\n);",
    "call f#; bra: call: bra call;",
    "t#: .branchtargets a#, b<#>;",
    "t#:\n.calltargets f#;",
    "p# : .callprototype (.param .b32 _) _ ();",
    ".extern .func f#(.param .b32 a#)",
    ".visible .func (.param .f32 r) f# () // #\n// c",
    "t#:",
    ".file # \"a\" a.cu // #\n.global .u32 a#;",
    ".extern .func (.param .b32 r) g#\n(\n.param .b64 a\n)\n;",
    ".pragma \"nounroll\";",
    ".visible .entry k#(\n.param .u64 k#_param_#\n) // c\n.maxntid ##, 1\n.pragma \"x\";\n{\nret;\n}",
    ".entry ${#} .pragma \"x\"; { }",
    ".func h#() { .func inner(); ret; }",
    ".global .b8 t#[##] = {#, #, #, #, #, #, #, #, -#, #, #, #, 0x#, #, #, ##, #, #+#};",
    ".global .b8 u[] = {#,#,#,#,#,#,#,#,\n#,#,#,#,#,#,#,#U,#};",
    ".global .u64 p[] = {generic(t#)+#, 0xFF(t#), generic, WARP_SZ};",
    ".section .debug_info {\n.b8 #,#,#,#,#,#,#,#,#,#,#,#,#,#,#,#,#\nl#:\n.b32 l#-l#\n.b32 .debug_loc+#\n}",
    ".b8 ## // DW_AT_#",
    "tcgen05.wait ::ld.sync; ld.shared::cta.u# %r#, [a#];",
    "\x23 1 \"a.ptx\" 3",
    "@@DWARF .byte 0x#, {",
    ".nv_intermediate_source_section { .code_block { .ir_name: \"T\" .sourceFileName: #\n.source_begin\nret; // #\n} \"\n.source_end\n} }",
    "// é #\r",
    "",
];

const DAMAGE: &[&str] = &[
    ";", "{", "}", "\"", "/*", "*/", "//", "\n", " ", ",", ":", ".", "%", "$", "@", "0", "8", "x",
    "e", "-", "\0", "é", "\r", "\\", "#", "_",
];

/// `PTX_SEED` tries other cases.
pub fn seeded() -> Rng {
    Rng::with_seed(std::env::var("PTX_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// A few dozen lines, nearly always well formed.
pub fn text(rng: &mut Rng) -> String {
    let chosen: Vec<_> = (0..rng.usize(1..7))
        .map(|_| LINES[rng.usize(..LINES.len())])
        .collect();
    let (mut text, mut depth) = (String::new(), 0);
    for _ in 0..rng.usize(1..30) {
        let line = match rng.usize(..12) {
            0 => ".entry k#()\n{",
            1 => "{",
            2 | 3 if depth > 0 => "}",
            _ => chosen[rng.usize(..chosen.len())],
        };
        depth += i32::from(line.ends_with("\n{") || line == "{") - i32::from(line == "}");
        let (marker, rest) = line.split_at(usize::from(line.starts_with('#')));
        let digits = if line.contains("0b") { 2 } else { 10 };
        text += marker;
        text.extend(
            rest.chars()
                .map(|c| if c == '#' { rng.digit(digits) } else { c }),
        );
        text.push('\n');
    }
    // Lines near the end are never recognised as repeats.
    text + &"}\n".repeat(depth as usize) + &" ".repeat(rng.usize(..2) * 128)
}

/// Inserts, replaces or deletes a few characters.
pub fn damage(text: &str, rng: &mut Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..3) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..3));
        text.replace_range(
            start..end,
            if rng.usize(..4) == 0 {
                ""
            } else {
                DAMAGE[rng.usize(..DAMAGE.len())]
            },
        );
    }
    text
}
