//! Holds everything that must know what a name means to ptxas's machine code.

mod cases;
mod generate;

use fastrand::Rng;
use generate::{Kernel, NAMES, STEMS, hides_global, pick};
use ptx_testing::assembler::Accepted;
use ptx_tree::{Edits, Module, check, diff, extract, ide};

/// `PTX_SEED` tries other kernels.
fn random(test: u64) -> Rng {
    let seed = std::env::var("PTX_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap());
    Rng::with_seed(10 * seed + test)
}

/// The machine code of the kernel, if ptxas makes any.
fn code(text: &str) -> Option<Vec<u8>> {
    let accepted = Accepted::new("generated", text.into()).optimized();
    Some(accepted.try_assemble(text).ok()?.remove(".text.k")?.1)
}

/// ptxas crashes on a few.
fn kernels(random: &mut Rng, count: usize) -> Vec<(Kernel, Vec<u8>)> {
    let generated = (0..2 * count).map(|_| Kernel::generate(random).0);
    let assembled =
        generated.filter_map(|kernel| code(&kernel.module()).map(|code| (kernel, code)));
    let kernels = Vec::from_iter(assembled.take(count));
    assert_eq!(kernels.len(), count);
    kernels
}

fn renamed(text: &str, offset: u32, name: &str) -> Result<String, ide::RenameError> {
    let module = Module::parse(text);
    let mut edits = Edits::new(&module);
    for fix in ide::rename(&module, offset, name)? {
        edits.replace(fix.span, &fix.replacement);
    }
    Ok(edits.apply().unwrap())
}

fn is_equal(old: &str, new: &str) -> bool {
    diff::compare(&Module::parse(old), &Module::parse(new), 0).is_empty()
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn what_check_refuses_ptxas_refuses() {
    let random = &mut random(0);
    let refused = Vec::from_iter((0..3).flat_map(|_| Kernel::generate(random).1));
    assert!(refused.len() > 30);
    for text in refused.iter().map(Kernel::module) {
        // ptxas overlooks that a range repeats a name if one of those is number 0.
        let findings = check::check(&Module::parse(&text), &Default::default());
        let mut errors = findings
            .iter()
            .filter(|it| it.severity == check::Severity::Error);
        let is_repeat = errors.all(|it| it.message.ends_with(" again"));
        assert!(is_repeat || code(&text).is_none(), "{text}");
    }
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn diff_shows_every_change_of_the_machine_code() {
    let random = &mut random(1);
    let (mut differing, mut equal) = (0, 0);
    for (kernel, was) in kernels(random, 14) {
        let changed = (0..16).map(|_| kernel.changed(random));
        for new in changed.filter(|it| it.0 != kernel.0 && it.passes_check()) {
            let (old, new) = (kernel.module(), new.module());
            if !is_equal(&old, &new) {
                differing += 1;
            } else if let Some(now) = code(&new) {
                assert!(was == now, "{old}\n{new}");
                equal += 1;
            }
        }
    }
    assert!(
        differing > 20 && equal > 10,
        "{differing} differ, {equal} are equal"
    );
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn normalizing_and_extracting_keep_the_machine_code() {
    for (kernel, was) in kernels(&mut random(2), 20) {
        let module = Module::parse(kernel.module());
        let normalized = diff::normalize(&module).unwrap();
        assert!(is_equal(module.text(), &normalized));
        let old = module.text();
        assert!(
            code(&normalized).as_ref() == Some(&was),
            "{old}\n{normalized}"
        );
        let extracted = extract(&module, module.function("k"));
        let now = code(&extracted);
        assert!(
            now.is_some_and(|now| now == was || kernel.hides_global()),
            "{old}\n{extracted}"
        );
    }
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn renaming_keeps_the_machine_code() {
    let random = &mut random(3);
    let pool = [&NAMES[..], &STEMS[..3], &["c", "c1", "%z"]].concat();
    let (mut done, mut refused) = (0, 0);
    for (kernel, was) in kernels(random, 15) {
        let mut text = kernel.module();
        for _ in 0..30 {
            let module = Module::parse(&text);
            let names = module
                .declarations()
                .filter(|it| !hides_global(*it))
                .map(|it| it.name().span().start);
            let first = text.find("setp.eq").unwrap() as u32;
            let locals = Vec::from_iter(names.filter(|&start| start > first));
            match renamed(
                &text,
                locals[random.usize(..locals.len())],
                pick(random, &pool),
            ) {
                Ok(changed) => (text, done) = (changed, done + 1),
                Err(_) => refused += 1,
            }
        }
        let old = kernel.module();
        assert!(is_equal(&old, &text), "{old}\n{text}");
        assert!(code(&text) == Some(was), "{old}\n{text}");
    }
    assert!(done > 50 && refused > 50, "{done} done, {refused} refused");
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn ptxas_confuses_a_register_with_the_global_that_it_hides() {
    let text = |name: &str| {
        let body = format!(".reg .b32 {name}; mov.u32 {name}, 7; call f; st.u32 [out], {name};");
        Kernel(vec![body]).module()
    };
    assert!(code(&text("c")).unwrap() == code(&text("d")).unwrap());
    assert!(code(&text("c")).unwrap() != code(&text("a1")).unwrap());
}
