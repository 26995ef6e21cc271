//! Whole modules with one mistake each: the verdicts, the fixes and the number of errors.

use super::errors;
use ptx_isa_table::{Target, Version};
use ptx_testing::{outside, ptxas};
use ptx_tree_check::Finding;
use ptx_tree_records::{Edits, Module, Source};
use serde_json::Value;
use std::process::Command;

/// Edits of these kinds are refused for what ptxas's options allow, not for the text.
const LEFT_ASIDE: [&str; 2] = ["version", "address-size"];

/// The rows of the file that `PTX_MUTANTS` names, or of a small round made here.
fn mutants() -> Vec<Value> {
    let (shared, made) = (
        outside("PTX_SHARED"),
        tempfile::NamedTempFile::new().unwrap(),
    );
    let path = std::env::var_os("PTX_MUTANTS").unwrap_or_else(|| {
        let mut generator = Command::new("python3");
        generator
            .current_dir(&shared)
            .arg("conformance/module_mutants.py");
        generator
            .arg(outside("PTX_CUDA").join("bin/ptxas"))
            .arg(made.path());
        let status = generator
            .args(["1", "620", "corpus", "conformance/accept"])
            .status();
        assert!(status.unwrap().success());
        made.path().into()
    });
    let rows = std::fs::read_to_string(path).unwrap();
    rows.lines()
        .map(|row| serde_json::from_str(row).unwrap())
        .collect()
}

fn text(row: &Value) -> String {
    let mut bytes =
        std::fs::read(outside("PTX_SHARED").join(row["base"].as_str().unwrap())).unwrap();
    let (start, end, new): (usize, usize, String) =
        serde_json::from_value(row["edit"].clone()).unwrap();
    // The generator reads and writes Latin-1.
    bytes.splice(start..end, new.chars().map(|it| it as u8));
    Source::decode(&bytes).text.into_owned()
}

/// `text` after the fixes, if every error has one.
fn all_fixed(text: &str, errors: &[Finding]) -> Option<String> {
    let module = Module::parse(text);
    let mut edits = Edits::new(&module);
    for error in errors {
        let fix = error.fix.as_ref()?;
        edits.replace(fix.span, &fix.replacement);
    }
    Some(edits.apply().unwrap())
}

fn assembles(text: &str, row: &Value) -> bool {
    let fallback: Target = row["arch"]
        .as_str()
        .unwrap()
        .parse()
        .or("sm_75".parse())
        .unwrap();
    let target = Module::parse(text).header().target().unwrap_or(fallback);
    ptxas::refusal(text, Version::LATEST, target).is_none()
}

#[test]
#[ignore = "needs ptxas and the corpus: set PTX_CUDA and PTX_SHARED"]
fn one_mistake_gets_the_verdict_of_ptxas_few_errors_and_a_fix_that_assembles() {
    let mut rows = mutants();
    rows.retain(|row| {
        row["ptxas"] != "crash" && !LEFT_ASIDE.iter().any(|kind| row["kind"] == *kind)
    });
    let (mut refused, mut missed, mut flagged, mut fixed, mut assembled, mut most) =
        (0, 0, 0, 0, 0, 0);
    for row in &rows {
        let (text, is_refused) = (text(row), row["ptxas"] == "reject");
        let errors = errors(&text);
        refused += usize::from(is_refused);
        most = most.max(errors.len());
        match (is_refused, errors.first()) {
            (false, None) => {}
            (true, None) => {
                missed += 1;
                println!("missed {row}");
            }
            (false, Some(error)) => {
                flagged += 1;
                println!("flagged {row}: {}", error.message);
            }
            (true, Some(_)) => {
                if let Some(text) = all_fixed(&text, &errors) {
                    fixed += 1;
                    assembled += usize::from(assembles(&text, row));
                }
            }
        }
    }
    let count = rows.len();
    println!("{count} modules, {refused} refused; missed {missed}, flagged {flagged}");
    println!("fixes for {fixed}, of which {assembled} assemble; at most {most} errors");
    assert!(missed + flagged <= count.div_ceil(500));
    assert!(fixed * 6 >= refused && assembled * 100 >= fixed * 95);
    assert!(most < 10);
}
