//! What a filter can ask of an instruction.

use super::Place;
use ptx_isa_table::{
    Access, CacheOperator, Comparison, Family, MemoryOrder, Opcode, Role, Rounding, Scope,
    StateSpace, Type,
};
use ptx_tree_records::{Instruction, Selector};
use wildmatch::WildMatch;

pub(super) struct Field {
    pub name: &'static str,
    pub read: Read,
}

/// How a field is read. The first three follow from the shape alone, but for `cp.async`'s width.
#[derive(Clone, Copy)]
pub(super) enum Read {
    Flag(fn(Instruction<'_>) -> bool),
    Number(fn(Instruction<'_>) -> Option<u32>),
    /// The instruction's words, and all that there are.
    Word(
        fn(Instruction<'_>) -> Vec<&'static str>,
        fn() -> Vec<&'static str>,
    ),
    LoopDepth,
    /// Whether any of the instruction's texts is wanted; nothing if it has none.
    Text(fn(Instruction<'_>, &Wanted) -> Option<bool>),
}

macro_rules! word {
    ($all:ty, $read:expr) => {
        Read::Word(
            |instruction| {
                let read: fn(Instruction<'_>) -> Vec<$all> = $read;
                read(instruction).into_iter().map(<$all>::name).collect()
            },
            || <$all>::ALL.iter().map(|word| word.name()).collect(),
        )
    };
}

const fn field(name: &'static str, read: Read) -> Field {
    Field { name, read }
}

#[rustfmt::skip]
pub(super) const FIELDS: &[Field] = &[
    field("opcode", word!(Opcode, |it| vec![it.opcode()])),
    field("family", word!(Family, |it| vec![it.family()])),
    field("access", word!(Access, |it| Vec::from_iter(it.access()))),
    field("space", Read::Word(|it| Vec::from_iter(it.space_name()), space_names)),
    field("width", Read::Number(|it| it.width())),
    field("vector", Read::Number(|it| Some(it.vector().map_or(1, u32::from)))),
    field("type", word!(Type, |it| it.types().to_vec())),
    field("rounding", word!(Rounding, |it| Vec::from_iter(it.rounding()))),
    field("comparison", word!(Comparison, |it| Vec::from_iter(it.comparison()))),
    field("order", word!(MemoryOrder, |it| Vec::from_iter(it.memory_order()))),
    field("scope", word!(Scope, |it| Vec::from_iter(it.decoded().scope()))),
    field("cache", word!(CacheOperator, |it| Vec::from_iter(it.cache_operator()))),
    field("generic", Read::Flag(|it| it.is_generic())),
    field("f64", Read::Flag(|it| it.is_f64_arithmetic())),
    field("tensor_core", Read::Flag(|it| it.uses_tensor_cores())),
    field("guarded", Read::Flag(|it| it.guard().is_some())),
    field("loop", Read::LoopDepth),
    field("guard", Read::Text(|it, wanted| Some(wanted.text(it.guard()?.predicate.as_str())))),
    field("reads", Read::Text(|it, wanted| uses(it, Role::Write, wanted))),
    field("writes", Read::Text(|it, wanted| uses(it, Role::Read, wanted))),
    field("operand", Read::Text(has_operand)),
    field("callee", Read::Text(|it, wanted| Some(wanted.function(it.call()?.callee.as_str())))),
    field("source", Read::Text(comes_from)),
];

fn space_names() -> Vec<&'static str> {
    let spaces = StateSpace::ALL.iter().map(|space| space.name());
    spaces.chain(["generic"]).collect()
}

impl Read {
    pub(super) fn depends_only_on_shape(self, instruction: Instruction<'_>) -> bool {
        match self {
            Self::Flag(_) | Self::Word(..) => true,
            Self::Number(_) => instruction.width_is_fixed(),
            Self::LoopDepth | Self::Text(_) => false,
        }
    }

    pub(super) fn number<'m>(self, instruction: Instruction<'m>, place: &Place<'m>) -> Option<u32> {
        match self {
            Self::Flag(read) => Some(read(instruction).into()),
            Self::Number(read) => read(instruction),
            Self::LoopDepth => Some(place.loop_depth(instruction)),
            Self::Word(..) | Self::Text(_) => None,
        }
    }
}

/// The values after a `=`, each a glob.
#[derive(Clone, Debug)]
pub(super) struct Wanted {
    globs: Vec<WildMatch>,
    selectors: Vec<Selector>,
}

impl Wanted {
    pub(super) fn new<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Self {
        Self {
            globs: values.clone().map(WildMatch::new).collect(),
            selectors: values.map(Selector::new).collect(),
        }
    }

    pub(super) fn text(&self, text: &str) -> bool {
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

fn uses(instruction: Instruction<'_>, excluded: Role, wanted: &Wanted) -> Option<bool> {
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

fn has_operand(instruction: Instruction<'_>, wanted: &Wanted) -> Option<bool> {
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
fn comes_from(instruction: Instruction<'_>, wanted: &Wanted) -> Option<bool> {
    any(instruction
        .location()?
        .chain()
        .take(ptx_tree_records::Location::LONGEST_CHAIN)
        .map(|location| {
            let path = location
                .file()
                .map(|file| file.full_path())
                .unwrap_or_default();
            let place = format!("{path}:{}", location.position.line);
            let starts = path.match_indices(['/', '\\']).map(|(slash, _)| slash + 1);
            let mut starts = std::iter::once(0).chain(starts);
            starts.any(|start| wanted.text(&path[start..]) || wanted.text(&place[start..]))
        }))
}
