//! Fatbins as inputs.

use crate::support::ptxq_on;

const COUNT: [&str; 2] = ["(instruction) @i", "-c"];

/// A fatbin with one uncompressed module.
pub fn fatbin(arch: u64, module: &[u8; 8]) -> Vec<u8> {
    let fatbin_header = [0x0010_0001_BA55_ED50, 64 + 8];
    let entry_header = [0x40_0101_0001, 8, 0, arch << 32, 0, 0, 0, 0];
    let words = fatbin_header.into_iter().chain(entry_header);
    words.flat_map(u64::to_le_bytes).chain(*module).collect()
}

#[test]
fn results_name_their_module_and_arch_selects() {
    let file = [fatbin(80, b"ret;\n\0\0\0"), fatbin(90, b"exit;\n\0\0")].concat();
    let all = ptxq_on(&["(instruction) @i"], &file);
    let lines: Vec<_> = all.stdout.lines().collect();
    assert!(
        lines[0].contains("1.sm_80") && lines[0].ends_with("ret;"),
        "{all:?}"
    );
    assert!(
        lines[1].contains("2.sm_90") && lines[1].ends_with("exit;"),
        "{all:?}"
    );
    let selected = ptxq_on(&["(instruction) @i", "--arch", "sm_90"], &file);
    assert_eq!(selected.stdout.lines().collect::<Vec<_>>(), lines[1..]);
}

#[test]
fn selecting_an_arch_does_not_hide_damage() {
    let mut file = [fatbin(80, b"ret;\n\0\0\0"), fatbin(80, b"exit;\n\0\0")].concat();
    file.pop();
    let outcome = ptxq_on(&[&COUNT[..], &["--arch", "sm_80"]].concat(), &file);
    assert_eq!(outcome.status, 2);
    assert!(outcome.stderr.contains("damaged fatbin"), "{outcome:?}");
}

#[test]
fn a_binary_without_ptx_says_so() {
    let outcome = ptxq_on(&COUNT, b"!<arch>\n");
    assert_eq!(outcome.status, 2);
    assert!(outcome.stderr.contains("no PTX"), "{outcome:?}");
}
