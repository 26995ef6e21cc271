//! Gives each load from global memory a counter of how often it runs. The host reads the array
//! `load_counts`, which has the loads in source order.
//!
//! `cargo run --example instrument -- kernel.ptx > counted.ptx`

use ptx_tree::isa::{Opcode, StateSpace};
use ptx_tree::{Edits, Locator, Module, Source};
use std::error::Error;

const COUNTERS: &str = "load_counts";

/// The module's text with the counters added.
pub fn instrument(module: &Module<'_>) -> Result<String, Box<dyn Error>> {
    if let Some(error) = module.errors().first() {
        let place = Locator::new(module.text()).position(error.span.start);
        return Err(format!("{place}: {error}").into());
    }
    if module
        .declarations()
        .any(|it| it.name().as_str() == COUNTERS)
    {
        return Err(format!("the name {COUNTERS} is taken").into());
    }
    let (mut edits, mut loads) = (Edits::new(module), 0);
    for instruction in module.instructions() {
        if instruction.opcode() == Opcode::Ld && instruction.space() == Some(StateSpace::Global) {
            let guard = instruction
                .guard()
                .map_or(String::new(), |guard| format!("{guard} "));
            let count = format!("{guard}red.global.add.u64 [{COUNTERS}+{}], 1;", 8 * loads);
            edits.insert_line_before(instruction.span(), &count);
            loads += 1;
        }
    }
    if loads > 0 {
        let header = module.header().span.ok_or("the module has no header")?;
        edits.insert_line_after(header, &format!(".global .u64 {COUNTERS}[{loads}];"));
    }
    Ok(edits.apply()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: instrument FILE")?;
    let bytes = std::fs::read(path)?;
    print!(
        "{}",
        instrument(&Module::parse(Source::decode(&bytes).text))?
    );
    Ok(())
}
