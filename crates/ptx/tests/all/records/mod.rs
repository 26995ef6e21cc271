//! The typed records.

mod constants;
mod damage;
mod declarations;
mod instructions;
mod printing;
mod scopes;
mod typed;

use ptx_tree::{Instruction, Module};

#[track_caller]
fn parsed(text: &str) -> Module<'_> {
    let module = Module::parse(text);
    assert_eq!(module.errors(), [], "{text}");
    module
}

fn last<'m>(module: &'m Module<'m>) -> Instruction<'m> {
    module.instructions().last().unwrap()
}

fn strings(items: impl IntoIterator<Item: ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
