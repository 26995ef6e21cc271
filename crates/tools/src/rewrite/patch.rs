//! A rewrite as a patch.

use gix_imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use std::ops::Range;

const CONTEXT_LINES: u32 = 3;

/// The hunks of a unified diff, without the two lines that name the files. Every byte of a line is
/// kept, so that `patch` and `git apply` take it.
pub fn unified_diff(old: &[u8], new: &[u8]) -> Vec<u8> {
    let lines = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n');
    let mut input = InternedInput::default();
    let [old_lines, new_lines] = [old, new].map(|text| bytecount::count(text, b'\n') as u32 + 1);
    input.reserve(old_lines, new_lines);
    input.update_before(lines(old));
    input.update_after(lines(new));
    let diff = Diff::compute(Algorithm::Myers, &input);
    let changes = Vec::from_iter(diff.hunks());
    let are_close = |a: &Hunk, b: &Hunk| b.before.start - a.before.end <= 2 * CONTEXT_LINES;
    let mut patch = Vec::new();
    for group in changes.chunk_by(are_close) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let above = first.before.start.min(CONTEXT_LINES);
        let below = (input.before.len() as u32 - last.before.end).min(CONTEXT_LINES);
        let before = first.before.start - above..last.before.end + below;
        let after = first.after.start - above..last.after.end + below;
        patch.extend(format!("@@ -{} +{} @@\n", heading(&before), heading(&after)).bytes());
        let mut write = |sign: u8, range: Range<u32>| {
            let side = if sign == b'+' {
                &input.after
            } else {
                &input.before
            };
            for &token in &side[range.start as usize..range.end as usize] {
                let line: &[u8] = input.interner[token];
                patch.push(sign);
                patch.extend_from_slice(line);
                if !line.ends_with(b"\n") {
                    patch.extend_from_slice(b"\n\\ No newline at end of file\n");
                }
            }
        };
        let mut shown = before.start;
        for change in group {
            write(b' ', shown..change.before.start);
            write(b'-', change.before.clone());
            write(b'+', change.after.clone());
            shown = change.before.end;
        }
        write(b' ', shown..before.end);
    }
    patch
}

/// An empty range is named by the line before it.
fn heading(lines: &Range<u32>) -> String {
    format!(
        "{},{}",
        lines.start + u32::from(!lines.is_empty()),
        lines.len()
    )
}
