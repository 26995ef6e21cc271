//! A rewrite is refused, or adds no syntax error; and it is saved as the text that it gives.
#![no_main]

use ptx_fuzz::{choices, parse};
use ptx_tree::Source;
use ptx_tree::facts::Facts;
use ptx_tree::query::Query;
use ptx_tree::rewrite::{Replacement, Rewrite, unified_diff};
use std::sync::LazyLock;

ptx_fuzz::mutate_ptx!(damage_one_in: 64);

const CHANGES: [&str; 6] = [
    ".u32=.s32",
    "=.nc",
    ".global=",
    ".b32=.v2.b32",
    "=.ftz",
    ".rn=.rz",
];
const REPLACEMENTS: [(&str, &str); 6] = [
    ("(instruction) @i", "i=@i\n\tmembar.gl;"),
    ("(instruction guard: (_) @g)", "g="),
    ("(instruction operand: (_) @a . operand: (_) @b .)", "a=@b"),
    ("(integer) @n", "n=(@n+0)"),
    ("[(block) (label)] @b", "b={ @b }"),
    ("(comment) @c", "c=/* é */"),
];

static QUERIES: LazyLock<[(Query, Replacement); 6]> = LazyLock::new(|| {
    REPLACEMENTS.map(|(query, text)| {
        let query = Query::new(query).unwrap();
        let replacement = Replacement::parse(text, query.capture_names()).unwrap();
        (query, replacement)
    })
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (source, mut choices) = (Source::decode(bytes), choices(bytes));
    let module = parse(&*source.text);
    let mut rewrite = Rewrite::new(&module);
    if choices.bool() {
        let change = [choices.choice(CHANGES).unwrap().parse().unwrap()];
        for instruction in module.instructions() {
            rewrite.change_modifiers(instruction, &change);
        }
    } else {
        let (query, replacement) = choices.choice(&*QUERIES).unwrap();
        let matches = query
            .search(&module, &mut Facts::new(&module))
            .map(|it| it.to_vec());
        for found in matches.unwrap_or_default() {
            rewrite.replace(&found, replacement);
        }
    }
    if let Ok(rewritten) = rewrite.finish() {
        let saved = rewritten.bytes(&source);
        assert_eq!(Source::decode(&saved).text, rewritten.text());
        assert_eq!(unified_diff(bytes, &saved).is_empty(), bytes == saved);
        assert!(!module.errors().is_empty() || parse(rewritten.text()).errors().is_empty());
    }
});
