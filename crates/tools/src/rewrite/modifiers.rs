//! `OLD=NEW`

use super::{Edit, ParseError, Rewrite};
use ptx_isa_table::{Modifier, ModifierKind};
use ptx_tree_records::{Instruction, Span};
use ptx_tree_syntax::{Field, Piece};

/// Modifiers to swap (`.ca=.cg`), to add (`=.nc`) or to drop (`.volatile=`).
///
/// Either side may have several. An instruction that lacks one of the old is left alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModifierChange {
    old: Vec<String>,
    new: Vec<String>,
}

impl std::str::FromStr for ModifierChange {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let modifiers = |side: &str| {
            let side = side.trim();
            let words = side.strip_prefix('.').unwrap_or(side).split('.');
            let is_word = |word: &str| {
                !word.is_empty()
                    && word
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || "_:".contains(c))
            };
            let words = words.filter(|_| !side.is_empty());
            words
                .map(|word| is_word(word).then(|| format!(".{word}")))
                .collect::<Option<Vec<_>>>()
        };
        match text
            .split_once('=')
            .map(|(old, new)| (modifiers(old), modifiers(new)))
        {
            Some((Some(old), Some(new))) if old != new => Ok(Self { old, new }),
            _ => Err(ParseError(
                "write `.old=.new` to swap a modifier, `=.new` to add one, or `.old=` to drop one"
                    .into(),
            )),
        }
    }
}

impl<'m> Rewrite<'m> {
    /// Makes `changes` to an instruction of this module, all at once, and tells whether any applied.
    ///
    /// A modifier that is added goes before the vector size and the types, unless it is there.
    pub fn change_modifiers(
        &mut self,
        instruction: Instruction<'m>,
        changes: &[ModifierChange],
    ) -> bool {
        let nodes = Vec::from_iter(instruction.syntax().children_in(Field::Modifier));
        let has = |word: &String| nodes.iter().any(|node| node.text() == word);
        let pieces = |words: &[&String]| {
            Vec::from_iter(words.iter().map(|it| Piece::New(it.as_str().into())))
        };
        let (mut added, before) = (Vec::new(), self.edits.len());
        for ModifierChange { old, new } in changes {
            if old.is_empty() {
                let lacking = new
                    .iter()
                    .filter(|word| !has(word) && !added.contains(word));
                added.extend(Vec::from_iter(lacking));
            } else if old.iter().all(has) {
                // One modifier is swapped wherever it stands, as the two types of a `cvt` are.
                let mut new = Vec::from_iter(new);
                for node in nodes
                    .iter()
                    .filter(|node| old.iter().any(|it| it == node.text()))
                {
                    let (span, pieces) = (node.span(), pieces(&new));
                    self.edits.push(Edit { span, pieces });
                    new.retain(|_| old.len() == 1);
                }
            }
        }
        if !added.is_empty() {
            let (span, pieces) = (place_for_more(instruction), pieces(&added));
            self.edits.push(Edit { span, pieces });
        }
        self.edits.len() > before
    }
}

fn place_for_more(instruction: Instruction<'_>) -> Span {
    let comes_last =
        |it: &Modifier| matches!(it.kind(), ModifierKind::Type(_) | ModifierKind::Vector(_));
    let leading = instruction
        .modifiers()
        .iter()
        .take_while(|it| !comes_last(it));
    let syntax = instruction.syntax();
    let mut words =
        (syntax.child(Field::Opcode).into_iter()).chain(syntax.children_in(Field::Modifier));
    let last = words.nth(leading.count());
    Span::at(last.map_or(instruction.span(), |word| word.span()).end)
}
