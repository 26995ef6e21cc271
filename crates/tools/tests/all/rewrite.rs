//! Replacing captures and modifiers.

use ptx_tree_records::{Module, Source};
use ptx_tree_tools::facts::Facts;
use ptx_tree_tools::query::Query;
use ptx_tree_tools::rewrite::{ModifierChange, Replacement, Rewrite, unified_diff};

const START: &str = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() {\n\
                     .reg .f32 a, b; .reg .b64 p; .reg .pred q;\n";

fn replaced(bytes: &[u8], query: &str, replacements: &[&str]) -> Result<Vec<u8>, String> {
    let source = Source::decode(bytes);
    let (module, query) = (Module::parse(&*source.text), Query::new(query).unwrap());
    let mut rewrite = Rewrite::new(&module);
    for text in replacements {
        let replacement =
            Replacement::parse(text, query.capture_names()).map_err(|it| it.to_string())?;
        let matches = query
            .search(&module, &mut Facts::new(&module))
            .unwrap()
            .to_vec();
        matches
            .iter()
            .for_each(|found| rewrite.replace(found, &replacement));
    }
    Ok(rewrite
        .finish()
        .map_err(|it| it.to_string())?
        .bytes(&source))
}

fn body(text: &str) -> &str {
    text.strip_prefix(START).unwrap().strip_suffix('}').unwrap()
}

fn replaced_body(text: &str, query: &str, replacements: &[&str]) -> Result<String, String> {
    let bytes = replaced(format!("{START}{text}}}").as_bytes(), query, replacements)?;
    Ok(body(str::from_utf8(&bytes).unwrap()).into())
}

#[test]
fn a_text_may_quote_captures() {
    let query = r#"(instruction (guard)? @g (opcode) @op (#eq? @op "add")
                   operand: (_) operand: (_) @x . operand: (_) @x.y .) @i"#;
    for (replacements, wanted) in [
        (&["op=sub"][..], "sub.f32 a, a,  b; ret;"),
        (&["@x=@x.y", "x.y=@{x}"], "add.f32 a, b,  a; ret;"),
        (&["op=@op.ftz"], "add.ftz.f32 a, a,  b; ret;"),
        (
            &["i=@g@@q @i @!q exit;"],
            "@q add.f32 a, a,  b; @!q exit; ret;",
        ),
        (&["i="], " ret;"),
        (&["op=sub", "op=sub"], "sub.f32 a, a,  b; ret;"),
    ] {
        assert_eq!(
            replaced_body("add.f32 a, a,  b; ret;", query, replacements).unwrap(),
            wanted
        );
    }
}

#[test]
fn what_would_break_is_refused() {
    let query = "(instruction (opcode) @op) @i";
    for (text, replacements, wanted) in [
        (
            "ret;",
            &["op=exit", "i=trap;"][..],
            "overlaps the one at 6:1",
        ),
        ("ret;", &["op=exit", "op=trap"], "the same text differently"),
        ("ret;", &["op=exti"], "new error"),
        ("ret;", &["i=@i }"], "new error"),
        ("ret;", &["i=neg.f32 a, c;"], "new error"),
        ("neg.f32 a; neg.f32 a, b;", &["i=neg.f32 a;"], "new error"),
        ("ret;", &["opp=exit"], "no capture `@opp`, only `@op`, `@i`"),
        ("ret;", &["i=@q exit;"], "write `@@q`"),
        ("ret;", &["exit"], "CAPTURE=TEXT"),
    ] {
        let error = replaced_body(text, query, replacements).unwrap_err();
        assert!(error.contains(wanted), "{replacements:?}: {error}");
    }
}

#[test]
fn no_old_finding_hides_a_new_syntax_error() {
    let glued = replaced_body(".local .align 4.b8 x[4];", "(integer) @n", &["n=@n @n"]);
    assert!(glued.unwrap_err().contains("a new error"));
    let with = |text| {
        replaced_body(
            "ret;\0 exit;",
            r#"((opcode) @op (#eq? @op "ret"))"#,
            &[text],
        )
    };
    assert_eq!(with("op=trap").unwrap(), "trap;\0 exit;");
    assert!(with("op=ret ]").unwrap_err().contains("a new error"));
}

#[test]
fn an_error_that_was_there_stops_nothing() {
    let text = replaced_body(
        "neg.f32 a, b; neg.f32 a, c;",
        "(opcode) @op",
        &["op=\n\nabs"],
    );
    assert_eq!(text.unwrap(), "\n\nabs.f32 a, b; \n\nabs.f32 a, c;");
    // An undeclared name is reported at its first use, which this changes.
    let first = r#"((instruction (opcode) @op) @i (#eq? @op "neg"))"#;
    let text = replaced_body("neg.f32 a, c; abs.f32 a, c;", first, &["i="]);
    assert_eq!(text.unwrap(), " abs.f32 a, c;");
}

#[test]
fn a_fragment_is_judged_for_a_target_that_suits_it() {
    let replaced = |text| replaced(b"ld.global.f32 %f1, [%rd1];", "(instruction) @i", &[text]);
    assert!(
        replaced("i=ld.global.ftz.f32 %f1, [%rd1];")
            .unwrap_err()
            .contains("`.ftz`")
    );
    assert!(replaced("i=@i wgmma.fence.sync.aligned;").is_ok());
}

#[test]
fn the_file_stays_as_it_was_saved() {
    let query = "(instruction) @i";
    let latin = |statements: &[u8]| {
        let start = START.replace('\n', "\r\n");
        [
            b"\xEF\xBB\xBF// \xE9\xF0\x9F \xEF\xBF\xBD\r\n",
            start.as_bytes(),
            statements,
            b"} // \xFC\r\n\0",
        ]
        .concat()
    };
    assert_eq!(
        replaced(&latin(b"ret /* \xE4 */;"), query, &["i=@i\n@i"]).unwrap(),
        latin(b"ret /* \xE4 */;\r\nret /* \xE4 */;")
    );
    assert_eq!(
        replaced(&latin(b"ret /* \xE4 */;"), query, &["i="]).unwrap(),
        latin(b"")
    );
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let saved = |text| {
            Vec::from_iter(
                format!("\u{feff}{START}{text}}}")
                    .encode_utf16()
                    .flat_map(order),
            )
        };
        assert_eq!(
            replaced(&saved("ret;"), query, &["i=exit;"]).unwrap(),
            saved("exit;")
        );
    }
}

#[test]
fn modifiers_are_swapped_added_and_dropped() {
    for (text, changes, wanted) in [
        (
            "ld.global .ca.f32 a, [p];",
            &[".ca=.cg"][..],
            "ld.global .cg.f32 a, [p];",
        ),
        (
            "ld.global.v2.f32 {a, b}, [p];",
            &["=nc", "=.nc"],
            "ld.global.nc.v2.f32 {a, b}, [p];",
        ),
        (
            "ld.nc.global.f32 a, [p];",
            &["=.nc"],
            "ld.nc.global.f32 a, [p];",
        ),
        (
            "ld.volatile.global.f32 a, [p];",
            &[".volatile="],
            "ld.global.f32 a, [p];",
        ),
        (
            "ld.volatile.f32 a, [p];",
            &["volatile=relaxed.gpu"],
            "ld.relaxed.gpu.f32 a, [p];",
        ),
        (
            "ld.relaxed.gpu.f32 a, [p];",
            &[".gpu.relaxed=.volatile"],
            "ld.volatile.f32 a, [p];",
        ),
        (
            "ld.relaxed.sys.f32 a, [p];",
            &[".gpu.relaxed="],
            "ld.relaxed.sys.f32 a, [p];",
        ),
        (
            "ld.f32 a, [p];",
            &[".f32=.b32", "=.global"],
            "ld.global.b32 a, [p];",
        ),
        (
            "add.rz.f32 a, a, b; add.rn.f32 a, a, b;",
            &["rz=rn", "rn=rz"],
            "add.rn.f32 a, a, b; add.rz.f32 a, a, b;",
        ),
        ("@q ret;", &["=.uni"], "@q ret.uni;"),
    ] {
        let changes = Vec::from_iter(
            changes
                .iter()
                .map(|it| it.parse::<ModifierChange>().unwrap()),
        );
        let module = Module::parse(format!("{START}{text}}}"));
        let mut rewrite = Rewrite::new(&module);
        for instruction in module.instructions() {
            rewrite.change_modifiers(instruction, &changes);
        }
        assert_eq!(body(rewrite.finish().unwrap().text()), wanted);
    }
    for wrong in ["", "=", ".nc", ".a=.a", "..a=", "a=b c", "a=b=c"] {
        assert!(wrong.parse::<ModifierChange>().is_err(), "{wrong}");
    }
}

#[test]
fn a_patch_has_context_and_every_byte() {
    let old = b"1\n2\n3\n4\n5\xE9\r\n6\n7\n8\n9\n10\n11\n12\n13";
    let new = b"1\n2\n3\n4\nfive\n6\n7\n8\n9\n10\n11\n12\n13\n";
    let wanted = b"@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\xE9\r\n+five\n 6\n 7\n 8\n\
                   @@ -10,4 +10,4 @@\n 10\n 11\n 12\n-13\n\\ No newline at end of file\n+13\n";
    assert_eq!(unified_diff(old, new), wanted);
    assert_eq!(unified_diff(b"a\n", b""), b"@@ -1,1 +0,0 @@\n-a\n");
}
