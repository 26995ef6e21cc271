//! Every record can be read, printed and serialised, and every editor question answered.
#![no_main]

use ptx_tree::ide::{self, Document, Reach};
use ptx_tree::{Module, Source, Span};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = Source::decode(bytes).text;
    let module = Module::parse(&*text);
    serde_json::to_string(&module).unwrap();
    module.to_string();
    for instruction in module.instructions() {
        assert_eq!(instruction.text(), &text[instruction.span().range()]);
        let registers = instruction.reads().chain(instruction.writes());
        assert!(
            registers
                .into_iter()
                .all(|name| instruction.span().cover(name.span()) == instruction.span())
        );
        instruction
            .location()
            .map(|location| (location.chain().count(), location.function_name()));
    }
    for function in module.functions() {
        let _ = ptx_tree::extract(&module, [function]);
    }

    let offset = text.floor_char_boundary(text.len() * 2 / 3) as u32;
    ide::occurrences(&module, offset, Reach::Module);
    let _ = ide::rename(&module, offset, "renamed");
    ide::outline(&module);
    ide::folds(&module);
    ide::classify(
        &module,
        Span {
            start: 0,
            end: u32::MAX,
        },
    )
    .count();
    let mut document = Document::new(text.to_string());
    document.edit(Span::at(offset), " ");
    for offset in [offset / 2, offset] {
        let offset = text.floor_char_boundary(offset as usize) as u32;
        document.hover(offset);
        document.definition(offset);
        document.completions(offset);
    }
});
