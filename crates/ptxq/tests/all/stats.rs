use crate::support::ptxq_on;
use serde_json::json;

const MODULE: &str = r#".file 1 "k.cu"
.shared .f32 tile[8], unused[100];
.extern .shared .b8 dynamic[];
.func declared_only();
.func helper() { .shared .b8 own[4]; .local .b8 frame[16]; ld.shared.f32 %f1, [tile]; }
.entry k() {
  .reg .b32 %r<2000000000>, one;
  .reg .pred %p<3>;
  .shared .b8 mine[100];
  { .local .v2.f64 spare[2]; }
  .loc 1 10 1
  ld.global.v2.f64 {%fd1, %fd2}, [%rd1];
  ld.global.v4.b32 {%r1, %r2, %r3, %r4}, [%rd1];
  .loc 1 3 1, function_name f, inlined_at 1 10 1
  mul.f64 %fd1, %fd1, %fd2;
  mov.f64 %fd2, %fd1;
  st.f64 [%rd1], %fd2;
  cp.async.ca.shared.global [tile], [%rd1], 4;
  cp.async.ca.shared.global [dynamic], [%rd1], 16;
  call helper;
}
"#;

#[test]
fn json_counts_each_function_with_a_body() {
    let found = ptxq_on(&["stats", "--json"], MODULE).json_lines();
    let kernel = json!({"path": "<stdin>", "function": "k", "kind": "entry", "line": 6,
        "instructions": 8,
        "opcodes": {"ld": 2, "cp": 2, "mul": 1, "mov": 1, "st": 1, "call": 1},
        "families": {"memory": 3, "async_copy": 2, "float": 1, "move": 1, "control": 1},
        "accesses": [
            {"access": "load", "space": "global", "width": 128, "count": 2},
            {"access": "store", "space": "generic", "width": 64, "count": 1},
            {"access": "copy", "space": "global", "width": 32, "direction": "read", "count": 1},
            {"access": "copy", "space": "global", "width": 128, "direction": "read", "count": 1},
            {"access": "copy", "space": "shared", "width": 32, "direction": "write", "count": 1},
            {"access": "copy", "space": "shared", "width": 128, "direction": "write", "count": 1}],
        "f64": 1, "tensor_core": 0, "shared_bytes": 136, "dynamic_shared": true,
        "local_bytes": 32, "virtual_registers": {"b32": 2000000001, "pred": 3},
        "live_registers": 6, "live_registers_line": 13,
        "live_registers_source": {"file": "k.cu", "line": 10}, "ptxas": null, "occupancy": null});
    assert_eq!(found[1..], [kernel]);
    assert_eq!(
        [&found[0]["shared_bytes"], &found[0]["local_bytes"]],
        [36, 16]
    );
}

#[test]
fn inlined_code_is_counted_at_either_end_of_its_chain() {
    let lines = |by| ptxq_on(&["stats", "--json", "-k", "k", "--by", by], MODULE).json_lines();
    let at = |line, count| json!({"file": "k.cu", "line": line, "count": count});
    assert_eq!(lines("line")[0]["lines"], json!([at(3, 6), at(10, 2)]));
    assert_eq!(lines("outer-line")[0]["lines"], json!([at(10, 8)]));
}

#[test]
fn an_empty_function_has_a_table_too() {
    let outcome = ptxq_on(&["stats", "--top", "0"], ".entry k() {}");
    assert!(
        outcome.stdout.contains("instructions       0 "),
        "{outcome:?}"
    );
}

#[test]
fn a_fragment_is_not_passed_over_in_silence() {
    assert!(
        ptxq_on(&["stats"], "ret;")
            .stderr
            .contains("in no function")
    );
}

const TWO_KERNELS: &str = ".version 8.0\n.target sm_80
.entry small() { .reg .b32 %r; mov.b32 %r, 0; top: st.global.b32 [0], %r; bra top; }
.entry large() .maxntid 64 { .shared .b8 tile[40000]; ret; ret; ret; ret; }";

#[test]
fn functions_are_sorted_and_instructions_filtered() {
    let counts = |options: &[&str]| {
        let found = ptxq_on(&[&["stats", "--json"], options].concat(), TWO_KERNELS).json_lines();
        json!(Vec::from_iter(
            found
                .iter()
                .map(|it| [&it["function"], &it["instructions"]])
        ))
    };
    assert_eq!(
        counts(&["--sort", "instructions"]),
        json!([["large", 4], ["small", 3]])
    );
    assert_eq!(
        counts(&["--sort", "occupancy"]),
        json!([["large", 4], ["small", 3]])
    );
    assert_eq!(
        counts(&["--sort", "live_registers"]),
        json!([["small", 3], ["large", 4]])
    );
    assert_eq!(counts(&["--where", "loop"]), json!([["small", 2]]));
    assert_eq!(
        ptxq_on(&["stats", "--sort", "spills"], TWO_KERNELS).status,
        2
    );
}

#[test]
fn occupancy_names_its_limit_and_prefers_the_log() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let text = "ptxas info    : Compiling entry function 'small' for 'sm_86'\nptxas info    : Used 128 registers";
    std::fs::write(&log, text).unwrap();
    let outcome = ptxq_on(
        &[
            "stats",
            "--json",
            "--ptxas-log",
            log.path().to_str().unwrap(),
        ],
        TWO_KERNELS,
    );
    let found = outcome.json_lines();
    let summary = |index: usize| {
        json!(
            ["target", "blocks", "percent", "limited_by"]
                .map(|key| &found[index]["occupancy"][key])
        )
    };
    assert_eq!(summary(0), json!(["sm_86", 2, 33, ["registers"]]));
    assert_eq!(summary(1), json!(["sm_80", 4, 12, ["shared_memory"]]));
    assert!(
        outcome.stderr.contains("the ptxas log lacks large"),
        "{outcome:?}"
    );
}
