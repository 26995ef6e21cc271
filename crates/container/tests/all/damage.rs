//! Damage is reported, and hides no module that is whole.

use ptx_tree_container::{self as container, Error, MAX_DECOMPRESSED};

use super::build::*;
use super::{listing, read};

/// The texts that can be read, and whether any member is an error.
fn survivors(bytes: &[u8]) -> (Vec<Vec<u8>>, bool) {
    let members = read(bytes);
    let reported = members.iter().any(|(_, text)| text.is_err());
    (
        members
            .into_iter()
            .filter_map(|(_, text)| text.ok())
            .collect(),
        reported,
    )
}

#[test]
fn a_damaged_entry_hides_no_other() {
    let faults: [(usize, &[u8]); 7] = [
        (4, &[0; 4]),
        (4, &[0xFF; 4]),
        (8, &[0xFF; 8]),
        (16, &[3, 0, 0, 0]),
        (56, &[7]),
        (57, &[7]),
        (64, &[0xFF; 8]),
    ];
    for codec in [LZ4, ZSTD] {
        for (offset, value) in faults {
            let mut broken = ptx(80, codec);
            put(&mut broken, offset, value);
            let file = fatbin(&[ptx(75, codec), broken, ptx(86, codec)]);
            assert_eq!(
                survivors(&file),
                (vec![module(75), module(86)], true),
                "at {offset}"
            );
        }
    }
}

#[test]
fn a_damaged_fatbin_hides_no_other() {
    let faults: [(usize, &[u8], &[u32]); 4] = [
        (0, b"junk", &[80]),
        (6, &[0, 0], &[80]),
        (8, &[0; 8], &[80]),
        (8, &[0xFF; 8], &[75, 80]),
    ];
    for (offset, value, left) in faults {
        let mut data = [fatbin(&[ptx(75, ZSTD)]), fatbin(&[ptx(80, ZSTD)])].concat();
        put(&mut data, offset, value);
        let left = left.iter().copied().map(module).collect();
        assert_eq!(survivors(&elf(&data)), (left, true), "at {offset}");
    }
}

#[test]
fn a_damaged_object_hides_no_other_in_its_archive() {
    let good = elf(&fatbin(&[ptx(75, ZSTD)]));
    let cut = &good[..good.len() / 2];
    assert!(matches!(
        container::members(cut),
        Err(Error::DamagedHost(_))
    ));
    let file = archive(&[("cut.o", cut), ("good.o", &good)]);
    assert_eq!(survivors(&file), (vec![module(75)], true));
    assert_eq!(read(&file)[0].0, "cut.o:damaged");
}

#[test]
fn every_truncation_is_reported_and_keeps_what_came_before() {
    let first = ptx(75, LZ4);
    let file = fatbin(&[first.clone(), ptx(80, PLAIN)]);
    for length in 4..file.len() {
        let kept = if length >= 16 + first.len() {
            vec![module(75)]
        } else {
            vec![]
        };
        assert_eq!(survivors(&file[..length]), (kept, true), "{length} bytes");
    }
}

#[test]
fn declared_sizes_are_not_believed() {
    for codec in [LZ4, ZSTD] {
        let declaring = |size: u64| {
            let mut entry = ptx(80, codec);
            put(&mut entry, 56, &size.to_le_bytes());
            read(&fatbin(&[entry])).remove(0).1.unwrap_err()
        };
        assert_eq!(
            declaring(MAX_DECOMPRESSED + 1),
            Error::TooLarge(MAX_DECOMPRESSED + 1)
        );
        assert_eq!(declaring(300 << 20), Error::ArchiveTooLarge);
        assert!(matches!(declaring(200 << 20), Error::DamagedCompression(_)));
    }
}

#[test]
fn modules_that_compress_as_no_code_does_share_one_limit() {
    let mut huge = ptx(80, ZSTD);
    put(&mut huge, 56, &(200_u64 << 20).to_le_bytes());
    let members = read(&fatbin(&[huge.clone(), huge, ptx(75, ZSTD)]));
    assert_eq!(members[1].1, Err(Error::ArchiveTooLarge));
    assert_eq!(members[2].1, Ok(module(75)));
}

#[test]
fn an_unknown_compression_is_not_taken_for_text() {
    assert_eq!(
        read(&fatbin(&[ptx(80, 0x1000)]))[0].1,
        Err(Error::UnknownCompression)
    );
}

#[test]
fn concatenated_modules_may_not_overlap() {
    let mut overlapping = group(&[80, 90], ZSTD);
    put(&mut overlapping, 64 + 8 + 64 + 4, &[0; 4]);
    assert_eq!(
        survivors(&fatbin(&[overlapping, ptx(75, ZSTD)])),
        (vec![module(75)], true)
    );
}

#[test]
fn random_damage_never_panics_or_spoils_the_files_around_it() {
    let data = fatbin(&[
        ptx(75, PLAIN),
        ptx(80, LZ4),
        group(&[86, 89], ZSTD),
        ptx(90, ZSTD),
    ]);
    let sound = fatbin(&[ptx(70, ZSTD)]);
    let code = cubin(80, &["k"], Some(&module(80)));
    let strings = [&module(80)[..], &code, &offload(2, "nvptx64", &data)].concat();
    let seeds = [
        elf(&data),
        pe(*b".nv_fatb", &data),
        listing().into(),
        object(object::BinaryFormat::Elf, ".rodata", &strings),
        zip(&[("k.so", &elf(&data))]),
        gzip(&tar(&[("k.cubin", &code)])),
        code,
        data,
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..8000 {
        let mut file = seeds[round % seeds.len()].clone();
        for _ in 0..random.usize(1..6) {
            let offset = random.usize(..file.len());
            file[offset] = [0, 0xFF, b'\n', random.u8(..)][random.usize(..4)];
        }
        if random.u8(..4) == 0 {
            file.truncate(random.usize(..file.len()));
        }
        for member in container::members(&file).ok().flatten().unwrap_or_default() {
            assert!(
                member.contents().map_or(0, |text| text.len()) < 4096,
                "round {round}"
            );
        }
        let members = read(&archive(&[("a", &sound), ("b", &file), ("c", &sound)]));
        for member in [&members[0], &members[members.len() - 1]] {
            assert_eq!(member.1, Ok(module(70)), "round {round}");
        }
    }
}
