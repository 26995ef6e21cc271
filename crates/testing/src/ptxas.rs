//! Asks ptxas.

use ptx_isa_table::{Target, Version};
use std::path::Path;
use std::process::Command;

/// ptxas generates no code for older targets, but reads their PTX.
const OLDEST_ARCHITECTURE: u16 = 75;
/// Older modules cannot be compiled separately.
const SEPARATE_COMPILATION: Version = Version::new(3, 1);

/// What ptxas says if it refuses `text`.
pub fn refusal(text: &str, version: Version, target: Target) -> Option<String> {
    let cuda = std::env::var_os("PTX_CUDA").expect("PTX_CUDA names the nvidia/cu13 folder");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.ptx"), text).unwrap();
    let architecture = match target.number() {
        ..OLDEST_ARCHITECTURE => format!("sm_{OLDEST_ARCHITECTURE}"),
        _ => target.to_string(),
    };
    let output = Command::new(Path::new(&cuda).join("bin/ptxas"))
        .args((version >= SEPARATE_COMPILATION).then_some("-c"))
        .args(["-O0", "-arch", &architecture, "in.ptx", "-o", "out"])
        .current_dir(&folder)
        .output()
        .unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// The lines that a refusal blames.
pub fn blamed_lines(refusal: &str) -> impl Iterator<Item = usize> {
    refusal.lines().filter_map(|message| {
        let (line, rest) = message.split_once(", line ")?.1.split_once("; ")?;
        (!rest.starts_with("warning") && !rest.starts_with("info")).then(|| line.parse().ok())?
    })
}
