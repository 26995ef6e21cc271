//! The little Markdown that descriptions use.

/// The fence is longer than any in `code`, which so stays text.
pub(crate) fn code_block(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

/// Without fences, code marks and emphasis. Code blocks are kept as they are.
pub(crate) fn plain_text(markdown: &str) -> String {
    let mut fence = None;
    let lines = markdown.lines().filter_map(|line| match fence {
        Some(open) if line == open => fence.take().and(None),
        Some(_) => Some(line.to_owned()),
        None if line.starts_with("```") => {
            fence = Some(line.trim_end_matches(|c| c != '`'));
            None
        }
        None => Some(line.replace("**", "").replace('`', "")),
    });
    lines.collect::<Vec<_>>().join("\n")
}
