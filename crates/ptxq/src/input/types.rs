//! Which of a folder's files are inputs.

use super::host;
use ptx_tree::container::{FileKind, HEAD_BYTES};
use std::cell::LazyCell;
use std::io::{self, Read};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FileType {
    /// PTX text: *.ptx and *.ptx.gz
    Ptx,
    /// Objects, libraries, programs, cubins, fatbins, wheels and zip files
    Compiled,
    /// CUDA, C, C++, Python and Rust, for their inline assembly
    Source,
}

impl FileType {
    /// What a folder is searched for without `--type`.
    pub const DEFAULT: &[Self] = &[Self::Ptx, Self::Compiled];

    /// The type of the file, if it is one of `wanted`. At most its start is read.
    pub fn of(path: &Path, wanted: &[Self]) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let head = LazyCell::new(|| first_bytes(path));
        let is_source =
            || host::language_of(path, || head.as_deref().unwrap_or_default()).is_some();
        // An object that cannot be opened goes by its name, and is reported when it is read.
        let is_compiled = || FileKind::is_compiled(&name, head.as_deref().ok());
        let found = match FileKind::named(&name) {
            // macOS keeps a file's attributes beside it under this name.
            _ if name.starts_with("._") => return None,
            Some(FileKind::Ptx) => Self::Ptx,
            Some(FileKind::Compiled) => Self::Compiled,
            None if is_source() => Self::Source,
            None if wanted.contains(&Self::Compiled) && is_compiled() => Self::Compiled,
            None => return None,
        };
        wanted.contains(&found).then_some(found)
    }
}

fn first_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(HEAD_BYTES);
    std::fs::File::open(path)?
        .take(HEAD_BYTES as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
