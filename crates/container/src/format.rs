//! Tells what a file is from its name and its first bytes.

use super::{Error, Found, archives, embedded, fatbin, listing, objects, offload, text};

/// How much of a file's start tells its format.
pub const HEAD_BYTES: usize = 4096;

const TAR_MAGIC_OFFSET: usize = 257;
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];
/// NVIDIA's wrapper of bitcode, as in `.ltoir` and `.optixir` files.
const NVVM_MAGIC: &[u8] = b"\xEDCN\x7F";

/// What a file that is met in a folder is an input as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// PTX text, perhaps compressed.
    Ptx,
    /// A program, library, object, cubin, fatbin, wheel or zip file.
    Compiled,
}

impl FileKind {
    /// What the file's name alone settles.
    pub fn named(name: &str) -> Option<Self> {
        match extension(name).as_str() {
            "ptx" => Some(Self::Ptx),
            "cubin" | "fatbin" | "whl" | "zip" => Some(Self::Compiled),
            "gz" | "zst" => {
                let (inner, _) = name.rsplit_once('.')?;
                Self::named(inner).or(is_object_name(inner).then_some(Self::Compiled))
            }
            _ => None,
        }
    }

    /// Whether a file that starts with `head`, of up to [`HEAD_BYTES`], is compiled. Without
    /// one, whether its name is that of an object or a library.
    pub fn is_compiled(name: &str, head: Option<&[u8]>) -> bool {
        let Some(head) = head else {
            return is_object_name(name);
        };
        match Format::of(head) {
            Format::Fatbin | Format::Offload | Format::Object | Format::Library => true,
            // GCC's objects for nvptx are PTX, and some libraries are scripts for the linker.
            Format::Text => is_object_name(name) && text::header(head).is_some(),
            _ => is_object_name(name),
        }
    }
}

fn extension(name: &str) -> String {
    let (_, extension) = name.rsplit_once('.').unwrap_or_default();
    extension.to_ascii_lowercase()
}

fn is_object_name(name: &str) -> bool {
    let unversioned = name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
    let known = ["o", "obj", "a", "lib", "so", "dll", "dylib", "pyd"];
    known.contains(&extension(unversioned).as_str())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Text,
    Listing,
    Fatbin,
    Offload,
    /// ELF, which a cubin is too, PE or COFF.
    Object,
    /// What `ar` writes.
    Library,
    Zip,
    Tar,
    Gzip,
    Zstd,
    Bitcode,
    OtherBinary,
}

impl Format {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let magics: [(&[u8], _); 12] = [
            (&fatbin::MAGIC, Self::Fatbin),
            (&offload::MAGIC, Self::Offload),
            (&object::elf::ELFMAG, Self::Object),
            (&object::archive::MAGIC, Self::Library),
            (&object::archive::THIN_MAGIC, Self::Library),
            (b"PK\x03\x04", Self::Zip),
            (b"PK\x05\x06", Self::Zip),
            (b"\x1F\x8B", Self::Gzip),
            (b"\x28\xB5\x2F\xFD", Self::Zstd),
            (BITCODE_MAGICS[0], Self::Bitcode),
            (BITCODE_MAGICS[1], Self::Bitcode),
            (NVVM_MAGIC, Self::Bitcode),
        ];
        let tar_magic = bytes.get(TAR_MAGIC_OFFSET..).unwrap_or_default();
        // An import library's stubs are of a known kind but have no sections.
        let is_object = |kind| kind != object::FileKind::CoffImport;
        if let Some((_, format)) = magics.iter().find(|(magic, _)| bytes.starts_with(magic)) {
            *format
        } else if tar_magic.starts_with(b"ustar\0") || tar_magic.starts_with(b"ustar  \0") {
            Self::Tar
        } else if listing::starts(bytes) {
            Self::Listing
        } else if !text::is_binary(bytes) {
            Self::Text
        } else if object::FileKind::parse(bytes).is_ok_and(is_object) {
            Self::Object
        } else {
            Self::OtherBinary
        }
    }

    /// Text is taken to be one module.
    pub(super) fn read<'a>(self, bytes: &'a [u8], found: &mut Found<'a>) -> Result<(), Error> {
        match self {
            Self::Text => found.whole_file(bytes.into()),
            Self::Listing => listing::read(bytes, found),
            Self::Fatbin => fatbin::read(bytes, found),
            Self::Offload => offload::read(bytes, found)?,
            Self::Object => objects::read_object(bytes, found)?,
            Self::Library => objects::read_library(bytes, found)?,
            Self::Zip => archives::read_zip(bytes, found)?,
            Self::Tar => archives::read_tar(bytes, found)?,
            Self::Gzip => archives::read_gzip(bytes, found)?,
            Self::Zstd => archives::read_zstd(bytes, found)?,
            Self::Bitcode => return Err(Error::OtherFormat("LLVM bitcode".into())),
            // What is stored in a compressed file by chance is not all that it holds.
            Self::OtherBinary if is_closed_archive(bytes) || !embedded::read(bytes, found) => {
                return Err(Error::OtherFormat(describe(bytes)));
            }
            Self::OtherBinary => {}
        }
        Ok(())
    }
}

/// Whether it is compressed in a way that is not opened, and so may hide anything.
pub(super) fn is_closed_archive(head: &[u8]) -> bool {
    use infer::archive::{is_7z, is_bz2, is_lz, is_lz4, is_rar, is_xz, is_z};
    let tests = [is_7z, is_bz2, is_lz, is_lz4, is_rar, is_xz, is_z];
    tests.iter().any(|test| test(head))
}

fn describe(bytes: &[u8]) -> String {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let zeros_at = |parity| head.iter().skip(parity).step_by(2).all(|&byte| byte == 0);
    match infer::get(head) {
        Some(known) => format!("{} data", known.extension().to_uppercase()),
        None if zeros_at(0) != zeros_at(1) => "UTF-16 without a byte order mark".into(),
        None => "binary data".into(),
    }
}
