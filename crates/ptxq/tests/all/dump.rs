use crate::support::ptxq_on;

#[test]
fn damaged_text_gives_the_records_that_survive() {
    let outcome = ptxq_on(&["dump", "--json"], "ret;\n??\nexit;");
    let [module] = &outcome.json_lines()[..] else {
        panic!("{outcome:?}");
    };
    let statements = module["statements"].as_array().unwrap();
    let kinds = Vec::from_iter(statements.iter().map(|statement| &statement["kind"]));
    assert_eq!(kinds, ["instruction", "unparsed", "instruction"]);
    assert_eq!((outcome.status, &module["path"]), (2, &"<stdin>".into()));
    assert_eq!(module["errors"][0]["span"]["start"], 5);
}

#[test]
fn each_record_is_one_line_of_plain_text() {
    let outcome = ptxq_on(&["dump"], ".file 1 \"\x1b[2J\nb\" /* \x07\n */");
    let expected = "file 1:1 .file 1 \"\\u{1b}[2J\\nb\"\ncomment 2:4 /* \\u{7} …\n";
    assert_eq!(outcome.stdout, expected);
}

#[test]
fn nesting_at_the_limit_is_shown_in_proportion() {
    let text = format!("{}ret;{}", "{".repeat(990), "}".repeat(990));
    for arguments in [&["dump"][..], &["dump", "--json"], &["dump", "--cst"]] {
        let outcome = ptxq_on(arguments, &text);
        assert_eq!(outcome.status, 0);
        assert!(outcome.stdout.contains("ret") && outcome.stdout.len() < 200 * text.len());
    }
}

#[test]
fn dump_and_find_give_one_source_for_an_instruction() {
    let mut text = String::from(".file 1 \"/src\" \"k.cu\"\n.entry k() {\n.loc 1 0 1\n");
    for line in 1..100 {
        text += &format!(
            ".loc 1 {line} 1, function_name f, inlined_at 1 {} 1\n",
            line - 1
        );
    }
    text += "ret;\n}";
    let found = ptxq_on(&["find", "ret", "--json"], &text).json_lines();
    let dumped = ptxq_on(&["dump", "--json"], &text).json_lines();
    let source = &found[0]["source"];
    assert_eq!(source["file"], "/src/k.cu");
    assert_eq!(source["inlined_at"].as_array().unwrap().len(), 99);
    assert_eq!(*source, dumped[0]["statements"][1]["body"][100]["source"]);
}

#[test]
fn copies_of_one_shape_have_their_own_widths() {
    let text = "cp.async.ca.shared.global [a], [b], 4; cp.async.ca.shared.global [a], [b], 8;";
    let tree = ptxq_on(&["dump"], text).stdout;
    assert!(
        tree.contains("width=32") && tree.contains("width=64"),
        "{tree}"
    );
}
