//! The finer rules of single instructions.

use super::{errors, rows};
use ptx_isa_table::{Target, Version};
use ptx_testing::ptxas;
use ptx_tree_records::Module;

struct Case {
    /// `ok`, or the code of the one finding.
    verdict: String,
    version: Version,
    target: Target,
    module: String,
}

/// The rows of the tables, each in a module that any version can hold.
fn cases() -> impl Iterator<Item = Case> {
    ["arithmetic.tsv", "memory.tsv", "matrix.tsv"]
        .into_iter()
        .flat_map(rows)
        .map(|row| {
            let [verdict, version, target, instruction] = row.try_into().unwrap();
            let (version, target) = (version.parse().unwrap(), target.parse().unwrap());
            let since = |first: Version, text| if version >= first { text } else { "" };
            let address_size = since(Version::new(2, 3), ".address_size 64");
            let wide = since(Version::new(8, 3), ".reg .b128 %q<4>;");
            let handles = since(
                Version::new(1, 5),
                ".global .texref image; .global .surfref canvas;",
            );
            let module = format!(
                ".version {version}\n.target {target}\n{address_size}
            .const .b32 cvar; .shared .b32 svar; {handles}
            .entry kernel {{
            .reg .pred %p<4>; .reg .b8 %b<4>; .reg .b16 %h<4>; .reg .b32 %r<8>; .reg .b64 %rd<4>;
            .reg .u32 %u<4>; .reg .f32 %f<8>; .reg .f64 %fd<4>; {wide}
            {instruction}\n}}\n"
            );
            Case {
                verdict,
                version,
                target,
                module,
            }
        })
}

#[test]
fn each_rule_gives_its_finding() {
    for case in cases() {
        let codes: Vec<_> = errors(&case.module)
            .iter()
            .map(|it| it.code.name())
            .collect();
        let verdict = if codes.is_empty() {
            "ok".to_owned()
        } else {
            codes.join(" ")
        };
        assert_eq!(verdict, case.verdict, "{}", case.module);
    }
}

#[test]
#[ignore = "needs ptxas: set PTX_CUDA"]
fn ptxas_gives_the_same_verdicts() {
    for case in cases() {
        let refusal = ptxas::refusal(&case.module, case.version, case.target);
        assert_eq!(
            refusal.is_none(),
            case.verdict == "ok",
            "{}{refusal:?}",
            case.module
        );
    }
}

#[test]
fn accesses_know_their_width_and_addressing() {
    for (text, bits, is_generic) in [
        ("ld.global.nc.v4.f32 {a, b, c, d}, [p];", 128, false),
        ("ld.volatile.u8 a, [p];", 8, true),
        ("st.v4.b64 [p], {a, b, c, d};", 256, true),
        ("atom.shared.cas.b16 a, [p], b, c;", 16, false),
        ("red.add.noftz.v2.f16x2 [p], {a, b};", 64, true),
        ("multimem.ld_reduce.global.add.e4m3x4 a, [p];", 32, false),
        ("ldmatrix.sync.aligned.m8n8.x2.b16 {a, b}, [p];", 64, true),
        (
            "wmma.load.c.sync.aligned.row.m8n8k4.global.f64 {a, b}, [p];",
            128,
            false,
        ),
        (
            "tcgen05.st.sync.aligned.16x128b.x1.b32 [p], {a, b};",
            64,
            false,
        ),
        ("suld.b.1d.v2.b8.trap {a, b}, [s, x];", 16, false),
    ] {
        let module = Module::parse(text);
        let instruction = module.instructions().next().unwrap();
        assert_eq!(instruction.bits_moved(), Some(bits), "{text}");
        assert_eq!(instruction.is_generic(), is_generic, "{text}");
    }
}
