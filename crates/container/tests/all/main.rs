//! PTX inside binaries and listings.

mod archives;
mod build;
mod cuobjdump;
mod damage;
mod embedded;
mod machine_code;

use build::*;
use object::BinaryFormat;
use ptx_tree_container::{self as container, Container, Error};

/// Each member's name and text.
fn read(bytes: &[u8]) -> Vec<(String, Result<Vec<u8>, Error>)> {
    let members = container::members(bytes).unwrap().expect("a container");
    members
        .iter()
        .map(|member| (member.name().into(), member.contents().map(Into::into)))
        .collect()
}

/// What is said of the code that has no PTX.
fn unread(bytes: &[u8], archs: &[&str]) -> Vec<String> {
    let archs = Vec::from_iter(archs.iter().map(|&arch| arch.to_owned()));
    let container = Container::open(bytes, &archs).unwrap().unwrap();
    let said = |it: &container::Unread| format!("{} {it}", it.file).trim().to_owned();
    container.unread.iter().map(said).collect()
}

fn names(bytes: &[u8]) -> Vec<String> {
    read(bytes).into_iter().map(|(name, _)| name).collect()
}

fn whole(name: &str, arch: u32) -> (String, Result<Vec<u8>, Error>) {
    (name.into(), Ok(module(arch)))
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn text_is_no_container() {
    let texts = [
        "",
        "\n\n.version 8.0\n.target sm_80\n",
        "// Fatbin ptx code:\n.version 8.0\n",
        "member: ret;\n",
        "MZ: bra MZ; // a label spelt as the magic number of a Windows program, with text to spare",
    ];
    for text in texts {
        for bytes in [text.into(), format!("\u{feff}{text}\0").into(), utf16(text)] {
            assert!(container::members(&bytes).unwrap().is_none(), "{text:?}");
        }
    }
}

#[test]
fn a_fatbin_gives_its_ptx_however_compressed() {
    let cubin = entry(CUBIN, 75, PLAIN, b"\x7fELF");
    let file = fatbin(&[ptx(75, PLAIN), cubin, ptx(80, LZ4), ptx(86, ZSTD)]);
    assert_eq!(
        read(&file),
        [
            whole("1.sm_75", 75),
            whole("2.sm_80", 80),
            whole("3.sm_86", 86)
        ]
    );
}

#[test]
fn architectures_keep_their_suffix() {
    let file = fatbin(&[
        ptx(90, 0x10_0000),
        ptx(100, 0x20_0000 | ZSTD),
        ptx(120, PLAIN),
    ]);
    let members = container::members(&file).unwrap().unwrap();
    let archs: Vec<_> = members.iter().map(|member| member.arch()).collect();
    assert_eq!(archs, ["sm_90a", "sm_100f", "sm_120"]);
}

#[test]
fn concatenated_modules_can_be_read_in_any_order_and_again() {
    for codec in [LZ4, ZSTD] {
        let file = fatbin(&[group(&[80, 90, 100], codec)]);
        let members = container::members(&file).unwrap().unwrap();
        for (index, arch) in [(2, 100), (0, 80), (0, 80), (1, 90), (2, 100)] {
            assert_eq!(members[index].contents().unwrap(), module(arch));
        }
    }
}

#[test]
fn a_module_that_compresses_very_well_is_whole() {
    let text = "ret;\n".repeat(200_000).into_bytes();
    for codec in [LZ4, ZSTD] {
        assert!(read(&fatbin(&[entry(PTX, 80, codec, &text)]))[0].1.as_ref() == Ok(&text));
    }
}

#[test]
fn every_host_format_gives_the_fatbins_of_its_section() {
    let data = [
        fatbin(&[ptx(75, ZSTD)]),
        vec![0; 24],
        fatbin(&[ptx(80, LZ4)]),
    ]
    .concat();
    let files = [
        elf(&data),
        object(BinaryFormat::Elf, "__nv_relfatbin", &data),
        object(BinaryFormat::Coff, ".nv_fatbin", &data),
        pe(*b".nv_fatb", &data),
    ];
    for file in files {
        assert_eq!(read(&file), [whole("1.sm_75", 75), whole("2.sm_80", 80)]);
    }
}

#[test]
fn a_binary_without_ptx_has_no_members() {
    let cubins = fatbin(&[entry(CUBIN, 75, PLAIN, b"\x7fELF")]);
    let host_code = object(BinaryFormat::Elf, ".text", b"\xC3");
    for file in [elf(&cubins), cubins, host_code, archive(&[])] {
        assert_eq!(read(&file), []);
    }
}

#[test]
fn archive_members_are_named() {
    let (first, second) = (elf(&fatbin(&[ptx(75, ZSTD)])), fatbin(&[ptx(80, PLAIN)]));
    let file = archive(&[
        ("a.o", &first),
        ("notes.txt", b"odd"),
        ("b.fatbin", &second),
    ]);
    assert_eq!(
        read(&file),
        [whole("a.o:1.sm_75", 75), whole("b.fatbin:2.sm_80", 80)]
    );
    assert_eq!(
        container::members(b"!<thin>\n").unwrap_err(),
        Error::ThinArchive
    );
}

fn listing() -> String {
    let banner = |kind, arch| {
        format!("\nFatbin {kind} code:\n================\narch = sm_{arch}\nhas debug info\n")
    };
    let text = |arch| banner("ptx", arch) + std::str::from_utf8(&module(arch)).unwrap() + "\n";
    let (first, cubin, second) = (text(75), banner("elf", 75), text(80));
    format!("\nmember C:\\k.lib:a.obj:\n{first}{cubin}\nmember C:\\k.lib:b.obj:\n{second}")
}

#[test]
fn a_listing_loses_its_banners() {
    let expected = [whole("a.obj:1.sm_75", 75), whole("b.obj:2.sm_80", 80)];
    assert_eq!(read(listing().as_bytes()), expected);
    assert_eq!(
        read(b"cuobjdump info    : File 'a.o' does not contain device code\n"),
        []
    );
}

#[test]
fn an_indented_banner_may_have_nothing_under_it() {
    let members = read(b"\tFatbin ptx code:\n\tFatbin ptx code:\n");
    assert_eq!(members.len(), 2);
    assert!(
        members
            .iter()
            .all(|(_, text)| text.as_ref().unwrap().is_empty())
    );
}

#[test]
fn a_listing_redirected_by_powershell_reads_the_same() {
    let mut members = read(&utf16(&listing().replace('\n', "\r\n")));
    for (_, text) in &mut members {
        text.as_mut().unwrap().retain(|&byte| byte != b'\r');
    }
    assert_eq!(members, read(listing().as_bytes()));
}
