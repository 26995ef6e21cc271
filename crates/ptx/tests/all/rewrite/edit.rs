use ptx_tree::{EditError, Edits, Module, Span};

fn edited(text: &str, edit: impl FnOnce(&mut Edits<'_>, &[Span])) -> Result<String, EditError> {
    let module = Module::parse(text);
    let spans = Vec::from_iter(module.instructions().map(|instruction| instruction.span()));
    let mut edits = Edits::new(&module);
    edit(&mut edits, &spans);
    edits.apply()
}

#[test]
fn other_bytes_stay_even_in_damaged_text() {
    let text = "\t/* é */ exit ;\r\n ret;\x0c ?? trap;";
    assert_eq!(edited(text, |_, _| {}).unwrap(), text);
    let result = edited(text, |edits, spans| {
        edits.remove(spans[1]).replace(spans[0], "brkpt;");
    });
    assert_eq!(result.unwrap(), "\t/* é */ brkpt;\r\n \x0c ?? trap;");
}

#[test]
fn insertions_stay_with_their_statement_and_in_order() {
    let result = edited("a;b;", |edits, spans| {
        edits
            .replace(spans[1], "B;")
            .insert_before(spans[1], "3")
            .insert_before(spans[1], "4");
        edits
            .insert_after(spans[0], "1")
            .insert_after(spans[0], "2")
            .remove(spans[0]);
    });
    assert_eq!(result.unwrap(), "1234B;");
}

#[test]
fn lines_take_the_indentation_and_line_end_of_their_neighbour() {
    let result = edited("{\r\n\t a; // of a\r\n}", |edits, spans| {
        edits
            .insert_line_after(spans[0], "y;")
            .insert_line_before(spans[0], "x;");
    });
    assert_eq!(result.unwrap(), "{\r\n\t x;\r\n\t a; // of a\r\n\t y;\r\n}");
}

#[test]
fn an_inserted_comment_swallows_nothing() {
    let result = edited("a; b; /* c\n */", |edits, spans| {
        edits
            .insert_line_after(spans[0], "// 1")
            .insert_line_after(spans[1], "// 2");
    });
    assert_eq!(result.unwrap(), "a;\n// 1\n b;\n// 2\n /* c\n */");
}

#[test]
fn overlaps_are_refused() {
    let (whole, part) = (Span::from(0..6), Span::from(4..5));
    let twice = edited("mov a;", |edits, _| _ = edits.remove(whole).remove(whole));
    assert_eq!(twice, Err(EditError::Overlap(whole, whole)));
    let nested = edited("mov a;", |edits, _| _ = edits.remove(part).remove(whole));
    assert_eq!(nested, Err(EditError::Overlap(whole, part)));
    let inside = edited("mov a;", |edits, _| {
        _ = edits.remove(whole).insert_after(part, "x")
    });
    assert_eq!(inside, Err(EditError::Overlap(whole, Span::at(5))));
}

#[test]
fn spans_of_another_text_are_refused() {
    for (start, end) in [(0, 9), (3, 4), (2, 1)] {
        let span = Span { start, end };
        let result = edited("//é", |edits, _| _ = edits.remove(span));
        assert_eq!(result, Err(EditError::BadSpan(span)));
    }
}
