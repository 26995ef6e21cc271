//! What findings say, and what each statement needs.

use super::errors;
use crate::fixed;
use ptx_tree_check::inline;
use ptx_tree_hosts::{Assembly, Language};
use ptx_tree_records::Parser;

fn in_function(statement: &str) -> String {
    format!("__device__ void f() {{ {statement} }}")
}

#[test]
fn a_wrong_constraint_is_named_with_those_that_would_do() {
    for (statement, constraint, help) in [
        (
            r#"asm("add.f32 %0, %0, %1;" : "+f"(x) : "d"(y));"#,
            r#""d""#,
            r#"`"r"` or `"f"`"#,
        ),
        (
            r#"asm("neg.s64 %0, 1;" : "=r"(x));"#,
            r#""=r""#,
            r#"`"=l"`"#,
        ),
        (
            r#"asm("cp.async.wait_group %0;" :: "r"(n));"#,
            r#""r""#,
            r#"`"n"`"#,
        ),
        (
            r#"asm("st.global.b8 [%0], 0;" :: "r"(p));"#,
            r#""r""#,
            r#"`"l"`"#,
        ),
        (
            r#"asm("st.b8 [%0+%1], 0;" :: "l"(p), "r"(n));"#,
            r#""r""#,
            r#"`"n"`"#,
        ),
        (
            r#"asm("st.v4.b32 [%0], {%1, %2, %2, %2};" :: "l"(p), "h"(a), "r"(b));"#,
            r#""h""#,
            r#"`"r"`, `"f"` or `"n"`"#,
        ),
    ] {
        let source = in_function(statement);
        let [finding] = &errors(&Assembly::find(&source, Language::Cpp), None)[..] else {
            panic!("{statement}");
        };
        assert!(
            finding
                .message
                .ends_with(&format!("has the constraint `{constraint}`")),
            "{finding:?}"
        );
        assert_eq!(
            &source[finding.related.as_ref().unwrap().span.range()],
            constraint
        );
        assert_eq!(finding.help, Some(format!("pass it as {help}")));
        assert_eq!(finding.function.as_deref(), Some("f"));
    }
}

#[test]
fn a_fix_is_offered_only_where_it_can_be_typed() {
    for (statement, corrected) in [
        (
            r#"asm("membar" ".gll;");"#,
            Some(r#"asm("membar" ".gl;");"#),
        ),
        (
            r#"asm("mov.u32 %0, %%laneidd;" : "=r"(x));"#,
            Some(r#"asm("mov.u32 %0, %%laneid;" : "=r"(x));"#),
        ),
        (r#"asm("membar.gl\n");"#, Some(r#"asm("membar.gl;\n");"#)),
        (r#"asm("membar.g" "ll;");"#, None),
        (
            "\n#define LEVEL \".gll\"\nasm(\"membar\" LEVEL \";\");",
            None,
        ),
    ] {
        let source = in_function(statement);
        let findings = errors(&Assembly::find(&source, Language::Cpp), None);
        assert_eq!(
            fixed(&findings[0], &source),
            corrected.map(in_function),
            "{statement}"
        );
    }
}

#[test]
fn float_constraints_give_bits_from_sm_100_on() {
    let count = |code: &str, target| {
        errors(&Assembly::find(&in_function(code), Language::Cpp), target).len()
    };
    let add = r#"asm("add.s32 %0, 1, 1;" : "=f"(x));"#;
    assert_eq!(
        [None, Some("sm_90"), Some("sm_100")].map(|target| count(add, target)),
        [1, 1, 0]
    );
    assert_eq!(
        count(
            &format!("\n#if __CUDA_ARCH__ >= 1000\n{add}\n#endif\n"),
            None
        ),
        0
    );
}

#[test]
fn each_sound_statement_has_its_own_requirements() {
    let source = in_function(
        r#"asm(".reg .b32 t;");
           asm("tanh.approx.f32 t, t;");
           asm("neg.s33 t, t;");
           asm("cp.async.ca.shared.global"
           #if PREFETCH
               ".L2::128B"
           #endif
               " [t], [%0], %1;" :: "l"(p), "n"(N));"#,
    );
    let (needs, errors) =
        inline::requirements(&Assembly::find(&source, Language::Cpp), &mut Parser::new());
    let answers = needs.iter().map(|it| {
        let needs = &it.requirements;
        format!("{} {}", needs.version, needs.requirement.describe_targets())
    });
    assert_eq!(
        Vec::from_iter(answers),
        [
            "1.0 any target",
            "7.0 sm_75 or later",
            "7.4 sm_80 or later",
            "7.0 sm_80 or later"
        ]
    );
    let cause = needs[1].requirements.version_cause.as_ref().unwrap();
    assert_eq!(&source[cause.span.range()], "tanh.approx.f32");
    assert_eq!(errors.len(), 1);
}

#[test]
fn repeats_of_a_mistake_are_judged_one_by_one() {
    let copy = |size: &str| format!("cp.async.ca.shared.global [%0], [%1], {size};");
    let unknown = copy("%2").repeat(5);
    for (template, count) in [(unknown.clone(), 0), (unknown + &copy("3"), 1)] {
        let source = in_function(&format!(r#"asm("{template}" :: "r"(s), "l"(p), "n"(N));"#));
        assert_eq!(
            errors(&Assembly::find(&source, Language::Cpp), None).len(),
            count
        );
    }
}
