//! What to look for, and what to assume.

mod file;
mod levels;

pub use file::ConfigError;
pub use levels::Level;

use crate::Lint;
use crate::rule::Rule;
use levels::Levels;
use ptx_isa_table::nearest_spelling;
use ptx_tree_analysis::BlockShape;
use ptx_tree_check::{Code, Finding};
use ptx_tree_records::Selector;
use ptx_tree_tools::stats::PtxasLog;

/// The levels of codes, the shapes of blocks and a team's own rules.
///
/// ```
/// # mod ptx_tree { pub use {ptx_tree_lint as lint, ptx_tree_records::*}; }
/// use ptx_tree::{Module, lint};
///
/// let config = lint::Config::parse("[[rule]]\nid = 'no-trap'\nfind = 'trap'")?;
/// let outcome = lint::lint(&Module::parse(".entry k() { trap; }"), &config);
/// assert_eq!(outcome.findings[0].code.name(), "no-trap");
/// # Ok::<(), lint::ConfigError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The shape of every kernel's blocks. It overrides the file's.
    pub block: Option<BlockShape>,
    /// What ptxas made of the module, for `register-spill` and `low-occupancy`.
    pub log: Option<PtxasLog>,
    pub(crate) rules: Vec<Rule>,
    levels: Levels,
    kernels: Vec<KernelSettings>,
    overrides: Levels,
}

/// One `[[kernel]]` of the file.
#[derive(Clone, Debug)]
struct KernelSettings {
    names: Vec<Selector>,
    block: Option<BlockShape>,
    levels: Levels,
}

/// A code that no lint, rule or check has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownCode(String);

impl Config {
    /// The name of the file that tools look for, in a folder and those above it.
    pub const FILE_NAME: &str = "ptxq.toml";

    /// Reads the text of such a file.
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        file::read(text)
    }

    /// Overrides the file's level of a code, of `warnings` or of `all`.
    pub fn set_level(&mut self, code: &str, level: Level) -> Result<(), UnknownCode> {
        self.recognize(code)?;
        self.overrides.set(code, level);
        Ok(())
    }

    /// The shape that is given for a kernel's blocks, by its mangled name.
    pub fn block_of(&self, kernel: &str) -> Option<BlockShape> {
        self.for_function(kernel).block()
    }

    /// The file's rules: each one's id, level and message.
    pub fn rules(&self) -> impl Iterator<Item = (&'static str, Level, &str)> {
        let rules = self.rules.iter();
        rules.map(|rule| (rule.id, rule.level, rule.message.as_str()))
    }

    /// The level of a code whose own is `default`, in functions that have no settings.
    pub fn level(&self, code: &str, default: Level) -> Level {
        self.for_function("").level(code, default)
    }

    /// Gives the checker's findings their configured levels. `all` is for lints and rules only, so
    /// an error is dropped only by its own code.
    pub fn apply_to(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| {
            let settings = self.for_function(finding.function.as_deref().unwrap_or_default());
            let apply = |level, levels: &Levels| levels.apply_named(finding.code.name(), level);
            let level = settings.layers().fold(finding.severity.into(), apply);
            (level.severity().map(|severity| finding.severity = severity)).is_some()
        });
    }

    fn recognize(&self, code: &str) -> Result<(), UnknownCode> {
        let known = || {
            let lints = Lint::all().iter().map(|lint| lint.code);
            let rules = self.rules.iter().map(|rule| rule.id);
            let checks = Code::all().map(Code::name);
            (lints.chain(rules).chain(checks)).chain([levels::ALL, levels::WARNINGS])
        };
        if known().any(|known| known == code) {
            return Ok(());
        }
        Err(UnknownCode(match nearest_spelling(code, known()) {
            Some(meant) => format!("unknown code `{code}`; did you mean `{meant}`?"),
            None => format!("unknown code `{code}`; `ptxq lint --list` shows them"),
        }))
    }

    pub(crate) fn for_function(&self, name: &str) -> Settings<'_> {
        let is_named = |kernel: &&KernelSettings| {
            !name.is_empty() && kernel.names.iter().any(|it| it.matches(name))
        };
        Settings {
            config: self,
            kernels: self.kernels.iter().filter(is_named).collect(),
        }
    }
}

/// A [`Config`] as it applies to one function.
pub(crate) struct Settings<'c> {
    config: &'c Config,
    kernels: Vec<&'c KernelSettings>,
}

impl Settings<'_> {
    pub fn level(&self, code: &str, default: Level) -> Level {
        (self.layers()).fold(default, |level, levels| levels.apply(code, level))
    }

    pub fn block(&self) -> Option<BlockShape> {
        let of_file = || self.kernels.iter().rev().find_map(|kernel| kernel.block);
        self.config.block.or_else(of_file)
    }

    /// Each overrides those before it.
    fn layers(&self) -> impl Iterator<Item = &Levels> {
        let of_kernels = self.kernels.iter().map(|kernel| &kernel.levels);
        (std::iter::once(&self.config.levels).chain(of_kernels)).chain([&self.config.overrides])
    }
}
