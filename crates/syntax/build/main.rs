//! Has the grammar read the common phrases, and writes their trees as a hash table.

mod common;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "../src/hole.rs"]
mod hole;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "../src/kinds.rs"]
mod kinds;
mod read;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "../src/phrases/table.rs"]
mod table;

use kinds::{Field, Kind};
use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use table::{Role, Slot, Step};

fn language() -> tree_sitter::Language {
    tree_sitter_ptx::LANGUAGE.into()
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build");
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&language())?;

    let phrases = common::phrases();
    let mut slots = vec![Slot::default(); (phrases.len() * 3 / 2).next_power_of_two()];
    let (mut text, mut steps, mut starts) = (String::new(), Vec::new(), HashMap::new());
    for (place, phrase) in &phrases {
        let reading = read::read(&mut parser, *place, phrase)
            .ok_or_else(|| format!("the grammar refuses `{phrase}` as {}", place.word()))?;
        let step_count = reading.steps.len().try_into()?;
        let start = starts.entry(reading.steps).or_insert_with_key(|new| {
            steps.extend_from_slice(new);
            steps.len() - new.len()
        });
        let free = table::slots_for(*place, phrase.as_bytes(), slots.len())
            .find(|&slot| slots[slot].step_count == 0)
            .ok_or("the table is full")?;
        slots[free] = Slot {
            place: *place as u8,
            text_length: phrase.len().try_into()?,
            step_count,
            text: text.len().try_into()?,
            steps: (*start).try_into()?,
        };
        text += phrase;
    }

    let comma = step_source(&Step {
        role: Role::Leaf,
        kind: Kind::Token,
        field: Field::None,
        symbol: language().id_for_node_kind(",", false),
        closes: 0,
    });
    let (step_count, slot_count) = (steps.len(), slots.len());
    let steps = Vec::from_iter(steps.iter().map(step_source)).join(",\n");
    let source = format!(
        "const COMMA: Step = {comma};\n\
         static TEXT: &str = {text:?};\n\
         static STEPS: [Step; {step_count}] = [{steps}];\n\
         static SLOTS: [Slot; {slot_count}] = {slots:?};\n"
    );
    let path = Path::new(&std::env::var("OUT_DIR")?).join("phrases.rs");
    Ok(std::fs::write(path, source)?)
}

fn step_source(step: &Step) -> String {
    format!(
        "Step {{ role: Role::{:?}, kind: Kind::{:?}, field: Field::{:?}, symbol: {}, closes: {} }}",
        step.role, step.kind, step.field, step.symbol, step.closes
    )
}
