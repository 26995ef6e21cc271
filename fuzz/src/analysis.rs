//! The questions that rest on the analysis.

use fastrand::Rng;
use ptx_tree::facts::Facts;
use ptx_tree::lint::{self, Config, Level, TraceOptions};
use ptx_tree::{Module, diff};
use std::sync::LazyLock;

static EVERY_LINT: LazyLock<Config> = LazyLock::new(|| {
    let mut config = Config::default();
    config.set_level("all", Level::Warn).unwrap();
    config
});

/// Puts one of them to `module`, which need not be valid.
pub fn ask<'m>(module: &'m Module<'m>, choices: &mut Rng) {
    match choices.u8(..8) {
        0..4 => crate::assert_placed(&lint::lint(module, &EVERY_LINT).findings, module.text()),
        4 | 5 => facts_are_the_same_in_any_order(module),
        6 => trace_is_in_order(module, choices),
        _ => a_copy_has_no_differences(module),
    }
}

fn facts_are_the_same_in_any_order<'m>(module: &'m Module<'m>) {
    let instructions = Vec::from_iter(module.instructions());
    let (mut forward, mut backward) = (Facts::new(module), Facts::new(module));
    let known = Vec::from_iter(instructions.iter().map(|&it| forward.analysed(it)));
    for (&instruction, known) in instructions.iter().zip(known).rev() {
        let again = backward.analysed(instruction);
        if forward.given_up().is_empty() && backward.given_up().is_empty() {
            assert_eq!(again, known, "{instruction} in {}", module.text());
        }
    }
}

fn trace_is_in_order<'m>(module: &'m Module<'m>, choices: &mut Rng) {
    let options = TraceOptions {
        uses: choices.bool(),
        ..TraceOptions::default()
    };
    let start = choices.choice(Vec::from_iter(module.instructions()));
    if let Some(Ok(trace)) = start.map(|it| lint::trace(it, options)) {
        assert!(trace.steps.is_sorted_by(|a, b| a.span < b.span));
        assert!(
            trace
                .steps
                .iter()
                .all(|it| it.text == &module.text()[it.span.range()])
        );
    }
}

fn a_copy_has_no_differences<'m>(module: &'m Module<'m>) {
    // Equal texts would not be looked into.
    let copy = crate::parse(module.text().replace(";\n", "; \n"));
    let may_be_in_string = module.text().contains('"');
    if !may_be_in_string && module.errors().is_empty() {
        assert_eq!(diff::compare(module, &copy, 0), []);
    }
}
