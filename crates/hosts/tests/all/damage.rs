use ptx_tree_hosts::{Assembly, Language};

/// Editors ask about text in every state, so no damage may panic or map outside the source.
#[test]
fn damaged_sources_map_back_to_their_own_text() {
    const PIECES: [&str; 20] = [
        "\"",
        "\\",
        "%",
        "$",
        "{",
        "}",
        "(",
        ")",
        "[",
        ":",
        ",",
        "é",
        "\n#if A\n",
        "\n#else\n",
        "\n#endif\n",
        "R\"(",
        "/*",
        "'",
        " asm(",
        "%[",
    ];
    let mut random = fastrand::Rng::with_seed(14);
    for extension in ["cu", "py", "rs"] {
        let language = Language::from_extension(extension).unwrap();
        let cases = ptx_testing::read(
            ptx_testing::repository().join(format!("test/inline/cases.{extension}")),
        );
        let paragraphs = Vec::from_iter(cases.split("\n\n"));
        let mut found = 0;
        for _ in 0..1500 {
            let mut source = (*random.choice(&paragraphs).unwrap()).to_owned();
            for _ in 0..random.usize(1..4) {
                let start = source.floor_char_boundary(random.usize(..=source.len()));
                let end = source.floor_char_boundary(start + random.usize(..3).pow(5));
                source.replace_range(start..end, random.choice(PIECES).unwrap());
            }
            let source = [paragraphs[0], &source].join("\n");
            let assembly = Assembly::find(&source, language);
            let ptx = assembly.gather();
            found += assembly.statements.len();
            for (offset, character) in ptx.text().char_indices() {
                let span = (offset..offset + character.len_utf8()).into();
                let written = &source[ptx.host_span(span).range()];
                assert!(
                    !ptx.is_copied(span) || written == &ptx.text()[span.range()],
                    "{source}"
                );
            }
        }
        assert!(found > 300, "{extension}: {found}");
    }
}
