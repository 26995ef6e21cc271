//! Changes PTX so that it still parses.
//!
//! Random bytes nearly always make a syntax error. Recovering from one is slow, and what lies
//! beyond the parser is then hardly reached. So a node is swapped for one that the test files have
//! in the same kind of place.

use fastrand::Rng;
use ptx_testing::{ptx_files, read, repository};
use ptx_tree::syntax::{Field, Kind, Node};
use ptx_tree::{Module, Span, Statement};
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

const LONGEST_PHRASE: usize = 160;
const EDGE_NUMBERS: [&str; 12] = [
    "0",
    "1",
    "31",
    "32",
    "64",
    "255",
    "1024",
    "65536",
    "2147483647",
    "4294967296",
    "9223372036854775808",
    "18446744073709551615",
];

/// Nodes that can stand for each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Statement,
    Operand,
    Modifier,
    /// The kind of the statement, and the node's field and kind.
    Other(Kind, &'static str, Kind),
}

/// What the test files have in each place.
static PHRASES: LazyLock<HashMap<Place, Vec<String>>> = LazyLock::new(|| {
    let tests = repository().join("test");
    let forms = read(tests.join("check/forms.tsv"));
    let forms = forms
        .lines()
        .skip(1)
        .filter_map(|row| row.split('\t').next());
    let texts = ptx_files(tests).into_iter().map(read);
    let mut phrases = HashMap::<_, BTreeSet<_>>::new();
    for text in texts.chain(forms.map(str::to_owned)) {
        let module = crate::parse(text);
        for (place, node) in nodes(&module) {
            if module.errors().is_empty() && node.text().len() <= LONGEST_PHRASE {
                phrases
                    .entry(place)
                    .or_default()
                    .insert(node.text().to_owned());
            }
        }
    }
    let listed = phrases
        .into_iter()
        .map(|(place, all)| (place, Vec::from_iter(all)));
    listed.collect()
});

/// Defines the target's mutator. One change in `$damage` is libFuzzer's own, of bytes.
#[macro_export]
macro_rules! mutate_ptx {
    (damage_one_in: $damage:expr) => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate::mutate(data, size, most, seed, $damage)
        });
    };
}

/// Changes `data[..size]` within `most` bytes, and gives its new size.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32, damage_one_in: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let text = str::from_utf8(&data[..size]).ok();
    let text = text.filter(|_| random.u32(..damage_one_in) > 0);
    match text.and_then(|text| changed(text, most, &mut random)) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}

fn changed(text: &str, most: usize, random: &mut Rng) -> Option<String> {
    const TRIES: usize = 8;
    let module = crate::parse(text);
    let nodes = Vec::from_iter(nodes(&module));
    let fits = |(span, new): &(Span, String)| text.len() - span.range().len() + new.len() <= most;
    let (span, new) = (0..TRIES).filter_map(|_| edit(&nodes, random)).find(fits)?;
    Some(
        [
            &text[..span.start as usize],
            &new,
            &text[span.end as usize..],
        ]
        .concat(),
    )
}

fn edit(nodes: &[(Place, Node<'_>)], random: &mut Rng) -> Option<(Span, String)> {
    let Some(&(place, node)) = random.choice(nodes) else {
        return Some((
            Span::at(0),
            random.choice(&PHRASES[&Place::Statement])?.clone() + "\n",
        ));
    };
    let (span, phrase) = (node.span(), random.choice(PHRASES.get(&place)?)?);
    Some(match (place, random.u8(..4)) {
        (Place::Statement, 0) => (Span::at(span.start), format!("{phrase}\n")),
        (Place::Statement, 1) => (span, format!("{phrase}\n")),
        (Place::Statement, _) | (Place::Modifier, 0) => (span, String::new()),
        (Place::Modifier, 1) => (Span::at(span.start), phrase.clone()),
        (Place::Operand, 0) => (Span::at(span.start), format!("{phrase}, ")),
        (_, 1 | 2) if node.kind() == Kind::Integer => (span, random.choice(EDGE_NUMBERS)?.into()),
        // A name of the same text is likelier to be declared.
        (_, 1 | 2) if node.kind().is_name() => {
            let names = Vec::from_iter(nodes.iter().filter(|(_, it)| it.kind() == node.kind()));
            (span, random.choice(names)?.1.text().to_owned())
        }
        _ => (span, phrase.clone()),
    })
}

/// All but punctuation and keywords.
fn nodes<'m>(module: &'m Module<'m>) -> impl Iterator<Item = (Place, Node<'m>)> {
    let statements = module
        .all_statements()
        .filter(|it| !matches!(it, Statement::Block(_)));
    statements.map(|it| it.syntax()).flat_map(|statement| {
        let parts = statement
            .descendants()
            .filter(|it| it.kind() != Kind::Token);
        parts.map(move |node| {
            let place = match node.field() {
                _ if node.index() == statement.index() => Place::Statement,
                Field::Operand => Place::Operand,
                Field::Modifier => Place::Modifier,
                field => Place::Other(statement.kind(), field.name(), node.kind()),
            };
            (place, node)
        })
    })
}
