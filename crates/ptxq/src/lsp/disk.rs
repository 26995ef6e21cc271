//! The files behind `file:` URIs.

use percent_encoding::percent_decode_str;
use ptx_tree::ide::server::{Files, Pending};
use ptx_tree::syntax::MAX_TEXT_BYTES;
use std::fs::{self, Metadata};
use std::path::PathBuf;
use walkdir::{DirEntry, WalkDir};

pub struct Disk;

impl Files for Disk {
    fn modules(&mut self, folder: &str) -> Result<Vec<String>, Pending> {
        let Some(folder) = path_of(folder) else {
            return Ok(Vec::new());
        };
        let walk = WalkDir::new(&folder).into_iter();
        let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry));
        let modules = entries.flatten().filter_map(|entry| {
            let path = entry.path().strip_prefix(&folder).ok()?;
            path.extension().filter(|&extension| extension == "ptx")?;
            Some(path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
        });
        Ok(modules.collect())
    }

    fn stamp(&mut self, uri: &str) -> Result<Option<String>, Pending> {
        Ok(readable(uri).map(|(_, file)| format!("{:?} {}", file.modified().ok(), file.len())))
    }

    fn read(&mut self, uri: &str) -> Result<Option<Vec<u8>>, Pending> {
        Ok(readable(uri).and_then(|(path, _)| fs::read(path).ok()))
    }
}

/// Reading a pipe or a device might never end.
fn readable(uri: &str) -> Option<(PathBuf, Metadata)> {
    let path = path_of(uri)?;
    let file = path.metadata().ok()?;
    (file.is_file() && file.len() <= MAX_TEXT_BYTES as u64).then_some((path, file))
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "node_modules"
}

fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let rest = rest
        .strip_prefix("localhost")
        .filter(|it| it.starts_with('/'))
        .unwrap_or(rest);
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    match path.strip_prefix('/') {
        Some(from_drive) if cfg!(windows) => Some(from_drive.into()),
        Some(_) => Some(path.as_ref().into()),
        None => cfg!(windows).then(|| format!("//{path}").into()),
    }
}
