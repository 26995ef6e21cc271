//! Asks ptxas.

use ptx_isa_table::{Target, Version};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// ptxas generates no code for older targets, but reads their PTX.
const OLDEST_ARCHITECTURE: u16 = 75;
/// Older modules cannot be compiled separately.
const SEPARATE_COMPILATION: Version = Version::new(3, 1);

/// The `-arch` under which ptxas reads a module for `target`.
pub fn architecture(target: Option<Target>) -> String {
    match target.filter(|it| it.number() >= OLDEST_ARCHITECTURE) {
        Some(target) => target.to_string(),
        None => format!("sm_{OLDEST_ARCHITECTURE}"),
    }
}

/// The options that compile a module separately, if its version allows that.
pub fn flags(version: Option<Version>, target: Option<Target>) -> Vec<String> {
    let mut flags = vec!["-arch".to_owned(), architecture(target)];
    flags.extend((version >= Some(SEPARATE_COMPILATION)).then(|| "-c".to_owned()));
    flags
}

/// Runs a ptxas on `text`. Gives how it ended, and the cubin if it made one.
pub fn run(
    ptxas: &Path,
    text: &str,
    flags: impl IntoIterator<Item: AsRef<OsStr>>,
) -> (Output, Option<Vec<u8>>) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.ptx"), text).unwrap();
    let mut command = Command::new(ptxas);
    command.args(flags).args(["in.ptx", "-o", "out"]);
    let output = command.current_dir(&folder).output().unwrap();
    let cubin =
        (output.status.success()).then(|| std::fs::read(folder.path().join("out")).unwrap());
    (output, cubin)
}

/// The current ptxas.
pub fn program() -> PathBuf {
    crate::outside("PTX_CUDA").join("bin/ptxas")
}

/// What ptxas says if it refuses `text`.
pub fn refusal(text: &str, version: Version, target: Target) -> Option<String> {
    let flags = flags(Some(version), Some(target));
    let (output, cubin) = run(
        &program(),
        text,
        flags.into_iter().chain(["-O0".to_owned()]),
    );
    cubin
        .is_none()
        .then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// The lines that a refusal blames.
pub fn blamed_lines(refusal: &str) -> impl Iterator<Item = usize> {
    refusal.lines().filter_map(|message| {
        let (line, rest) = message.split_once(", line ")?.1.split_once("; ")?;
        (!rest.starts_with("warning") && !rest.starts_with("info")).then(|| line.parse().ok())?
    })
}
