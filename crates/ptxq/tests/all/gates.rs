//! A command with a verdict never passes by accident.

use crate::support::{command, ptxq, ptxq_on};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// The exit status, when the reader of the output has gone before the first byte.
fn status_without_reader(arguments: &[&str]) -> i32 {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = command(arguments);
    let status = command.stdout(writer).stderr(Stdio::null()).status();
    status.unwrap().code().unwrap()
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let loads = "ld.local.u32 %r, [%a];\n".repeat(5000);
    let [old, new] = ["old.ptx", "new.ptx"].map(|name| folder.path().join(name));
    fs::write(&old, format!("{HEADER}.entry k() {{\n{loads}}}")).unwrap();
    fs::write(&new, format!("{HEADER}.entry k() {{ ret; }}")).unwrap();
    let [old, new] = [&old, &new].map(|path| path.to_str().unwrap());
    for (arguments, status) in [
        (&["find", "ld.local", "--expect", "0", old][..], 1),
        (&["find", "ld.local", "--expect", "5000", old], 0),
        (&["find", "ld.local", "--expect", "5000", old, "absent"], 2),
        (&["check", old], 1),
        (&["fmt", "--check", old], 1),
        (&["diff", old, new], 1),
        (&["find", "ld.local", old], 0),
    ] {
        assert_eq!(status_without_reader(arguments), status, "{arguments:?}");
    }
}

#[test]
fn a_closed_pipe_leaves_no_file_unwritten() {
    let folder = tempfile::tempdir().unwrap();
    // Names that fill the output's buffer well before the last file.
    for index in 0..400 {
        let path = folder.path().join(format!("{index:0>240}.ptx"));
        fs::write(path, ".version   8.0").unwrap();
    }
    let folder = folder.path().to_str().unwrap();
    assert_eq!(status_without_reader(&["fmt", "--check", folder]), 1);
    assert_eq!(status_without_reader(&["fmt", "-w", folder]), 0);
    assert_eq!(status_without_reader(&["fmt", "--check", folder]), 0);
}

#[test]
fn a_test_that_cannot_match_is_trouble() {
    let file = "examples/saxpy.ptx";
    for (search, cause) in [
        (&["ld.locl"][..], "`.local`"),
        (&["LD.global"], "`ld`"),
        (&["ld", "-w", "source=other.cu"], "line information"),
    ] {
        let outcome = ptxq(&[&["find"], search, &["--expect", "0", file]].concat());
        assert!(
            outcome.status == 2 && outcome.stderr.contains(cause),
            "{outcome:?}"
        );
        assert_eq!(ptxq(&[&["find"], search, &[file]].concat()).status, 1);
    }
    let newer = ptxq_on(&["find", "ld.locl", "--expect", "0"], "st.locl [a], b;");
    assert_eq!((newer.status, newer.stderr.as_str()), (0, ""));
}

#[test]
fn one_good_instance_hides_no_other() {
    let run = |options: &[&str]| {
        let search = ["find", "ld.global", "-w", "width=128", "-k", "copy"];
        ptxq(&[&search, options, &["examples/kernels.ptx"]].concat())
    };
    assert_eq!(run(&["--expect", "1.."]).status, 0);
    let each = run(&["--expect", "1..", "--each"]);
    assert_eq!((each.status, each.stderr.lines().count()), (1, 1));
    assert!(each.stderr.contains("copy<float>"), "{each:?}");
    let counts = run(&["-c", "--each", "--json"]).json_lines();
    assert_eq!(Vec::from_iter(counts.iter().map(|it| &it["count"])), [0, 1]);
    let no_kernel = ptxq_on(
        &["find", "ret", "--expect", "1..", "--each"],
        ".func f() {}",
    );
    assert_eq!(no_kernel.status, 2);
}

#[test]
fn a_folder_is_searched_for_each_type() {
    let folder = tempfile::tempdir().unwrap();
    let fatbin = crate::compiled::fatbin(80, b"trap;\n\0\0");
    for (name, bytes) in [
        ("a.ptx", &b"trap;"[..]),
        ("libb.so.1", &fatbin),
        ("program", &fatbin),
        ("host.a", b"!<arch>\n"),
        ("libc.so", b"GROUP ( libc.so.6 )"),
        ("notes.txt", b"trap;"),
        ("._a.ptx", b"\0\x05\x16\x07\0\x02\0\0"),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("libb.so.1", folder.path().join("libb.so")).unwrap();
    // Past the limit on size, so it may not be read through.
    let data = fs::File::create(folder.path().join("data.bin")).unwrap();
    data.set_len(3 << 30).unwrap();
    let path = folder.path().to_str().unwrap();
    for (types, count) in [("ptx,compiled", "3"), ("ptx", "1"), ("compiled", "2")] {
        let outcome = ptxq(&["find", "trap", "--type", types, "--expect", count, path]);
        assert_eq!(
            (outcome.status, outcome.stderr.as_str()),
            (0, ""),
            "{types}"
        );
    }
    assert_eq!(ptxq(&["find", "trap", "--expect", "3", path]).status, 0);
    let misspelt = ptxq(&["find", "trap", "--arch", "sm80", "--expect", "1", path]);
    assert!(
        misspelt.status == 2 && misspelt.stderr.contains("only for sm_80"),
        "{misspelt:?}"
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("gone", folder.path().join("broken.ptx")).unwrap();
        assert_eq!(ptxq(&["find", "trap", "--expect", "3", path]).status, 2);
    }
}

fn shell(script: &str, folder: &Path) {
    let tools = Path::new(&std::env::var_os("PTX_CUDA").expect("PTX_CUDA is not set")).join("bin");
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    let output = shell
        .args(["-ec", script])
        .env("PATH", path)
        .current_dir(folder)
        .output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn what_nvcc_builds_is_read_or_named() {
    let folder = tempfile::tempdir().unwrap();
    shell(
        r#"echo '__global__ void bad() { asm("brkpt;"); }' > bad.cu
        echo '__global__ void good(int *p) { *p /= 3 + p[1]; }' > good.cu
        nvcc -arch=sm_80 -ptx -lineinfo bad.cu
        nvcc -arch=sm_80 -c good.cu
        ptxas -arch=sm_80 -lineinfo bad.ptx -o lines.cubin
        nvcc -arch=sm_80 -cubin bad.cu -o bare.cubin
        fatbinary --image3=kind=ptx,sm=80,file=bad.ptx --embedded-fatbin=bad.fatbin.c --create=bad.fatbin
        nvcc -arch=sm_80 -G -rdc=true -c bad.cu -o debug.o
        nvcc -arch=sm_80 -dlink debug.o -o link.o -L"$PTX_CUDA/lib"
        nvcc -arch=sm_80 -dlink good.o -o stub.o -L"$PTX_CUDA/lib"
        nvcc -gencode=arch=compute_80,code=sm_80 -c bad.cu -o bare.o
        bin2c bad.fatbin > array.c && cc -c array.c
        bin2c --padd 0 bad.ptx > string.c && cc -c string.c
        for part in array string bare stub; do ld -r good.o $part.o -o with-$part.o; done
        ar rc linked.a debug.o link.o
        tar czf all.tar.gz good.o lines.cubin"#,
        folder.path(),
    );
    let run = |arguments: &[&str], name: &str| {
        ptxq(&[arguments, &[folder.path().join(name).to_str().unwrap()]].concat())
    };
    let holders = "lines.cubin bad.fatbin.c array.c debug.o link.o linked.a with-array.o \
                   with-string.o all.tar.gz";
    for name in holders.split(' ') {
        let outcome = run(&["find", "brkpt", "--expect", "1"], name);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{name}");
    }
    for (arguments, name, status) in [
        ("find brkpt --expect 0", "with-stub.o", 0),
        ("find brkpt --expect 0", "bare.cubin", 2),
        ("find brkpt --expect 0", "with-bare.o", 2),
        ("find brkpt --expect 1..", "with-bare.o", 2),
        ("find brkpt --expect 0 -k good", "with-bare.o", 0),
        ("find brkpt --expect 0 --allow-unread", "with-bare.o", 0),
        ("find ret --expect 1..", "with-bare.o", 0),
        ("find ret --expect 1.. --each", "with-bare.o", 2),
        ("find ret --expect 0", "with-bare.o", 1),
        ("find brkpt", "with-bare.o", 1),
        ("check", "with-bare.o", 2),
    ] {
        let outcome = run(&Vec::from_iter(arguments.split(' ')), name);
        assert_eq!(outcome.status, status, "{arguments} {name}");
    }
    let bare = folder.path().join("with-bare.o");
    let diff = |name| run(&["diff", bare.to_str().unwrap()], name).status;
    assert_eq!(["with-bare.o", "with-stub.o"].map(diff), [0, 2]);
    let said = run(&["find", "ret"], "with-bare.o").stderr;
    assert!(
        said.ends_with("machine code (sm_80) without PTX: _Z3badv\n"),
        "{said}"
    );
}
