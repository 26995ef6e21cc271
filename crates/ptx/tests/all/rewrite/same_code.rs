//! Whatever prints a whole module must not change what ptxas makes of it.

use ptx_testing::assembler::{Accepted, Sections, conformance, corpus, each, sample};
use ptx_tree::{Module, diff, format};

#[track_caller]
fn assert_same(module: &Accepted, how: &str, left: &Sections, right: &Sections) {
    let names = left.keys().chain(right.keys());
    let differing = Vec::from_iter(names.filter(|&name| left.get(name) != right.get(name)));
    assert!(
        differing.is_empty(),
        "{}, {how}: {differing:?}",
        module.path.display()
    );
}

fn prints_the_same_code(accepted: &Accepted) {
    let (module, path) = (Module::parse(&accepted.text), accepted.path.display());
    let (formatted, normalized) = (format(&module).unwrap(), diff::normalize(&module).unwrap());
    assert!(
        format(&Module::parse(&formatted)).unwrap() == formatted,
        "{path}, formatted twice"
    );
    let again = diff::normalize(&Module::parse(&normalized)).unwrap();
    assert!(again == normalized, "{path}, normalised twice");

    let original = accepted.assemble(&accepted.text, "as it is");
    let has_code = original.keys().any(|name| name.starts_with(".text"));
    assert!(
        has_code || !accepted.text.contains(".visible .entry k("),
        "{path}"
    );
    for (how, text) in [
        ("formatted", &formatted),
        ("displayed", &module.to_string()),
    ] {
        assert_same(accepted, how, &original, &accepted.assemble(text, how));
    }
    // Without line information and unused labels, ptxas lays code out differently.
    accepted.assemble(&normalized, "normalised");
    for text in [formatted, normalized] {
        assert_eq!(
            diff::compare(&module, &Module::parse(text), 0),
            [],
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs PTX_SHARED and PTX_CUDA"]
fn conformance_cases_and_forms() {
    each(&sample(conformance(), 100), prints_the_same_code);
}

#[test]
#[ignore = "needs PTX_SHARED, PTX_CUDA and PTX_OLD_PTXAS"]
fn the_corpus() {
    each(&sample(corpus(|_| true), 60), prints_the_same_code);
}
