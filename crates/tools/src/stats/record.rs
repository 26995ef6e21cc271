//! Everything that `stats` says of a function, under the keys of its JSON.

use super::lines::source_lines_of;
use super::{Counter, Inlined, Launch, Occupancy, Resources, SourceLine, Stats, Tally, Usage};
use crate::find::Search;
use either::Either;
use foldhash::HashMap;
use ptx_tree_analysis::data::{DataFlow, Liveness};
use ptx_tree_records::{Function, FunctionKind, Instruction, Locator, Module};
use serde::Serialize;

/// What [`records`] works out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// What is known beyond the PTX.
    pub launch: Launch<'a>,
    /// Count only its matches, and leave out the functions that have none.
    pub only: Option<&'a Search>,
    /// Also count by mnemonic.
    pub mnemonics: bool,
    /// Also count by source line.
    pub lines: Option<Inlined>,
    /// Leave out live registers and occupancy, which take most of the time.
    pub counts_only: bool,
}

/// The figures of one function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Record<'m> {
    /// The function itself.
    #[serde(skip)]
    pub view: Function<'m>,
    /// Its name, as mangled.
    pub function: &'m str,
    /// Whether it is a kernel.
    pub kind: FunctionKind,
    /// The line on which it starts.
    pub line: u32,
    /// Its counts.
    #[serde(flatten)]
    pub stats: Stats<'m>,
    /// The most 32-bit registers that are live at once; none if it is too complex.
    pub live_registers: Option<u32>,
    /// The line of the first instruction at which that many are.
    pub live_registers_line: Option<u32>,
    /// The line that was compiled to that instruction, or the outermost call.
    pub live_registers_source: Option<SourceLine>,
    /// What the log says of it.
    pub ptxas: Option<Usage>,
    /// For a kernel on a known architecture.
    pub occupancy: Option<Occupancy>,
    /// Whether neither the launch nor the kernel gave the size of a block.
    #[serde(skip)]
    pub threads_are_assumed: bool,
    /// Its instructions by mnemonic, if asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mnemonics: Option<Tally<&'m str>>,
    /// Its instructions by source line, if asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<Vec<LineCount>>,
}

/// How many instructions come from one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LineCount {
    /// The path; none for code without a `.loc`.
    pub file: Option<String>,
    /// The line.
    pub line: Option<u64>,
    /// The instructions.
    pub count: u64,
}

/// The records of those of `functions` that have a body, in their order.
pub fn records<'m>(
    module: &'m Module<'m>,
    functions: &[Function<'m>],
    options: Options<'_>,
) -> Vec<Record<'m>> {
    let mut matches = HashMap::<_, Vec<_>>::default();
    for found in (options.only.iter()).flat_map(|it| it.matches_in(module, Some(functions))) {
        let of_function = matches.entry(found.function).or_default();
        of_function.push(found.instruction);
    }
    let (mut counter, mut locator) = (Counter::new(module), Locator::new(module.text()));
    let target = (!options.counts_only).then(|| module.header().target());
    let mut records = Vec::new();
    for &function in functions.iter().filter(|it| it.body().is_some()) {
        let matches = match (options.only, matches.remove(&Some(function))) {
            (None, _) => None,
            (_, None) => continue,
            (_, matches) => matches,
        };
        let stats = match &matches {
            Some(matches) => counter.stats_of(function, matches.iter().copied()),
            None => counter.stats(function),
        };
        let counted = || match &matches {
            Some(matches) => Either::Left(matches.iter().copied()),
            None => Either::Right(function.instructions()),
        };
        let mut record = Record {
            view: function,
            function: function.name(),
            kind: function.kind(),
            line: locator.position(function.span().start).line,
            stats,
            live_registers: None,
            live_registers_line: None,
            live_registers_source: None,
            ptxas: None,
            occupancy: None,
            threads_are_assumed: false,
            mnemonics: (options.mnemonics)
                .then(|| counted().map(|it| (it.mnemonic(), 1)).collect()),
            lines: (options.lines).map(|inlined| line_counts(module, counted(), inlined)),
        };
        if let Some(target) = target {
            record.add_liveness(&mut locator);
            record.add_resources(Resources::of(function, target, options.launch));
        }
        records.push(record);
    }
    records
}

fn line_counts<'m>(
    module: &'m Module<'m>,
    instructions: impl Iterator<Item = Instruction<'m>>,
    inlined: Inlined,
) -> Vec<LineCount> {
    let Tally(lines) = source_lines_of(module, instructions, inlined);
    let counts = lines.into_iter().map(|(place, count)| {
        let (file, line) = place.map(|place| (place.file, place.line)).unzip();
        LineCount { file, line, count }
    });
    counts.collect()
}

impl<'m> Record<'m> {
    fn add_liveness(&mut self, locator: &mut Locator<'_>) {
        let function = self.view;
        let Ok(data) = DataFlow::of(function) else {
            return;
        };
        let Ok(liveness) = Liveness::of(&data) else {
            return;
        };
        self.live_registers = Some(liveness.peak().map_or(0, |(_, live)| live));
        if let Some((index, _)) = liveness.peak() {
            let peak = data.flow().instructions()[index];
            self.live_registers_line = Some(locator.position(peak.span().start).line);
            let module = function.item().module;
            let Tally(mut lines) = source_lines_of(module, [peak].into_iter(), Inlined::Outermost);
            self.live_registers_source = lines.pop().and_then(|(line, _)| line);
        }
    }

    fn add_resources(&mut self, resources: Resources<'m>) {
        let logged = resources.usage.and_then(|usage| usage.registers);
        let estimate = (self.live_registers).map(|live| resources.estimated_registers(live));
        self.ptxas = resources.usage;
        self.threads_are_assumed = resources.threads.is_none();
        self.occupancy = (logged.or(estimate))
            .and_then(|registers| resources.occupancy(registers, self.stats.shared_bytes));
    }
}
