//! Finds and reads input files.

use super::FileType;
use anyhow::{Context, anyhow, ensure};
use memmap2::{Mmap, MmapMut};
use ptx_tree::syntax::MAX_TEXT_BYTES;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// From this size on, a page fault for every 4 kB takes longer than the reading.
const LARGE_BYTES: u64 = 512 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;

pub enum InputFile {
    StandardInput,
    Path(PathBuf),
    /// Met in a folder, and so passed over if it has nothing to do with CUDA.
    InFolder(PathBuf, FileType),
    /// A place in a folder that could not be listed.
    Unlisted(walkdir::Error),
}

/// The files that `paths` name, and whether they name several, as any folder does.
pub fn list(paths: &[PathBuf], types: &[FileType]) -> (Vec<InputFile>, bool) {
    let mut files = Vec::from_iter(paths.is_empty().then_some(InputFile::StandardInput));
    let mut many = paths.len() > 1;
    for path in paths {
        if path.as_os_str() == "-" {
            files.push(InputFile::StandardInput);
        } else if path.is_dir() {
            many = true;
            files.extend(list_folder(path, types));
        } else {
            files.push(InputFile::Path(path.clone()));
        }
    }
    (files, many)
}

/// Links to files count, as build systems make them; links to folders could loop.
fn list_folder(folder: &Path, types: &[FileType]) -> Vec<InputFile> {
    let walk = WalkDir::new(folder).sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
    let top = folder.canonicalize().unwrap_or_default();
    let mut outside = HashSet::new();
    // A library has several links, which would each repeat its modules.
    let mut is_repeated = |link: &Path| {
        (link.canonicalize()).is_ok_and(|file| {
            let is_listed = FileType::of(&file, &[FileType::Compiled]).is_some();
            file.starts_with(&top) && is_listed || !outside.insert(file)
        })
    };
    let inputs = walk.into_iter().filter_map(|entry| match entry {
        Ok(entry) if is_file(&entry) => {
            let found = FileType::of(entry.path(), types)?;
            let is_link = found == FileType::Compiled && entry.path_is_symlink();
            (!is_link || !is_repeated(entry.path()))
                .then(|| InputFile::InFolder(entry.into_path(), found))
        }
        Ok(_) => None,
        Err(error) => Some(InputFile::Unlisted(error)),
    });
    inputs.collect()
}

/// A broken link to PTX is a file that cannot be read.
fn is_file(entry: &walkdir::DirEntry) -> bool {
    let path = entry.path();
    let is_broken = || !path.exists() && FileType::of(path, &[FileType::Ptx]).is_some();
    entry.file_type().is_file() || entry.path_is_symlink() && (path.is_file() || is_broken())
}

impl InputFile {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::StandardInput => None,
            Self::Path(path) | Self::InFolder(path, _) => Some(path),
            Self::Unlisted(error) => error.path(),
        }
    }

    pub fn name(&self) -> String {
        self.path()
            .map_or("<stdin>".into(), |path| path.display().to_string())
    }

    /// In bytes; 0 if it is not known.
    pub fn size(&self) -> u64 {
        let metadata = self.path().and_then(|path| path.metadata().ok());
        metadata.map_or(0, |it| it.len())
    }

    pub fn read(&self) -> anyhow::Result<Bytes> {
        let bytes = match self {
            Self::StandardInput => read_within_limit(io::stdin().lock(), 0),
            Self::Path(path) | Self::InFolder(path, _) => read_file(path),
            Self::Unlisted(error) => Err(error
                .io_error()
                .map_or_else(|| anyhow!("{error}"), |cause| anyhow!("{cause}"))),
        };
        bytes.with_context(|| self.name())
    }
}

/// The contents of a file.
pub enum Bytes {
    Read(Vec<u8>),
    Mapped(Mmap),
    /// Whole huge pages, and how much of them is filled.
    Paged(MmapMut, usize),
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Read(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
            Self::Paged(pages, length) => &pages[..*length],
        }
    }
}

/// Maps a shared library, of which PTX is a small part, and reads anything else.
fn read_file(path: &Path) -> anyhow::Result<Bytes> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    if !(LARGE_BYTES..=MAX_TEXT_BYTES as u64).contains(&length) {
        return read_within_limit(file, length);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.split('.').any(|part| part == "so") {
        // SAFETY: the loader maps libraries too, so they are replaced and never rewritten.
        return Ok(Bytes::Mapped(unsafe { Mmap::map(&file) }?));
    }
    let length = length as usize;
    let mut pages = MmapMut::map_anon(length.next_multiple_of(HUGE_PAGE_BYTES))?;
    // It is only advice.
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    file.read_exact(&mut pages[..length])?;
    ensure!(file.read(&mut [0])? == 0, "it grew while it was read");
    Ok(Bytes::Paged(pages, length))
}

fn read_within_limit(reader: impl Read, expected: u64) -> anyhow::Result<Bytes> {
    let limit = MAX_TEXT_BYTES as u64;
    let mut bytes = Vec::new();
    if expected <= limit {
        bytes.try_reserve_exact(expected as usize + 1)?;
        reader.take(limit + 1).read_to_end(&mut bytes)?;
    }
    ensure!(
        expected.max(bytes.len() as u64) <= limit,
        "larger than {} GiB, which is the limit",
        limit >> 30
    );
    Ok(Bytes::Read(bytes))
}
