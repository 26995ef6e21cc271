use super::{parsed, strings};
use ptx_tree::isa::StateSpace;
use ptx_tree::{FunctionKind, Initializer, Linkage};

#[test]
fn the_header_gathers_its_directives() {
    let module = parsed("// c\n.version 8.7 .target sm_80, debug .target sm_90a .address_size 64");
    let header = module.header();
    assert_eq!(header.target().unwrap().to_string(), "sm_90a");
    assert_eq!(
        header.to_string(),
        ".version 8.7\n.target sm_80, debug, sm_90a\n.address_size 64\n"
    );
}

#[test]
fn sizes_and_alignments() {
    let module = parsed(
        ".global .v4 .f32 a[2][3]; .shared .align 16 .b8 b[]; .const .u16 c[] = {1, 2, 3};
         .global .u8 d[][2] = {{1, 2}, {3}}; .reg .pred p<3>; .global .u64 e[0x7FFFFFFFFFFFFFFF];",
    );
    let layouts = Vec::from_iter(module.variables().map(|it| (it.size(), it.align())));
    let expected = [
        (Some(96), 16),
        (None, 16),
        (Some(6), 2),
        (Some(4), 1),
        (Some(1), 1),
        (None, 8),
    ];
    assert_eq!(layouts, expected);
}

#[test]
fn parameters_are_laid_out_in_order() {
    let module = parsed(
        ".weak .entry k(.param .u8 a, .param .u64 .ptr .shared .align 4 b,
                        .param .align 4 .b8 c[5], .param .u16 d) .maxntid 2, 3 { }",
    );
    let kernel = module.function("k").unwrap();
    assert_eq!(
        (kernel.kind(), kernel.linkage()),
        (FunctionKind::Entry, Some(Linkage::Weak))
    );
    assert_eq!(
        Vec::from_iter(kernel.parameters().map(|it| it.offset)),
        [0, 8, 16, 22]
    );
    let pointer = kernel.parameters().nth(1).unwrap().pointer().unwrap();
    assert_eq!(
        (pointer.space, pointer.align),
        (Some(StateSpace::Shared), Some(4))
    );
    let bounds = kernel.signature().directive(".maxntid").unwrap();
    assert_eq!(Vec::from_iter(bounds.values()), [2, 3]);
}

#[test]
fn align_after_the_type_does_not_move_a_parameter() {
    let module = parsed(".entry k(.param .u8 a, .param .align 4 .b8 .align 16 b[16]) { }");
    let b = module.function("k").unwrap().parameters().nth(1).unwrap();
    assert_eq!((b.offset, b.align(), b.pointee_align()), (4, 4, Some(16)));
}

#[test]
fn a_long_table_yields_each_value() {
    let values = Vec::from_iter(-40..40);
    for separator in [",", ", ", ",\n\t", " /**/, "] {
        let text = format!(
            ".const .s32 t[] = {{{}}};",
            strings(&values).join(separator)
        );
        let module = parsed(&text);
        let table = module.variables().next().unwrap();
        let read = table.initializer().unwrap().scalars();
        let read = read.map(|value| value.constant().unwrap().as_integer().unwrap());
        assert_eq!(
            (Vec::from_iter(read), table.size()),
            (values.clone(), Some(320))
        );
    }
}

#[test]
fn initializers_name_addresses() {
    let module =
        parsed(".global .u8 a; .global .u64 t[2][2] = {{a, generic(a)+2*2}, {0xFF00(a), 1/0}};");
    let table = module.variables().nth(1).unwrap();
    let values = Vec::from_iter(table.initializer().unwrap().scalars());
    assert_eq!(strings(&values), ["a", "generic(a)+4", "0xFF00(a)", "1/0"]);
    let Initializer::Address {
        name,
        generic: true,
        offset: 4,
    } = values[1]
    else {
        panic!("{values:?}");
    };
    assert_eq!(name.resolve().unwrap().name().span().start, 12);
    assert!(values.iter().all(|value| value.constant().is_none()));
}
