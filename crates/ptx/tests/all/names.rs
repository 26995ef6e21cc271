//! Demangling, and selecting functions by name.

use ptx_tree::{Module, SelectError, Selector, demangle, short_name};

const SAXPY_FLOAT: &str = "_ZN2ns5saxpyIfEEviPT_";
const SAXPY_DOUBLE: &str = "_ZN2ns5saxpyIdEEviPT_";

#[test]
fn names_are_demangled_as_ptx_spells_them() {
    let cases = [
        (
            SAXPY_FLOAT,
            "void ns::saxpy<float>(int, float*)",
            "ns::saxpy",
        ),
        (
            "_ZN1AlsIiEEvT_",
            "void A::operator<< <int>(int)",
            "A::operator<<",
        ),
        (
            "_Z1fi$constprop$0",
            "f(int) [clone $constprop$0]",
            "f [clone $constprop$0]",
        ),
        ("_RNvCs1yGD2i8sR5g_4bare4NAME", "bare::NAME", "bare::NAME"),
        (
            "_ZN4core3fmt5write17h0123456789abcdefE",
            "core::fmt::write",
            "core::fmt::write",
        ),
        (
            "_ZN1m13f$LT$a_$__$_b$GT$17h0123456789abcdefE",
            "m::f<a::b>",
            "m::f",
        ),
    ];
    for (mangled, whole, short) in cases {
        assert_eq!(demangle(mangled).unwrap_or_default(), whole);
        assert_eq!(short_name(mangled).unwrap_or_default(), short);
    }
    for plain in ["f", "i", "saxpy", "_Z", "_Run", "_Z3fooi__tail"] {
        assert_eq!(demangle(plain), None, "{plain}");
    }
}

#[test]
fn deeply_nested_templates_are_demangled() {
    let mangled = format!("_Z1f{}i{}", "1aI".repeat(20), "E".repeat(20));
    let name = demangle(&mangled).unwrap();
    assert_eq!(
        name.replace(' ', ""),
        format!("f({}int{})", "a<".repeat(20), ">".repeat(20))
    );
}

#[test]
fn malformed_names_cost_nothing_to_those_that_follow() {
    for unit in [
        "SaI", "CI1", "UlZ", "StI", "St1aI", "S_I", "IL1a", "cv", "IXsr1a", "StL1aI",
    ] {
        for count in [8, 12, 16, 24, 40] {
            assert_eq!(demangle(&format!("_Z1fI1a{}", unit.repeat(count))), None);
        }
    }
    let nested = format!("_Z1f{}i{}", "N1n1aI".repeat(28), "EE".repeat(28));
    assert_eq!(demangle(&nested).unwrap().matches("n::a<").count(), 28);
    let vectors = format!("_Z1fSt6vectorI{}i{}", "S_I".repeat(8), "E".repeat(9));
    assert_eq!(demangle(&vectors).unwrap().matches("vector<").count(), 9);
}

#[test]
fn a_name_that_doubles_at_each_step_is_refused() {
    // Each parameter is a pair of the one before.
    let pairs = |count| {
        let pair = |n| format!("S_IS{0}_S{0}_E", char::from_digit(n, 36).unwrap());
        format!(
            "_Z1f1pIiiE{}",
            String::from_iter((0..count).map(pair)).to_uppercase()
        )
    };
    assert!(demangle(&pairs(4)).is_some());
    assert_eq!(demangle(&pairs(35)), None);
}

fn module_of(names: &[&str]) -> Module<'static> {
    Module::parse(String::from_iter(
        names.iter().map(|name| format!(".entry {name}() {{}}\n")),
    ))
}

#[test]
fn a_function_is_selected_by_any_of_its_names() {
    let all = [
        SAXPY_FLOAT,
        SAXPY_DOUBLE,
        "_Z4pickPf",
        "_Z4pickPfPi",
        "my_saxpy",
    ];
    let module = module_of(&all);
    let cases: [(&str, &[usize]); 12] = [
        ("saxpy", &[0, 1]),
        ("ns::saxpy", &[0, 1]),
        ("saxpy<double>", &[1]),
        ("void ns::saxpy<float>(int, float*)", &[0]),
        ("saxpy<float>(int,float *)", &[0]),
        (SAXPY_DOUBLE, &[1]),
        ("*saxpy", &[0, 1, 4]),
        ("p?ck", &[2, 3]),
        ("pick(float*)", &[2]),
        ("axpy", &[]),
        ("s::saxpy", &[]),
        ("float", &[]),
    ];
    for (text, wanted) in cases {
        let found = Selector::new(text).select(&module);
        let found = Vec::from_iter(found.iter().map(|function| function.name()));
        assert_eq!(
            found,
            Vec::from_iter(wanted.iter().map(|&index| all[index])),
            "{text}"
        );
    }
}

#[test]
fn failing_to_select_one_lists_names() {
    let module = module_of(&["reduce", SAXPY_FLOAT, SAXPY_DOUBLE]);
    let error = |text| Selector::new(text).select_one(&module).unwrap_err();
    let SelectError::NoMatch { nearest, .. } = error("saxyp") else {
        panic!("`saxyp` matched");
    };
    assert_eq!(nearest, ["ns::saxpy", "reduce"]);
    assert!(
        error("saxpy")
            .to_string()
            .ends_with("\n  void ns::saxpy<double>(int, double*)")
    );
}

#[test]
fn functions_that_read_alike_are_listed_as_mangled() {
    let destructors = ["_ZN1AD0Ev", "_ZN1AD1Ev"];
    let error = Selector::new("~A")
        .select_one(&module_of(&destructors))
        .unwrap_err();
    assert!(
        destructors
            .iter()
            .all(|name| error.to_string().contains(name)),
        "{error}"
    );
}
