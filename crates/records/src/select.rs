//! Choosing functions by the names that people know them by.

use crate::demangle::{qualified_name, without_template_arguments};
use crate::{Function, Module, demangle, short_name};
use std::fmt;
use wildmatch::WildMatch;

/// How many names an error lists.
const LISTED: usize = 10;

/// A name or glob that selects functions.
///
/// `saxpy`, `ns::saxpy`, `saxpy<float>`, `sax*`, the whole demangled name and the mangled name
/// all select `void ns::saxpy<float>(int, float*)`. Blanks do not matter.
#[derive(Clone, Debug)]
pub struct Selector {
    text: String,
    glob: WildMatch,
}

impl Selector {
    /// In `text`, `*` stands for any characters and `?` for one.
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            glob: WildMatch::new(&without_blanks(text)),
        }
    }

    /// Whether it selects a function or variable with this mangled name.
    pub fn matches(&self, name: &str) -> bool {
        let fits = |spelling: &str| {
            let spelling = without_blanks(spelling);
            scope_suffixes(&spelling).any(|suffix| self.glob.matches(suffix))
        };
        let fits_unqualified =
            |name: String| fits(&name) || fits(&without_template_arguments(&name));
        self.glob.matches(name)
            || qualified_name(name).is_some_and(fits_unqualified)
            || self.text.contains('(') && demangle(name).is_some_and(|name| fits(&name))
    }

    /// The functions with a body that it selects, in source order. A function whose mangled or
    /// whole demangled name is exactly the text is selected alone.
    pub fn select<'m>(&self, module: &'m Module<'m>) -> Vec<Function<'m>> {
        let defined = || {
            module
                .functions()
                .filter(|function| function.body().is_some())
        };
        let exact: Vec<_> = defined().filter(|f| f.name() == self.text).collect();
        if !exact.is_empty() {
            return exact;
        }
        let mut found: Vec<_> = defined().filter(|f| self.matches(f.name())).collect();
        // The star of `f(float*)` is also a glob, which would take in `f(float*, int)`.
        let text = without_blanks(&self.text);
        let is_exact = |function: &Function<'_>| {
            demangle(function.name()).is_some_and(|name| without_blanks(&name).ends_with(&text))
        };
        if text.contains('(') && found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        found
    }

    /// The one function with a body that it selects.
    pub fn select_one<'m>(&self, module: &'m Module<'m>) -> Result<Function<'m>, SelectError> {
        match self.select(module)[..] {
            [function] => Ok(function),
            [] => {
                let defined = module
                    .functions()
                    .filter(|function| function.body().is_some());
                Err(self.no_match(defined.map(Function::name)))
            }
            ref several => Err(self.ambiguous(several.iter().map(|function| function.name()))),
        }
    }

    /// The error for selecting none of these mangled names. It lists the nearest.
    pub fn no_match<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> SelectError {
        let wanted = clipped(&self.text.to_lowercase().replace(['*', '?'], ""));
        let likeness = |name: &str| {
            let name = name.to_lowercase();
            let last = name.rsplit("::").next().unwrap_or_default();
            f64::from(name.contains(&wanted)) + strsim::jaro_winkler(&clipped(last), &wanted)
        };
        let mut near: Vec<_> = (names.into_iter())
            .map(|name| short_name(name).unwrap_or_else(|| name.to_owned()))
            .map(|name| (likeness(&name), name))
            .collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        near.dedup();
        SelectError::NoMatch {
            selector: self.text.clone(),
            nearest: near
                .into_iter()
                .take(LISTED)
                .map(|(_, name)| name)
                .collect(),
        }
    }

    /// The error for selecting all these mangled names where one function is wanted.
    pub fn ambiguous<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> SelectError {
        SelectError::Ambiguous {
            selector: self.text.clone(),
            names: names.into_iter().map(str::to_owned).collect(),
        }
    }
}

impl std::str::FromStr for Selector {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self::new(text))
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn without_blanks(text: &str) -> String {
    let glued = text.split_whitespace().collect::<String>();
    // A result type precedes only templates, and a kernel's is always `void`.
    match text.starts_with("void ") {
        true => glued["void".len()..].to_owned(),
        false => glued,
    }
}

/// Comparing costs the product of the lengths.
fn clipped(text: &str) -> String {
    text.chars().take(100).collect()
}

/// `a::b<c::d>` gives itself and `b<c::d>`.
fn scope_suffixes(name: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0i32;
    let inner = name.bytes().enumerate().filter_map(move |(index, byte)| {
        depth += i32::from(b"<(".contains(&byte)) - i32::from(b">)".contains(&byte));
        (depth == 0 && byte == b':').then(|| name[index..].strip_prefix("::"))?
    });
    std::iter::once(name).chain(inner)
}

/// Why a [`Selector`] did not give one function. It displays as several lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SelectError {
    /// It selects nothing.
    NoMatch {
        /// Its text.
        selector: String,
        /// Short names of functions that are there, the most alike first.
        nearest: Vec<String>,
    },
    /// It selects several functions.
    Ambiguous {
        /// Its text.
        selector: String,
        /// Their mangled names.
        names: Vec<String>,
    },
}

impl std::error::Error for SelectError {}

impl fmt::Display for SelectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoMatch { selector, nearest } => {
                write!(f, "no kernel or function with a body matches `{selector}`")?;
                if !nearest.is_empty() {
                    f.write_str("; the nearest names are:")?;
                }
                nearest.iter().try_for_each(|name| write!(f, "\n  {name}"))
            }
            Self::Ambiguous { selector, names } => {
                let count = names.len();
                write!(
                    f,
                    "`{selector}` matches {count} functions; name one of them:"
                )?;
                let listed = &names[..count.min(LISTED)];
                let readable = Vec::from_iter(listed.iter().map(|name| demangle(name)));
                for (name, own) in listed.iter().zip(&readable) {
                    // A class's destructors differ only as mangled.
                    let is_telling = readable.iter().filter(|&other| other == own).count() == 1;
                    let own = own
                        .as_ref()
                        .filter(|own| is_telling && own.len() <= name.len().max(200));
                    write!(f, "\n  {}", own.unwrap_or(name))?;
                }
                match count.saturating_sub(LISTED) {
                    0 => Ok(()),
                    more => write!(f, "\n  and {more} more"),
                }
            }
        }
    }
}
