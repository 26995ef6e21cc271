//! Synthetic inputs, the same on every run.

use std::io::Write;

use fastrand::Rng;

pub const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// `R`, `F`, `D` and `P` stand for registers of four types, and `N` for a number.
const INSTRUCTIONS: [&str; 14] = [
    "add.s32 R, R, R;",
    "mad.lo.s32 R, R, R, R;",
    "shl.b32 R, R, N;",
    "xor.b32 R, R, R;",
    "mul.wide.s32 D, R, N;",
    "add.s64 D, D, D;",
    "ld.global.f32 F, [D+N];",
    "ld.global.nc.v2.u32 {R, R}, [D];",
    "st.global.f32 [D+N], F;",
    "fma.rn.f32 F, F, F, F;",
    "cvt.rn.f32.s32 F, R;",
    "setp.lt.s32 P, R, R;",
    "selp.f32 F, F, F, P;",
    "@P mul.f32 F, F, F;",
];
const REGISTERS: [(char, &str, &str); 4] = [
    ('R', "b32", "%r"),
    ('F', "f32", "%f"),
    ('D', "b64", "%rd"),
    ('P', "pred", "%p"),
];
const BLOCK_LENGTH: usize = 20;

#[derive(Clone, Copy)]
pub enum Names {
    /// As compilers write them: `%r12`.
    Numbered,
    /// Random letters, so that lines differ in more than their digits.
    Lettered,
}

/// A valid module of kernels made of random instructions.
pub fn module(seed: u64, kernels: usize, instructions: usize, names: Names) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = HEADER.to_owned();
    for _ in 0..kernels {
        text += &format!("\n.visible .entry k{}()\n{{\n", letters(&mut random));
        let registers = declare(&mut text, &mut random, instructions / 8 + 1, names);
        for index in 0..instructions {
            for piece in
                INSTRUCTIONS[random.usize(..INSTRUCTIONS.len())].split_inclusive(char::is_uppercase)
            {
                let literal = piece.trim_end_matches(char::is_uppercase);
                text += literal;
                if let Some(kind) = REGISTERS.iter().position(|kind| piece.ends_with(kind.0)) {
                    text += &registers[kind][random.usize(..registers[kind].len())];
                } else if piece.ends_with('N') {
                    text += &(4 * random.u8(..8)).to_string();
                }
            }
            text += "\n\t";
            if index % BLOCK_LENGTH == BLOCK_LENGTH - 1 {
                let label = match names {
                    Names::Numbered => format!("$L__BB0_{index}"),
                    Names::Lettered => format!("${}", letters(&mut random)),
                };
                text += &format!("@{} bra {label};\n{label}:\n\t", registers[3][0]);
            }
        }
        text += "ret;\n}\n";
    }
    text
}

fn declare(text: &mut String, random: &mut Rng, count: usize, names: Names) -> [Vec<String>; 4] {
    *text += "\t";
    REGISTERS.map(|(_, kind, prefix)| {
        let (declared, registers): (_, Vec<_>) = match names {
            Names::Numbered => (
                format!("{prefix}<{count}>"),
                (0..count).map(|n| format!("{prefix}{n}")).collect(),
            ),
            Names::Lettered => {
                let all: Vec<_> = (0..count)
                    .map(|_| format!("%{}", letters(random)))
                    .collect();
                (all.join(", "), all)
            }
        };
        *text += &format!(".reg .{kind} {declared};\n\t");
        registers
    })
}

fn letters(random: &mut Rng) -> String {
    (0..8).map(|_| random.lowercase()).collect()
}

/// `cub.ptx` with its namespace renamed, so that copies hold distinct functions.
pub fn renamed_cub(cub: &str, copy: u8) -> String {
    let [first, second] = [copy / 26, copy % 26].map(|letter| char::from(b'a' + letter));
    cub.replace("3cub", &format!("3k{first}{second}"))
}

/// One module that holds the functions of `cub.ptx` this many times.
pub fn multiplied_cub(cub: &str, copies: u8) -> String {
    let header_end = cub
        .find(".address_size 64")
        .map_or(0, |at| at + ".address_size 64".len());
    let (header, body) = cub.split_at(header_end);
    (0..copies).fold(header.into(), |text: String, copy| {
        text + &renamed_cub(body, copy)
    })
}

/// `text` with every hundredth `add.s32` a `sub.s32`.
pub fn edited(text: &str) -> String {
    let mut edited = text.to_owned();
    for (at, _) in text.match_indices("add.s32").step_by(100) {
        edited.replace_range(at..at + "sub".len(), "sub");
    }
    edited
}

/// What a [`tiled`] kernel does with each tile that it has loaded.
#[derive(Clone, Copy)]
pub enum Tiles {
    /// It selects what to store.
    Selected,
    /// It branches around the store.
    Skipped,
    /// The same, and the value stays live until the kernel ends.
    Kept,
}

/// A valid module of kernels that pass tiles through swizzled shared memory.
pub fn tiled(kernels: usize, tiles: usize, kind: Tiles) -> String {
    let mut body = format!(
        "(.param .u64 p, .param .u32 n) .reqntid 256\n{{\n\
         .reg .pred %p<{tiles}>;\n.reg .b32 %r<{}>;\n.reg .b32 t, n0, s;\n.reg .b64 g;\n\
         .shared .align 16 .b8 tile[1024];\n\
         ld.param.u64 g, [p];\nld.param.u32 n0, [n];\nmov.u32 t, %tid.x;\nmov.u32 s, tile;\n\
         mad.wide.u32 g, t, 4, g;\n",
        4 * tiles
    );
    let mut ending = String::new();
    for tile in 0..tiles {
        let [index, address, loaded, value] = [0, 1, 2, 3].map(|it| format!("%r{}", 4 * tile + it));
        let choice = match kind {
            Tiles::Selected => format!("selp.b32 {value}, {value}, 0, %p{tile};"),
            Tiles::Skipped | Tiles::Kept => format!("@%p{tile} bra L{tile};"),
        };
        body += &format!(
            "xor.b32 {index}, t, {};\nmad.lo.u32 {address}, {index}, 4, s;\n\
             ld.global.b32 {loaded}, [g+{offset}];\nst.shared.b32 [{address}], {loaded};\n\
             bar.sync 0;\nld.shared.b32 {value}, [tile];\nadd.s32 {value}, {value}, {loaded};\n\
             setp.ge.u32 %p{tile}, {index}, n0;\n{choice}\nst.global.b32 [g+{offset}], {value};\n\
             L{tile}:\nbar.sync 0;\n",
            tile % 256,
            offset = 1024 * tile,
        );
        if let Tiles::Kept = kind {
            ending += &format!("add.s32 t, t, {value};\n");
        }
    }
    body += &(ending + "st.global.b32 [g], t;\nret;\n}\n");
    (0..kernels).fold(HEADER.to_owned(), |text, kernel| {
        text + &format!(".entry k{kernel}{body}")
    })
}

/// CUDA source of functions that each hold one statement of inline assembly.
pub fn cuda_source(functions: usize) -> String {
    let function = |number| {
        format!(
            "__device__ int load{number}(const int* p) {{\n  int value;\n  \
             asm volatile(\"ld.global.cg.s32 %0, [%1+{}];\" : \"=r\"(value) : \"l\"(p));\n  \
             return value;\n}}\n\n",
            4 * number
        )
    };
    (0..functions).map(function).collect()
}

/// A compressed zip file, as a wheel is, of small modules.
pub fn archive(modules: usize) -> anyhow::Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for seed in 0..modules {
        archive.start_file(
            format!("{seed}.ptx"),
            zip::write::SimpleFileOptions::default(),
        )?;
        archive.write_all(module(seed as u64, 1, 400, Names::Numbered).as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// The offset of the first `add.s32` past the middle of `text`: a place to edit or damage.
pub fn middle_instruction(text: &str) -> anyhow::Result<usize> {
    let found = text
        .match_indices("add.s32")
        .find(|(at, _)| *at >= text.len() / 2);
    found
        .map(|(at, _)| at)
        .ok_or_else(|| anyhow::anyhow!("the input has too few `add.s32`"))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn generated_modules_parse() {
        let mut parser = tree_sitter::Parser::new();
        parser
            .set_language(&tree_sitter_ptx::LANGUAGE.into())
            .unwrap();
        for names in [Names::Numbered, Names::Lettered] {
            let tree = parser.parse(module(1, 3, 200, names), None).unwrap();
            assert!(!tree.root_node().has_error());
        }
    }

    #[test]
    fn lettered_text_repeats_next_to_nothing() {
        let text = module(1, 20, 400, Names::Lettered).replace(char::is_numeric, "0");
        let distinct = text.lines().collect::<HashSet<_>>().len();
        assert!(distinct * 100 > text.lines().count() * 98);
    }
}
