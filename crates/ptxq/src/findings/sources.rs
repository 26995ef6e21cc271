//! The files that `.file` names, where they can be found on this machine.

use crate::input::Input;
use ptx_tree::Source;
use ptx_tree::check::Frame;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// No one reads a larger file as source.
const LARGEST_FILE_BYTES: u64 = 64 << 20;

/// Finds and reads each source file of one input once.
pub struct Sources {
    /// The folder of the input.
    folder: PathBuf,
    files: HashMap<String, Option<SourceText>>,
}

struct SourceText {
    path: PathBuf,
    lines: Vec<String>,
}

impl Sources {
    pub fn of(input: &Input<'_>) -> Self {
        let folder = Path::new(&input.origin.path).parent();
        Self {
            folder: folder.map(Path::to_owned).unwrap_or_default(),
            files: HashMap::new(),
        }
    }

    /// The text of the frame's line.
    pub fn line(&mut self, frame: &Frame) -> Option<&str> {
        let index = usize::try_from(frame.line).ok()?.checked_sub(1)?;
        Some(self.file(&frame.file)?.lines.get(index)?)
    }

    /// Where the frame's file is, as a tool that runs in the working folder should name it.
    pub fn path(&mut self, frame: &Frame) -> Option<String> {
        Some(from_working_folder(&self.file(&frame.file)?.path))
    }

    fn file(&mut self, name: &str) -> Option<&SourceText> {
        let entry = self.files.entry(name.to_owned());
        entry.or_insert_with(|| read(name, &self.folder)).as_ref()
    }
}

/// The path with `/` between its parts, and relative if it lies in the working folder.
pub fn from_working_folder(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let inside = path.strip_prefix(here).unwrap_or(path);
    let inside = inside.strip_prefix(".").unwrap_or(inside);
    (inside.to_string_lossy()).replace(std::path::MAIN_SEPARATOR, "/")
}

/// A relative path is tried from the input's folder, then from the working folder.
fn read(name: &str, folder: &Path) -> Option<SourceText> {
    let is_source = |path: &PathBuf| {
        (path.metadata()).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE_BYTES)
    };
    let candidates = [folder.join(name), name.into()];
    let path = candidates.into_iter().find(is_source)?;
    let bytes = std::fs::read(&path).ok()?;
    let text = Source::decode(&bytes).text;
    let lines = text.lines().map(str::to_owned).collect();
    Some(SourceText { path, lines })
}
