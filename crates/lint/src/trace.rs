//! Where an instruction's operands come from, and where its results go.

use crate::report::line_of;
use foldhash::HashSet;
use ptx_tree_analysis::data::{DataFlow, DefId, Origin, User};
use ptx_tree_analysis::{Analysis, Analyzer, BlockShape, BlockSource, TooComplex};
use ptx_tree_check::Frames;
use ptx_tree_records::{Instruction, Locator, Span};
use serde::Serialize;

/// What [`trace`] follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct TraceOptions {
    /// Go forward to the readers of its results, not back to the writers of its operands.
    pub uses: bool,
    /// Go at most this many instructions away.
    pub depth: Option<u32>,
    /// The shape of a block, if it is known.
    pub block: Option<BlockShape>,
}

/// The registers of one instruction, and the instructions that they connect it to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trace<'m> {
    /// The function that it is in, as mangled.
    pub function: Option<&'m str>,
    /// The instruction itself.
    #[serde(flatten)]
    pub start: Step<'m>,
    /// The shape of the block that the values are for.
    pub block: [u32; 3],
    /// Where that shape comes from.
    pub block_source: BlockSource,
    /// The registers that it reads; going forward, those that it writes.
    pub operands: Vec<Held<'m>>,
    /// The instructions behind it, or ahead of it, in source order.
    pub steps: Vec<Step<'m>>,
}

/// What a register holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Held<'m> {
    /// Its name.
    pub register: &'m str,
    /// Its value; none for data, such as a float or what was loaded.
    pub expression: Option<String>,
}

/// One instruction of a [`Trace`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step<'m> {
    /// Where it stands.
    #[serde(skip)]
    pub span: Span,
    /// Its line.
    pub line: u32,
    /// Its column.
    pub column: u32,
    /// Its text, as written.
    pub text: &'m str,
    /// The line that was compiled to it.
    pub source: Option<Frames>,
    /// How many instructions away it is: 1 for a direct writer or reader.
    pub depth: u32,
}

/// Follows registers from `instruction`, through guards, branches and loops but not through memory.
///
/// ```
/// # mod ptx_tree { pub use {ptx_tree_lint as lint, ptx_tree_records::*}; }
/// let module = ptx_tree::Module::parse(
///     ".entry k() { mov.u32 %r1, %tid.x; shl.b32 %r2, %r1, 2; st.shared.u32 [%r2], 0; }",
/// );
/// let store = module.instructions().last().unwrap();
/// let trace = ptx_tree::lint::trace(store, Default::default()).unwrap();
/// assert_eq!(trace.operands[0].expression.as_deref(), Some("4*%tid.x"));
/// assert_eq!(trace.steps.len(), 2);
/// ```
pub fn trace(instruction: Instruction<'_>, options: TraceOptions) -> Result<Trace<'_>, TooComplex> {
    let (module, function) = (instruction.item().module, instruction.function());
    let analyzer = Analyzer::new(module);
    let analysis = match function {
        Some(function) => analyzer.analyze(function, options.block)?,
        None => analyzer.analyze_fragment(options.block)?,
    };
    let data = analysis.data();
    let index = data.flow().index_of(instruction).ok_or(TooComplex)?;
    let mut locator = Locator::new(module.text());
    let mut step = |(index, depth): (usize, u32)| {
        let instruction = data.flow().instructions()[index];
        let position = locator.position(instruction.span().start);
        Step {
            span: instruction.span(),
            line: position.line,
            column: position.column,
            text: instruction.text(),
            source: line_of(instruction.item()).and_then(Frames::of),
            depth,
        }
    };
    let mut seen = HashSet::default();
    let own = ends(data, index, options.uses).into_iter();
    Ok(Trace {
        function: function.map(|function| function.name()),
        start: step((index, 0)),
        block: analysis.block().sizes(),
        block_source: analysis.block_source(),
        operands: (own
            .filter(|&it| seen.insert(it))
            .map(|it| held(&analysis, it)))
        .collect(),
        steps: reached(data, index, options)
            .into_iter()
            .map(step)
            .collect(),
    })
}

fn held<'m>(analysis: &Analysis<'m>, definition: DefId) -> Held<'m> {
    let data = analysis.data();
    let register = data.names().first(data.register(definition)).as_str();
    let expression = analysis.expression(analysis.value(definition));
    Held {
        register,
        expression: Some(expression).filter(|it| it != register && it != "?"),
    }
}

/// The definitions by which a trace leaves an instruction.
fn ends(data: &DataFlow<'_>, index: usize, uses: bool) -> Vec<DefId> {
    match uses {
        true => data.writes(index).collect(),
        false => data.reads(index).collect(),
    }
}

/// Each instruction that is reached, ascending, with its least distance.
fn reached(data: &DataFlow<'_>, start: usize, options: TraceOptions) -> Vec<(usize, u32)> {
    let (mut found, mut frontier) = (Vec::new(), vec![start]);
    let (mut seen_definitions, mut seen) = (HashSet::default(), HashSet::default());
    for depth in 1..=options.depth.unwrap_or(u32::MAX) {
        let left = frontier.drain(..);
        let mut pending = Vec::from_iter(left.flat_map(|index| ends(data, index, options.uses)));
        while let Some(definition) = pending.pop() {
            if !seen_definitions.insert(definition) {
                continue;
            }
            if options.uses {
                for &user in data.users(definition) {
                    match user {
                        User::Instruction(index) => frontier.push(index as usize),
                        User::Merge(merge) => pending.push(merge),
                    }
                }
            } else {
                pending.extend(data.merged(definition));
                if let Origin::Instruction(index) = data.origin(definition) {
                    frontier.push(index);
                }
            }
        }
        frontier.retain(|&index| seen.insert(index));
        found.extend(frontier.iter().map(|&index| (index, depth)));
        if frontier.is_empty() {
            break;
        }
    }
    found.sort_unstable();
    found
}
