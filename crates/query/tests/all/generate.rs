//! Queries that try to tell the fast path from the plain one.

use fastrand::Rng;

pub fn query(rng: &mut Rng) -> String {
    element(
        rng,
        0,
        &[
            "instruction",
            "label",
            "comment",
            "function",
            "block",
            "statement",
            "_",
            "module",
            "loc_directive",
            "operand",
        ],
    )
}

fn element(rng: &mut Rng, depth: usize, kinds: &[&str]) -> String {
    let several = |rng: &mut Rng, kinds: &[&str], separator| {
        let parts: Vec<_> = (0..rng.usize(1..3))
            .map(|_| element(rng, depth + 1, kinds))
            .collect();
        parts.join(separator)
    };
    let kind = kinds[rng.usize(..kinds.len())];
    let inner: &[&str] = match kind {
        "instruction" => &[
            "opcode", "register", "guard", "type", "operand", "_", "comment",
        ],
        "function" => &["identifier", "block", "_", "statement", "parameter_list"],
        "block" | "module" | "_" => &["instruction", "label", "block", "comment", "_"],
        _ => &[],
    };
    let separator = if rng.bool() { " . " } else { " " };
    let body = match rng.usize(..8) {
        0 if depth < 2 => format!("[{}]", several(rng, kinds, " ")),
        1 if depth < 2 => format!("({})", several(rng, kinds, " . ")),
        2..6 if depth < 2 && !inner.is_empty() => {
            format!("({kind} {})", several(rng, inner, separator))
        }
        _ => format!("({kind})"),
    };
    let quantifier = ["?", "+", "*"].get(rng.usize(..14)).unwrap_or(&"");
    let capture = [" @a", " @b"].get(rng.usize(..3)).unwrap_or(&"");
    format!("{body}{quantifier}{capture}")
}
