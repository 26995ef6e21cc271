//! `ptxq.toml`

use crate::support::{codes, findings_with, kernel, read};
use ptx_tree_lint::{Config, Level, lint};
use ptx_tree_records::Module;

fn summary(text: &str, config: &Config) -> Vec<String> {
    let found = findings_with(text, config);
    found
        .iter()
        .map(|it| format!("{} {}", it.severity, it.code))
        .collect()
}

#[test]
fn version_1_of_the_format_keeps_its_meaning() {
    let file = read("test/lint/version-1.toml");
    for file in [file.replace('\n', "\r\n"), file] {
        let config = Config::parse(&file).unwrap();
        let wanted = [
            "error shuffles",
            "warning local-memory",
            "error narrow",
            "error narrow",
            "warning off-by-default",
        ];
        assert_eq!(summary(&read("examples/saxpy.ptx"), &config), wanted);
        let other = summary(&kernel("", "st.u32 [%rd1], 0;"), &config);
        assert_eq!(other, ["warning missing-launch-bounds"]);
        let blocks = ["saxpy_sum", "flat", "k"].map(|name| config.block_of(name));
        assert_eq!(blocks, ["32,8".parse().ok(), "128".parse().ok(), None]);
        assert_eq!(config.level("bank-conflict", Level::Warn), Level::Deny);
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let rule = |rest: &str| format!("[[rule]]\nid = 'a'\n{rest}");
    for (file, line, words) in [
        ("\nalow = []".to_owned(), 2, "unknown key `alow`"),
        (
            "deny = [\n'bank-conflicts']".to_owned(),
            2,
            "did you mean `bank-conflict`?",
        ),
        (
            "allow = ['all']\ndeny = ['all']".to_owned(),
            2,
            "two levels",
        ),
        ("new = 1\nversion = 2".to_owned(), 2, "reads version 1"),
        (
            "[[kernel]]\nname = 'k'\nblock = [64, 64]".to_owned(),
            3,
            "1",
        ),
        (rule(""), 2, "needs `find`"),
        (rule("find = 'ld.locl'"), 3, "did you mean `.local`?"),
        (
            rule("find = 'ld'\nwhere = 'widht<3'"),
            4,
            "did you mean `width`?",
        ),
        (
            rule("find = 'ld'\nexpect = '3..1'"),
            4,
            "the range is empty",
        ),
        (rule("find = 'ld'\nseverity = 'fatal'"), 4, "`error`"),
        (rule("find = 'ld'\nquery = '(label) @l'"), 4, "not both"),
        (
            rule("query = '''\n(label) @l\n(instrucion) @i'''"),
            5,
            "instrucion",
        ),
        (
            rule("find = 'ld'\n[[rule]]\nid = 'a'"),
            5,
            "an earlier rule",
        ),
        (rule("find = 'ld"), 3, "string"),
    ] {
        let error = Config::parse(&file).unwrap_err();
        assert!(
            error.position.line == line && error.message.contains(words),
            "{file}: {error}"
        );
    }
}

#[test]
fn the_nearer_and_more_exact_setting_wins() {
    let mut config = Config::parse("deny = ['warnings']\nwarn = ['generic-access']").unwrap();
    let levels = |config: &Config| {
        ["generic-access", "local-memory"].map(|it| config.level(it, Level::Warn))
    };
    assert_eq!(levels(&config), [Level::Warn, Level::Deny]);
    assert_eq!(config.level("narrow-access", Level::Allow), Level::Allow);
    config.set_level("all", Level::Allow).unwrap();
    config.set_level("generic-access", Level::Deny).unwrap();
    assert_eq!(levels(&config), [Level::Deny, Level::Allow]);
}

#[test]
fn a_count_is_expected_of_each_kernel() {
    let config = Config::parse("[[rule]]\nid = 'traps'\nfind = 'trap'\nexpect = '1..'").unwrap();
    let found = findings_with(
        ".func f() {} .entry a() { trap; trap; } .entry b() {}",
        &config,
    );
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.function.as_deref())),
        [Some("b")]
    );
}

#[test]
fn a_query_also_sees_what_is_in_no_function() {
    let config =
        Config::parse("[[rule]]\nid = 'state'\nquery = '(variable_declaration) @v'").unwrap();
    let found = findings_with(".global .u32 g; .entry k() { .reg .b32 r; }", &config);
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.function.as_deref())),
        [None, Some("k")]
    );
}

#[test]
fn a_rule_sees_facts_for_its_kernels_block() {
    let text = kernel(
        "",
        "mad.wide.u32 %rd2, %r1, 4, %rd1; st.global.u32 [%rd2], 0;",
    );
    let found = |block: &str| {
        let file = format!(
            "[[kernel]]\nname = 'k'\nblock = {block}\n[[rule]]\nid = 'wide'\nwhere = 'sectors>=4'"
        );
        codes(&findings_with(&text, &Config::parse(&file).unwrap()))
    };
    assert_eq!((found("32"), found("[8, 4]")), (vec!["wide"], vec![]));
}

#[test]
fn a_rule_that_cannot_match_is_named() {
    let file = "[[rule]]\nid = 'a'\nfind = 'ret'\nkernel = 'gone'\n[[rule]]\nid = 'b'\nwhere = 'source=k.cu'";
    let outcome = lint(
        &Module::parse(kernel("", "")),
        &Config::parse(file).unwrap(),
    );
    assert_eq!(outcome.idle_rules, ["a"]);
    assert!(
        outcome.skipped[0].reason.starts_with("the rule `b`"),
        "{outcome:?}"
    );
}

#[test]
fn the_manuals_rules_work() {
    let page = read("docs/rules.md");
    let (_, rest) = page.split_once("```toml").unwrap();
    let config = Config::parse(rest.split("```").next().unwrap()).unwrap();
    let body = "ld.global.f32 %f0, [%rd1]; mul.f32 %f1, %f0, %f0; mul.f32 %f2, %f0, %f0; add.f32 %f3, %f1, %f0;";
    let found = findings_with(
        &kernel("", body).replace(".entry k", ".entry matmul_4"),
        &config,
    );
    assert_eq!(codes(&found), ["tensor-cores", "unfused"]);
    assert!(
        Config::parse(
            &rest
                .split("```")
                .next()
                .unwrap()
                .replace("mul.f32", "mull.f32")
        )
        .is_err()
    );
}
