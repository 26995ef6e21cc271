use super::{last, parsed};
use ptx_tree::{Declaration, Locator, Module};

/// For the last name of each instruction, the line that declares it; 0 for none.
fn declaring_lines(module: &Module<'_>) -> Vec<u32> {
    let line = |declaration: Declaration<'_>| {
        let offset = declaration.name().span().start;
        Locator::new(module.text()).position(offset).line
    };
    let names = module.instructions().map(|it| it.names().last().unwrap().0);
    names.map(|name| name.resolve().map_or(0, line)).collect()
}

#[test]
fn a_range_declares_its_members_only() {
    let module = parsed(
        ".reg .b32 %r<20>, %a1<4>;
         .reg .b32 %r20;
         x %r0; x %r19; x %r03; x %r20; x %r21; x %r; x %a12; x %r99999999999999999999999;",
    );
    assert_eq!(declaring_lines(&module), [1, 1, 1, 2, 0, 0, 0, 0]);
}

#[test]
fn an_inner_declaration_hides_an_outer_one_from_there_to_its_brace() {
    let module = parsed(
        ".global .u32 n, g;
         .entry k(.param .u32 n) { .reg .b32 %r<8>; x n; x g; { x %r1;
             .reg .f32 %r<2>, g; x %r1; x %r2; x g; }
             x %r1; x g; }
         .entry other() { x n; x %r1; }",
    );
    assert_eq!(declaring_lines(&module), [2, 1, 2, 3, 2, 3, 2, 1, 1, 0]);
}

#[test]
fn labels_may_follow_their_use_but_stay_in_their_block() {
    let module = parsed(
        ".entry k() { bra L; bra inner;
             { bra L; L: inner: }
             { bra L; }
             L: }",
    );
    assert_eq!(declaring_lines(&module), [4, 0, 2, 4]);
}

#[test]
fn a_function_resolves_to_its_definition_once_it_is_declared() {
    let module = parsed(
        ".entry early() { call f; }
         .func f();
         .entry k() { call f; }
         .func f() { call f; }",
    );
    assert_eq!(declaring_lines(&module), [0, 4, 4]);
    assert!(module.function("f").unwrap().body().is_some());
    assert_eq!(module.redeclarations().count(), 1);
}

#[test]
fn declarations_say_what_is_a_register_not_the_percent_sign() {
    let module =
        parsed(".reg .b32 plain, %tid; .local .b8 %frame[8]; x plain, %frame, %tid, %ntid, %r, s;");
    let kinds = Vec::from_iter(
        last(&module)
            .operands()
            .map(|operand| operand.kind().name()),
    );
    assert_eq!(
        kinds,
        [
            "register", "symbol", "register", "special", "register", "symbol"
        ]
    );
}
