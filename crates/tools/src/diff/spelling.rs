//! Mnemonics that are spelled differently but do the same.

use ptx_isa_table::{Comparison, Modifier, ModifierKind, Opcode, Type, TypeClass};
use ptx_tree_records::Instruction;

/// Modifiers that only say what is the default.
const NEEDLESS: [(Opcode, &str); 4] = [
    (Opcode::Ld, ".weak"),
    (Opcode::St, ".weak"),
    (Opcode::Bar, ".cta"),
    (Opcode::Barrier, ".cta"),
];

/// The one mnemonic that `instruction` shares with all its respellings.
pub(super) fn canonical(instruction: Instruction<'_>) -> String {
    let ignores_class = ignored_type(instruction).is_some();
    let word = |modifier: &Modifier| match (modifier.kind(), modifier.to_string()) {
        (ModifierKind::Type(ty), _) if ignores_class => format!(".b{}", ty.bits()),
        (_, word) if word == ".shared::cta" => ".shared".to_owned(),
        (_, word) => word,
    };
    let mut modifiers = Vec::from_iter(instruction.modifiers());
    modifiers.retain(|it| !NEEDLESS.contains(&(instruction.opcode(), &it.to_string())));
    // Other instructions may have two of a kind, such as layouts, whose order counts.
    if matches!(
        instruction.opcode(),
        Opcode::Ld | Opcode::St | Opcode::Atom | Opcode::Red
    ) {
        modifiers.sort_by_cached_key(|it| (matches!(it.kind(), ModifierKind::Type(_)), word(it)));
    }
    let words = modifiers.into_iter().map(word);
    std::iter::once(instruction.opcode_name().to_owned())
        .chain(words)
        .collect()
}

/// Its one type, if only the width of that has an effect.
pub(super) fn ignored_type(instruction: Instruction<'_>) -> Option<Type> {
    let &[ty] = instruction.types() else {
        return None;
    };
    let is_whole = matches!(
        ty.class(),
        TypeClass::Bits | TypeClass::Signed | TypeClass::Unsigned
    );
    let wraps = is_whole && !ty.name().contains('x') && !instruction.has(".sat");
    let is_ignored = match instruction.opcode() {
        Opcode::Mov | Opcode::Selp | Opcode::St => ty != Type::Pred,
        // A signed load into a wider register extends the sign.
        Opcode::Ld | Opcode::Ldu => ty.class() != TypeClass::Signed || ty.bits() == 64,
        Opcode::Add | Opcode::Sub | Opcode::Addc | Opcode::Subc => wraps,
        Opcode::Mul | Opcode::Mad => wraps && instruction.has(".lo"),
        Opcode::Setp => {
            wraps
                && matches!(
                    instruction.comparison(),
                    Some(Comparison::Eq | Comparison::Ne)
                )
        }
        _ => false,
    };
    is_ignored.then_some(ty)
}
