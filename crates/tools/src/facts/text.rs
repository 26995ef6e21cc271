//! The facts that are names and paths, which a condition matches by globs.

use super::{Facts, SourcePlace, source};
use ptx_isa_table::Role;
use ptx_isa_table::effect::{Direction, Memory};
use ptx_tree_records::{Instruction, Selector};
use wildmatch::WildMatch;

/// The values after a `=`, each a glob.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    globs: Vec<WildMatch>,
    selectors: Vec<Selector>,
    places: Vec<SourcePlace>,
}

impl Wanted {
    pub(crate) fn new<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Self {
        Self {
            globs: values.clone().map(WildMatch::new).collect(),
            selectors: values.map(Selector::new).collect(),
            places: Vec::new(),
        }
    }

    pub(crate) fn places<'a>(values: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        Ok(Self {
            places: values.map(str::parse).collect::<Result<_, _>>()?,
            ..Self::new(std::iter::empty())
        })
    }

    pub(crate) fn source_places(&self) -> &[SourcePlace] {
        &self.places
    }

    pub(crate) fn text(&self, text: &str) -> bool {
        self.globs.iter().any(|glob| glob.matches(text))
    }

    fn function(&self, name: &str) -> bool {
        self.selectors.iter().any(|selector| selector.matches(name))
    }
}

/// Nothing if there are no answers.
fn any(answers: impl Iterator<Item = bool>) -> Option<bool> {
    answers.max()
}

pub(super) fn uses(instruction: Instruction<'_>, excluded: Role, wanted: &Wanted) -> Option<bool> {
    let names = instruction.names().filter(|(_, role)| *role != excluded);
    any(names.map(|(name, _)| {
        // `%tid.x` is wanted by that name or by `%tid`.
        let rest = &instruction.item().module.text()[name.span().start as usize..];
        let length = name.as_str().len();
        let selector = rest[length..].strip_prefix('.').map_or(0, |selector| {
            1 + selector
                .bytes()
                .take_while(u8::is_ascii_alphanumeric)
                .count()
        });
        wanted.text(name.as_str()) || selector > 0 && wanted.text(&rest[..length + selector])
    }))
}

pub(super) fn has_operand(instruction: Instruction<'_>, wanted: &Wanted) -> Option<bool> {
    let whole = instruction.operands().map(|operand| operand.text());
    let names = instruction
        .operands()
        .flat_map(|operand| operand.syntax().descendants());
    let names = names
        .filter(|node| node.kind().is_name())
        .map(|node| node.text());
    any(whole.chain(names).map(|text| wanted.text(text)))
}

/// A copy, or a reduction from memory to memory, is in the space that it reads as well as its first.
pub(super) fn copies_with(instruction: Instruction<'_>, wanted: &Wanted) -> bool {
    let (read, written): (Vec<_>, Vec<_>) = (instruction.decoded().memory())
        .filter(|it| matches!(it.space, Memory::Global | Memory::Shared))
        .partition(|it| it.direction == Direction::Read);
    !written.is_empty() && read.iter().any(|it| wanted.text(it.space.name()))
}

/// The name that it calls, or the function that this name is an alias of.
pub(super) fn calls<'m>(
    facts: &Facts<'m>,
    instruction: Instruction<'m>,
    wanted: &Wanted,
) -> Option<bool> {
    let callee = instruction.call()?.callee.as_str();
    Some(wanted.function(callee) || facts.aliased(callee).is_some_and(|it| wanted.function(it)))
}

pub(super) fn comes_from(instruction: Instruction<'_>, wanted: &Wanted) -> Option<bool> {
    match wanted.source_places() {
        [] => instruction.location().map(|_| true),
        places => source::comes_from(instruction, places),
    }
}
