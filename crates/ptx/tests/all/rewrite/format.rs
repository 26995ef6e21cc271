use ptx_testing::{outside, ptx_files, read};
use ptx_tree::{Module, Source, format, syntax};

/// Each statement kind of the grammar, in the canonical layout.
const CANONICAL: &str = include_str!("canonical.ptx");

#[track_caller]
fn formatted(text: &str) -> String {
    let once = format(&Module::parse(text)).unwrap();
    assert_eq!(
        format(&Module::parse(&once)).unwrap(),
        once,
        "not idempotent"
    );
    once
}

/// The tokens by stock tree-sitter, with runs of integers taken apart.
fn tokens(text: &str) -> Vec<String> {
    let (tree, mut tokens) = (syntax::parse(text).unwrap(), Vec::new());
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        let first = pending.len();
        pending.extend(node.children(&mut node.walk()));
        pending[first..].reverse();
        let token = &text[node.byte_range()];
        match node.kind() {
            _ if node.child_count() > 0 => {}
            "module" => {}
            "integer_run" => {
                let spaced = token.replace(',', " , ").replace('-', " - ");
                tokens.extend(spaced.split_whitespace().map(str::to_owned));
            }
            _ => tokens.push(token.to_owned()),
        }
    }
    tokens
}

#[track_caller]
fn assert_same_tokens(before: &str, after: &str) {
    let squeezed = |text| -> Vec<String> {
        let tokens = tokens(text).into_iter();
        tokens
            .map(|token| token.split_whitespace().collect())
            .collect()
    };
    assert!(squeezed(before) == squeezed(after), "{before}\n\n{after}");
}

/// The tokens of `text`, each followed by one of `spaces`.
fn respaced(text: &str, spaces: &[&str], seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let spaced = tokens(text).into_iter().map(|token| {
        let ends_line = token.starts_with("//") || token.starts_with(['#']) || token.contains("@@");
        token
            + if ends_line {
                "\n"
            } else {
                spaces[random.usize(..spaces.len())]
            }
    });
    spaced.collect()
}

#[test]
fn the_canonical_layout_stays() {
    assert_eq!(formatted(CANONICAL), CANONICAL);
}

#[test]
fn spacing_does_not_show_in_the_result() {
    let bare = Vec::from_iter(
        CANONICAL
            .lines()
            .filter(|line| !line.is_empty() && !line.contains("//")),
    );
    let bare = bare.join("\n");
    for seed in 0..20 {
        let text = respaced(&bare, &[" ", "\t ", "\n", " \r\n", "\x0c"], seed);
        assert_eq!(formatted(&text), formatted(&bare));
    }
}

#[test]
fn comments_and_markers_survive_between_any_two_tokens() {
    let spaces = [
        " ",
        " ",
        "\n\n",
        " /* a */",
        " /* b\r\n */ ",
        " // c \n",
        "\n// d\n",
        "\n# 1 \"f\"\n",
    ];
    for seed in 0..40 {
        let text = respaced(CANONICAL, &spaces, seed);
        assert_same_tokens(&text, &formatted(&text));
    }
}

#[test]
fn tokens_that_spacing_could_join_or_split() {
    for (text, expected) in [
        ("mul\n.lo .s32 a,b,7 %\n2;", "mul.lo.s32 a, b, 7 % 2;"),
        (".global.align 8 .b8 a[1];", ".global .align 8 .b8 a[1];"),
        (".reg.b32%r<2>;", ".reg .b32 %r<2>;"),
        ("tcgen05.wait ::ld .sync;", "tcgen05.wait::ld.sync;"),
        ("mov.u32 a,8/ /**/2;", "mov.u32 a, 8 / /**/ 2;"),
        (".version 8.0.target sm_80", ".version 8.0\n.target sm_80"),
        (".b84,255", ".b8 4, 255"),
        ("ret; # 1 \"f\"\r\nexit;\0", "ret;\n# 1 \"f\"\nexit;"),
        ("L%=: bra L%=;\\n\\t", "L%=:\nbra L%=;\\n\\t"),
        (".file 1 \"a \r\n b\"", ".file 1 \"a \r\n b\""),
    ] {
        assert_eq!(formatted(text), format!("{expected}\n"));
    }
    assert_eq!(formatted(" \n"), "");
}

#[test]
fn damaged_text_is_refused() {
    let module = Module::parse("ret;\nadd.s32 a, , b;\n");
    assert_eq!(format(&module), Err(module.errors()[0]));
}

#[test]
fn malformed_bytes_come_back() {
    let bytes = b"ret ; // \xE9 \xEF\xBF\xBD \xF0\x9F\n/* \xFF\xFE */";
    let source = Source::decode(bytes);
    let text = formatted(&source.text);
    assert_eq!(
        source.with_saved_bytes(text),
        b"ret; // \xE9 \xEF\xBF\xBD \xF0\x9F\n/* \xFF\xFE */\n"
    );
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn every_file_that_parses_keeps_its_tokens() {
    let folders = ["conformance", "corpus/generated", "corpus/public"];
    let paths = folders
        .map(|folder| ptx_files(outside("PTX_SHARED").join(folder)))
        .concat();
    let texts = paths
        .iter()
        .map(read)
        .filter(|text| Module::parse(text).errors().is_empty());
    let checked = texts.map(|text| assert_same_tokens(&text, &formatted(&text)));
    assert!(checked.count() > paths.len() / 2);
}
