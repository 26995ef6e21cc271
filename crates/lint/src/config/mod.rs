//! What to look for, and what to assume.

mod levels;

pub use levels::Level;

use crate::Lint;
use levels::Levels;
use ptx_isa_table::nearest_spelling;
use ptx_tree_check::Code;

/// The levels of codes, the shapes of blocks and a team's own rules.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The shape of every kernel's blocks. It overrides the file's.
    pub block: Option<[u32; 3]>,
    overrides: Levels,
}

/// A code that no lint, rule or check has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownCode(String);

impl Config {
    /// Overrides the level of a code, of `warnings` or of `all`.
    pub fn set_level(&mut self, code: &str, level: Level) -> Result<(), UnknownCode> {
        self.recognize(code)?;
        self.overrides.set(code, level);
        Ok(())
    }

    fn recognize(&self, code: &str) -> Result<(), UnknownCode> {
        let known = || {
            let lints = Lint::all().iter().map(|lint| lint.code);
            let checks = Code::all().map(Code::name);
            lints.chain(checks).chain([levels::ALL, levels::WARNINGS])
        };
        if known().any(|known| known == code) {
            return Ok(());
        }
        Err(UnknownCode(match nearest_spelling(code, known()) {
            Some(meant) => format!("unknown code `{code}`; did you mean `{meant}`?"),
            None => format!("unknown code `{code}`; `ptxq lint --list` shows them"),
        }))
    }

    pub(crate) fn for_function(&self, _name: &str) -> Settings<'_> {
        Settings { config: self }
    }
}

/// A [`Config`] as it applies to one function.
pub(crate) struct Settings<'c> {
    config: &'c Config,
}

impl Settings<'_> {
    pub fn level(&self, code: &str, default: Level) -> Level {
        self.config.overrides.apply(code, default)
    }

    pub fn block(&self) -> Option<[u32; 3]> {
        self.config.block
    }
}
