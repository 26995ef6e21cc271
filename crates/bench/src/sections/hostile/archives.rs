//! Damaged, deep and highly compressed containers.

use std::io::{Cursor, Write};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use ptx_tree::container::MAX_DECOMPRESSED;

use super::Input;
use super::modules::{noise, sound};

const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;

/// Compressed streams may be laid end to end, so a huge one is copies of one of this size.
const PIECE: usize = 8 << 20;
const PIECES: usize = MAX_DECOMPRESSED as usize / PIECE;

pub fn inputs() -> Result<Vec<Input>> {
    let (module, blanks) = (sound().into_bytes(), vec![b' '; PIECE]);
    let zstd = zstd::encode_all(&blanks[..], 3)?;
    let (huge_gzip, huge_zstd) = (gzip(&blanks)?.repeat(4 * PIECES), zstd.repeat(4 * PIECES));
    let largest_module = zstd.repeat(PIECES);

    let mut damaged = zip(1000, ".ptx", &module)?;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let offset = random.usize(4..damaged.len() / 2);
        damaged[offset] = random.u8(..);
    }
    let deep = (0..100).try_fold(module.clone(), |inner, _| zip(1, ".zip", &inner))?;
    let wide = (0..5).try_fold(gzip(&blanks)?, |inner, _| zip(10, ".ptx.gz", &inner))?;
    let noise = noise();
    let false_sizes = noise.chunks(8192).zip([LZ4, ZSTD].into_iter().cycle());
    Ok(vec![
        ("A sound archive", "zip", zip(2, ".ptx", &module)?),
        ("A zip file with 1,000 wrong bytes", "zip", damaged),
        ("Zip files 100 deep", "zip", deep),
        ("800 GB in zip files 5 deep", "zip", wide),
        ("8 GiB in a gzip file", "gz", huge_gzip),
        (
            "100 files of 8 GiB in a zip file",
            "zip",
            zip(100, ".ptx.zst", &huge_zstd)?,
        ),
        ("A damaged fatbin", "fatbin", fatbin(false_sizes)),
        (
            "100 modules of 2 GiB in a fatbin",
            "fatbin",
            fatbin([(&largest_module[..], ZSTD); 100]),
        ),
    ])
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

fn zip(copies: usize, ending: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for copy in 0..copies {
        zip.start_file(
            format!("{copy}{ending}"),
            zip::write::SimpleFileOptions::default(),
        )?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// It claims to be endless, and each of its modules to expand to the most allowed.
fn fatbin<'a>(modules: impl IntoIterator<Item = (&'a [u8], u64)>) -> Vec<u8> {
    const PTX_WITH_64_BYTE_HEADER: u64 = 64 << 32 | 0x0101_0001;
    const SM_80: u64 = 80 << 32;
    let mut fatbin = [0x0010_0001_BA55_ED50, u64::MAX]
        .map(u64::to_le_bytes)
        .concat();
    for (payload, codec) in modules {
        let size = payload.len() as u64;
        let header = [
            PTX_WITH_64_BYTE_HEADER,
            size,
            size,
            SM_80,
            0,
            codec,
            0,
            MAX_DECOMPRESSED,
        ];
        fatbin.extend(header.into_iter().flat_map(u64::to_le_bytes));
        fatbin.extend(payload);
    }
    fatbin
}
