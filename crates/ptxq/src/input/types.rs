//! Which of a folder's files are inputs.

use super::host;
use std::io::Read;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FileType {
    /// PTX text: *.ptx
    Ptx,
    /// Objects, libraries, programs, cubins, fatbins and wheels
    Compiled,
    /// CUDA, C, C++, Python and Rust, for their inline assembly
    Source,
}

impl FileType {
    /// What a folder is searched for without `--type`.
    pub const DEFAULT: &[Self] = &[Self::Ptx, Self::Compiled];

    pub fn of(path: &Path) -> Option<Self> {
        if host::language_of(path, || first_bytes(path).unwrap_or_default()).is_some() {
            return Some(Self::Source);
        }
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        match extension.as_str() {
            "ptx" => Some(Self::Ptx),
            "o" | "a" | "so" | "cubin" | "fatbin" => Some(Self::Compiled),
            _ => None,
        }
    }
}

/// Enough to get past a licence.
fn first_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(4096)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
