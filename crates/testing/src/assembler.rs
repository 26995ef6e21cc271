//! The modules that ptxas accepts, and the code and data that it makes of them.

use crate::{outside, ptx_files, ptxas, read};
use object::{Object, ObjectSection};
use ptx_tree_records::Module;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// By name: the size, and any bytes.
pub type Sections = BTreeMap<String, (u64, Vec<u8>)>;

/// A module, with the ptxas and options that accept it.
pub struct Accepted {
    /// What names it in a failure.
    pub path: PathBuf,
    /// Its PTX.
    pub text: String,
    ptxas: PathBuf,
    flags: Vec<String>,
    level: &'static str,
}

impl Accepted {
    /// A module for the current ptxas.
    pub fn new(path: impl Into<PathBuf>, text: String) -> Self {
        let module = Module::parse(&text);
        let header = module.header();
        let flags = ptxas::flags(header.version, header.target());
        Self {
            path: path.into(),
            text,
            ptxas: ptxas::program(),
            flags,
            level: "-O0",
        }
    }

    /// The same with full optimisation, after which unused labels and the order in which
    /// registers are declared leave no trace.
    pub fn optimized(mut self) -> Self {
        self.level = "-O3";
        self
    }

    /// What `text` assembles to with this module's options. Symbol tables and the copy of the
    /// source hold line numbers, so they are left out.
    #[track_caller]
    pub fn assemble(&self, text: &str, how: &str) -> Sections {
        let sections = self.try_assemble(text);
        sections.unwrap_or_else(|said| panic!("{}, {how}: {said}", self.path.display()))
    }

    /// The same, or what ptxas says.
    pub fn try_assemble(&self, text: &str) -> Result<Sections, String> {
        let flags = self.flags.iter().map(String::as_str).chain([self.level]);
        let (output, cubin) = ptxas::run(&self.ptxas, text, flags);
        let said = String::from_utf8_lossy(&output.stderr);
        let cubin = cubin.ok_or_else(|| format!("{}: {said}", output.status))?;
        let kept = [
            ".text",
            ".nv.const",
            ".nv.global",
            ".nv.shared",
            ".nv.local",
            ".nv.info.",
        ]
        .iter()
        .chain(&[
            ".debug_info",
            ".debug_abbrev",
            ".debug_loc",
            ".debug_str",
            ".debug_line",
        ]);
        let file = object::File::parse(&*cubin).unwrap();
        let sections = file.sections().filter_map(|section| {
            let name = section.name().unwrap();
            // These have only a size, though their type does not say so.
            let is_blank = name == ".nv.global" || name.starts_with(".nv.shared");
            let bytes = section.data().ok().filter(|_| !is_blank);
            let bytes = bytes.unwrap_or_default().to_vec();
            (kept.clone().any(|prefix| name.starts_with(prefix)))
                .then(|| (name.to_owned(), (section.size(), bytes)))
        });
        Ok(sections.collect())
    }
}

/// The corpus files that ptxas accepts, of the producers that `wanted` takes.
pub fn corpus(wanted: impl Fn(&str) -> bool) -> Vec<Accepted> {
    let folder = outside("PTX_SHARED").join("corpus");
    let manifest = read(folder.join("MANIFEST.tsv"));
    let rows = manifest.lines().map(|row| Vec::from_iter(row.split('\t')));
    let accepted = rows
        .filter(|row| row[5] == "ok" && wanted(row[1]))
        .map(|row| {
            // As in `ptxas 11.8 -arch sm_35 -c`.
            let command = Vec::from_iter(row[7].split(' '));
            Accepted {
                path: folder.join(row[0]),
                text: read(folder.join(row[0])),
                ptxas: match command[1] {
                    "11.8" => outside("PTX_OLD_PTXAS"),
                    _ => ptxas::program(),
                },
                flags: command[2..].iter().map(|&flag| flag.to_owned()).collect(),
                level: "-O0",
            }
        });
    accepted.collect()
}

/// The conformance cases, then a module for each target of the table of forms.
pub fn conformance() -> Vec<Accepted> {
    let (folder, forms) = (
        outside("PTX_SHARED").join("conformance"),
        tempfile::tempdir().unwrap(),
    );
    let mut python = Command::new("python3");
    let expanded = python
        .arg(folder.join("forms.py"))
        .arg(forms.path())
        .output();
    assert!(expanded.unwrap().status.success());
    let paths = [folder.join("accept").as_path(), forms.path()]
        .map(ptx_files)
        .concat();
    let accepted = |path: &Path| Accepted::new(path, read(path));
    paths.iter().map(|path| accepted(path)).collect()
}

/// Every module with `PTX_EXHAUSTIVE` set; else a seeded choice of `count` small ones.
pub fn sample(mut modules: Vec<Accepted>, count: usize) -> Vec<Accepted> {
    if std::env::var_os("PTX_EXHAUSTIVE").is_none() {
        modules.retain(|module| module.text.len() < 64 << 10);
        fastrand::Rng::with_seed(3).shuffle(&mut modules);
        modules.truncate(count);
    }
    modules.sort_by_key(|module| module.text.len());
    assert!(!modules.is_empty());
    modules
}

/// Runs `test` on every module, so that one run names all that fail.
pub fn each(modules: &[Accepted], test: impl Fn(&Accepted) + std::panic::RefUnwindSafe) {
    let fails = |module: &&Accepted| {
        println!("{}", module.path.display());
        std::panic::catch_unwind(|| test(module)).is_err()
    };
    let failed = Vec::from_iter(modules.iter().filter(fails).map(|module| &module.path));
    assert!(failed.is_empty(), "of {}: {failed:#?}", modules.len());
    println!("{} modules", modules.len());
}
