use crate::editor::Editor;
use serde_json::Value;

const BODY: &str = "\
.func _Z3addif(.param .b32 count, .param .align 8 .b8 pair[16]) { ret; }
.entry k()
{
  .reg .b32 %r<4>;
  CURSOR
  mov.u32 %r1, 0;
}
";

/// The likeliest signature with its current operand in `«»`, and that operand's meaning. `typed`
/// is the last edit, and `^` in it the cursor.
fn help(typed: &str) -> Option<(String, String)> {
    let [edited, settled] = [false, true].map(|settles| {
        let mut editor = Editor::open(&BODY.replace("CURSOR", "/*here*/"));
        editor.insert("/*here*/|", &typed.replace('^', ""));
        if settles {
            editor.diagnostics();
        }
        let before = format!("/*here*/{}", typed.split('^').next().unwrap());
        let offset = editor.text.find(&before).unwrap() + before.len();
        let lines = Vec::from_iter(editor.text[..offset].split('\n'));
        let position = serde_json::json!({"position": {"line": lines.len() - 1, "character": lines.last().unwrap().len()}});
        editor.ask("signatureHelp", "|", position).unwrap()
    });
    assert_eq!(edited, settled);
    let index = |value: &Value| value.as_u64().map(|index| index as usize);
    let signature = &edited["signatures"][index(&edited["activeSignature"])?];
    let operand = &signature["parameters"][index(&edited["activeParameter"]).unwrap()];
    let mut label = signature["label"].as_str().unwrap().to_owned();
    label.insert(index(&operand["label"][1]).unwrap(), '»');
    label.insert(index(&operand["label"][0]).unwrap(), '«');
    Some((label, operand["documentation"].as_str().unwrap().to_owned()))
}

#[test]
fn signature_help_marks_the_operand_at_the_cursor() {
    for (typed, wanted) in [
        ("add.u32 ^", "add.u32 «d», a, b"),
        ("top: @!%p1 add.u32 %r1, ^", "add.u32 d, «a», b"),
        (
            "add.u32 %r1, // one, two;\n /* , */ %r2,^",
            "add.u32 d, a, «b»",
        ),
        (
            "ld.global.u32 %r1\n  mad.lo.s32 %r1, %r^2, 3, 4;",
            "mad.lo.s32 d, «a», b, c",
        ),
        ("mov.b64 {%r1, ^", "mov.b64 «d», a"),
        ("setp.lt.s32 %p|%q, %r1, ^", "setp.lt.s32 p{|q}, a, «b»"),
        (
            "call _Z3^addif, (a, b);",
            "call {results}, «func», {arguments}",
        ),
        ("call (r^", "call «{results}», func, {arguments}"),
        (
            "call (r), %rd1, (a), ^",
            "call {results}, fptr, {arguments}, «targets»",
        ),
        (
            "call %rd1, pro^to;",
            "call {results}, fptr, {arguments}, «targets»",
        ),
        (
            "call.uni\n _Z3addif,\n (\n a,\n ^",
            "_Z3addif(.param .b32 count, «.param .align 8 .b8 pair[16]»)",
        ),
    ] {
        assert_eq!(
            help(typed).map(|found| found.0).as_deref(),
            Some(wanted),
            "{typed}"
        );
    }
    for typed in [
        "add.u^",
        "add.u32 %r1, 1, 2; ^",
        "// add.u32 ^",
        "/* add.u32 ^ */",
        ".reg .b32 ^",
        "ret ^",
        "add.u32 a, b, c, ^",
    ] {
        assert_eq!(help(typed), None, "{typed}");
    }
}

#[test]
fn signature_help_gives_the_meaning_of_an_operand_and_its_parts() {
    let meaning = help("mad.wide.s32 %rd1, %r1, %r2, ^").unwrap().1;
    assert!(
        meaning.starts_with("c: The value added to the product. Takes a .s64 "),
        "{meaning}"
    );
    let meaning = help("setp.lt.s32 ^").unwrap().1;
    assert_eq!(
        Vec::from_iter(meaning.lines().map(|line| &line[..2])),
        ["p:", "q:"]
    );
}

#[test]
fn completion_goes_on_in_the_later_lines_of_an_instruction() {
    let mut editor = Editor::open(&BODY.replace(
        "CURSOR",
        "call.uni\n  _Z\n  add.u32 %r1,\n  %r\n  /* a\n mo */",
    ));
    assert_eq!(editor.choices("uni\n  _Z|"), ["_Z3addif"]);
    assert_eq!(editor.choices(",\n  %r|")[..2], ["%r0", "%r1"]);
    assert_eq!(editor.choices(" mo| */"), [""; 0]);
}
