//! Recognises an instruction that must be right because one like it was.
//!
//! Instructions of one shape differ only in their names and numbers. If the names stand for the
//! same kinds of things, and the form takes any number, their operands need not be read again.

use crate::literal;
use crate::symbols::Symbols;
use ptx_isa_table::check::Symbol;
use ptx_tree_records::Instruction;
use ptx_tree_syntax::Kind;

/// An instruction in which nothing was wrong.
#[derive(Clone)]
pub(crate) struct Passed {
    symbols: Vec<Symbol>,
    /// The indices of the nodes that are integers.
    integers: Vec<u32>,
    /// The same for floats, with their lengths, which tell `0f` from `0d`.
    floats: Vec<(u32, usize)>,
}

impl Passed {
    /// Nothing if it has an expression, whose value may be at fault, or a special register.
    pub fn of<'m>(instruction: Instruction<'m>, symbols: &Symbols<'m>) -> Option<Self> {
        let mut passed = Self {
            symbols: symbols.known(instruction).collect::<Option<_>>()?,
            integers: Vec::new(),
            floats: Vec::new(),
        };
        for node in instruction.syntax().descendants() {
            match node.kind() {
                Kind::Integer => passed.integers.push(node.index()),
                Kind::Float if literal::is_bits(node.text()) => {
                    passed.floats.push((node.index(), node.text().len()))
                }
                Kind::Float | Kind::BinaryExpression => return None,
                _ => {}
            }
        }
        Some(passed)
    }

    #[inline]
    pub fn is_like<'m>(&self, instruction: Instruction<'m>, symbols: &Symbols<'m>) -> bool {
        let text = |index: u32| instruction.syntax().at(index).text();
        let mut pairs = symbols.known(instruction).zip(&self.symbols);
        pairs.all(|(own, passed)| own == Some(*passed))
            && self
                .integers
                .iter()
                .all(|&index| !literal::is_unusual(text(index).as_bytes()))
            && self
                .floats
                .iter()
                .all(|&(index, length)| text(index).len() == length)
    }
}
