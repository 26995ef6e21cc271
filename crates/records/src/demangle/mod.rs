//! Source-level names of C++ and Rust symbols.

mod backtracking;

use cpp_demangle::error::Error;
use cpp_demangle::{BorrowedSymbol, DemangleOptions, ParseOptions};
use std::borrow::Cow;
use std::fmt::Write;

/// Substitutions let a short name stand for an exponentially long one.
const LONGEST_RESULT: usize = 1 << 16;
/// To this depth, even a parse that backtracks all it can is quick.
const SHALLOW: u32 = 22;
/// Above the demangler's default, which template libraries exceed.
const DEEPEST: u32 = 256;

/// The C++ or Rust name behind a symbol: `_Z5saxpyifPf` gives `saxpy(int, float, float*)`.
///
/// Nothing if the symbol is not mangled, if the result would exceed 64 kB, or if the symbol nests
/// so that a mistake in it would take exponential time to find.
pub fn demangle(name: &str) -> Option<String> {
    demangle_with(name, DemangleOptions::new())
}

/// As [`demangle`], without result, parameters and template arguments: `ns::saxpy`.
pub fn short_name(name: &str) -> Option<String> {
    qualified_name(name).map(|name| without_template_arguments(&name))
}

/// As [`demangle`], without result and parameters: `ns::saxpy<float>`.
pub(crate) fn qualified_name(name: &str) -> Option<String> {
    demangle_with(name, DemangleOptions::new().no_params().no_return_type())
}

fn demangle_with(name: &str, options: DemangleOptions) -> Option<String> {
    // Both demanglers would also read a plain name such as `f` or `ZN1aE`.
    if !(name.starts_with("_Z") || name.starts_with("_R")) || name.len() > LONGEST_RESULT {
        return None;
    }
    // PTX names have no dots, so LLVM spells them `_$_`.
    let name = match name.contains("_$_") {
        true => Cow::Owned(name.replace("_$_", ".")),
        false => Cow::Borrowed(name),
    };
    if name.starts_with("_R") || has_rust_hash(&name) {
        let mut text = Bounded(String::new());
        write!(text, "{:#}", rustc_demangle::try_demangle(&name).ok()?).ok()?;
        return Some(text.0);
    }
    let depth = match backtracking::is_bounded(name.as_bytes()) {
        true => DEEPEST,
        false => SHALLOW,
    };
    print(parse(&name, depth).ok()?, options)
}

/// The symbol, and the bytes that follow it.
type Parsed<'a> = (BorrowedSymbol<'a>, &'a [u8]);

fn parse(name: &str, depth: u32) -> Result<Parsed<'_>, Error> {
    let limits = ParseOptions::default().recursion_limit(depth);
    BorrowedSymbol::with_tail_and_options(name.as_bytes(), &limits)
}

fn print((symbol, tail): Parsed<'_>, options: DemangleOptions) -> Option<String> {
    let mut text = Bounded(String::new());
    symbol
        .structured_demangle(&mut text, &options.recursion_limit(DEEPEST))
        .ok()?;
    match str::from_utf8(tail).ok()? {
        "" => {}
        // GCC spells the dots of `.constprop.0` as dollar signs.
        clone if clone.starts_with('$') => write!(text, " [clone {clone}]").ok()?,
        _ => return None,
    }
    Some(text.0)
}

/// Rust's older scheme is also valid C++, and ends in `17h`, a hash and `E`.
fn has_rust_hash(name: &str) -> bool {
    name.rsplit_once("17h").is_some_and(|(_, rest)| {
        let (hash, end) = rest.as_bytes().split_at(rest.len().min(16));
        hash.iter().all(u8::is_ascii_hexdigit) && end.starts_with(b"E")
    })
}

pub(crate) fn without_template_arguments(name: &str) -> String {
    let mut short = String::new();
    let mut depth = 0u32;
    let mut previous = ' ';
    for letter in name.chars() {
        let in_operator = || short.trim_end_matches('<').ends_with("operator");
        match letter {
            // Rust's `<T as Trait>::f` has no other name for the type.
            '<' if depth > 0 || !(short.is_empty() || in_operator()) => depth += 1,
            '>' if depth > 0 && previous != '-' => depth -= 1,
            _ if depth == 0 => short.push(letter),
            _ => {}
        }
        previous = letter;
    }
    let short = short.trim_end().trim_end_matches("::");
    short.replace("::::", "::")
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        if self.0.len() + text.len() > LONGEST_RESULT {
            return Err(std::fmt::Error);
        }
        self.0.write_str(text)
    }
}
