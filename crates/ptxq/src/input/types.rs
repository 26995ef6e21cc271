//! Which of a folder's files are inputs.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FileType {
    /// PTX text: *.ptx
    Ptx,
    /// Objects, libraries, programs, cubins, fatbins and wheels
    Compiled,
}

impl FileType {
    /// What a folder is searched for without `--type`.
    pub const DEFAULT: &[Self] = &[Self::Ptx, Self::Compiled];

    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        match extension.as_str() {
            "ptx" => Some(Self::Ptx),
            "o" | "a" | "so" | "cubin" | "fatbin" => Some(Self::Compiled),
            _ => None,
        }
    }
}
