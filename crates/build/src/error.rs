//! Why something could not be built.

use ptx_tree_check::Finding;
use ptx_tree_records::{Locator, Span};

/// Why something could not be built. The builder is then as it was before the call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not one PTX name.
    #[error("{0:?} is not a name that PTX allows here")]
    Name(String),
    /// PTX has no escapes, and ptxas reads only ASCII.
    #[error("{0:?} cannot be a PTX string, which holds only printable ASCII and no `\"`")]
    String(String),
    /// An instruction fits no form, or none that the version and target have.
    #[error("`{}`: {reason}", .text.escape_debug())]
    Instruction {
        /// The instruction.
        text: String,
        /// What is wrong, and what would be right.
        reason: String,
    },
    /// A directive or a record does not belong where it was put, or has the wrong values.
    #[error("{0}")]
    Misplaced(String),
    /// A record has a syntax error, so its copy would not say what its text does.
    #[error("the record at byte {} of its module has a syntax error", .0.start)]
    Damaged(Span),
    /// ptxas would refuse the finished module.
    #[error("{}", describe(.text, .findings))]
    Refused {
        /// The module.
        text: String,
        /// Its errors, whose spans refer to `text`.
        findings: Vec<Finding>,
    },
}

/// A message and its help, in one line.
pub(crate) fn with_help(message: &str, help: Option<&str>) -> String {
    help.map_or_else(|| message.to_owned(), |help| format!("{message}; {help}"))
}

fn describe(text: &str, findings: &[Finding]) -> String {
    let mut locator = Locator::new(text);
    let describe = |finding: &Finding| {
        let line = locator.position(finding.span.start).line;
        format!(
            "line {line}: {}",
            with_help(&finding.message, finding.help.as_deref())
        )
    };
    Vec::from_iter(findings.iter().map(describe)).join("\n")
}
