//! `ls` and `find` against NVIDIA's tools.

use crate::support::{ptxq, repository};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

fn outside(variable: &str) -> PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("{variable} is not set"))
        .into()
}

fn cuda(tool: &str) -> PathBuf {
    outside("PTX_CUDA").join("bin").join(tool)
}

fn run(program: PathBuf, arguments: &[&str], folder: &Path) -> String {
    let output = Command::new(program)
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{arguments:?}: {output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// For each kernel that has parameters, their offsets and sizes.
type Layouts = BTreeMap<String, Vec<[u64; 2]>>;

fn layouts_in_cubin(listing: &str) -> Layouts {
    let (mut layouts, mut kernel) = (Layouts::new(), "");
    for line in listing.lines() {
        kernel = line.strip_prefix(".nv.info.").unwrap_or(kernel);
        let number = |key| {
            let digits = line
                .split_once(key)?
                .1
                .split_once("0x")?
                .1
                .split_whitespace()
                .next()?;
            u64::from_str_radix(digits, 16).ok()
        };
        if let [Some(_), Some(offset), Some(size)] = ["Ordinal", "Offset", "Size"].map(number) {
            // The last comes first.
            layouts
                .entry(kernel.to_owned())
                .or_default()
                .insert(0, [offset, size]);
        }
    }
    layouts
}

#[test]
#[ignore = "needs PTX_SHARED, PTX_CUDA and PTX_OLD_PTXAS"]
fn parameters_lie_where_the_cubin_has_them() {
    let corpus = outside("PTX_SHARED").join("corpus");
    let manifest = std::fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut kernels = 0;
    for row in manifest
        .lines()
        .map(|line| Vec::from_iter(line.split('\t')))
    {
        let is_wanted = ["nvcc", "nvrtc", "clang", "triton"].map(|it| format!("generated/{it}"));
        let command = row[7].split_once("-arch ").unwrap_or_default();
        let target = command.1.split(' ').next().unwrap();
        // cuobjdump has dropped these.
        let is_retired = ["sm_2", "sm_3"].iter().any(|old| target.starts_with(old));
        if row[5] != "ok" || is_retired || !is_wanted.iter().any(|it| row[0].starts_with(it)) {
            continue;
        }
        let path = corpus.join(row[0]);
        let path = path.to_str().unwrap();
        let ptxas = if row[7].contains("11.8") {
            outside("PTX_OLD_PTXAS")
        } else {
            cuda("ptxas")
        };
        run(
            ptxas,
            &["-c", "-O0", "-arch", target, "-o", "k.cubin", path],
            folder.path(),
        );
        let wanted = layouts_in_cubin(&run(cuda("cuobjdump"), &["-elf", "k.cubin"], folder.path()));
        let mut listed = Layouts::new();
        for kernel in ptxq(&["ls", "--json", "--kind", "entry", path]).json_lines() {
            let is_defined = kernel["unresolved"] == false;
            for parameter in kernel["params"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|_| is_defined)
            {
                let place = ["offset", "size"].map(|key| parameter[key].as_u64().unwrap());
                listed
                    .entry(kernel["name"].as_str().unwrap().into())
                    .or_default()
                    .push(place);
            }
        }
        assert_eq!(listed, wanted, "{path}");
        kernels += listed.len();
    }
    assert!(kernels > 100, "only {kernels} kernels");
}

/// The records of a command, by the module's number, without the keys that name their origin.
fn by_module(arguments: &[&str], path: &Path) -> BTreeMap<String, Vec<Value>> {
    let outcome = ptxq(&[arguments, &["--json", path.to_str().unwrap()]].concat());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    let mut modules = BTreeMap::<_, Vec<_>>::new();
    for mut record in outcome.json_lines() {
        let keys = record.as_object_mut().unwrap();
        let [path, member, _] = ["path", "member", "arch"].map(|key| keys.remove(key));
        let name = member.or(path).unwrap();
        // cuobjdump looks only in the sections that nvcc writes.
        if name.as_str().unwrap().starts_with("embedded.") {
            continue;
        }
        // Both `1.sm_80` and `x.1.sm_80.ptx` end in the number and the architecture.
        let parts = name
            .as_str()
            .unwrap()
            .trim_end_matches(".ptx")
            .rsplit(['.', ':']);
        modules
            .entry(String::from_iter(parts.take(2)))
            .or_default()
            .push(record);
    }
    modules
}

fn assert_reads_as_extracted(binary: &Path, commands: &[&[&str]], modules: usize) {
    let folder = tempfile::tempdir().unwrap();
    run(
        cuda("cuobjdump"),
        &["-xptx", "all", binary.to_str().unwrap()],
        folder.path(),
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), modules);
    for command in commands {
        let found = by_module(command, binary);
        assert!(
            !found.is_empty() && found == by_module(command, folder.path()),
            "{command:?}"
        );
    }
}

#[test]
#[ignore = "needs PTX_CUDA with cuRAND"]
fn curand_has_the_instructions_of_its_extracted_modules() {
    let library = outside("PTX_CUDA").join("lib/libcurand.so.10");
    assert_reads_as_extracted(&library, &[&["stats", "--by", "mnemonic"]], 93);
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn objects_read_alike_however_compressed() {
    let folder = tempfile::tempdir().unwrap();
    let source = repository().join("examples/kernels.cu");
    let compile = |code: &str, mode: &str| {
        let (code, mode) = (
            format!("-gencode=arch=compute_90a,code={code}"),
            format!("--compress-mode={mode}"),
        );
        run(
            cuda("nvcc"),
            &["-c", &code, &mode, "-o", "k.o", source.to_str().unwrap()],
            folder.path(),
        );
        folder.path().join("k.o")
    };
    for mode in ["none", "speed", "balance", "size"] {
        assert_reads_as_extracted(&compile("compute_90a", mode), &[&["find", "*"], &["ls"]], 1);
    }
    let object = folder.path().join("k.o");
    let find = |arch| {
        ptxq(&[
            "find",
            "wgmma.fence",
            "--json",
            "--arch",
            arch,
            object.to_str().unwrap(),
        ])
    };
    assert_eq!(find("sm_90a").json_lines()[0]["arch"], "sm_90a");
    assert!(find("sm_80").stderr.contains("only for sm_90a"));

    let only_code = compile("sm_90a", "none");
    let outcome = ptxq(&["find", "*", "--expect", "0", only_code.to_str().unwrap()]);
    assert_eq!(outcome.status, 2);
    assert!(outcome.stderr.contains("no PTX"), "{outcome:?}");
}
