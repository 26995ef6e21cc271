//! Device code among a program's data, and in C arrays.

use object::BinaryFormat;
use ptx_tree_container::{self as container, Error};

use super::build::*;
use super::{read, unread, utf16, whole};

fn program(data: &[&[u8]]) -> Vec<u8> {
    object(BinaryFormat::Elf, ".rodata", &data.concat())
}

fn texts(file: &[u8]) -> Vec<String> {
    let texts = read(file).into_iter().map(|(_, text)| text.unwrap());
    texts.map(|text| String::from_utf8(text).unwrap()).collect()
}

const BANNERED: &str = "//\n// Generated\n//\n\n.version 8.0\n.target sm_80\n.entry k()\n{\n// }\n.pragma \"}\";\n}\n\
                        .global .b8 t[2] = {1, 2};\n.file 1 \"k.cu\"\n";

#[test]
fn a_string_is_found_whole_whatever_lies_around_it() {
    let text = BANNERED.as_bytes();
    let neighbours: [[&[u8]; 2]; 4] = [
        [b"usage\0", b"\0next"],
        [b"\x01", b"\x02"],
        [b"src/main.rs", b"called `unwrap()` on { a; }"],
        [b"a\nb", b".cargo/registry"],
    ];
    for [before, after] in neighbours {
        assert_eq!(texts(&program(&[before, text, after])), [BANNERED]);
        assert_eq!(texts(&program(&[before, text, text, after])), [BANNERED; 2]);
    }
}

#[test]
fn a_damaged_string_keeps_all_its_functions() {
    let text = format!("{BANNERED}#if 1\n.entry l() {{ ret; }}\n");
    assert_eq!(texts(&program(&[text.as_bytes(), b"\0"])), [text]);
}

#[test]
fn pieces_of_a_program_that_writes_or_reads_ptx_are_no_modules() {
    let file = program(&[
        b".version %s\n.target %s\n.entry %s { ret; }\0",
        b".version 8.0\n.target sm_80\n\0.gnu.version\0",
        &fatbin(&[])[..4],
        &[7; 100],
        &offload(1, "", b"")[..4],
        &elf(b""),
    ]);
    assert_eq!((read(&file), unread(&file, &[])), (vec![], vec![]));
}

#[test]
fn fatbins_and_cubins_among_data_are_found_once() {
    let debug = cubin(90, &["k"], Some(&module(90)));
    let data = program(&[b"odd", &fatbin(&[ptx(80, PLAIN)]), &debug]);
    let file = archive(&[("a.o", &data), ("b.o", &elf(&fatbin(&[ptx(75, PLAIN)])))]);
    let expected = [whole("a.o:embedded.1.sm_80", 80), whole("b.o:1.sm_75", 75)];
    assert_eq!(read(&file)[..2], expected);
    assert_eq!(
        read(&program(&[b"odd", &debug])),
        [whole("debug.1.sm_90", 90)]
    );
    let closed = program(&[&cubin(90, &["k", "other"], None), &module(80)]);
    assert_eq!(
        unread(&closed, &[]),
        ["machine code (sm_90) without PTX: other"]
    );
}

fn array(bytes: &[u8], width: usize, spell: fn(u64) -> String) -> String {
    let number = |chunk: &[u8]| {
        chunk
            .iter()
            .rfold(0, |sum, &byte| sum << 8 | u64::from(byte))
    };
    Vec::from_iter(bytes.chunks(width).map(number).map(spell)).join(",")
}

#[test]
fn a_c_array_is_read_however_it_is_spelled() {
    let code = fatbin(&[ptx(80, ZSTD)]);
    let quads = array(&code, 8, |it| format!("{it:#x}")).replace(',', "\\n\"\n\".quad ");
    let c =
        |numbers| format!("#include <a.h>\nint t[] = {{1, 2}};\nT image[] = {{\n{numbers}}};\n");
    for source in [
        c(array(&code, 1, |it| format!(" {it:#04x}"))),
        c(array(&code, 1, |it| format!("{} /* {{ */\r\n", it as i8))),
        c(array(&code, 4, |it| format!("{it}u"))),
        c(array(&code, 8, |it| format!("{it:#018X}ULL"))),
        array(&code, 1, |it| format!("{it:#04x}")),
        format!("asm(\n\"fatbinData:\\n\"\n\".quad {quads}\\n\"\n\".text\\n\");"),
    ] {
        assert_eq!(read(source.as_bytes()), [whole("1.sm_80", 80)], "{source}");
    }
    let two = [code, module(90)].map(|bytes| c(array(&bytes, 1, |it| it.to_string())));
    assert_eq!(
        read(two.concat().as_bytes()),
        [whole("array1:1.sm_80", 80), whole("array2", 90)]
    );
}

#[test]
fn a_table_in_ptx_is_not_a_c_array() {
    let table = array(&module(80), 1, |it| it.to_string());
    for start in ["", "#define N 1\n"] {
        let text = format!("{start}.version 8.0\n.target sm_80\n.global .b8 t[] = {{{table}}};");
        assert!(container::members(text.as_bytes()).unwrap().is_none());
    }
}

#[test]
fn another_binary_format_is_named() {
    let bare_utf16 = utf16(".version 8.0\n");
    for (bytes, format) in [
        (&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0"[..], "PNG data"),
        (
            &[b"\xFD7zXZ\0\0\x04\x01\x02", &module(80)[..]].concat(),
            "XZ data",
        ),
        (b"BC\xC0\xDE\x35\x14\0\0", "LLVM bitcode"),
        (&bare_utf16[2..], "UTF-16 without a byte order mark"),
        (&[0; 9000], "binary data"),
    ] {
        assert_eq!(
            container::members(bytes).unwrap_err(),
            Error::OtherFormat(format.into())
        );
    }
}

#[test]
fn headers_that_would_have_the_data_read_again_and_again_are_damage() {
    let whole = cubin(90, &["k"], Some(&module(90)));
    let errors = |data: Vec<u8>| {
        let results = read(&program(&[&data])).into_iter();
        Vec::from_iter(results.filter_map(|(_, text)| text.err()))
    };
    assert!(errors(whole.repeat(200)).is_empty());
    assert!(matches!(
        errors(whole[..64].repeat(2000))[..],
        [Error::DamagedHost(_)]
    ));
}
