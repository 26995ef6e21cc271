use super::strings;
use ptx_tree::{Module, Statement, diff, extract, format};

#[test]
fn the_records_around_damage_survive() {
    let text = ".entry k() {\n mov.u32 a, 1;\n ?? ??\n ret;\n}\n.entry next() { exit; }";
    let module = Module::parse(text);
    assert!(text[module.errors()[0].span.range()].contains("??"));
    assert_eq!(
        strings(module.instructions()),
        ["mov.u32 a, 1;", "ret;", "exit;"]
    );
    assert_eq!(
        strings(module.functions().map(|it| it.name())),
        ["k", "next"]
    );
    assert!(
        module
            .all_statements()
            .any(|it| matches!(it, Statement::Unparsed(_)))
    );
}

/// Everything that reads all records. Returns whether the text parsed.
fn read_all(module: &Module<'_>, other: &Module<'_>) -> bool {
    serde_json::to_string(module).unwrap();
    module.to_string();
    diff::compare(other, module, 2);
    extract(module, module.functions());
    for statement in module.all_statements() {
        assert!(module.text().get(statement.span().range()).is_some());
    }
    assert_eq!(diff::normalize(module).is_ok(), module.errors().is_empty());
    let Ok(formatted) = format(module) else {
        return false;
    };
    let again = format(&Module::parse(&formatted));
    assert_eq!(again.as_ref(), Ok(&formatted), "{}", module.text());
    true
}

#[test]
fn no_damage_makes_a_record_panic() {
    let whole = include_str!("../rewrite/canonical.ptx");
    let (original, mut damaged) = (Module::parse(whole), 0);
    let rounds = if std::env::var_os("PTX_EXHAUSTIVE").is_some() {
        5000
    } else {
        150
    };
    for seed in 0..rounds {
        let (mut random, mut text) = (fastrand::Rng::with_seed(seed), whole.to_owned());
        for _ in 0..random.usize(1..4) {
            let (at, from) = (
                random.usize(..=text.len()),
                random.usize(..whole.len() - 40),
            );
            let end = (at + [0, 1, 9, 9999][random.usize(..4)]).min(text.len());
            text.replace_range(at..end, &whole[from..from + [0, 1, 40][random.usize(..3)]]);
        }
        damaged += u64::from(!read_all(&Module::parse(text), &original));
    }
    assert!(damaged > rounds / 2);
}

#[test]
fn nesting_up_to_the_limit_fits_the_stack_of_a_main_thread() {
    let (open, close) = ("{".repeat(990), "}".repeat(990));
    let sum = format!("mov.u32 a, {}1;", "1+".repeat(990));
    let text = format!(".global .u32 a = {open}1{close}; .entry k() {open}{sum}{close}");
    let thread = std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(move || {
            let module = Module::parse(&text);
            assert!(read_all(&module, &Module::parse(text.replace("1;", "2;"))));
            assert!(format(&module).unwrap().len() < 70 * text.len());
        });
    thread.unwrap().join().unwrap();
}
