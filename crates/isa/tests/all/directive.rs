//! The table of directives.

use ptx_isa_table::directive::{Ending, Keyword, Place};

#[test]
fn a_keyword_has_its_syntax_places_and_requirement() {
    let keyword = Keyword::from_name(".reqnctapercluster").unwrap();
    assert_eq!(keyword.syntax(), ".reqnctapercluster nx{, ny{, nz}}");
    assert!(keyword.stands_in(Place::Kernel) && !keyword.stands_in(Place::Func));
    assert_eq!(keyword.values(), 1..=3);
    assert!(Keyword::Maxclusterrank.excludes(keyword));
    assert_eq!(
        keyword.requirement().to_string(),
        "PTX 7.8 and sm_90 or later"
    );
    let removed = Keyword::Maxnctapersm.requirement().to_string();
    assert_eq!(removed, "PTX 1.3 and any target; removed in PTX 2.1");
    assert_eq!(
        Keyword::from_name(".4byte").map(Keyword::ending),
        Some(Ending::Line)
    );
    assert_eq!(Keyword::from_name("maxntid"), None);
}

#[test]
fn every_directive_of_the_grammar_is_in_the_table() {
    let grammar = include_str!("../../../../grammar.js");
    let is_directive = |text: &&str| {
        let name = text.strip_prefix('.').unwrap_or_default();
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
    };
    let directives = Vec::from_iter(grammar.split('\'').filter(is_directive));
    assert!(directives.len() > 20, "{directives:?}");
    for name in directives {
        assert!(Keyword::from_name(name).is_some(), "{name}");
    }
}
