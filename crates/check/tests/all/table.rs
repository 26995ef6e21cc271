//! The ISA table against real instructions, and its own examples against ptxas.

use super::{errors, rows};
use ptx_isa_table::{self as isa, FormExplanation, Opcode, Role, Target, Version};
use ptx_testing::ptxas;
use ptx_testing::{outside, read};
use ptx_tree_records::Module;
use regex::{Captures, Regex};
use std::collections::{BTreeMap, BTreeSet};

/// Everything that examples name. The kernel's body is left open.
const DECLARATIONS: &str = "
    .global .texref texref; .global .surfref surfref; .extern .func callee();
    .visible .entry examples() {
    .reg .pred %p<999>; .reg .b8 %rc<999>; .reg .b16 %rs<999>; .reg .b32 %r<999>;
    .reg .b64 %rd<999>; .reg .f32 %f<999>; .reg .f64 %fd<999>; .reg .b128 %rq<999>;
    prototype: .callprototype _ (); labels: .branchtargets label; label:";

fn module(target: Target, body: &str) -> String {
    format!(
        ".version {}\n.target {target}\n.address_size 64{DECLARATIONS}\n{body}\n}}\n",
        Version::LATEST
    )
}

fn unmatched(text: &str) -> BTreeSet<String> {
    let module = Module::parse(text);
    let unmatched = module.instructions().filter(|it| it.form().is_none());
    unmatched.map(|it| it.decoded().mnemonic()).collect()
}

#[test]
fn every_listed_form_matches_with_its_roles() {
    for row in rows("forms.tsv") {
        let module = Module::parse(&row[0]);
        let instruction = module.instructions().next().unwrap();
        assert!(instruction.form().is_some(), "{}", row[0]);
        let roles =
            (0..instruction.operands().len()).map(|it| match instruction.operand_role(it) {
                Role::Read => "r",
                Role::Write => "w",
                Role::ReadWrite => "rw",
            });
        assert_eq!(
            roles.collect::<Vec<_>>().join(","),
            row[2].replace('-', ""),
            "{}",
            row[0]
        );
    }
}

#[test]
#[ignore = "needs the corpus: set PTX_SHARED"]
fn every_instruction_of_the_corpus_matches() {
    let corpus = outside("PTX_SHARED").join("corpus");
    let manifest = read(corpus.join("MANIFEST.tsv"));
    let rows = manifest
        .lines()
        .map(|row| row.split('\t').collect::<Vec<_>>());
    let valid: Vec<_> = rows.filter(|row| row[5] == "ok").collect();
    assert!(valid.len() > 100);
    let found = valid
        .iter()
        .flat_map(|row| unmatched(&read(corpus.join(row[0]))));
    assert_eq!(found.collect::<BTreeSet<_>>(), BTreeSet::new());
}

/// The errors of unrelated statements that share a kernel, which may use only one `.cta_group`.
fn errors_of_each(text: &str) -> Vec<ptx_tree_check::Finding> {
    let mut findings = errors(text);
    findings.retain(|it| !it.message.contains("the same `.cta_group`"));
    findings
}

/// The `asm` statements of CCCL's `cuda::ptx`, each a block with registers for its placeholders.
fn cccl_statements() -> Vec<String> {
    let string = r#""(?:[^"\\]|\\.)*""#;
    let statement = format!(r#"\basm(?: volatile)?\s*\(((?:\s*{string})+)((?:{string}|[^;"])*);"#);
    let [statement, string, constraint, placeholder] =
        [&*statement, string, r#""[=+]?([a-z])"\s*\("#, r"%(%|\d+)"]
            .map(|it| Regex::new(it).unwrap());
    let folder = outside("PTX_CUDA").join("include/cccl/cuda/__ptx/instructions");
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap);
    let headers = files
        .filter(|it| it.file_type().is_file())
        .map(|it| read(it.path()));
    let expand = |found: Captures| {
        let pieces = string
            .find_iter(&found[1])
            .map(|it| &it.as_str()[1..it.len() - 1]);
        let template = pieces
            .collect::<String>()
            .replace("\\n", "\n")
            .replace("\\t", " ");
        let letters: Vec<_> = constraint.captures_iter(&found[2]).collect();
        let text = placeholder.replace_all(&template, |it: &Captures| {
            match it[1].parse().map(|index: usize| &letters[index][1]) {
                Err(_) => "%",
                Ok("n") => "1",
                Ok("h") => "%rs1",
                Ok("l") => "%rd1",
                Ok("f") => "%f1",
                Ok("d") => "%fd1",
                Ok("q") => "%rq1",
                Ok(_) => "%r1",
            }
        });
        format!("{{ {text}\n}}")
    };
    let statements = |header: String| {
        statement
            .captures_iter(&header)
            .map(expand)
            .collect::<Vec<_>>()
    };
    headers.flat_map(statements).collect()
}

#[test]
#[ignore = "needs the CCCL headers: set PTX_CUDA"]
fn every_instruction_of_cccl_matches_and_checks() {
    let statements = cccl_statements();
    assert!(statements.len() > 1000);
    let text = module("sm_107a".parse().unwrap(), &statements.join("\n"));
    assert_eq!(unmatched(&text), BTreeSet::new());
    // No one target has them all, and every constant was given as 1.
    let mut findings = errors_of_each(&text);
    findings.retain(|it| !["needs-target", "constant-range"].contains(&it.code.name()));
    let messages: BTreeSet<_> = findings.iter().map(|it| &it.message).collect();
    assert_eq!(messages, BTreeSet::new());
}

/// Valid ways to fill the form's slots, chosen at random: more with `PTX_EXHAUSTIVE` set.
fn sample(opcode: Opcode, form: &FormExplanation, rng: &mut fastrand::Rng) -> Vec<FormExplanation> {
    let attempt = |_| {
        let mut mnemonic = opcode.to_string();
        for slot in &form.open_slots {
            let choices = slot
                .choices
                .iter()
                .map(|it| format!("{mnemonic}{}", it.modifier));
            let mut choices: Vec<_> = choices.collect();
            rng.shuffle(&mut choices);
            if !slot.optional || rng.u8(..3) == 0 {
                mnemonic = choices.swap_remove(0);
            }
        }
        let mut forms = isa::explain(&mnemonic)
            .ok()
            .filter(|it| it.is_complete)?
            .forms
            .into_iter();
        forms.find(|found| (found.syntax, found.summary) == (form.syntax, form.summary))
    };
    let count = if std::env::var_os("PTX_EXHAUSTIVE").is_some() {
        60
    } else {
        8
    };
    (0..2000).filter_map(attempt).take(count).collect()
}

/// Some ways to write every form.
pub fn explanations() -> Vec<FormExplanation> {
    let (mut rng, mut all) = (fastrand::Rng::with_seed(1), Vec::new());
    for &opcode in Opcode::ALL.iter().filter(|it| **it != Opcode::Unknown) {
        for form in isa::explain(opcode.name()).unwrap().forms {
            let samples = sample(opcode, &form, &mut rng);
            assert!(!samples.is_empty(), "nothing matches {}", form.syntax);
            assert!(
                samples.iter().all(|it| it.example.is_some()),
                "{} has no example",
                form.syntax
            );
            all.extend(samples);
        }
    }
    all
}

/// Examples of every form that PTX still has, by a target that has them.
fn examples() -> BTreeMap<Target, BTreeSet<String>> {
    let targets = [
        "sm_107a", "sm_100a", "sm_120a", "sm_90a", "sm_103a", "sm_110a",
    ];
    let targets = targets.map(|name| name.parse::<Target>().unwrap());
    let mut examples = BTreeMap::<_, BTreeSet<_>>::new();
    for form in explanations() {
        if let Some(target) = targets
            .iter()
            .find(|it| form.requirement.allows(Version::LATEST, **it))
        {
            examples.entry(*target).or_default().extend(form.example);
        }
    }
    examples
}

#[test]
fn every_form_has_examples_that_check() {
    for (target, examples) in examples() {
        let mut findings = errors_of_each(&module(target, &Vec::from_iter(examples).join("\n")));
        // `cvta.u32` is for the other address size.
        findings.retain(|it| !it.message.starts_with("`cvta` cannot take `.u32`"));
        assert_eq!(
            Vec::from_iter(findings.iter().map(|it| &it.message)),
            [""; 0]
        );
    }
}

#[test]
#[ignore = "needs ptxas: set PTX_CUDA"]
fn ptxas_blames_no_example() {
    for (target, mut examples) in examples() {
        // A kernel has no such parameters.
        examples.retain(|example| !example.contains(".param::func"));
        // A last, wrong line shows that ptxas read them all, and spares it from generating code.
        let body = Vec::from_iter(examples).join("\n") + "\nadd.s32 %r1;";
        let text = module(target, &body);
        let refusal = ptxas::refusal(&text, Version::LATEST, target).unwrap();
        let lines: Vec<_> = text.lines().collect();
        let blamed: BTreeSet<_> = ptxas::blamed_lines(&refusal)
            .map(|it| lines[it - 1])
            .collect();
        assert_eq!(blamed, BTreeSet::from(["add.s32 %r1;"]), "{refusal}");
    }
}
