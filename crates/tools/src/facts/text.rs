//! The facts that are names and paths, which a condition matches by globs.

use ptx_isa_table::Role;
use ptx_tree_records::{Instruction, Location, Selector};
use wildmatch::WildMatch;

/// The values after a `=`, each a glob.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    globs: Vec<WildMatch>,
    selectors: Vec<Selector>,
}

impl Wanted {
    pub(crate) fn new<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Self {
        Self {
            globs: values.clone().map(WildMatch::new).collect(),
            selectors: values.map(Selector::new).collect(),
        }
    }

    pub(crate) fn text(&self, text: &str) -> bool {
        self.globs.iter().any(|glob| glob.matches(text))
    }

    pub(super) fn function(&self, name: &str) -> bool {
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

/// `file` or `file:line`, with any number of the file's folders, anywhere in the inlining chain.
pub(super) fn comes_from(instruction: Instruction<'_>, wanted: &Wanted) -> Option<bool> {
    any(instruction
        .location()?
        .chain()
        .take(Location::LONGEST_CHAIN)
        .map(|location| {
            let path = location.path().unwrap_or_default();
            let place = format!("{path}:{}", location.position.line);
            let starts = path.match_indices(['/', '\\']).map(|(slash, _)| slash + 1);
            let mut starts = std::iter::once(0).chain(starts);
            starts.any(|start| wanted.text(&path[start..]) || wanted.text(&place[start..]))
        }))
}
