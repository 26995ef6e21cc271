//! Names for the rows of a list, no two alike.

use ptx_tree::{demangle, short_name};
use std::collections::HashMap;

/// A longer name is shortened for a terminal.
const WIDEST: usize = 120;

/// What to show for each mangled name of a list.
#[derive(Default)]
pub struct RowNames<'a>(HashMap<&'a str, String>);

impl<'a> RowNames<'a> {
    /// Demangles the names. With `shorten`, a long one loses what no other row needs to tell it
    /// apart: its parameters, and then the template arguments that all its instances share.
    pub fn new(names: impl IntoIterator<Item = &'a str>, shorten: bool) -> Self {
        let whole = |name: &str| demangle(name).unwrap_or_else(|| name.to_owned());
        let mut shown = HashMap::from_iter(names.into_iter().map(|name| (name, whole(name))));
        if shorten {
            shorten_long_names(&mut shown);
            replace_alike(&mut shown, |mangled, _| whole(mangled));
        }
        // Rust's hashes and a constructor's variants are in the mangled name alone.
        replace_alike(&mut shown, |mangled, name| format!("{name} [{mangled}]"));
        Self(shown)
    }

    pub fn get<'n>(&'n self, mangled: &'n str) -> &'n str {
        self.0.get(mangled).map_or(mangled, String::as_str)
    }
}

fn replace_alike(shown: &mut HashMap<&str, String>, longer: impl Fn(&str, &str) -> String) {
    let mut counts = HashMap::<_, usize>::new();
    for name in shown.values() {
        *counts.entry(name.clone()).or_default() += 1;
    }
    for (mangled, name) in shown.iter_mut().filter(|(_, name)| counts[*name] > 1) {
        *name = longer(mangled, name);
    }
}

fn shorten_long_names(shown: &mut HashMap<&str, String>) {
    let mut instances = HashMap::<_, Vec<_>>::new();
    for (mangled, name) in shown.iter_mut().filter(|(_, name)| name.len() > WIDEST) {
        if let Some(start) = parameters_start(name) {
            name.replace_range(start.., "(…)");
        }
        let stem = short_name(mangled).filter(|_| name.len() > WIDEST && name.ends_with(">(…)"));
        if let Some(stem) = stem {
            instances.entry(stem).or_default().push(name);
        }
    }
    for (stem, names) in instances {
        keep_differences(&stem, names);
    }
}

fn parameters_start(name: &str) -> Option<usize> {
    let mut depth = 0;
    name.ends_with(')').then_some(())?;
    name.bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    })
}

/// Cuts away the words that all the names start or end with.
fn keep_differences(stem: &str, names: Vec<&mut String>) {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    let wholes = Vec::from_iter(names.iter().map(|name| name.to_string()));
    let lists = Vec::from_iter(
        wholes
            .iter()
            .map(|it| Vec::from_iter(it.split_inclusive(is_break))),
    );
    let first = &lists[0];
    let shared =
        |length: &dyn Fn(&[&str]) -> usize| lists.iter().map(|it| length(it)).min().unwrap_or(0);
    let start = shared(&|words| words.iter().zip(first).take_while(|(a, b)| a == b).count());
    let end = shared(&|words| {
        let pairs = words[start..].iter().rev().zip(first[start..].iter().rev());
        pairs.take_while(|(a, b)| a == b).count()
    });
    for (name, words) in names.into_iter().zip(&lists) {
        *name = match words[start..words.len() - end]
            .concat()
            .trim_matches(is_break)
        {
            "" => format!("{stem}<…>(…)"),
            differing => format!("{stem}<…{differing}…>(…)"),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_instances_keep_what_tells_them_apart() {
        let mangled = |ty| format!("_Z3genI130{}{ty}Evv", "s".repeat(130));
        let names = ["f", "d", "j"].map(mangled);
        let rows = |shorten| {
            let rows = RowNames::new(names.iter().map(String::as_str), shorten);
            names.each_ref().map(|name| rows.get(name).to_owned())
        };
        assert_eq!(
            rows(true),
            [
                "gen<…float…>(…)",
                "gen<…double…>(…)",
                "gen<…unsigned int…>(…)"
            ]
        );
        assert_eq!(
            rows(false)[0],
            format!("void gen<{}, float>()", "s".repeat(130))
        );
    }

    #[test]
    fn parameters_go_unless_they_tell_overloads_apart() {
        let long = format!("130{}", "s".repeat(130));
        let names = [
            format!("_Z1f{long}"),
            format!("_Z1g{long}i"),
            format!("_Z1g{long}f"),
        ];
        let rows = RowNames::new(names.iter().map(String::as_str), true);
        assert_eq!(rows.get(&names[0]), "f(…)");
        assert!(
            rows.get(&names[1]).ends_with("s, int)") && rows.get(&names[2]).ends_with("s, float)")
        );
    }

    #[test]
    fn names_that_demangle_alike_show_their_symbols() {
        let names = ["_ZN1AC1Ev", "_ZN1AC2Ev", "_Z1fv"];
        let rows = RowNames::new(names, false);
        assert_eq!(
            names.map(|it| rows.get(it)),
            ["A::A() [_ZN1AC1Ev]", "A::A() [_ZN1AC2Ev]", "f()"]
        );
    }
}
