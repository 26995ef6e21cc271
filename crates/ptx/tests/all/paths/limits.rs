use ptx_tree::Module;
use ptx_tree::syntax::{MAX_NESTING, SyntaxErrorKind};

fn kinds(text: &str) -> Vec<SyntaxErrorKind> {
    Module::parse(text)
        .errors()
        .iter()
        .map(|error| error.kind)
        .collect()
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let texts: [fn(usize) -> String; 3] = [
        |n| format!("{}ret;{}", "{".repeat(n), "}".repeat(n)),
        |n| format!("mov.u32 a, {}1{};", "(".repeat(n), ")".repeat(n)),
        |n| format!("mov.u32 a, 1{};", "+1".repeat(n)),
    ];
    for text in texts {
        assert_eq!(kinds(&text(MAX_NESTING - 5)), []);
        assert_eq!(kinds(&text(20 * MAX_NESTING)), [SyntaxErrorKind::TooDeep]);
    }
}

#[test]
fn damage_in_one_function_leaves_the_others_whole() {
    let function =
        |name, body| format!(".entry {name}()\n{{\n  mov.u32 %r1, 1;\n  {body}\n  ret;\n}}\n");
    for damage in [
        "add.u32 %r1, , 2;",
        "ld.v2.u32 {%r1, %r2, [a];",
        "mov.b64 %r1, %r2}, %rd1;",
        "mov.u32 %r1, [",
    ] {
        let text = function("a", "nop;") + &function("b", damage) + &function("c", "nop;");
        let module = Module::parse(&text);
        let (a, c) = (module.function("a").unwrap(), module.function("c").unwrap());
        assert_eq!(
            (a.instructions().count(), c.instructions().count()),
            (3, 3),
            "{damage}"
        );
        let between = a.span().end..c.span().start;
        assert!(!module.errors().is_empty());
        assert!(
            module
                .errors()
                .iter()
                .all(|error| between.contains(&error.span.start)),
            "{damage}"
        );
    }
}

#[test]
fn text_full_of_errors_is_given_up_but_sound_functions_are_kept() {
    let damaged = format!(
        ".entry a() {{\n{}}}\n",
        "add.u32 %r1, %r1, 1\n".repeat(40_000)
    );
    let text = damaged + ".entry b() { ret; }";
    assert_eq!(kinds(&text).last(), Some(&SyntaxErrorKind::TooDamaged));
    assert_eq!(
        Module::parse(&text)
            .function("b")
            .unwrap()
            .instructions()
            .count(),
        1
    );
}
