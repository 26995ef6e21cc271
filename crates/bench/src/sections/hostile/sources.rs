//! Huge, unbalanced and self-multiplying sources with inline assembly.

use super::Input;

const MANY: usize = 20_000;

const CUDA: &str = "asm(\"mov.u32 %0, 1;\" : \"=r\"(x));\n";
const PYTHON: &str = "inline_asm_elementwise(text, '=r,r', ";
const RUST: &str = "asm!(\"mov.u32 {}, 1;\", out(reg32) x);\n";

fn function(body: &str) -> String {
    format!("__device__ void f(int x) {{\n{body}}}\n")
}

pub fn inputs() -> Vec<Input> {
    let doubling = String::from_iter((0..11).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)));
    let doubling = format!("#define M0 \"mov.u32 %0, 1;\"\n{doubling}");
    let branches = "#if 1\n\"mov.u32 %0, 1;\"\n#endif\n".repeat(MANY);
    let python_text = |copies| format!("text = '{}'\n", "mov.u32 $0, $1;".repeat(copies));
    let sources = [
        ("A sound source", "cu", function(CUDA)),
        (
            "CUDA: 20,000 unclosed blocks",
            "cu",
            function(&format!("{{ {CUDA}").repeat(MANY)),
        ),
        (
            "CUDA: 20,000 unclosed `asm`",
            "cu",
            function(&"asm((\"mov.u32 %0, 1;\" {\n".repeat(MANY)),
        ),
        (
            "CUDA: 20,000 faulty `asm`",
            "cu",
            function(&CUDA.replace(',', "").repeat(MANY)),
        ),
        (
            "CUDA: 20,000 `#if` in one `asm`",
            "cu",
            function(&format!("asm(\n{branches}: \"=r\"(x));\n")),
        ),
        (
            "CUDA: macros that expand to 500 MB",
            "cu",
            doubling + &function(&"asm(M11 : \"=r\"(x));\n".repeat(MANY)),
        ),
        (
            "Python: 20,000 nested calls",
            "py",
            python_text(1) + &PYTHON.repeat(MANY) + "x" + &")".repeat(MANY),
        ),
        (
            "Python: names that expand to 1.5 GB",
            "py",
            python_text(5000) + &format!("{PYTHON}x)\n").repeat(MANY),
        ),
        (
            "Rust: 20,000 nested blocks",
            "rs",
            format!(
                "fn f() {}{}",
                format!("{{ {RUST}").repeat(MANY),
                "}".repeat(MANY)
            ),
        ),
        (
            "Rust: 20,000 unclosed `asm!`",
            "rs",
            format!("fn f() {{ {}", RUST.replace(");", "").repeat(MANY)),
        ),
    ];
    Vec::from(sources.map(|(name, extension, text)| (name, extension, text.into())))
}
