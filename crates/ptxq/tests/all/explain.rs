use crate::support::ptxq;

#[test]
fn json_has_a_line_for_each_form() {
    let [form] = &ptxq(&["explain", "--json", "shfl.sync.bfly.b32"]).json_lines()[..] else {
        panic!("one form has this mnemonic");
    };
    assert_eq!(form["complete"], true);
    assert_eq!(form["signature"], "d{|p}, a, b, c, membermask");
    assert_eq!(form["modifiers"][1]["modifier"], ".bfly");
    assert_eq!(form["operands"][1]["role"], "write");
    assert_eq!(form["requirement"]["version"], "6.0");
    assert_eq!(form["requirement"]["targets"], serde_json::json!(["sm_30"]));

    let forms = ptxq(&["explain", "--json", "cp.async.bulk.tensor"]).json_lines();
    assert!(forms.len() > 1 && forms.iter().all(|form| form["complete"] == false));
}

#[test]
fn operands_choose_among_the_forms_of_a_mnemonic() {
    assert_eq!(
        ptxq(&["explain", "--json", "mov.b64"]).json_lines().len(),
        3
    );
    let outcome = ptxq(&["explain", "@%p1 mov.b64 {%r1, %r2}, %rd1; "]);
    assert!(
        outcome.stdout.starts_with("mov.b64 d, a\n  Unpacks"),
        "{outcome:?}"
    );
    assert_eq!(outcome.stdout.matches("example").count(), 1);
}

#[test]
fn special_registers_are_explained() {
    let text = "%clusterid\n  The cluster's index within the grid.\n  \
        type   .u32 for each of .x, .y and .z\n  needs  PTX 7.8 and sm_90 or later\n";
    assert_eq!(ptxq(&["explain", "%clusterid.x"]).stdout, text);
    assert_eq!(
        ptxq(&["explain", "--json", "%clock64"]).json_lines()[0]["type"],
        "u64"
    );
}

#[test]
fn directives_are_explained() {
    let text = ".maxclusterrank n\n  A cluster has at most this many blocks.\n  \
        needs  PTX 7.8 and sm_90 or later\n";
    assert_eq!(ptxq(&["explain", ".maxclusterrank 4"]).stdout, text);
    assert!(
        ptxq(&["explain", ".reqntd"])
            .stderr
            .contains("did you mean `.reqntid`?")
    );
}

#[test]
fn a_requirement_is_a_header_that_will_do() {
    for (text, version, target) in [
        ("tcgen05.ld", "8.6", "sm_100a"),
        ("tex.1d.v4.f32.f32", "3.1", "sm_20"),
        ("mov.u32 %r1, %clusterid.x", "7.8", "sm_90"),
        (
            "tensormap.replace.tile.swizzle_mode.b1024.b32 [%rd1], 4",
            "8.8",
            "sm_103a",
        ),
    ] {
        let requirement = &ptxq(&["explain", "--json", text]).json_lines()[0]["requirement"];
        assert_eq!(requirement["version"], version, "{text}");
        assert_eq!(
            requirement["targets"],
            serde_json::json!([target]),
            "{text}"
        );
    }
}

#[test]
fn what_has_no_form_is_a_failure_with_advice() {
    for (text, advice) in [
        ("ld.gobal.f32", "did you mean `.global`?"),
        ("%lanid", "did you mean `%laneid`?"),
        ("add.ftz.f64", "`.ftz` does not go with `.f64`"),
        (".f32", "a modifier goes with its opcode"),
        ("deprecated", "is a code of `check`"),
        ("", "is not an instruction"),
        ("\x1b[2J", "`\\u{1b}[2J` is not an instruction"),
    ] {
        let outcome = ptxq(&["explain", text]);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""));
        assert!(outcome.stderr.contains(advice), "{}", outcome.stderr);
    }
}

#[test]
fn hints_are_those_of_the_editor() {
    let json = |text| ptxq(&["explain", "--json", text]).json_lines().remove(0);
    let hint = |word, kind, text| serde_json::json!({"word": word, "kind": kind, "text": text});
    assert_eq!(json("_Z4stepi"), hint("_Z4stepi", "name", "step(int)"));
    let hints = json("add.f32 a, b, 0fBF000000;")["hints"].take();
    assert_eq!(
        hints,
        serde_json::json!([hint("0fBF000000", "value", "-0.5")])
    );
}

#[test]
fn a_name_may_lack_its_sigil() {
    for (bare, whole) in [("tid.x", "%tid"), ("reqntid", ".reqntid")] {
        let outcome = ptxq(&["explain", bare]);
        assert!(outcome.stdout.starts_with(whole), "{outcome:?}");
    }
}
