//! Damaged PTX, and valid kernels that are hard to analyse.

use anyhow::Result;

use super::Input;
use crate::generate::{self, HEADER};
use crate::setup::Setup;

const MANY: usize = 10_000;

pub fn sound() -> String {
    kernel("")
}

pub fn noise() -> Vec<u8> {
    let mut noise = vec![0; 2_000_000];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    noise
}

/// `%a` starts as the thread's number, and ends as an address.
fn kernel(body: &str) -> String {
    format!(
        "{HEADER}.entry k() .reqntid 1024\n{{\n\
         .reg .b32 %a, %v<{MANY}>;\n.reg .pred %p;\n.shared .align 4 .b8 tile[4096];\n\
         mov.u32 %a, %tid.x;\n{body}\nst.shared.u32 [%a], 0;\nret;\n}}\n"
    )
}

fn many(line: impl Fn(usize) -> String) -> String {
    (0..MANY).map(line).collect()
}

pub fn inputs(setup: &Setup) -> Result<Vec<Input>> {
    let nested =
        |open: &str, inner, close: &str| open.repeat(200_000) + inner + &close.repeat(200_000);
    // `extract` and `cfg` need a kernel of a known name in every input.
    let cub =
        setup
            .cub_text()?
            .replacen(".visible .entry", ".entry k() { ret; }\n.visible .entry", 1);
    let (first_half, second_half) = cub.split_at(generate::middle_instruction(&cub)?);
    let texts = [
        ("A sound module", sound()),
        (
            "200,000 nested blocks",
            kernel(&nested("{\n", "ret;\n", "}\n")),
        ),
        (
            "200,000 nested parentheses",
            kernel(&format!("mov.b32 %a, {};", nested("(", "1", ")"))),
        ),
        (
            "A sum of 300,000 terms",
            kernel(&format!("mov.b32 %a, 1{};", "+1".repeat(299_999))),
        ),
        (
            "`%r<2000000000>`",
            kernel(".reg .b32 %r<2000000000>;\nmov.b32 %r1999999999, 1;"),
        ),
        ("Half of cub.ptx", format!("{first_half}add.s")),
        ("cub.ptx without semicolons", cub.replace(';', "")),
        (
            "cub.ptx with an unclosed comment",
            format!("{first_half}/*{}", second_half.replace("*/", "")),
        ),
    ];
    let texts = texts.into_iter().chain(hard_kernels());
    let mut inputs = Vec::from_iter(texts.map(|(name, text)| (name, "ptx", text.into())));
    inputs.push(("2 MB of random bytes", "ptx", noise()));
    Ok(inputs)
}

fn hard_kernels() -> [(&'static str, String); 5] {
    let branches = many(|n| {
        format!(
            "setp.eq.u32 %p, %a, {n};\n@%p bra L{n};\nadd.u32 %a, %a, 1;\nst.shared.u32 [tile], %a;\nL{n}:\n"
        )
    });
    let loop_starts = many(|n| format!("mov.u32 %v{n}, 0;\nL{n}:\n"));
    let go_back = |counter, label| {
        format!(
            "add.u32 %v{counter}, %v{counter}, 1;\nsetp.lt.u32 %p, %v{counter}, %a;\n@%p bra L{label};\n"
        )
    };
    let loop_ends = many(|n| go_back(MANY - 1 - n, MANY - 1 - n));
    let tangle = many(|n| format!("L{n}:\n{}", go_back(n, n * 7919 % MANY)));
    let written = many(|n| format!("mad.lo.u32 %v{n}, %a, %a, {n};\n"));
    let read = many(|n| format!("ld.shared.u32 %a, [%v{n}];\n"));
    let callers = many(|n| format!(".func f{}() {{ call f{n}; call f{n}; ret; }}\n", n + 1));
    let functions = format!(".func f0() {{ bar.sync 0; ret; }}\n{callers}.entry");
    [
        ("10,000 branches that part threads", kernel(&branches)),
        (
            "10,000 nested loops",
            kernel(&(loop_starts + "bar.sync 0;\n" + &loop_ends)),
        ),
        ("10,000 branches to anywhere", kernel(&tangle)),
        ("10,000 live addresses", kernel(&(written + &read))),
        (
            "Calls that double 10,000 times",
            kernel(&format!("call f{MANY};")).replace(".entry", &functions),
        ),
    ]
}
