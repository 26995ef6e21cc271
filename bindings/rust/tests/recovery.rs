//! Damages real files one statement at a time, and measures how far the damage reaches.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use tree_sitter::{Node, Tree};

use crate::support::{nodes, parse, parser, ptx_files, repository, shared};

/// Larger files would only slow each trial down.
const LARGEST_FILE: usize = 20_000;

#[derive(Clone, Copy)]
enum Damage {
    DeleteToken,
    /// Leaves a statement half typed.
    Truncate,
}

/// The furthest thing that a trial spoils.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    OwnStatement,
    /// Often unavoidable: `st.u32 [a],` followed by `ret;` is a valid instruction.
    OneNeighbour,
    Further,
    /// A function that does not hold the damage.
    OtherFunction,
}

fn is_statement(node: Node) -> bool {
    let holds_statements = |parent: Node| parent.kind() == "module" || is_block(parent);
    node.is_named() && !node.is_extra() && node.parent().is_some_and(holds_statements)
}

fn is_block(node: Node) -> bool {
    matches!(node.kind(), "block" | "section_body")
}

fn has_body(node: Node) -> bool {
    node.child_by_field_name("body").is_some()
}

/// The bytes that `damage` removes at `token`.
fn cut(damage: Damage, token: Node, statement: Node, text: &[u8]) -> Range<usize> {
    let start = token.start_byte();
    match damage {
        Damage::DeleteToken => token.byte_range(),
        Damage::Truncate if token.parent().is_some_and(is_block) => token.byte_range(),
        Damage::Truncate if has_body(statement) => {
            let rest_of_line = text[start..]
                .iter()
                .take_while(|byte| !b"\n{".contains(byte));
            start..start + rest_of_line.count()
        }
        Damage::Truncate => start..statement.end_byte(),
    }
}

/// Compares `statements` with what is left of them once `token` of `owner` is damaged.
fn reach(statements: &[Node], owner: Node, token: Node, damaged: &Tree) -> Reach {
    let key = |node: Node| (node.kind_id(), node.byte_range());
    let survivors: HashSet<_> = nodes(damaged).map(key).collect();
    let holds_damage = |node: Node| node.byte_range().contains(&token.start_byte());
    // Without one of its braces, nothing can say where a block was meant to end.
    let lost_brace = token.parent().is_some_and(is_block);
    let excused = |node: Node| node == owner || lost_brace && holds_damage(node);
    let is_lost = |node: &Node| !excused(*node) && !survivors.contains(&key(*node));
    let lost: Vec<Node> = statements.iter().copied().filter(is_lost).collect();
    match lost[..] {
        [] => Reach::OwnStatement,
        [only] if !has_body(only) => Reach::OneNeighbour,
        _ if lost
            .iter()
            .any(|node| has_body(*node) && !holds_damage(*node)) =>
        {
            Reach::OtherFunction
        }
        _ => Reach::Further,
    }
}

/// The percentage of trials that spoil at least one neighbour, more than that, and another
/// function.
fn spread(folder: &Path, damage: Damage, trials_per_file: usize) -> [f64; 3] {
    let mut random = fastrand::Rng::with_seed(1);
    let mut trials = Vec::new();
    for (_, text) in ptx_files(folder).filter(|(_, text)| text.len() <= LARGEST_FILE) {
        let tree = parse(&text);
        let statements: Vec<Node> = nodes(&tree).filter(|node| is_statement(*node)).collect();
        let is_token = |node: &Node| node.child_count() == 0 && !node.is_extra();
        let tokens = nodes(&tree).skip(1).filter(is_token);
        for token in random.choose_multiple(tokens, trials_per_file) {
            let mut ancestors = std::iter::successors(Some(token), Node::parent);
            let owner = ancestors.find(|node| is_statement(*node)).unwrap();
            // Blanks in place of the cut keep every other statement at its offset.
            let mut damaged = text.clone();
            damaged[cut(damage, token, owner, &text)].fill(b' ');
            trials.push(reach(&statements, owner, token, &parse(&damaged)));
        }
    }
    let percentages = [Reach::OneNeighbour, Reach::Further, Reach::OtherFunction].map(|least| {
        let count = trials.iter().filter(|reach| **reach >= least).count();
        100.0 * count as f64 / trials.len() as f64
    });
    println!("{} trials: {percentages:.2?}", trials.len());
    percentages
}

#[track_caller]
fn assert_at_most(percentages: [f64; 3], limits: [f64; 3]) {
    let within = percentages
        .iter()
        .zip(limits)
        .all(|(percentage, limit)| *percentage <= limit);
    assert!(within, "{percentages:.2?} exceeds {limits:?}");
}

#[test]
fn a_deleted_token_seldom_spoils_another_statement() {
    let spread = spread(
        &repository("test/fixtures/generated"),
        Damage::DeleteToken,
        100,
    );
    assert_at_most(spread, [1.0, 0.3, 0.0]);
}

#[test]
fn a_half_typed_statement_seldom_spoils_another() {
    let spread = spread(
        &repository("test/fixtures/generated"),
        Damage::Truncate,
        100,
    );
    assert_at_most(spread, [4.5, 0.5, 0.0]);
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn a_deleted_token_seldom_spoils_another_statement_of_the_corpus() {
    assert_at_most(
        spread(&shared("corpus"), Damage::DeleteToken, 15),
        [2.0, 0.2, 0.05],
    );
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn a_half_typed_statement_seldom_spoils_another_of_the_corpus() {
    assert_at_most(
        spread(&shared("corpus"), Damage::Truncate, 15),
        [5.5, 0.2, 0.05],
    );
}

/// How many pieces of `text` the parser asks for, those that it reads again included.
fn reads(text: &str) -> usize {
    let mut count = 0;
    let mut read = |offset: usize, _| {
        count += 1;
        let rest = text.as_bytes().get(offset..).unwrap_or_default();
        &rest[..rest.len().min(16)]
    };
    parser().parse_with_options(&mut read, None, None).unwrap();
    count
}

#[test]
fn recovery_reads_no_more_than_a_multiple_of_the_text() {
    for damaged in [
        "a b, c.d e ",
        "a b, @p ",
        "a b, bra $L ",
        "a b, call (",
        "a b, c: ",
        "a b, {.reg ",
        "a [ret;",
        "a [.reg .b32 x;",
        ".b8 ",
    ] {
        let [short, long] = [500, 2000].map(|count| reads(&damaged.repeat(count)));
        assert!(long < 6 * short, "{damaged}: {short} reads, then {long}");
    }
}
