//! What `ptxas -v` says of each function.

use foldhash::HashMap;
use ptx_isa_table::Target;
use serde::Serialize;

/// What ptxas gave one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// The architecture that it was compiled for.
    pub target: Option<Target>,
    /// The registers of a thread; given for kernels only.
    pub registers: Option<u32>,
    /// The bytes that instructions store to make room in registers.
    pub spill_stores: u64,
    /// The bytes that instructions load back.
    pub spill_loads: u64,
    /// Its frame in local memory, spills included.
    pub stack_bytes: u64,
    /// The static shared memory of a block.
    pub shared_bytes: u64,
    /// The barriers that it uses, where the log says.
    pub barriers: Option<u32>,
}

/// The output of `ptxas -v` or `nvcc -Xptxas -v`, with any other lines of a build between.
#[derive(Clone, Debug, Default)]
pub struct PtxasLog(HashMap<String, Vec<Usage>>);

/// Text in which ptxas names no function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it holds no output of `ptxas -v`, which goes to standard error: save it with `2>`")]
pub struct NotAPtxasLog;

impl PtxasLog {
    /// What it says of a function, by mangled name. Of several architectures, it picks the first
    /// that can run code for `target`; of several builds, the last.
    pub fn usage(&self, function: &str, target: Option<Target>) -> Option<Usage> {
        let number = |target: Option<Target>| target.map(Target::number);
        let fit = |usage: &&Usage| usage.target.is_none() || number(usage.target) >= number(target);
        let builds = self.0.get(function)?.iter().rev().filter(fit);
        let nearest = builds.min_by_key(|usage| number(usage.target).unwrap_or(u16::MAX));
        nearest.copied()
    }

    fn start(&mut self, function: &str, target: Option<Target>) {
        let builds = self.0.entry(function.to_owned()).or_default();
        builds.push(Usage {
            target,
            ..Usage::default()
        });
    }

    /// Reads `0 bytes stack frame, 8 bytes spill stores` and `Used 32 registers, 64 bytes smem`.
    fn read_figures(&mut self, function: Option<&str>, text: &str) {
        let Some(usage) = function.and_then(|name| self.0.get_mut(name)?.last_mut()) else {
            return;
        };
        for part in text.split(',') {
            let figure = |unit: &str| {
                let before = part.trim_end().strip_suffix(unit)?;
                let mut terms = before.split_whitespace().next_back()?.split('+');
                terms.try_fold(0u32, |sum, term| sum.checked_add(term.parse().ok()?))
            };
            usage.registers = figure("registers").or(usage.registers);
            usage.barriers = figure("barriers").or(usage.barriers);
            for (unit, bytes) in [
                ("bytes stack frame", &mut usage.stack_bytes),
                ("bytes spill stores", &mut usage.spill_stores),
                ("bytes spill loads", &mut usage.spill_loads),
                ("bytes smem", &mut usage.shared_bytes),
            ] {
                *bytes = figure(unit).map_or(*bytes, u64::from);
            }
        }
    }
}

impl std::str::FromStr for PtxasLog {
    type Err = NotAPtxasLog;

    fn from_str(text: &str) -> Result<Self, NotAPtxasLog> {
        // A log that was copied from a build's web page or terminal may have these.
        let text = text.replace('\u{A0}', " ");
        let mut log = Self::default();
        let (mut kernel, mut described, mut target) = (None, None, None);
        for line in text.split(['\n', '\r']) {
            if let Some((_, rest)) = line.split_once("Compiling entry function ") {
                let mut quoted = rest.split('\'').skip(1).step_by(2);
                kernel = quoted.next();
                target = quoted.next().and_then(|word| word.parse().ok());
                log.start(kernel.unwrap_or_default(), target);
            } else if let Some((before, name)) = line.split_once("Function properties for ") {
                described = Some(name.trim()).filter(|_| !before.contains("nvlink"));
                if let Some(name) = described.filter(|_| described != kernel) {
                    log.start(name, target);
                }
            } else if line.contains("bytes stack frame") {
                log.read_figures(described.take(), line);
            } else if let Some((_, figures)) = line.split_once(": Used ") {
                log.read_figures(kernel.take(), figures);
            }
        }
        (!log.0.is_empty()).then_some(log).ok_or(NotAPtxasLog)
    }
}
