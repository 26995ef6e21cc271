//! Counts the instructions of a module by mnemonic.
//!
//! `cargo run --example histogram -- kernel.ptx`

use ptx_tree::{Locator, Module, Source};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::error::Error;

/// The most frequent first.
pub fn histogram<'m>(module: &'m Module<'m>) -> Vec<(&'m str, usize)> {
    let mut counts = BTreeMap::new();
    for instruction in module.instructions() {
        *counts.entry(instruction.mnemonic()).or_insert(0) += 1;
    }
    let mut rows = Vec::from_iter(counts);
    rows.sort_by_key(|&(_, count)| Reverse(count));
    rows
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: histogram FILE")?;
    let bytes = std::fs::read(path)?;
    let module = Module::parse(Source::decode(&bytes).text);
    if let Some(error) = module.errors().first() {
        let place = Locator::new(module.text()).position(error.span.start);
        return Err(format!("{place}: {error}").into());
    }
    for (mnemonic, count) in histogram(&module) {
        println!("{count:>8}  {mnemonic}");
    }
    Ok(())
}
