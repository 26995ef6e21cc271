//! Small pieces of English for messages.

/// Text from the input, in backticks and short enough for one line of a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 120;
    let line = text.lines().next().unwrap_or_default();
    let shown = &line[..line.floor_char_boundary(LONGEST)];
    format!(
        "`{shown}{}`",
        if shown.len() < text.len() { "…" } else { "" }
    )
}

/// Words as a choice: `` `a`, `b` or `c` ``.
pub(crate) fn one_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let mut words: Vec<_> = words.into_iter().map(quoted).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() {
        last
    } else {
        format!("{} or {last}", words.join(", "))
    }
}

/// `1 value`, `2 values`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
