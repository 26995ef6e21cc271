#![cfg(unix)]

use std::fs;
use std::process::Command;

use ptx_testing::repository;

/// The user's `languages.toml` after the installer has run twice, which must be as after once.
fn installed_over(own: &str) -> toml::Table {
    let home = tempfile::tempdir().unwrap();
    let languages = home.path().join("helix/languages.toml");
    fs::create_dir(home.path().join("helix")).unwrap();
    fs::write(&languages, own).unwrap();
    let [once, twice] = [(); 2].map(|()| {
        let mut install = Command::new(repository().join("editors/helix/install"));
        install
            .env("XDG_CONFIG_HOME", home.path())
            .env("CFLAGS", "-O0");
        assert!(install.output().unwrap().status.success());
        fs::read_to_string(&languages).unwrap()
    });
    assert_eq!(once, twice);
    assert!(twice.starts_with(own));
    for file in ["grammars/ptx.so", "queries/ptx/highlights.scm"] {
        assert!(home.path().join("helix/runtime").join(file).is_file());
    }
    twice.parse().unwrap()
}

fn names(settings: &toml::Table) -> Vec<&str> {
    let languages = settings["language"].as_array().unwrap().iter();
    languages.map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn the_helix_installer_adds_each_entry_once() {
    let settings = installed_over("[[language]]\nname = \"go\"\nauto-format = false");
    assert_eq!(names(&settings)[..3], ["go", "ptx", "cuda"]);
    assert_eq!(
        settings["language-server"]["ptxq"]["command"].as_str(),
        Some("ptxq")
    );
}

#[test]
fn the_helix_installer_keeps_the_users_own_entries() {
    for server in [
        "[language-server.ptxq]\ncommand = '/opt/ptxq'",
        "[language-server]\r\nptxq = { command = '/opt/ptxq' }\r",
    ] {
        let settings = installed_over(&format!("{server}\n[[language]]\nname='cuda' # mine\n"));
        assert_eq!(
            names(&settings)
                .iter()
                .filter(|&&name| name == "cuda")
                .count(),
            1
        );
        assert_eq!(names(&settings)[..2], ["cuda", "ptx"]);
        assert_eq!(
            settings["language-server"]["ptxq"]["command"].as_str(),
            Some("/opt/ptxq")
        );
    }
}
