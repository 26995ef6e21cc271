//! Small files that ptxas accepts, or refuses for one mistake each.

use super::{errors, fixed, fixture, line_of, rows};
use ptx_tree_check::{Options, check};
use ptx_tree_records::{Module, Source};

#[test]
fn accepted_files_are_clean() {
    let files = Vec::from_iter(std::fs::read_dir(fixture("accept")).unwrap());
    assert!(files.len() > 100);
    for file in files {
        let path = file.unwrap().path();
        assert_eq!(errors(std::fs::read(&path).unwrap()), [], "{path:?}");
    }
}

#[test]
fn each_mistake_gives_one_finding_on_its_line() {
    for row in rows("EXPECTED.tsv") {
        let bytes = std::fs::read(fixture(&row[0])).unwrap();
        let source = Source::decode(&bytes);
        let options = Options {
            byte_order_mark: source.byte_order_mark,
            ..Options::default()
        };
        let findings = check(&Module::parse(&*source.text), &options);
        assert_eq!(findings.len(), 1, "{}: {findings:#?}", row[0]);
        let Ok(blamed) = row[1].parse::<u32>() else {
            continue;
        };
        // ptxas often notices only at the next token, which can be on the next line.
        let is_noticed_late =
            findings[0].message.starts_with("missing ") || row[0].contains("file-index");
        let earliest = blamed - u32::from(is_noticed_late);
        let line = line_of(&findings[0], &source.text);
        assert!(
            (earliest..=blamed).contains(&line),
            "{}: line {line}",
            row[0]
        );
    }
}

#[test]
fn fixes_leave_the_files_clean() {
    let mut count = 0;
    for row in rows("EXPECTED.tsv") {
        let text = std::fs::read_to_string(fixture(&row[0])).unwrap();
        if let Some(text) = errors(&text)
            .first()
            .and_then(|finding| fixed(finding, &text))
        {
            assert_eq!(errors(&text), [], "{}:\n{text}", row[0]);
            count += 1;
        }
    }
    assert!(count >= 45, "{count}");
}
