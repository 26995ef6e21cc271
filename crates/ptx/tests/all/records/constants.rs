use super::{last, parsed};
use ptx_tree::{Constant, ConstantErrorKind, OperandKind};

fn initial_bits(ty: &str, expression: &str) -> Option<u64> {
    let text = format!(".global {ty} x = {expression};");
    let module = parsed(&text);
    let variable = module.variables().next()?;
    variable.initializer()?.constant()?.bits(variable.ty()?)
}

/// Each row has the bits that ptxas 13.5 gives a variable of that type.
#[test]
fn constants_have_the_bits_that_ptxas_computes() {
    let rows = Vec::from_iter(include_str!("constants.tsv").lines().skip(1));
    assert!(rows.len() > 80);
    for row in rows {
        let [ty, expression, bits, ..] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}");
        };
        let bits = u64::from_str_radix(&bits[2..], 16).ok();
        assert_eq!(initial_bits(ty, expression), bits, "{row}");
    }
}

#[test]
fn a_printed_constant_reads_back_as_itself() {
    use Constant::*;
    let integers = [
        Signed(i64::MIN),
        Signed(-1),
        Unsigned(1),
        Unsigned(u64::MAX),
    ];
    for constant in integers
        .into_iter()
        .chain([Double(-0.1), Single(0xFFC0_0001)])
    {
        let text = format!("mov.b64 a, {constant};");
        let module = parsed(&text);
        let kind = last(&module).operands().nth(1).unwrap().kind();
        assert!(
            matches!(kind, OperandKind::Constant(read) if read == constant),
            "{text}"
        );
    }
}

#[test]
fn an_expression_without_a_value_names_the_part_at_fault() {
    use ConstantErrorKind::*;
    for (expression, kind, part) in [
        ("1 ? 2 : 3 / 0", DivisionByZero, "3 / 0"),
        ("(1 + 2.0)", MixedTypes, "1 + 2.0"),
        ("~1.0", IntegerOnly, "~1.0"),
        ("(.s32)1", UnsupportedCast, "(.s32)1"),
        ("1 + 08", BadOctal, "08"),
    ] {
        let text = format!("mov.b32 a, {expression};");
        let module = parsed(&text);
        let operand = last(&module).operands().nth(1).unwrap();
        assert!(matches!(operand.kind(), OperandKind::Unevaluated));
        let error = Constant::evaluate(operand.syntax()).unwrap_err();
        assert_eq!((error.kind, &text[error.span.range()]), (kind, part));
    }
}
