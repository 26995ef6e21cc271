//! Damaged text: one mistake gives one finding, and nothing gives a panic.

use super::{errors, fixed, fixture, line_of, rows};
use fastrand::Rng;
use ptx_tree_check::{Code, syntax_errors};
use ptx_tree_records::Module;

fn sample() -> String {
    std::fs::read_to_string(fixture("sample.ptx")).unwrap()
}

/// The offsets of the punctuation in `text`, which has no comments.
fn punctuation(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices([';', ',', ':', '(', ')', '[', ']', '{', '}', '<', '>', '='])
        .map(|(at, _)| at)
}

#[test]
fn the_sample_is_clean() {
    assert_eq!(errors(sample()), []);
}

#[test]
fn a_dropped_mark_gives_one_finding_on_its_line() {
    let (sample, mut wrong) = (sample(), Vec::new());
    for at in punctuation(&sample) {
        let text = format!("{} {}", &sample[..at], &sample[at + 1..]);
        let line = 1 + sample[..at].matches('\n').count() as u32;
        let own_line = sample.lines().nth(line as usize - 1).unwrap();
        // Nothing marks the line of a bracket that stood alone on it.
        let stood_alone = own_line.trim().trim_end_matches(';').len() <= 1;
        match &errors(&text)[..] {
            // A `.func` without a body needs no `;`.
            [] if own_line.starts_with(".extern") && &sample[at..=at] == ";" => {}
            [only] if stood_alone || line_of(only, &text) == line => {}
            found => wrong.push(format!(
                "{line}: {:?} {:?}",
                text.lines().nth(line as usize - 1),
                Vec::from_iter(found.iter().map(|it| (line_of(it, &text), &it.message)))
            )),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_doubled_mark_gives_one_finding() {
    let (sample, mut wrong) = (sample(), Vec::new());
    for at in punctuation(&sample) {
        let text = format!("{}{}", &sample[..=at], &sample[at..]);
        let found = errors(&text);
        if found.len() != 1 {
            let line = text.lines().nth(sample[..at].matches('\n').count());
            wrong.push(format!(
                "{line:?} {:?}",
                Vec::from_iter(found.iter().map(|it| (line_of(it, &text), &it.message)))
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn syntax_errors_are_named() {
    let mut wrong = Vec::new();
    for row in rows("syntax.tsv") {
        let text = sample().replacen(&row[0].replace('¶', "\n"), &row[1].replace('¶', "\n"), 1);
        let found = errors(&text);
        let messages = Vec::from_iter(found.iter().map(|finding| &*finding.message));
        let is_fixed = found
            .first()
            .and_then(|it| fixed(it, &text))
            .is_none_or(|it| errors(it).is_empty());
        if messages != [&row[2]] || !is_fixed {
            wrong.push(format!(
                "{}\t{}\t{}\t{is_fixed}",
                row[0],
                row[1],
                messages.join(" | ")
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn other_mistakes_are_found_beside_a_syntax_error() {
    let text = sample()
        .replace("%r<9>;", "%r<9>")
        .replace("add.s64", "add.s32")
        .replace("ret;", "ret");
    let codes = Vec::from_iter(errors(&text).iter().map(|it| it.code.name()));
    assert_eq!(
        codes,
        ["syntax", "syntax", "operand-type", "operand-type", "syntax"]
    );
    assert_eq!(&text[errors(&text)[2].span.range()], "%rd2");
}

#[test]
fn a_fault_throughout_is_reported_a_hundred_times() {
    let text = format!(
        ".entry k()\n{{\n{}}}\n",
        "add.s32 %r1, %r2, %r3\n".repeat(20_000)
    );
    let found = syntax_errors(&Module::parse(&text));
    assert_eq!((found.len(), found[100].code), (101, Code::Limit));
    assert_eq!(line_of(&found[99], &text), 102);
}

#[test]
fn any_damage_gives_findings_within_the_text() {
    let (sample, mut rng) = (sample(), Rng::with_seed(4));
    let pieces = [
        "\"", "/*", "#", "é", ".", "@", "\\", "%", "\n", "{", "}", ".entry", "0x", "\0", ":",
    ];
    for _ in 0..300 {
        let mut text = sample.clone();
        for _ in 0..rng.usize(1..6) {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..12));
            text.replace_range(
                start..end,
                rng.choice(pieces).filter(|_| rng.bool()).unwrap_or(""),
            );
        }
        let found = errors(&text);
        assert!(
            Module::parse(&text).errors().is_empty() || !found.is_empty(),
            "{text}"
        );
        for finding in found {
            let others = finding
                .fix
                .map(|it| it.span)
                .into_iter()
                .chain(finding.related.map(|it| it.span));
            assert!(
                others
                    .chain([finding.span])
                    .all(|span| text.get(span.range()).is_some()),
                "{text}"
            );
        }
    }
}
