//! Which function or variable of one module is which of the other.

use super::skeleton::mix;
use foldhash::HashMap;
use ptx_tree_records::{Declaration, Module, Statement, demangle};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::hash::Hash;

/// For names of the new module, what the old one calls the same thing.
pub(super) type OldNames<'m> = HashMap<&'m str, &'m str>;

pub(super) struct Pairing<'m> {
    /// In the new order, each with its old self.
    pub new: Vec<(Declaration<'m>, Option<Declaration<'m>>)>,
    /// In the old order.
    pub removed: Vec<Declaration<'m>>,
}

impl<'m> Pairing<'m> {
    /// Pairs equal names, then names that differ only in a hash of the build. Rust's instances
    /// of one generic function differ only so, and are told apart by their code where it can.
    pub(super) fn of(old: &'m Module<'m>, new: &'m Module<'m>) -> Self {
        let mut pairing = Self {
            new: globals(new).into_iter().map(|now| (now, None)).collect(),
            removed: globals(old),
        };
        let name = |it: Declaration<'m>| it.name().as_str();
        pairing.pair_by(name);
        pairing.pair_by(|it| (stable_name(name(it)), fingerprint(it)));
        pairing.pair_by(|it| stable_name(name(it)));
        pairing
    }

    /// Those with one key pair in order.
    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(Declaration<'m>) -> K) {
        if self.removed.is_empty() {
            return;
        }
        let key = |it| (matches!(it, Declaration::Function(_)), key(it));
        let mut waiting = HashMap::<_, VecDeque<_>>::default();
        for (index, &was) in self.removed.iter().enumerate() {
            waiting.entry(key(was)).or_default().push_back(index);
        }
        let mut left = Vec::from_iter(self.removed.drain(..).map(Some));
        for (now, was) in self.new.iter_mut().filter(|(_, was)| was.is_none()) {
            let index = waiting.get_mut(&key(*now)).and_then(VecDeque::pop_front);
            *was = index.and_then(|index| left[index].take());
        }
        self.removed.extend(left.into_iter().flatten());
    }

    pub(super) fn old_names(&self) -> OldNames<'m> {
        let names = (self.new.iter())
            .filter_map(|&(now, was)| Some((now.name().as_str(), was?.name().as_str())));
        names.filter(|(now, was)| now != was).collect()
    }
}

/// The functions and variables in source order, less the declarations that repeat one.
fn globals<'m>(module: &'m Module<'m>) -> Vec<Declaration<'m>> {
    let mut all = Vec::new();
    for statement in module.statements() {
        match statement {
            Statement::Function(it) => all.push((Declaration::Function(it), it.body().is_some())),
            Statement::Variables(variables) => {
                all.extend(
                    variables
                        .iter()
                        .map(|it| (Declaration::Variable(it), !it.is_extern())),
                );
            }
            _ => {}
        }
    }
    let stands = |it: Declaration<'m>| it.name().resolve().is_none_or(|meant| meant == it);
    all.retain(|&(it, is_definition)| is_definition || stands(it));
    all.into_iter().map(|(it, _)| it).collect()
}

fn fingerprint(declaration: Declaration<'_>) -> u64 {
    match declaration {
        Declaration::Function(it) => it
            .instructions()
            .fold(0, |hash, it| mix(hash, it.mnemonic())),
        Declaration::Variable(it) => it
            .syntax()
            .child(ptx_tree_syntax::Field::Value)
            .map_or(0, |value| mix(0, value.text())),
        _ => 0,
    }
}

/// nvcc's namespaces for what is private to a file. Each is a word of a mangled name, whose
/// length precedes it, and holds a hash of the path and often the compiler's process number.
const PRIVATE_NAMESPACES: [&str; 2] = ["_GLOBAL__N_", "_INTERNAL_"];
/// With separate compilation, a prefix of the same parts, whose length follows this.
const STATIC_PREFIX: &str = "__nv_static_";
/// A hash follows these in the names that LLVM, clang and rustc make up.
const BEFORE_HASH: [&str; 6] = [
    "anon_$_",
    "_$_llvm_$_",
    "__static__",
    "__intern__",
    "alloc_",
    "17h",
];
const SHORTEST_HASH: usize = 12;

/// `name` without the parts that change with the folder that it was built in.
pub fn stable_name(name: &str) -> Cow<'_, str> {
    if name.starts_with("_R")
        && let Some(plain) = demangle(name)
    {
        return plain.into();
    }
    let (mut stable, mut rest) = (String::new(), name);
    let mut kept = 0;
    while !rest.is_empty() {
        let at = name.len() - rest.len();
        match hashed_part(name, at) {
            Some(part) if part.start >= kept => {
                stable.extend([&name[kept..part.start], "#"]);
                (kept, rest) = (part.end, &name[part.end..]);
            }
            _ => rest = &rest[rest.ceil_char_boundary(1)..],
        }
    }
    match kept {
        0 => name.into(),
        _ => (stable + &name[kept..]).into(),
    }
}

/// The part to leave out, if one of the words above starts at `at`.
fn hashed_part(name: &str, at: usize) -> Option<std::ops::Range<usize>> {
    let rest = &name[at..];
    let number = |digits: &str| digits.parse::<usize>().ok();
    let part = if let Some(after) = rest.strip_prefix(STATIC_PREFIX) {
        let (length, _) = after.split_once('_')?;
        at..(at + STATIC_PREFIX.len() + length.len() + 1).checked_add(number(length)?)?
    } else if let Some(word) = PRIVATE_NAMESPACES
        .iter()
        .find(|word| rest.starts_with(**word))
    {
        // The word before may end in digits too, so the file's name says how many are ours.
        let file_length = rest[word.len()..].trim_start_matches('_').split('_').nth(1);
        let shortest = word
            .len()
            .saturating_add(file_length.and_then(number).unwrap_or(0))
            .saturating_add(8);
        (2..=3).find_map(|digits| {
            let start = at.checked_sub(digits)?;
            let length = number(name.get(start..at)?).filter(|&length| length > shortest)?;
            Some(start..at + length)
        })?
    } else {
        let start = at
            + BEFORE_HASH
                .iter()
                .find(|word| rest.starts_with(**word))?
                .len();
        let digits = name[start..]
            .bytes()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        Some(start..start + digits.count()).filter(|hash| hash.len() >= SHORTEST_HASH)?
    };
    name.is_char_boundary(part.end).then_some(part)
}
