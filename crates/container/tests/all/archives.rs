//! Wheels, tar files and compressed files, and which files of a folder are inputs.

use ptx_tree_container::{Error, FileKind, MAX_DEPTH, members};

use super::build::*;
use super::{names, read, unread, whole};

#[test]
fn an_archive_gives_the_modules_of_all_its_files() {
    let library = elf(&fatbin(&[group(&[80, 90], ZSTD)]));
    let files: [(&str, &[u8]); 8] = [
        ("p/__init__.py", b"import os"),
        ("p/_C.abi3.so", &library),
        ("p/k.ptx", &module(75)),
        ("p/k.txt.gz", &gzip(&module(86))),
        ("p/table.csv.gz", &gzip(b"1,2,3")),
        ("p/logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0"),
        ("p/k.cubin", &cubin(80, &["closed"], None)),
        ("p/more.xz", b"\xFD7zXZ\0\0\x04\x01\x02"),
    ];
    let tar = tar(&files);
    for archive in [
        zip(&files),
        gzip(&tar),
        zstd::encode_all(&tar[..], 1).unwrap(),
        tar,
    ] {
        let expected = [
            whole("p/_C.abi3.so:1.sm_80", 80),
            whole("p/_C.abi3.so:2.sm_90", 90),
            whole("p/k.ptx", 75),
            whole("p/k.txt.gz", 86),
        ];
        assert_eq!(read(&archive), expected);
        assert_eq!(
            unread(&archive, &[]),
            [
                "p/k.cubin machine code (sm_80) without PTX: closed",
                "p/more.xz XZ data"
            ]
        );
    }
}

#[test]
fn a_compressed_file_is_whole_however_well_it_compressed() {
    let text = [module(80), "ret;\n".repeat(200_000).into()].concat();
    let halves = [gzip(&text[..10]), gzip(&text[10..])].concat();
    assert!(read(&halves) == [(String::new(), Ok(text))]);
}

#[test]
fn damage_is_never_taken_for_the_end() {
    let text = [module(80), "ret;\n".repeat(2000).into()].concat();
    let files: [(&str, &[u8]); 1] = [("k.ptx", &text)];
    for file in [gzip(&text), zip(&files), tar(&files)] {
        let cut = &file[..file.len() * 3 / 4];
        assert!(members(cut).is_err() || read(cut)[0].1.is_err());
    }
    let mut file = zip(&[("a.ptx", &module(75)), ("b.ptx", &module(80))]);
    file[50] ^= 1;
    assert_eq!(names(&file), ["a.ptx:damaged", "b.ptx"]);
}

#[test]
fn the_limits_hold() {
    let mut file = zip(&[("k.ptx", &module(80))]);
    let directory = memchr::memmem::find(&file, b"PK\x01\x02").unwrap();
    put(&mut file, directory + 24, &(3_u32 << 30).to_le_bytes());
    assert_eq!(read(&file)[0].1, Err(Error::ArchiveTooLarge));

    let nested = |depth| (0..depth).fold(module(80), |bytes, _| gzip(&bytes));
    assert_eq!(read(&nested(MAX_DEPTH)), [whole("", 80)]);
    assert_eq!(members(&nested(MAX_DEPTH + 2)).unwrap_err(), Error::TooDeep);
}

#[test]
fn expanding_in_vain_counts_against_the_limit() {
    let text = [module(80), vec![b' '; 1 << 20]].concat();
    let mut damaged = gzip(&text);
    *damaged.last_mut().unwrap() ^= 1;
    // The first file declares all that is allowed, less one such text and a half.
    let last_after = |second: &[u8]| {
        let declaring = |size: usize| {
            let mut entry = ptx(80, ZSTD);
            put(&mut entry, 56, &size.to_le_bytes());
            tar(&[
                ("a.fatbin", &fatbin(&[entry])),
                ("b.ptx.gz", second),
                ("c.ptx.gz", &gzip(&text)),
            ])
        };
        let allowed = (256 << 20) + 256 * declaring(0).len();
        read(&declaring(allowed - (3 << 19))).pop().unwrap().1
    };
    assert!(last_after(&damaged) == Err(Error::ArchiveTooLarge));
    assert!(last_after(&gzip(b"")) == Ok(text.clone()));
}

#[test]
fn the_files_of_a_zip_may_not_overlap() {
    let mut random = fastrand::Rng::with_seed(1);
    let comment = String::from_iter((0..4000).map(|_| random.alphanumeric()));
    let text = [module(80), format!("// {comment}").into()].concat();
    let mut file = zip(&[("a.ptx", &text), ("b.ptx", b"")]);
    let entries = Vec::from_iter(memchr::memmem::find_iter(&file, b"PK\x01\x02"));
    // All of an entry of the directory but its name.
    file.copy_within(entries[0]..entries[0] + 46, entries[1]);
    assert_eq!(names(&file), ["a.ptx", "b.ptx:damaged"]);
}

#[test]
fn a_folders_inputs_are_known_by_name_or_by_their_start() {
    for (name, kind) in [
        ("K.PTX", Some(FileKind::Ptx)),
        ("k.ptx.gz", Some(FileKind::Ptx)),
        ("k.so.1.gz", Some(FileKind::Compiled)),
        ("p-1.0.whl", Some(FileKind::Compiled)),
        ("data.tar.gz", None),
        ("ptx", None),
    ] {
        assert_eq!(FileKind::named(name), kind, "{name}");
    }
    for (name, head, is_compiled) in [
        ("program", &elf(b"")[..], true),
        ("k.bin", &fatbin(&[]), true),
        ("k.o", b"BC\xC0\xDE", true),
        ("k.o", &module(80), true),
        ("k.txt", &module(80), false),
        ("libc.so", b"GROUP ( libc.so.6 )", false),
        ("data.gz", &gzip(b""), false),
    ] {
        assert_eq!(
            FileKind::is_compiled(name, Some(head)),
            is_compiled,
            "{name}"
        );
    }
}
