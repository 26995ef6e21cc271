//! A `ptxq.toml` is refused at a place in its text, or its rules can be run.
#![no_main]

use ptx_fuzz::assert_placed;
use ptx_tree::Module;
use ptx_tree::lint::{self, Config};
use std::sync::LazyLock;

static MODULE: LazyLock<Module<'_>> = LazyLock::new(|| {
    Module::parse(".shared .b32 s; .entry k() { mov.u32 %r1, %tid.x; ld.global.b32 %r2, [%r1]; }")
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Config::parse(text) {
        Ok(config) => assert_placed(&lint::lint(&MODULE, &config).findings, MODULE.text()),
        Err(error) => assert!(text.get(error.span.range()).is_some(), "{error}"),
    }
});
