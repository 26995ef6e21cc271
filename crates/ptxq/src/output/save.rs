//! Replaces files so that no reader and no crash sees half of one.

use anyhow::ensure;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempPath};

/// A finished copy beside a file, with its owner and permissions. Dropping it changes nothing.
pub struct Staged {
    copy: TempPath,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, bytes: &[u8]) -> anyhow::Result<Self> {
        let path = fs::canonicalize(path)?;
        let metadata = fs::metadata(&path)?;
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(!metadata.permissions().readonly(), "it is read-only");
        let mut copy = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        copy.write_all(bytes)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; others can still keep its group.
            let _ = fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()))
                .or_else(|_| fchown(copy.as_file(), None, Some(metadata.gid())));
        }
        copy.as_file().set_permissions(metadata.permissions())?;
        copy.as_file().sync_all()?;
        let copy = copy.into_temp_path();
        Ok(Self { copy, path })
    }

    /// Renames the copy over the file.
    pub fn commit(self) -> io::Result<()> {
        Ok(self.copy.persist(&self.path)?)
    }
}
