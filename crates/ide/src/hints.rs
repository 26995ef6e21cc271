//! What the text says, but not so that a person can read it.

use crate::formula::formula;
use ptx_isa_table::Opcode;
use ptx_tree_records::{
    Constant, Declaration, Function, FunctionKind, Instruction, Item, Module, Span, demangle,
};
use ptx_tree_syntax::{Field, Kind, Node};

/// A readable form of one word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// The word.
    pub span: Span,
    /// What is spelled out.
    pub kind: HintKind,
    /// The readable form.
    pub text: String,
}

/// The kinds of [`Hint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HintKind {
    /// A mangled name, demangled.
    Name,
    /// The value of a float that is written as its bits: `1.0` for `0f3F800000`.
    Value,
    /// What the table of a `lop3` computes: `(a & b) | c` for `0xEA`.
    Formula,
    /// The bytes before a kernel's parameter, where it is declared.
    Offset,
}

/// The hints for the words that end in `within`, in order.
pub fn hints<'m>(module: &'m Module<'_>, within: Span) -> impl Iterator<Item = Hint> + 'm {
    let hints = crate::items_near(module, within).flat_map(of_item);
    hints.filter(move |hint| (within.start..=within.end).contains(&hint.span.end))
}

fn of_item(item: Item<'_>) -> Vec<Hint> {
    let mut hints = Vec::from_iter(item.node().tokens().filter_map(of_token));
    hints.extend(Instruction::of(item).and_then(of_table));
    if item.kind() == Kind::Function {
        hints.extend(offsets(Function::from_item(item)));
    }
    hints.sort_by_key(|hint| hint.span.end);
    hints
}

/// The offset of a kernel's parameter, wherever it is named.
pub(crate) fn of_parameter(declaration: Declaration<'_>) -> Option<Hint> {
    let Declaration::Variable(variable) = declaration else {
        return None;
    };
    let item = Some(variable.item()).filter(|item| item.kind() == Kind::Function)?;
    offsets(Function::from_item(item)).find(|hint| hint.span == variable.span())
}

fn offsets(function: Function<'_>) -> impl Iterator<Item = Hint> {
    // A `.func` gets its parameters as the ABI chooses, mostly in registers.
    let is_kernel = function.kind() == FunctionKind::Entry;
    let in_memory = function
        .parameters()
        .filter(move |it| is_kernel && it.end() > it.offset);
    in_memory.map(|parameter| Hint {
        span: parameter.span(),
        kind: HintKind::Offset,
        text: parameter.offset.to_string(),
    })
}

pub(crate) fn of_token(token: Node<'_>) -> Option<Hint> {
    let (kind, text) = match token.kind() {
        Kind::Float
            if matches!(
                token.text().as_bytes(),
                [b'0', b'f' | b'F' | b'd' | b'D', ..]
            ) =>
        {
            let value = match Constant::evaluate(token).ok()? {
                Constant::Single(bits) => format!("{:?}", f32::from_bits(bits)),
                Constant::Double(value) => format!("{value:?}"),
                Constant::Signed(_) | Constant::Unsigned(_) => return None,
            };
            (HintKind::Value, value)
        }
        kind if kind.is_name() => (HintKind::Name, demangle(token.text())?),
        _ => return None,
    };
    let span = token.span();
    Some(Hint { span, kind, text })
}

pub(crate) fn of_table(instruction: Instruction<'_>) -> Option<Hint> {
    if instruction.opcode() != Opcode::Lop3 {
        return None;
    }
    let mut operands = instruction.syntax().children_in(Field::Operand).skip(1);
    let [a, b, c, table] = std::array::from_fn(|_| operands.next());
    let bits = u8::try_from(Constant::evaluate(table?).ok()?.as_u64()?).ok()?;
    let inputs = [a?, b?, c?].map(|input| match input.tokens().count() {
        1 => input.text().to_owned(),
        _ => format!("({})", String::from_iter(input.tokens().map(Node::text))),
    });
    Some(Hint {
        span: table?.span(),
        kind: HintKind::Formula,
        text: formula(bits, &inputs),
    })
}
