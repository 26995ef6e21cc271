//! Names for the rows of a list, no two alike.

use ptx_tree::demangle;
use std::collections::HashMap;

/// A longer name is shortened for a terminal.
const WIDEST: usize = 120;

/// What to show for each mangled name of a list.
#[derive(Default)]
pub struct RowNames<'a>(HashMap<&'a str, String>);

impl<'a> RowNames<'a> {
    /// Demangles the names. With `shorten`, the long instances of a template keep only the part
    /// that tells them apart.
    pub fn new(names: impl IntoIterator<Item = &'a str>, shorten: bool) -> Self {
        let whole = names
            .into_iter()
            .map(|it| (it, demangle(it).unwrap_or_else(|| it.to_owned())));
        let mut shown = HashMap::from_iter(whole);
        let mut instances = HashMap::<_, Vec<_>>::new();
        for (mangled, name) in shown
            .iter_mut()
            .filter(|(_, name)| shorten && name.len() > WIDEST)
        {
            if let Some(stem) = ptx_tree::short_name(mangled) {
                instances.entry(stem).or_default().push(name);
            }
        }
        for (stem, names) in instances {
            keep_differences(&stem, names);
        }
        // Rust's hashes and a constructor's variants are in the mangled name alone.
        let mut counts = HashMap::<_, usize>::new();
        shown
            .values()
            .for_each(|name| *counts.entry(name.clone()).or_default() += 1);
        for (mangled, name) in &mut shown {
            if counts[name] > 1 && name != mangled {
                name.extend([" [", mangled, "]"]);
            }
        }
        Self(shown)
    }

    pub fn get<'n>(&'n self, mangled: &'n str) -> &'n str {
        self.0.get(mangled).map_or(mangled, String::as_str)
    }
}

/// Leaves `stem` and, in parentheses, those words of each name that not all the others have there.
fn keep_differences(stem: &str, mut names: Vec<&mut String>) {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    let lists = Vec::from_iter(
        names
            .iter()
            .map(|it| Vec::from_iter(it.split_inclusive(is_break))),
    );
    let shortest = lists.iter().map(Vec::len).min().unwrap_or(0);
    let all_agree = |word: &dyn for<'w> Fn(&[&'w str]) -> &'w str| {
        lists.iter().all(|it| word(it) == word(&lists[0]))
    };
    let start = (0..shortest)
        .take_while(|&n| all_agree(&|it| it[n]))
        .count();
    let end = (1..=shortest - start)
        .take_while(|&n| all_agree(&|it| it[it.len() - n]))
        .count();
    let shortened = Vec::from_iter(lists.iter().map(|words| {
        match words[start..words.len() - end]
            .concat()
            .trim_matches(is_break)
        {
            "" => format!("{stem}(…)"),
            differing => format!("{stem}(…{differing}…)"),
        }
    }));
    names
        .iter_mut()
        .zip(shortened)
        .for_each(|(name, short)| **name = short);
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
            ["gen(…float…)", "gen(…double…)", "gen(…unsigned int…)"]
        );
        assert_eq!(
            rows(false)[0],
            format!("void gen<{}, float>()", "s".repeat(130))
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
