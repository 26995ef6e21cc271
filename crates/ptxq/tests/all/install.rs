//! Completions and manual pages.

use crate::support::ptxq;

fn subcommands() -> Vec<String> {
    let help = ptxq(&["--help"]).stdout;
    let list = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .split("\n\n")
        .next()
        .unwrap();
    let names = list
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    names
        .filter(|&name| name != "help")
        .map(String::from)
        .collect()
}

#[test]
fn every_shell_completes_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let outcome = ptxq(&["completions", shell]);
        assert_eq!(outcome.status, 0);
        for word in subcommands()
            .iter()
            .map(String::as_str)
            .chain(["threads", "cst"])
        {
            assert!(outcome.stdout.contains(word), "{shell} lacks {word}");
        }
    }
    assert_eq!(ptxq(&["completions", "no-such-shell"]).status, 2);
}

#[test]
fn every_command_has_a_manual_page() {
    let folder = tempfile::tempdir().unwrap();
    let pages = folder.path().join("man1");
    assert_eq!(ptxq(&["man", "--dir", pages.to_str().unwrap()]).status, 0);
    let page = |name: &str| std::fs::read_to_string(pages.join(format!("{name}.1"))).unwrap();
    assert_eq!(page("ptxq"), ptxq(&["man"]).stdout);
    assert!(page("ptxq-dump").contains(r"\-\-cst"));
    for name in subcommands() {
        assert!(page(&format!("ptxq-{name}")).contains(&format!(".TH ptxq-{name} 1")));
    }
}
