//! Huge and deeply nested `ptxq.toml` files.

use super::Input;

/// One of each kind.
pub const SOUND: &str = r#"
[[rule]]
id = "conflicts"
find = "ld|st"
where = "bank_ways>1 or loop and divergent"

[[rule]]
id = "guarded"
query = '((instruction guard: (_)) @i (#where? @i "live>8"))'
"#;

pub fn inputs() -> Vec<Input> {
    let nested =
        |open: &str, inner, close: &str| open.repeat(100_000) + inner + &close.repeat(100_000);
    let rule = |key: &str, value: String| format!("[[rule]]\nid = 'r'\n{key} = '{value}'\n");
    let many = (0..10_000).map(|n| {
        format!("[[rule]]\nid = 'r{n}'\nfind = 'st'\n[[kernel]]\nname = 'k*'\ndeny = ['r{n}']\n")
    });
    let files = [
        ("Sound rules", SOUND.to_owned()),
        ("10,000 rules and kernels' levels", many.collect()),
        (
            "TOML 100,000 deep",
            format!("deny = {}", nested("[", "", "]")),
        ),
        (
            "A condition 100,000 deep",
            rule("where", nested("not (", "loop", ")")),
        ),
        (
            "A pattern 100,000 deep",
            rule("find", nested("(ld|", "st", ")")),
        ),
        (
            "A query 100,000 deep",
            rule("query", nested("(block ", "(label) @l", ")")),
        ),
    ];
    Vec::from(files.map(|(name, text)| (name, "toml", text.into())))
}
