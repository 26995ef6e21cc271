use crate::support::ptxq_on;

const OVERLOADS: &str = ".entry _Z1fi() { }\n.entry _Z1ff() { }\n";

#[test]
fn a_kernel_is_chosen_by_its_source_name() {
    let outcome = ptxq_on(&["extract", "f(float)"], OVERLOADS);
    assert_eq!(
        (outcome.status, outcome.stdout.as_str()),
        (0, ".entry _Z1ff() { }\n")
    );
}

#[test]
fn a_name_that_fits_none_or_several_prints_no_module() {
    for (name, hint) in [("f", "f(int)"), ("g", "nearest")] {
        let outcome = ptxq_on(&["extract", name], OVERLOADS);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""));
        assert!(outcome.stderr.contains(hint), "{outcome:?}");
    }
}

#[test]
fn damage_elsewhere_is_reported_but_does_not_stop_it() {
    let outcome = ptxq_on(&["extract", "k"], ".entry bad() { ?? }\n.entry k() { }");
    assert_eq!(
        (outcome.status, outcome.stdout.as_str()),
        (2, ".entry k() { }\n")
    );
}
