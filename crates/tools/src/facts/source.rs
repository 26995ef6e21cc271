//! The values of `source=`.

use ptx_tree_records::{Instruction, Location};
use std::ops::RangeInclusive;
use wildmatch::WildMatch;

/// `file`, `file:line` or `file:first-last`, with any number of the file's folders.
#[derive(Clone, Debug)]
pub(crate) struct SourcePlace {
    file: String,
    glob: WildMatch,
    lines: Lines,
}

#[derive(Clone, Debug)]
enum Lines {
    Range(RangeInclusive<u64>),
    Glob(WildMatch),
}

impl SourcePlace {
    pub(crate) fn file(&self) -> &str {
        &self.file
    }

    pub(crate) fn is_in(&self, path: &str) -> bool {
        let starts = path.match_indices(['/', '\\']).map(|(slash, _)| slash + 1);
        (std::iter::once(0).chain(starts)).any(|start| self.glob.matches(&path[start..]))
    }

    fn holds(&self, location: Location<'_>) -> bool {
        let line = location.position.line;
        let has_line = match &self.lines {
            Lines::Range(range) => range.contains(&line),
            Lines::Glob(glob) => glob.matches(&line.to_string()),
        };
        has_line && self.is_in(location.path().unwrap_or_default())
    }
}

impl std::str::FromStr for SourcePlace {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_lines = |lines: &str| {
            lines
                .chars()
                .all(|c| c.is_ascii_digit() || "-.*?".contains(c))
        };
        let split = text.rsplit_once(':').filter(|(_, lines)| is_lines(lines));
        let (file, lines) = split.unwrap_or((text, "-"));
        let range = lines.split_once('-').or(lines.split_once(".."));
        let (first, last) = range.unwrap_or((lines, lines));
        let bound = |text: &str, open| {
            if text.is_empty() {
                Ok(open)
            } else {
                text.parse()
            }
        };
        let lines = match (bound(first, 0), bound(last, u64::MAX)) {
            (Ok(first), Ok(last)) if first <= last => Lines::Range(first..=last),
            _ if range.is_none() && lines.contains(['*', '?']) => {
                Lines::Glob(WildMatch::new(lines))
            }
            _ => return Err(format!("`{lines}` is not a line, or a range such as 19-22")),
        };
        let file = file.trim_start_matches("./");
        Ok(Self {
            file: file.to_owned(),
            glob: WildMatch::new(file),
            lines,
        })
    }
}

/// Whether one of `places` is anywhere in its inlining chain; nothing if it has no source line.
pub(super) fn comes_from(instruction: Instruction<'_>, places: &[SourcePlace]) -> Option<bool> {
    let mut chain = instruction
        .location()?
        .chain()
        .take(Location::LONGEST_CHAIN);
    Some(chain.any(|location| places.iter().any(|place| place.holds(location))))
}
