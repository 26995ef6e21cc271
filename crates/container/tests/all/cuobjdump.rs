//! The modules found are those that `cuobjdump -xptx all` extracts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{read, unread};

const KERNEL: &str = "__global__ void scale(float *p, float s) { p[threadIdx.x] *= s; }";

fn cuda(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("PTX_CUDA").expect("PTX_CUDA is not set")).join(path)
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// Compares the binary, and its listing, with the extracted files; gives the members' names.
fn assert_same_as_cuobjdump(binary: &Path) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let cuobjdump = || Command::new(cuda("bin/cuobjdump"));
    let log = run(cuobjdump()
        .args(["-xptx", "all"])
        .arg(binary)
        .current_dir(&folder));
    let log = String::from_utf8(log).unwrap();
    let extracted: Vec<_> = log
        .split_whitespace()
        .filter(|word| word.ends_with(".ptx"))
        .collect();

    let mut members = read(&fs::read(binary).unwrap());
    // cuobjdump looks only in the sections that nvcc writes.
    members.retain(|(name, _)| !name.starts_with("embedded."));
    assert_eq!(members.len(), extracted.len(), "{binary:?}");
    for ((name, text), file) in members.iter().zip(extracted) {
        let arch = name.rsplit('.').next().unwrap();
        assert!(
            file.ends_with(&format!(".{arch}.ptx")),
            "{name} is not {file}"
        );
        let expected = fs::read(folder.path().join(file)).unwrap();
        assert!(text.as_ref() == Ok(&expected), "{name} of {binary:?}");
    }
    assert!(
        read(&run(cuobjdump().arg("-ptx").arg(binary))) == members,
        "listing of {binary:?}"
    );
    members.into_iter().map(|(name, _)| name).collect()
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn curand() {
    let library = cuda("lib/libcurand.so.10");
    let listed = assert_same_as_cuobjdump(&library).len();
    let bytes = fs::read(library).unwrap();
    assert_eq!((listed, read(&bytes).len()), (93, 309));
    assert!(unread(&bytes, &[]).is_empty());
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn nvcc_objects_in_every_mode_and_an_archive_of_them() {
    let folder = tempfile::tempdir().unwrap();
    let nvcc = |output: &Path| {
        // cuobjdump may name a module after its source, so no two share one.
        let source = output.with_extension("cu");
        fs::write(&source, KERNEL).unwrap();
        let mut nvcc = Command::new(cuda("bin/nvcc"));
        nvcc.arg(&source).arg("-o").arg(output);
        nvcc
    };

    let modes = ["none", "speed", "balance", "size", "default"];
    let mut builds: Vec<String> = modes.map(|mode| format!("--compress-mode={mode}")).into();
    builds.extend(modes.map(|mode| format!("--compress-mode={mode} -rdc=true")));
    builds.extend(["--concat -lineinfo", "--concat --compress-mode=speed -G"].map(String::from));
    let mut objects = Vec::new();
    for (index, flags) in builds.iter().enumerate() {
        let object = folder
            .path()
            .join(format!("an_object_with_a_long_name_{index}.o"));
        run(nvcc(&object).arg("-c").args(flags.split(' ')).args([
            "-gencode=arch=compute_90a,code=[compute_90a,sm_90a]",
            "-gencode=arch=compute_100f,code=compute_100f",
        ]));
        assert_eq!(
            assert_same_as_cuobjdump(&object),
            ["1.sm_90a", "2.sm_100f"],
            "{flags}"
        );
        objects.push(object);
    }

    let archive = folder.path().join("all.a");
    run(Command::new("ar").arg("rcs").arg(&archive).args(&objects));
    assert_eq!(
        assert_same_as_cuobjdump(&archive)[2],
        "an_object_with_a_long_name_1.o:3.sm_90a"
    );

    let cubin = folder.path().join("scale.cubin");
    run(nvcc(&cubin).arg("-cubin"));
    assert_eq!(read(&fs::read(cubin).unwrap()), []);
}
