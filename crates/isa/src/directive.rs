//! The words of a module that are not instructions, and the features that have no word.
//!
//! ```
//! use ptx_isa_table::directive::{Keyword, Place};
//!
//! let keyword = Keyword::from_name(".maxclusterrank").unwrap();
//! assert!(keyword.stands_in(Place::Kernel));
//! assert_eq!(keyword.requirement().to_string(), "PTX 7.8 and sm_90 or later");
//! ```

use std::ops::RangeInclusive;

use crate::names::spelled;
use crate::table::{FEATURES, KEYWORDS, KeywordRow, Text};
use crate::{Requirement, Target, Version};

include!(concat!(env!("OUT_DIR"), "/directives.rs"));

spelled! {
    /// Where a [`Keyword`] stands.
    Place {
        /// It starts a statement outside functions.
        Module = "module",
        /// It starts a statement in a function's body.
        Body = "body",
        /// It starts a list of data in a `.section`.
        Section = "section",
        /// It comes before a function or variable, and says which modules see that.
        Linkage = "linkage",
        /// It follows the label that names its list.
        List = "list",
        /// It starts a parameter.
        Parameter = "parameter",
        /// Within the declaration of a variable or parameter.
        Declaration = "declaration",
        /// Within `.attribute(…)`.
        Attribute = "attribute",
        /// Within an initialiser.
        Initializer = "initializer",
        /// Between a kernel's parameters and its body.
        Kernel = "kernel",
        /// Between the parameters and the body of a `.func`.
        Func = "func",
        /// After the parameters of a `.func` without a body, or of a `.callprototype`.
        Prototype = "prototype",
        /// After the architecture of `.target`.
        Target = "target",
        /// Within the string of any `.pragma`.
        Pragma = "pragma",
        /// Within the string of a function's `.pragma`.
        FunctionPragma = "function_pragma",
        /// Within `.loc`.
        Loc = "loc",
        /// Within a statement that ends in [`Ending::Braces`].
        Braces = "braces",
    }
}

/// What ends the statement that a [`Keyword`] starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// A `;`.
    Semicolon,
    /// Nothing; compilers end the line there.
    Line,
    /// A body of statements, or for a function a `;` in its place.
    Header,
    /// The `}` that closes its first `{`.
    Braces,
}

/// The versions and targets that have a [`Keyword`] or a [`Feature`]: a [`Requirement`] of the
/// plainest kind, which costs nothing to look up.
#[derive(Clone, Copy)]
pub struct Availability {
    /// The first version that has it.
    pub version: Version,
    /// The first target that has it, unless all do.
    pub target: Option<Target>,
    pub(crate) removal: Option<(Version, Text)>,
}

impl Availability {
    /// The first version that refuses it, and what to write instead.
    pub fn removal(self) -> Option<(Version, &'static str)> {
        self.removal
            .map(|(version, advice)| (version, advice.get()))
    }

    /// The same, in the form that instructions have.
    pub fn requirement(self) -> Requirement {
        let requirement = Requirement::new(self.version, self.target);
        match self.removal {
            Some((version, _)) => requirement.before(version),
            None => requirement,
        }
    }
}

impl From<Keyword> for Availability {
    fn from(keyword: Keyword) -> Self {
        keyword.row().availability
    }
}

impl From<Feature> for Availability {
    fn from(feature: Feature) -> Self {
        FEATURES[feature as usize]
    }
}

/// What naming the target takes.
impl From<Target> for Availability {
    fn from(target: Target) -> Self {
        Self {
            version: target.lowest_version(),
            target: None,
            removal: None,
        }
    }
}

impl Keyword {
    /// The keyword spelled `name`, with its dot if it has one.
    #[inline]
    pub fn from_name(name: &str) -> Option<Self> {
        Self::spelled(name)
    }

    /// The keywords that stand in `place`.
    pub fn all_in(place: Place) -> impl Iterator<Item = Self> + Clone {
        let all = Self::ALL.iter().copied();
        all.filter(move |keyword| keyword.stands_in(place))
    }

    #[inline]
    fn row(self) -> &'static KeywordRow {
        &KEYWORDS[self as usize]
    }

    /// The keyword with what follows it: `.maxntid nx{, ny{, nz}}`.
    pub fn syntax(self) -> &'static str {
        self.row().syntax.get()
    }

    /// What it says, in a sentence.
    pub fn summary(self) -> &'static str {
        self.row().summary.get()
    }

    /// The versions and targets that have it.
    pub fn requirement(self) -> Requirement {
        self.row().availability.requirement()
    }

    /// Whether it belongs in `place`.
    #[inline]
    pub fn stands_in(self, place: Place) -> bool {
        self.row().places & 1 << place as u32 != 0
    }

    /// Whether a statement can start with it.
    pub fn starts_statement(self) -> bool {
        let places = [Place::Module, Place::Body, Place::Section];
        places.into_iter().any(|place| self.stands_in(place))
    }

    /// Whether it is one of the directives that follow a function's parameters.
    pub fn is_function_directive(self) -> bool {
        !self.starts_statement() && (self.stands_in(Place::Kernel) || self.stands_in(Place::Func))
    }

    /// What ends its statement.
    #[inline]
    pub fn ending(self) -> Ending {
        self.row().ending
    }

    /// How many values it takes, if it is a function's directive or a pragma.
    pub fn values(self) -> RangeInclusive<usize> {
        let (fewest, most) = self.row().values;
        fewest as usize..=most as usize
    }

    /// Whether those values must be above zero.
    pub fn needs_positive_values(self) -> bool {
        self.row().positive
    }

    /// Whether a `.func` that has both must give it before `other`.
    pub fn precedes(self, other: Self) -> bool {
        self.row().order < other.row().order
    }

    /// Whether a kernel cannot have both it and `other`.
    pub fn excludes(self, other: Self) -> bool {
        self.row().excludes == Some(other) || other.row().excludes == Some(self)
    }
}
