//! What the checker reports.

use crate::{Span, isa};
use serde::Serialize;

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of mistake.
    pub code: Code,
    /// Whether ptxas is sure to refuse it.
    pub severity: Severity,
    /// The text at fault, or the empty span where something is missing.
    pub span: Span,
    /// What is wrong, in lower case with no full stop. Code is in backticks.
    pub message: String,
    /// How to mend it, or the accepted alternatives.
    pub help: Option<String>,
    /// An edit that mends it.
    pub fix: Option<Fix>,
    /// Another place that bears on it, such as a declaration.
    pub related: Option<Related>,
}

/// How sure a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// ptxas refuses it.
    Error,
    /// A ptxas that is newer than the ISA table may accept it.
    Warning,
}

/// An edit to the text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fix {
    /// What to replace; empty to insert.
    pub span: Span,
    /// What to put there; empty to delete.
    pub replacement: String,
}

/// A second place, with a few words on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Related {
    /// The place.
    pub span: Span,
    /// What it is, such as `declared here`.
    pub message: String,
}

impl Finding {
    pub(super) fn new(code: impl Into<Code>, span: Span, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            severity: Severity::Error,
            span,
            message: message.into(),
            help: None,
            fix: None,
            related: None,
        }
    }

    pub(super) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub(super) fn fix(&mut self, span: Span, replacement: impl Into<String>) -> &mut Self {
        let replacement = replacement.into();
        self.fix = Some(Fix { span, replacement });
        self
    }

    pub(super) fn related(&mut self, span: Span, message: impl Into<String>) -> &mut Self {
        let message = message.into();
        self.related = Some(Related { span, message });
        self
    }
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The kind of a [`Finding`]. It displays and serialises as its stable name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* $variant,)*
            /// What the ISA table decides. Directives share its codes for versions and targets.
            Isa(isa::check::Code),
        }

        impl Code {
            /// The stable name, such as `undeclared-name`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Isa(code) => code.name(),
                }
            }

            /// Every code.
            pub fn all() -> impl Iterator<Item = Self> {
                let of_isa = isa::check::Code::ALL.iter().copied().map(Self::Isa);
                [$(Self::$variant),*].into_iter().chain(of_isa)
            }
        }
    };
}

codes! {
    /// Text that fits no statement.
    Syntax = "syntax",
    /// A name that nothing declares.
    UndeclaredName = "undeclared-name",
}

impl From<isa::check::Code> for Code {
    fn from(code: isa::check::Code) -> Self {
        Self::Isa(code)
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
