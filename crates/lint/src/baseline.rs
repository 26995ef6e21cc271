//! The findings of an earlier build, so that only new ones fail.

use foldhash::HashMap;
use ptx_tree_check::{Code, Finding};
use ptx_tree_tools::diff::stable_name;
use std::cmp::Reverse;

/// What an earlier build was found to have.
///
/// A finding is known if its function had one with the same code, the same message but for its
/// numbers, and no lower cost. Each earlier finding excuses one. Lines and registers play no part.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// By function, with `""` for what is in none: each module that has it, and its findings.
    functions: HashMap<String, Vec<(String, Vec<Known>)>>,
}

#[derive(Clone, Debug)]
struct Known {
    kind: Kind,
    detail: String,
    cost: u64,
    has_source: bool,
    /// How many instructions it can still excuse.
    places: usize,
}

type Kind = (Code, String);

impl Known {
    fn of(finding: &Finding, text: &str) -> Self {
        let text = text.get(finding.span.range()).unwrap_or_default();
        let column = finding.source.as_ref().map(|source| source.own().column);
        let mut detail = format!("{} {column:?}", without_register_numbers(text));
        for note in &finding.notes {
            detail += &without_register_numbers(&note.text);
        }
        Self {
            kind: (finding.code, without_numbers(&finding.message)),
            detail,
            cost: finding.cost,
            has_source: finding.source.is_some(),
            places: 1 + finding.copies.len(),
        }
    }

    /// Copies of one source line are one finding however far it is unrolled. Without source lines
    /// nothing tells a copy from a new fault, so each instruction counts.
    fn excuse(&mut self, new: &mut Self) {
        if self.has_source && new.has_source && self.places > 0 {
            (self.places, new.places) = (0, 0);
        }
        let excused = self.places.min(new.places);
        (self.places, new.places) = (self.places - excused, new.places - excused);
    }
}

impl Baseline {
    /// Adds a module of the earlier build: its path or the like, its text, the mangled names of the
    /// functions that were judged, and their findings.
    pub fn add(&mut self, name: &str, text: &str, functions: &[&str], findings: &[Finding]) {
        let mut functions: HashMap<_, Vec<_>> = (functions.iter().chain(&[""]))
            .map(|name| (stable_name(name).into_owned(), Vec::new()))
            .collect();
        for finding in findings {
            let known = functions.entry(function_of(finding)).or_default();
            known.push(Known::of(finding, text));
        }
        for (function, known) in functions {
            let modules = self.functions.entry(function).or_default();
            modules.push((name.to_owned(), known));
        }
    }

    /// Adds the modules of `other`.
    pub fn merge(&mut self, other: Self) {
        for (function, modules) in other.functions {
            self.functions.entry(function).or_default().extend(modules);
        }
    }

    /// Drops the findings that it knows. Where several earlier modules have a function, the one
    /// whose name ends most like `name` counts.
    pub fn retain_new(&self, name: &str, text: &str, findings: &mut Vec<Finding>) {
        let mut new = Vec::from_iter(findings.iter().map(|it| Known::of(it, text)));
        let mut by_function = HashMap::<_, Vec<_>>::default();
        for (finding, new) in findings.iter().zip(&mut new) {
            let of_function = by_function.entry(function_of(finding)).or_default();
            of_function.push(new);
        }
        let likeness = |other: &str| {
            let pairs = other.bytes().rev().zip(name.bytes().rev());
            pairs.take_while(|(a, b)| a == b).count()
        };
        for (function, mut new) in by_function {
            let modules = self.functions.get(&function).into_iter().flatten();
            if let Some((_, old)) = modules.min_by_key(|(other, _)| Reverse(likeness(other))) {
                let mut old = old.clone();
                old.sort_by_key(|known| known.cost);
                new.sort_by_key(|known| Reverse(known.cost));
                // Pairing the most alike first leaves the right one to be blamed.
                pair(&mut old, &mut new, |it| {
                    (it.kind.clone(), it.detail.clone(), it.cost)
                });
                pair(&mut old, &mut new, |it| it.kind.clone());
            }
        }
        let mut is_new = new.iter().map(|known| known.places > 0);
        findings.retain(|_| is_new.next() == Some(true));
    }
}

/// `old` has its costliest last, and `new` first.
fn pair<K: std::hash::Hash + Eq>(old: &mut [Known], new: &mut [&mut Known], key: fn(&Known) -> K) {
    let mut stacks = HashMap::<K, Vec<&mut Known>>::default();
    for known in old.iter_mut().filter(|known| known.places > 0) {
        stacks.entry(key(known)).or_default().push(known);
    }
    for new in new {
        let Some(stack) = stacks.get_mut(&key(new)) else {
            continue;
        };
        while let Some(old) = stack.pop_if(|old| new.places > 0 && old.cost >= new.cost) {
            old.excuse(new);
            stack.extend((old.places > 0).then_some(old));
        }
    }
}

fn function_of(finding: &Finding) -> String {
    stable_name(finding.function.as_deref().unwrap_or_default()).into_owned()
}

fn without_numbers(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

/// `[%rd12+8]` gives `[%rd+8]`.
fn without_register_numbers(text: &str) -> String {
    let mut is_in_name = false;
    let kept = text.chars().filter(|&c| {
        is_in_name = "%$".contains(c) || is_in_name && (c.is_alphanumeric() || c == '_');
        !(c.is_whitespace() || is_in_name && c.is_ascii_digit())
    });
    kept.collect()
}
