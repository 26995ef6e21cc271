//! The directive words that help to tell where a damaged statement starts and what was meant.

use crate::tuning;
use ptx_isa_table::{StateSpace, Type};

pub const LINKAGES: [&str; 4] = [".visible", ".extern", ".weak", ".common"];
pub const HEADERS: [&str; 3] = [".entry", ".func", ".section"];
/// The directives that have no `;`.
pub const UNTERMINATED: [&str; 13] = [
    ".version",
    ".target",
    ".address_size",
    ".file",
    ".loc",
    ".loc_intermediate",
    ".b8",
    ".b16",
    ".b32",
    ".b64",
    ".byte",
    ".4byte",
    ".quad",
];
pub const BRACED: [&str; 2] = [".metadata_section", ".nv_intermediate_source_section"];
pub const LISTS: [&str; 3] = [".branchtargets", ".calltargets", ".callprototype"];
const SPACES: [&str; 7] = [
    ".reg", ".global", ".shared", ".local", ".const", ".param", ".tex",
];
const OTHER_STARTS: [&str; 2] = [".pragma", ".alias"];
const INNER: [&str; 5] = [".align", ".ptr", ".attribute", ".v2", ".v4"];

/// The words that a statement can start with.
pub fn starts() -> impl Iterator<Item = &'static str> {
    [
        &LINKAGES[..],
        &HEADERS,
        &SPACES,
        &UNTERMINATED,
        &BRACED,
        &OTHER_STARTS,
    ]
    .into_iter()
    .flatten()
    .copied()
}

/// The words of declarations and directives, types aside.
pub fn all() -> impl Iterator<Item = &'static str> {
    starts().chain(INNER).chain(LISTS)
}

pub fn is_known(word: &str) -> bool {
    all().any(|known| known == word)
        || is_type(word)
        || StateSpace::from_modifier(word).is_some_and(|space| space != StateSpace::Sreg)
        || tuning::is_directive(word)
}

pub fn is_type(word: &str) -> bool {
    Type::from_modifier(word).is_some()
}

/// Whether a statement that starts so is one that follows a `{`.
pub fn is_for_bodies(first: &str) -> bool {
    !first.starts_with(['.', '#', ';'])
        || matches!(first, ".reg" | ".local" | ".param")
        || UNTERMINATED[4..].contains(&first)
}
