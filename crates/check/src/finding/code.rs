//! The kinds of findings, and their stable names.

use ptx_isa_table as isa;
use serde::Serialize;

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The kind of a [`Finding`](crate::Finding). It displays and serialises as its stable name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* $variant,)*
            /// What the ISA table decides. Directives share its codes for versions and targets.
            Isa(isa::check::Code),
            /// A lint or a user's rule, by its name.
            Lint(&'static str),
        }

        impl Code {
            /// The stable name, such as `undeclared-name`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Isa(code) => code.name(),
                    Self::Lint(name) => name,
                }
            }

            /// Every code of the checker.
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
    /// A byte that ptxas cannot read: a byte order mark, a NUL, non-ASCII text in a string.
    Encoding = "encoding",
    /// A spelling that belongs in a C++ or Rust `asm` string.
    InlineAssembly = "inline-assembly",
    /// A missing or wrong `.version`, `.target` or `.address_size`.
    Header = "header",
    /// A `.version` or `.target` that is newer than the ISA table.
    NewerThanTable = "newer-than-table",
    /// A statement where it cannot stand.
    MisplacedStatement = "misplaced-statement",
    /// A number or constant expression that has no value.
    InvalidConstant = "invalid-constant",
    /// A name that nothing declares, here and so far.
    UndeclaredName = "undeclared-name",
    /// A name or index that is declared twice.
    DuplicateName = "duplicate-name",
    /// A local name that hides one of the module, or a special register.
    HiddenName = "hidden-name",
    /// A function that has no body and is not `.extern`.
    UndefinedFunction = "undefined-function",
    /// A variable or parameter that cannot be declared so.
    InvalidDeclaration = "invalid-declaration",
    /// An initial value that does not suit its variable.
    InvalidInitializer = "invalid-initializer",
    /// A directive that is unknown, conflicts with another or has wrong values.
    InvalidDirective = "invalid-directive",
    /// Two declarations of one name that differ.
    DeclarationMismatch = "declaration-mismatch",
    /// A call that does not fit its callee, or a misuse of its `.param` variables.
    CallMismatch = "call-mismatch",
    /// An `.extern` name in a module that no other is linked with.
    UnresolvedExtern = "unresolved-extern",
    /// An instruction that later versions and targets refuse.
    Deprecated = "deprecated",
    /// A directive that has no effect, or not the one that it asks for.
    Ignored = "ignored",
    /// More than the hardware, or the checker, can take.
    Limit = "limit",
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
