//! Every record can be read, printed and serialised, and every question about a module answered.
#![no_main]

use ptx_fuzz::{any_offset, choices, parse};
use ptx_tree::ide::{self, Reach};
use ptx_tree::{Module, Source, Span};

ptx_fuzz::mutate_ptx!(damage_one_in: 16);

fn read_instructions(module: &Module<'_>) {
    for instruction in module.instructions() {
        let span = instruction.span();
        assert_eq!(instruction.text(), &module.text()[span.range()]);
        let mut registers = instruction.reads().chain(instruction.writes());
        assert!(registers.all(|name| span.cover(name.span()) == span));
        instruction
            .location()
            .map(|location| (location.chain().count(), location.function_name()));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (module, mut choices) = (parse(Source::decode(bytes).text), choices(bytes));
    let (offset, whole) = (
        any_offset(module.text(), &mut choices),
        Span::from(0..module.text().len()),
    );
    match choices.u8(..9) {
        0 => drop(serde_json::to_vec(&module).unwrap()),
        1 => drop(module.to_string()),
        2 => read_instructions(&module),
        3 => module
            .functions()
            .for_each(|it| drop(ptx_tree::extract(&module, [it]))),
        4 => drop(ide::occurrences(&module, offset, Reach::Module)),
        5 => drop(ide::rename(&module, offset, "renamed")),
        6 => drop((ide::outline(&module), ide::folds(&module))),
        7 => ide::hints(&module, whole).for_each(drop),
        _ => ide::classify(&module, whole).for_each(drop),
    }
});
