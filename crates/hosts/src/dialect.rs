//! Tells PTX from assembly for other processors, by its words and by where it stands.

use crate::literal::Joined;
use ptx_isa_table::{Modifier, Opcode, StateSpace, Type};

/// Where a statement stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setting {
    /// Nothing speaks of a GPU.
    Anywhere,
    /// In a file that has code for a GPU.
    NearDevice,
    /// In code that runs only on a GPU, which may still be another maker's.
    Device,
}

/// Whether `text`, which may have mistakes and holes, is meant as PTX.
pub(crate) fn is_ptx(text: &str, setting: Setting) -> bool {
    let has_semicolon = text.contains(';');
    let lines = text
        .lines()
        .map(|line| line.split("//").next().unwrap_or_default());
    let statements = lines.flat_map(|line| line.split(';'));
    let mut mnemonics = statements.filter_map(mnemonic).peekable();
    let first = mnemonics.peek().copied().unwrap_or_default();
    if mnemonics.any(|word| is_ptx_mnemonic(word, has_semicolon)) {
        return true;
    }
    let opcode = first.split('.').next().unwrap_or_default();
    let is_known = Opcode::from_name(opcode) != Opcode::Unknown;
    let is_hidden = opcode.contains(Joined::HOLE) || is_known && first.contains(Joined::HOLE);
    match setting {
        Setting::Device => !is_for_another_gpu(text, opcode),
        // An opcode and a dot is a statement that is being typed.
        _ if is_known && first == text.replace(Joined::HOLE, "").trim() && first.ends_with('.') => {
            true
        }
        Setting::NearDevice => is_hidden,
        Setting::Anywhere => is_hidden && text.trim_end().ends_with([';', '}']),
    }
}

/// The first word of a statement, after any braces and labels.
fn mnemonic(statement: &str) -> Option<&str> {
    let mut words = statement.split(|c: char| c.is_whitespace() || "{}[,".contains(c));
    words.find(|word| !word.is_empty() && !word.ends_with(':'))
}

/// Whether no other processor's assembly has such a word.
fn is_ptx_mnemonic(word: &str, has_semicolon: bool) -> bool {
    let (opcode, modifiers) = word.split_once('.').unwrap_or((word, ""));
    let mut modifiers = modifiers.split('.');
    let is_type = |name: &str| Type::from_modifier(&format!(".{name}")).is_some();
    let is_space = |name: &str| StateSpace::from_modifier(&format!(".{name}")).is_some();
    match opcode {
        _ if opcode.len() > 1 && opcode.starts_with('@') => has_semicolon,
        "" => matches!(
            modifiers.next(),
            Some("reg" | "pragma" | "shared" | "visible")
        ),
        // Arm has `vadd.f32` and `vcvt.f32.s32`.
        _ if opcode.starts_with('v') && opcode != "vote" => {
            modifiers.clone().count() > 2 && modifiers.any(is_type)
        }
        "exit" | "brkpt" | "pmevent" if has_semicolon => true,
        "membar" => word != opcode,
        // LLVM's intrinsics are the names of functions, and RISC-V converts to `bf16` too.
        "llvm" | "fcvt" => false,
        _ => {
            let is_known = Opcode::from_name(opcode) != Opcode::Unknown;
            // Those of CPUs are short: `fence.i`, `ld.bu`, `add.16b`.
            let is_long = |name: &str| {
                name.len() > 2 && name != "tso" && name.starts_with(char::is_alphabetic)
            };
            let is_ptx_word = |name: &str| {
                name.len() > 4 && Modifier::spellings().any(|known| known[1..] == *name)
            };
            let is_own_opcode = is_known && opcode.len() > 5 && !opcode.starts_with("prefetch");
            has_semicolon && (is_own_opcode || modifiers.clone().any(is_ptx_word))
                || modifiers
                    .any(|name| is_type(name) || is_space(name) || is_known && is_long(name))
        }
    }
}

/// AMD's opcodes have a family and its comments start with `;`. Intel's give an execution mask.
fn is_for_another_gpu(text: &str, opcode: &str) -> bool {
    let family = opcode.split_once('_').map(|(family, _)| family);
    let families = [
        "v", "s", "ds", "buffer", "global", "flat", "scratch", "image",
    ];
    family.is_some_and(|family| families.contains(&family))
        || text.trim_start().starts_with(';')
        || text.contains("(M1")
        || opcode.starts_with(char::is_uppercase) && !text.contains([';', ':'])
}
