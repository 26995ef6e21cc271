//! Small pieces of English for messages and explanations.

/// Longer lists are cut short: `wgmma` has over a hundred shapes.
const LONGEST_LIST: usize = 16;

fn join(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    if items.len() > LONGEST_LIST {
        let rest = items.split_off(LONGEST_LIST - 2).len();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
        None => String::new(),
    }
}

/// `a, b or c`
pub(crate) fn either(items: impl IntoIterator<Item = String>) -> String {
    join(items, "or")
}

/// `a, b and c`
pub(crate) fn together(items: impl IntoIterator<Item = String>) -> String {
    join(items, "and")
}

pub(crate) fn quoted(text: &str) -> String {
    format!("`{text}`")
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest_spelling<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let most_edits = (word.trim_start_matches(['.', '%']).len() / 3).clamp(1, 3);
    let lower = word.to_lowercase();
    let edits = |candidate: &str| strsim::osa_distance(&lower, &candidate.to_lowercase());
    let near = candidates
        .into_iter()
        .filter(|it| it.len().abs_diff(word.len()) <= most_edits);
    let scored = near.map(|candidate| (edits(candidate), candidate));
    let best = scored.min_by_key(|(edits, it)| (*edits, it.len().abs_diff(word.len())));
    best.filter(|(edits, _)| *edits <= most_edits)
        .map(|(_, candidate)| candidate)
}
