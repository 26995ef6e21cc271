//! The cases in `test/inline`, whose marked lines are held to the checker and to nvcc.

use super::errors;
use ptx_testing::nvcc;
use ptx_tree_hosts::{Assembly, Language};
use ptx_tree_records::{Locator, Span};
use std::collections::BTreeSet;

fn cases(extension: &str) -> String {
    ptx_testing::read(ptx_testing::repository().join(format!("test/inline/cases.{extension}")))
}

fn marked(source: &str, marks: &[&str]) -> BTreeSet<u32> {
    let is_marked = |line: &str| marks.iter().any(|mark| line.ends_with(mark));
    let lines = (1..)
        .zip(source.lines())
        .filter(|(_, line)| is_marked(line));
    lines.map(|(number, _)| number).collect()
}

fn lines(source: &str, spans: impl Iterator<Item = Span>) -> BTreeSet<u32> {
    let mut locator = Locator::new(source);
    spans
        .map(|span| locator.position(span.start).line)
        .collect()
}

#[test]
fn errors_and_unread_statements_are_on_the_marked_lines() {
    for extension in ["cu", "py", "rs"] {
        let clean = cases(extension);
        for source in [clean.replace('\n', "\r\n"), clean] {
            let assembly = Assembly::find(&source, Language::from_extension(extension).unwrap());
            let unread = lines(&source, assembly.unread.iter().map(|it| it.span));
            assert_eq!(unread, marked(&source, &[" UNREAD"]), "{extension}");

            for (target, marks) in [
                (None, &[" ERROR"][..]),
                (Some("sm_80"), &[" ERROR", " ERROR on sm_80"]),
            ] {
                let found = lines(&source, errors(&assembly, target).iter().map(|it| it.span));
                let wrong =
                    Vec::from_iter(found.symmetric_difference(&marked(&source, marks)).copied());
                assert_eq!(wrong, [0; 0], "lines of cases.{extension} for {target:?}");
            }
        }
    }
}

/// Compiles the sound paragraphs together, and each of the others alone.
#[test]
#[ignore = "needs nvcc: set PTX_CUDA"]
fn nvcc_agrees_with_the_marks() {
    let source = cases("cu");
    let (preamble, rest) = source.split_once("\n\n").unwrap();
    let is_wrong = |paragraph: &&str| !marked(paragraph, &[" ERROR", " ERROR on sm_80"]).is_empty();
    let (wrong, sound): (Vec<_>, Vec<_>) = rest.split("\n\n").partition(is_wrong);
    let refusal =
        |code: &str| nvcc::refusal(&format!("{preamble}\n{code}\n"), "sm_80".parse().unwrap());
    assert_eq!(refusal(&sound.join("\n\n")), None);
    let accepted = Vec::from_iter(
        wrong
            .into_iter()
            .filter(|paragraph| refusal(paragraph).is_none()),
    );
    assert_eq!(accepted, [""; 0]);
}
