//! The few changes that explain why a function's code differs.

use super::census::Census;
use crate::stats;
use ptx_isa_table::StateSpace;
use ptx_isa_table::effect::{Direction, Memory};
use ptx_tree_analysis::data::{DataFlow, Liveness};
use ptx_tree_analysis::flow::ControlFlow;
use ptx_tree_records::{Function, Parameter};
use std::collections::BTreeMap;

/// How many loops' sizes are listed, the largest first.
const LISTED_LOOPS: usize = 8;
const NONE: &str = "none";

/// One trait of a function that has changed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// Such as `parameters`, `global reads` or `live registers`.
    pub what: String,
    /// What it was, less what has stayed the same: `18 cp.async of 128 bits`.
    pub old: String,
    /// What it is.
    pub new: String,
}

/// Topics in the order in which they are told.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Results,
    Parameters,
    Directive(String),
    /// By a rank that puts the slowest memory first.
    Accesses(u8, &'static str, &'static str),
    TensorCores,
    Barriers,
    Declared(&'static str),
    Loops,
    LiveRegisters,
}

/// What a function has under each topic.
type Traits = BTreeMap<Topic, Vec<String>>;

/// The changes in signature, accesses, tensor-core instructions, barriers, declared memory, loop
/// sizes and live registers.
pub(super) fn between(functions: &[(Function<'_>, Census<'_>); 2], same_flow: bool) -> Vec<Cause> {
    let [old, new] =
        (functions.each_ref()).map(|(function, census)| traits(*function, census, same_flow));
    let topics = std::collections::BTreeSet::from_iter(old.keys().chain(new.keys()));
    let only = |topic: &Topic, own: &Traits, other: &Traits| {
        let has = |word: &&String| other.get(topic).is_some_and(|all| all.contains(word));
        let words = own
            .get(topic)
            .into_iter()
            .flatten()
            .filter(|word| !has(word));
        let text = Vec::from_iter(words.map(String::as_str)).join(", ");
        if text.is_empty() {
            NONE.to_owned()
        } else {
            text
        }
    };
    let changed = topics
        .into_iter()
        .filter(|topic| old.get(topic) != new.get(topic));
    let cause = |topic: &Topic| Cause {
        what: topic.name(),
        old: only(topic, &old, &new),
        new: only(topic, &new, &old),
    };
    changed.map(cause).collect()
}

impl Topic {
    fn name(&self) -> String {
        match self {
            Self::Results => "results".into(),
            Self::Parameters => "parameters".into(),
            Self::Directive(name) => name.clone(),
            Self::Accesses(_, space, verb) => format!("{space} {verb}"),
            Self::TensorCores => "tensor-core instructions".into(),
            Self::Barriers => "barriers".into(),
            Self::Declared(space) => format!("{space} bytes"),
            Self::Loops => "loop sizes".into(),
            Self::LiveRegisters => "live registers".into(),
        }
    }
}

fn traits(function: Function<'_>, census: &Census<'_>, same_flow: bool) -> Traits {
    let mut traits = Traits::new();
    let mut add = |topic, text: String| {
        if !text.is_empty() {
            traits.entry(topic).or_default().push(text);
        }
    };
    let signature = function.signature();
    add(Topic::Results, types(signature.results()));
    add(Topic::Parameters, types(signature.parameters()));
    for directive in signature.directives() {
        let mut values = Vec::from_iter(directive.values().map(|value| value.to_string()));
        while values.len() > 1 && values.pop_if(|last| last == "1").is_some() {}
        let text = if values.is_empty() {
            "given".into()
        } else {
            values.join(", ")
        };
        add(Topic::Directive(directive.name().into()), text);
    }
    for ((topic, what), count) in counts(census) {
        add(topic, format!("{count} {what}"));
    }
    let variables = Vec::from_iter(stats::declared(function));
    for space in [StateSpace::Shared, StateSpace::Local] {
        let own = variables.iter().filter(|it| it.space() == Some(space));
        let bytes = own.fold(0, |sum, &it| stats::bytes(it).saturating_add(sum));
        if bytes > 0 {
            add(Topic::Declared(space.name()), bytes.to_string());
        }
    }
    if same_flow {
        return traits;
    }
    let data = DataFlow::of(function).ok();
    match &data {
        Some(data) => add(Topic::Loops, loop_sizes(data.flow())),
        None => add(Topic::Loops, loop_sizes(&ControlFlow::of(function))),
    }
    let peak =
        data.and_then(|data| Some(Liveness::of(&data).ok()?.peak().map_or(0, |(_, live)| live)));
    add(
        Topic::LiveRegisters,
        peak.map_or("unknown".into(), |live| live.to_string()),
    );
    traits
}

/// Runs of one type are counted: `3 x b64, b32`. Only the size counts, as for a caller.
fn types<'m>(parameters: impl Iterator<Item = Parameter<'m>>) -> String {
    let sizes = Vec::from_iter(
        parameters.map(|it| match (it.size(), it.dimensions().next()) {
            (Some(size), None) => format!("b{}", size * 8),
            (size, _) => format!("b8[{}]", size.unwrap_or(0)),
        }),
    );
    let runs = sizes.chunk_by(PartialEq::eq).map(|run| match run {
        [one] => one.clone(),
        _ => format!("{} x {}", run.len(), run[0]),
    });
    Vec::from_iter(runs).join(", ")
}

fn counts(census: &Census<'_>) -> BTreeMap<(Topic, String), usize> {
    let mut counts = BTreeMap::new();
    for &(instruction, count) in census {
        let mut add = |topic, what: String| *counts.entry((topic, what)).or_default() += count;
        let words = instruction
            .mnemonic()
            .split('.')
            .take(1 + instruction.name_length());
        let name = Vec::from_iter(words).join(".");
        if instruction.uses_tensor_cores() {
            let shape = instruction
                .shape()
                .map_or(String::new(), |shape| format!(".{shape}"));
            add(Topic::TensorCores, format!("{name}{shape}"));
        } else if instruction.barrier().is_some()
            || instruction.mbarrier().is_some() && instruction.asynchrony().is_none()
        {
            add(Topic::Barriers, name);
        } else {
            for access in instruction
                .accesses()
                .filter(|it| it.space != Memory::Param)
            {
                let rank = match access.space {
                    Memory::Global | Memory::Generic => 0,
                    Memory::Local => 1,
                    _ => 2,
                };
                let verb = match access.direction {
                    Direction::Read => "reads",
                    Direction::Write => "writes",
                    Direction::Update => "updates",
                };
                let bits = instruction
                    .width()
                    .map_or(String::new(), |bits| format!(" of {bits} bits"));
                add(
                    Topic::Accesses(rank, access.space.name(), verb),
                    format!("{name}{bits}"),
                );
            }
        }
    }
    counts
}

/// The instructions in each loop, those of inner loops included.
fn loop_sizes(flow: &ControlFlow<'_>) -> String {
    let mut before = vec![0];
    for &block in flow.order() {
        before.push(before[before.len() - 1] + flow.blocks()[block].instructions.len());
    }
    let ranks = (0..flow.loops().len()).map(|index| flow.loop_ranks(index));
    let mut sizes = Vec::from_iter(ranks.map(|ranks| before[ranks.end] - before[ranks.start]));
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let mut words = Vec::from_iter(sizes.iter().take(LISTED_LOOPS).map(usize::to_string));
    words.extend(
        (sizes.len() > LISTED_LOOPS).then(|| format!("and {} more", sizes.len() - LISTED_LOOPS)),
    );
    words.join(", ")
}
