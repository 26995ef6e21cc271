//! Compares verdicts with ptxas's on instructions that are one edit away from valid.

use super::edits::{self, Case};
use super::{errors, rows};
use ptx_testing::ptxas;
use std::fmt::Write;

/// The least share of refused cases to catch, and the most of accepted cases to flag.
const LIMITS: (f64, f64) = (0.97, 0.005);

#[test]
fn every_valid_form_is_clean() {
    for form in edits::forms() {
        assert_eq!(errors(form.module()), [], "{form:?}");
    }
}

#[test]
fn recorded_verdicts_agree() {
    let verdicts = rows("verdicts.tsv").into_iter().map(|row| {
        let case = Case {
            version: row[1].parse().unwrap(),
            target: row[2].parse().unwrap(),
            instruction: row[3].clone(),
        };
        (case, (row[0] == "refused").then(String::new))
    });
    assert_agreement(&Vec::from_iter(verdicts));
}

/// `PTX_SEED` and `PTX_EDITS` choose the round; `PTX_RECORD` names a file for its verdicts.
#[test]
#[ignore = "needs ptxas: set PTX_CUDA"]
fn live_verdicts_agree() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let cases = edits::edited(setting("PTX_SEED", 1), setting("PTX_EDITS", 400) as usize);
    let mut verdicts = Vec::new();
    for batch in cases.chunk_by(|a, b| (a.version, a.target) == (b.version, b.target)) {
        judge_together(batch.to_vec(), &mut verdicts);
    }
    // One instruction can bear on another, so no disagreement rests on a batch.
    for (case, refusal) in &mut verdicts {
        if refusal.is_some() == errors(case.module()).is_empty() {
            *refusal = ptxas::refusal(&case.module(), case.version, case.target);
        }
    }
    if let Some(path) = std::env::var_os("PTX_RECORD") {
        let mut table = "verdict\tversion\ttarget\tinstruction\n".to_owned();
        for (
            Case {
                version,
                target,
                instruction,
            },
            refusal,
        ) in &verdicts
        {
            let verdict = if refusal.is_some() { "refused" } else { "ok" };
            writeln!(table, "{verdict}\t{version}\t{target}\t{instruction}").unwrap();
        }
        std::fs::write(path, table).unwrap();
    }
    assert_agreement(&verdicts);
}

/// Puts cases of one header in one module, and takes out those whose lines ptxas blames until it
/// accepts the rest. A refusal that names no line splits the batch.
fn judge_together(mut batch: Vec<Case>, verdicts: &mut Vec<(Case, Option<String>)>) {
    while let Some(first) = batch.first() {
        let opening = first.opening();
        let body: String = batch
            .iter()
            .map(|it| format!("{}\n", it.instruction))
            .collect();
        let module = format!("{opening}{body}}}\n");
        let Some(refusal) = ptxas::refusal(&module, first.version, first.target) else {
            return verdicts.extend(batch.into_iter().map(|case| (case, None)));
        };
        let blamed: Vec<_> = ptxas::blamed_lines(&refusal).collect();
        let (count, mut line) = (batch.len(), opening.lines().count());
        let is_blamed = |_: &mut Case| {
            line += 1;
            count == 1 || blamed.contains(&line)
        };
        let refused = batch.extract_if(.., is_blamed);
        verdicts.extend(refused.map(|case| (case, Some(String::new()))));
        if batch.len() == count {
            judge_together(batch.split_off(count / 2), verdicts);
        }
    }
}

fn assert_agreement(verdicts: &[(Case, Option<String>)]) {
    let (mut refused, mut missed, mut flagged) = (0, 0, 0);
    for (case, refusal) in verdicts {
        let Case {
            version,
            target,
            instruction,
        } = case;
        refused += usize::from(refusal.is_some());
        match (refusal, errors(case.module()).first()) {
            (Some(refusal), None) => {
                missed += 1;
                let reason = refusal
                    .lines()
                    .find(|it| !it.contains("warning"))
                    .unwrap_or_default();
                println!("missed  {version} {target} {instruction}\n        {reason}");
            }
            (None, Some(finding)) => {
                flagged += 1;
                println!(
                    "flagged {version} {target} {instruction}\n        {}",
                    finding.message
                );
            }
            _ => {}
        }
    }
    let (caught, accepted) = (refused - missed, verdicts.len() - refused);
    println!("caught {caught} of {refused} refused; flagged {flagged} of {accepted} accepted");
    assert!(refused > 0 && accepted > 0);
    assert!(caught as f64 >= LIMITS.0 * refused as f64);
    assert!(flagged as f64 <= LIMITS.1 * accepted as f64);
}
