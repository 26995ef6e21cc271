use crate::{templates, written};
use ptx_isa_table::Type;
use ptx_tree_hosts::Language::{Python, Rust};
use ptx_tree_hosts::{Assembly, OperandClass};

#[test]
fn python_strings_are_joined_and_unescaped() {
    let source = r#"
TAIL = r" $1;"
def f(x):
    head = 'neg.\x73\u0033\62'
    return tl.inline_asm_elementwise(head + f" ${{0}}," + TAIL + "// $$\q", "=r,r", [x])
"#;
    assert_eq!(templates(source, Python), [r"neg.s32 $0, $1;// $\q"]);
    assert_eq!(written(source, Python, "s32"), r"\x73\u0033\62");
    assert_eq!(written(source, Python, "$0"), "${{0}}");
    assert_eq!(written(source, Python, "$1"), "$1");
}

#[test]
fn each_python_call_has_its_template_in_its_own_position() {
    for call in [
        "gl.inline_asm_elementwise(ASM, '=h,l', [x])",
        "plgpu.elementwise_inline_asm(ASM, args=[x], constraints='=h,l')",
        "llvm.inline_asm(T.i16(), [x], ASM, '=h,l', has_side_effects=False)",
        "ir.InlineAsm(signature, ASM, '=h,l')",
    ] {
        let source = call.replace("ASM", "'ld.u16 $0, [$1];'");
        let statements = Assembly::find(&source, Python).statements;
        let classes = statements[0].variants[0].operands.iter().map(|it| it.class);
        assert_eq!(
            Vec::from_iter(classes),
            [Type::B16, Type::B64].map(OperandClass::Register)
        );
    }
}

#[test]
fn a_python_name_with_two_values_is_unknown() {
    for rebinding in [
        "asm += 'exit;'",
        "asm = other",
        "for asm in all: pass",
        "asm, n = pair",
    ] {
        let source =
            format!("def f():\n asm = 'exit;'\n {rebinding}\n inline_asm_elementwise(asm, '')\n");
        let assembly = Assembly::find(&source, Python);
        assert_eq!(
            (assembly.statements.len(), assembly.unread.len()),
            (0, 1),
            "{rebinding}"
        );
    }
}

#[test]
fn rust_operands_are_numbered() {
    let source = r##"impl S { fn f() { asm!("{{ add.s32 {}, {b}, \
        {1}; }}", r#"// "{c}""#, out(reg32) a, in(reg32) g::<A, B>(), b = in(reg32) b, c = const 0x10) } }"##;
    assert_eq!(
        templates(source, Rust),
        ["{ add.s32 %0, %2, %1; }\n// \"%3\""]
    );
    assert_eq!(written(source, Rust, "%2"), "{b}");
    let assembly = Assembly::find(source, Rust);
    assert_eq!(assembly.functions[0].name, "f");
    assert_eq!(
        assembly.statements[0].variants[0].operands[3].class,
        OperandClass::Constant(Some(16))
    );
}

#[test]
fn a_call_in_damaged_text_is_read_or_counted() {
    for (language, source) in [
        (
            Python,
            "def f(:\n  tl.inline_asm_elementwise('membar.gl;', '',\n",
        ),
        (
            Python,
            "x = [[ tl.inline_asm_elementwise('membar.gl;', '')\ndef",
        ),
        (Rust, "fn f( { asm!(\"membar.gl;\", in(reg32) x"),
        (Rust, "struct { fn asm!(\"membar.gl;\", in(reg32) x) ]"),
    ] {
        let assembly = Assembly::find(source, language);
        assert_eq!(
            assembly.statements.len() + assembly.unread.len(),
            1,
            "{source}"
        );
    }
}
