use crate::support::{command, ptxq, ptxq_on};
use std::fs;
use std::path::Path;

const MESSY: &str = "mov.u32  a,1 ;";
const TIDY: &str = "mov.u32 a, 1;\n";

fn name(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn check_lists_and_write_replaces_only_what_parses_and_differs() {
    let folder = tempfile::tempdir().unwrap();
    let [messy, tidy, broken] = ["messy.ptx", "tidy.ptx", "z.ptx"].map(|it| folder.path().join(it));
    fs::write(&messy, MESSY).unwrap();
    fs::write(&tidy, TIDY).unwrap();
    let checked = ptxq(&["fmt", "--check", name(folder.path())]);
    assert_eq!((checked.status, checked.stdout.trim()), (1, name(&messy)));
    assert_eq!(fs::read_to_string(&messy).unwrap(), MESSY);

    fs::write(&broken, "mov.u32  a,, ;").unwrap();
    let written = ptxq(&["fmt", "--write", name(folder.path())]);
    assert_eq!((written.status, written.stdout.trim()), (2, name(&messy)));
    assert!(written.stderr.contains("z.ptx:1:"), "{written:?}");
    assert_eq!(fs::read_to_string(&messy).unwrap(), TIDY);
    assert_eq!(fs::read_to_string(&broken).unwrap(), "mov.u32  a,, ;");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    assert_eq!(
        ptxq(&["fmt", "--check", name(&messy), name(&tidy)]).status,
        0
    );
}

#[test]
#[cfg(unix)]
fn write_keeps_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link.ptx"));
    fs::write(&file, MESSY).unwrap();
    symlink("file", &link).unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o444)).unwrap();
    let refused = ptxq(&["fmt", "--write", name(&link)]);
    assert!(
        refused.status == 2 && refused.stderr.contains("read-only"),
        "{refused:?}"
    );

    fs::set_permissions(&file, PermissionsExt::from_mode(0o754)).unwrap();
    assert_eq!(ptxq(&["fmt", "--write", name(&link)]).status, 0);
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&file).unwrap(), TIDY);
    assert_eq!(
        fs::metadata(&file).unwrap().permissions().mode() & 0o777,
        0o754
    );
}

#[test]
fn bytes_of_other_encodings_are_kept_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ptx");
    fs::write(&path, b"\xEF\xBB\xBFret ; // caf\xE9 \x1b\r\n").unwrap();
    let expected = b"ret; // caf\xE9 \x1b\n";
    assert_eq!(
        command(&["fmt", name(&path)]).output().unwrap().stdout,
        expected
    );
    assert_eq!(ptxq(&["fmt", "--write", name(&path)]).status, 0);
    assert_eq!(fs::read(&path).unwrap(), expected);

    let wide = Vec::from_iter(
        format!("\u{FEFF}{MESSY}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    fs::write(&path, &wide).unwrap();
    assert_eq!(ptxq(&["fmt", name(&path)]).stdout, TIDY);
    assert_eq!(ptxq(&["fmt", "--write", name(&path)]).status, 0);
    assert_eq!(fs::read_to_string(&path).unwrap(), TIDY);

    // Half a surrogate pair has no UTF-8.
    let unsound = [&wide[..], b"/\0/\0\0\xD8\n\0"].concat();
    fs::write(&path, &unsound).unwrap();
    let refused = ptxq(&["fmt", "--write", name(&path)]);
    assert!(
        refused.status == 2 && refused.stderr.contains("UTF-16"),
        "{refused:?}"
    );
    assert_eq!(fs::read(&path).unwrap(), unsound);
}

#[test]
fn as_a_filter_it_passes_damaged_text_through() {
    for arguments in [&["fmt"][..], &["fmt", "--normalize"]] {
        let outcome = ptxq_on(arguments, "ret ;\n??");
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, "ret ;\n??"));
    }
}

#[test]
fn what_cannot_be_done_is_trouble() {
    for arguments in [&["fmt", "--write"][..], &["fmt", "examples"]] {
        let outcome = ptxq_on(arguments, TIDY);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""));
        assert!(outcome.stderr.contains("--write"), "{outcome:?}");
    }
}
