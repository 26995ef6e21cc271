//! The equality tests hold whole texts to stock tree-sitter. These aim at the table itself.

use super::*;
use crate::hole::Hole;
use crate::scan::scan;
use crate::{ShapeCache, Span};
use fastrand::Rng;
use ptx_testing::texts::{damage, seeded};
use ptx_testing::{ptx_files, read, repository};

#[rustfmt::skip]
const LISTS: [Place; 10] = {
    use Place::*;
    [Modifiers, Operands, Elements, Arguments, Parameters, Directives, Declarators, Initializers, Targets, Data]
};

/// Other spellings of the words that stand for their kind.
const SPELLINGS: &[(&str, &[&str])] = &[
    (table::OPCODE, &["ld", "brax", "generic", "calls", "a$1"]),
    (table::TYPE, &[".b8", ".b32", ".pred", ".f16x2", ".texref"]),
    (table::STATE_SPACE, &[".param", ".const", ".shared::cta"]),
    (table::SPECIAL_REGISTER, &["%clock64", "%envreg3", "%pm7"]),
    (table::ASM_OPERAND, &["%12", "$3"]),
    (table::DECIMAL, &["8.7", "10.25"]),
    ("N", &["a", "$L__BB0_1", "_Z1f", "e1", "x"]),
    ("%r", &["%rd12", "%p", "%tidy"]),
    ("0", &["12", "0x1F", "7U"]),
    ("0f00000000", &["0d3FF0000000000000"]),
    ("//", &["// c\n"]),
];

fn phrases_of(place: u8) -> Vec<&'static str> {
    let slots = SLOTS
        .iter()
        .filter(|it| it.step_count > 0 && it.place == place);
    Vec::from_iter(slots.map(|it| &TEXT[it.text.into()..][..it.text_length.into()]))
}

/// Writes a random phrase of the table, and so on for its lists, with random blanks or none.
fn write_phrase(place: Place, rng: &mut Rng, text: &mut String) {
    for word in rng.choice(phrases_of(place as u8)).unwrap().split(' ') {
        if let Some(&list) = LISTS.iter().find(|list| list.word() == word) {
            let has_commas = !matches!(list, Place::Modifiers | Place::Directives);
            for member in 0..*rng.choice(&[1, 1, 2, 3, 18]).unwrap() {
                text.extend((member > 0 && has_commas).then_some(','));
                write_phrase(list, rng, text);
            }
            continue;
        }
        let others = SPELLINGS.iter().find(|it| it.0 == word);
        *text += others.map_or(word, |it| rng.choice(it.1).unwrap());
        *text += rng.choice(["", " ", " ", " ", " ", "\t", "\n"]).unwrap();
    }
}

type Row = (u16, Field, Span);

fn stock_rows(text: &str) -> Option<Vec<Row>> {
    let tree = crate::parse(text).filter(|tree| !tree.root_node().has_error())?;
    let (mut cursor, mut rows) = (tree.walk(), Vec::new());
    for index in 1..tree.root_node().descendant_count() {
        cursor.goto_descendant(index);
        let node = cursor.node();
        if !Kind::of(node.parent()?).is_block() {
            rows.push((node.kind_id(), Field::at(&cursor), node.byte_range().into()));
        }
    }
    Some(rows)
}

/// Whether `text` is one statement that the table can make.
fn is_composed(text: &str) -> bool {
    let scan = scan(text);
    let mut keys = scan.keys.iter();
    keys.next().is_some_and(|key| {
        let braces = 2 * usize::from(key.ends_with(&[Hole::Body.marker()]));
        scan.items.len() == 1 + braces && Composer::default().nodes(key).is_some()
    })
}

#[test]
fn whatever_is_composed_has_stock_nodes() {
    let (mut rng, mut composed) = (seeded(), 0);
    let rounds = std::env::var("PTX_ROUNDS").map_or(1, |it| it.parse().unwrap());
    for round in 0..6000 * rounds {
        let mut text = String::new();
        write_phrase(Place::Statement, &mut rng, &mut text);
        if round % 2 == 1 {
            text = damage(&text, &mut rng);
        }
        let tree = ShapeCache::new(()).parse(if is_composed(&text) { &text } else { "" });
        if tree.is_empty() || !tree.errors.is_empty() {
            continue;
        }
        composed += 1;
        let nodes = tree.node(&text, 0).descendants();
        let rows = Vec::from_iter(nodes.map(|it| (it.symbol(), it.field(), it.span())));
        assert_eq!(Some(rows), stock_rows(&text), "{text:?}");
    }
    assert!(composed > 1500, "only {composed} statements were composed");
}

#[test]
fn a_prototype_needs_no_semicolon() {
    assert!(is_composed(
        ".visible .func (.param .f32 r) f (.param .u64 a, .param .u32 b)"
    ));
}

#[test]
fn a_constant_bank_is_no_address() {
    assert!(is_composed("ld.const [2];") && !is_composed("ld.const[2];"));
}

#[test]
fn few_shapes_of_compiler_output_need_a_parser() {
    let (mut shapes, mut unusual) = (0, 0);
    for path in ptx_files(repository().join("test/fixtures/generated")) {
        let scan = scan(&read(path));
        let is_brace = |key: &&[u8]| matches!(key, [b'{' | b'}']);
        for key in scan.keys.iter().filter(|key| !is_brace(key)) {
            shapes += 1;
            unusual += usize::from(Composer::default().nodes(key).is_none());
        }
    }
    assert!(unusual * 50 < shapes, "{unusual} of {shapes}");
}
