//! Device code that is there, but not as PTX.

use std::collections::BTreeSet;
use std::fmt;

/// The kind of code that was passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// Cubins without the PTX that they were made from.
    Machine,
    /// A compiler's own form, kept for link-time optimisation.
    Intermediate,
    /// A file that may hold PTX in a format that is not opened, such as `XZ data`.
    Closed(String),
}

/// All the code of one kind that one file has no PTX for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unread {
    /// The file within an archive, as in a member's name; empty for the container itself.
    pub file: String,
    /// What it is.
    pub code: Code,
    /// Its architectures, where they are known.
    pub archs: BTreeSet<String>,
    /// The mangled names of all its functions, if they are known.
    pub functions: Option<BTreeSet<String>>,
    /// A hash of its bytes, to tell whether two builds differ in it.
    pub digest: u64,
}

impl Unread {
    pub(super) fn new(file: &str, code: Code, digest: u64) -> Self {
        Self {
            file: file.to_owned(),
            code,
            archs: BTreeSet::new(),
            functions: None,
            digest,
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.archs.extend(other.archs);
        self.digest = self.digest.wrapping_add(other.digest);
        match (&mut self.functions, other.functions) {
            (Some(functions), Some(more)) => functions.extend(more),
            _ => self.functions = None,
        }
    }

    /// Whether it may hold a function whose mangled name `selects` accepts.
    pub fn may_hold(&self, selects: impl Fn(&str) -> bool) -> bool {
        (self.functions.as_ref()).is_none_or(|names| names.iter().any(|name| selects(name)))
    }

    pub(super) fn summary(&self) -> String {
        let code = match &self.code {
            Code::Machine => "machine code",
            Code::Intermediate => "intermediate code for link-time optimisation",
            Code::Closed(format) => format,
        };
        match &Vec::from_iter(self.archs.iter().map(String::as_str))[..] {
            [] => code.to_owned(),
            archs => format!("{code} ({})", archs.join(", ")),
        }
    }
}

/// As `machine code (sm_80) without PTX: scale and 2 more functions`.
impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        let mut functions = self.functions.iter().flatten();
        match (functions.next(), functions.count()) {
            (None, _) => Ok(()),
            (Some(only), 0) => write!(f, " without PTX: {only}"),
            (Some(first), more) => write!(f, " without PTX: {first} and {more} more"),
        }
    }
}

pub(super) fn digest(bytes: &[u8]) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), bytes)
}
