//! Machine code gives the PTX in its debug information, once, or is reported.

use object::BinaryFormat;
use ptx_tree_container::Container;

use super::build::*;
use super::{names, read, unread, whole};

fn machine(arch: u8, functions: &[&str], ptx: Option<&[u8]>) -> Vec<u8> {
    entry(CUBIN, arch.into(), PLAIN, &cubin(arch, functions, ptx))
}

#[test]
fn a_cubin_gives_its_debug_text() {
    let file = cubin(86, &["k", "$k$__cuda_sm20_div_u64"], Some(&module(80)));
    assert_eq!(read(&file), [whole("debug.1.sm_80", 80)]);
    assert!(unread(&file, &[]).is_empty());
}

#[test]
fn no_module_is_counted_twice() {
    let copy = |arch| machine(arch, &["k"], Some(&module(80)));
    assert_eq!(
        names(&fatbin(&[copy(80), copy(86), ptx(80, ZSTD)])),
        ["1.sm_80"]
    );
    assert_eq!(names(&fatbin(&[copy(80), copy(86)])), ["debug.1.sm_80"]);
    let newer = machine(90, &["k"], Some(&module(90)));
    assert_eq!(
        names(&fatbin(&[newer, ptx(80, ZSTD)])),
        ["1.sm_80", "debug.1.sm_90"]
    );
}

#[test]
fn machine_code_beside_ptx_is_reported_but_a_stub_is_not() {
    let ordinary = fatbin(&[machine(80, &["k"], None), ptx(80, ZSTD)]);
    let stub = fatbin(&[machine(80, &[], None)]);
    assert!(unread(&elf(&[stub, ordinary.clone()].concat()), &[]).is_empty());
    // A kernel of the same name may have been built with other flags.
    let closed = fatbin(&[80, 90].map(|arch| machine(arch, &["k", "$k$f"], None)));
    let file = elf(&[closed, ordinary].concat());
    assert_eq!(names(&file), ["1.sm_80"]);
    assert_eq!(
        unread(&file, &[]),
        ["machine code (sm_80, sm_90) without PTX: f and 1 more"]
    );
    let container = Container::open(&file, &[]).unwrap().unwrap();
    let may_hold = |wanted| container.unread[0].may_hold(|name| name == wanted);
    assert_eq!(["k", "f", "g"].map(may_hold), [true, true, false]);
}

#[test]
fn only_the_architectures_asked_for_count() {
    let file = [
        fatbin(&[machine(90, &["k"], None), ptx(80, ZSTD)]),
        fatbin(&[machine(75, &["old"], None)]),
    ]
    .concat();
    assert!(unread(&file, &["sm_80"]).is_empty());
    assert_eq!(
        unread(&file, &["sm_90"]),
        ["machine code (sm_90) without PTX: k"]
    );
    let container = Container::open(&file, &["sm_100".into()]).unwrap().unwrap();
    assert_eq!(
        container.require_ptx().unwrap_err().to_string(),
        "this binary holds no PTX for that architecture, only for sm_80"
    );
}

#[test]
fn linked_code_is_known_by_the_relocatable_ptx_that_defines_it() {
    let text = b".version 8.0\n.target sm_80\n.extern .func g();\n.func (.reg .b32 r) f() {}\n.entry k() {}";
    let relocatable = fatbin(&[entry(PTX, 80, ZSTD, text)]);
    let relocatable = object(BinaryFormat::Elf, "__nv_relfatbin", &relocatable);
    let library = |functions, ptx| {
        let linked = elf(&fatbin(&[machine(80, functions, ptx)]));
        archive(&[("link.o", &linked), ("k.o", &relocatable)])
    };
    let file = library(&["k", "f$1"], Some(text));
    assert_eq!(
        (names(&file), unread(&file, &[])),
        (vec!["k.o:1.sm_80".into()], vec![])
    );
    assert_eq!(
        unread(&library(&["k", "g"], None), &[]),
        ["link.o machine code (sm_80) without PTX: g"]
    );
}

#[test]
fn code_that_cannot_be_looked_into_may_hold_anything() {
    for (kind, said) in [
        (CUBIN, "machine code (sm_80)"),
        (8, "intermediate code for link-time optimisation (sm_80)"),
    ] {
        let file = fatbin(&[entry(kind, 80, PLAIN, b"opaque")]);
        assert_eq!(unread(&file, &[]), [said]);
        assert!(Container::open(&file, &[]).unwrap().unwrap().unread[0].may_hold(|_| false));
    }
}

#[test]
fn offload_binaries_give_their_images_for_nvidia() {
    for version in [1, 2] {
        let nvptx = |image: &[u8]| offload(version, "nvptx64-nvidia-cuda", image);
        let binaries = [
            nvptx(&module(80)),
            vec![0; 5],
            nvptx(&fatbin(&[ptx(90, ZSTD)])),
            nvptx(&cubin(80, &["closed"], None)),
            nvptx(b"BC\xC0\xDE"),
            offload(version, "amdgcn-amd-amdhsa", &elf(b"")),
        ];
        let file = object(BinaryFormat::Elf, ".llvm.offloading", &binaries.concat());
        assert_eq!(read(&file), [whole("1.sm_80", 80), whole("2.sm_90", 90)]);
        assert_eq!(
            unread(&file, &[]),
            [
                "intermediate code for link-time optimisation",
                "machine code (sm_80) without PTX: closed"
            ]
        );
    }
    let later = object(
        BinaryFormat::Elf,
        ".llvm.offloading",
        &offload(9, "nvptx64", b"x"),
    );
    assert_eq!(names(&later), ["damaged"]);
}
