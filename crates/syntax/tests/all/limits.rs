use ptx_testing::texts::{self, seeded};
use ptx_tree_records::{Module, Parser};
use ptx_tree_syntax::{self as syntax, MAX_NESTING, SyntaxErrorKind};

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

#[test]
fn text_that_is_lexed_again_and_again_is_given_up() {
    // Each `/*` sends the lexer to the end of the text.
    for unit in ["/* ", "/* @ ", "/* ret;", "{ /* "] {
        let text = format!("ret;\n{}", unit.repeat(50_000));
        assert_eq!(
            kinds(&text).last(),
            Some(&SyntaxErrorKind::TooDamaged),
            "{unit}"
        );
        assert!(syntax::parse(&text).is_none(), "{unit}");
    }
}

#[test]
fn one_endless_error_is_given_up() {
    let errors = Module::parse("{ ? ".repeat(1 << 20)).errors().to_vec();
    let last = errors.last().unwrap();
    assert_eq!(last.kind, SyntaxErrorKind::TooDamaged);
    assert!(last.span.start < 1 << 19);
}

#[test]
fn the_densest_and_the_longest_sound_text_is_never_given_up() {
    let texts = [
        "{}".repeat(200_000),
        "a;".repeat(200_000),
        format!("a {}1;", "1,".repeat(200_000)),
        format!("a {};", "b".repeat(20_000_000)),
    ];
    for text in texts {
        assert!(!syntax::parse(&text).unwrap().root_node().has_error());
    }
}

#[test]
fn damaged_text_reads_the_same_whatever_came_before_and_on_any_number_of_threads() {
    let mut rng = seeded();
    let mut damaged = |count| {
        String::from_iter((0..count).map(|_| texts::damage(&texts::text(&mut rng), &mut rng)))
    };
    let mut used = Parser::new();
    used.set_parallel(true);
    let hopeless = String::from_iter((0..9000).map(|n| format!("op{n}.u32 a b c d e f g;\n")));
    for text in [
        damaged(3),
        damaged(30),
        damaged(300),
        hopeless + &damaged(5),
        damaged(30),
    ] {
        let read = |parser: &mut Parser| {
            let module = parser.parse(&text);
            let spans = Vec::from_iter(module.all_statements().map(|it| it.span()));
            (module.errors().to_vec(), spans)
        };
        assert!(read(&mut used) == read(&mut Parser::new()));
    }
}
