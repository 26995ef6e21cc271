//! Has the grammar read one phrase.

use crate::hole::Hole;
use crate::table::{self, Place, Role, Step};
use crate::{Field, Kind};
use std::ops::Range;
use tree_sitter::{Node, Parser, TreeCursor};

/// For each list: what opens a statement with one, a member, what parts members, and the end.
#[rustfmt::skip]
const SETTINGS: [(Place, &str, &str, &str, &str); 10] = [
    (Place::Modifiers, "op", ".m", "", ";"),
    (Place::Operands, "op", "N", ",", ";"),
    (Place::Elements, "op {", "N", ",", "};"),
    (Place::Arguments, "call f, (", "N", ",", ");"),
    (Place::Parameters, ".func f(", ".reg .u32 N", ",", ");"),
    (Place::Directives, ".func f()", ".noreturn", "", ";"),
    (Place::Declarators, ".reg .u32", "N", ",", ";"),
    (Place::Initializers, ".reg .u32 a = {", "N", ",", "};"),
    (Place::Targets, "t: .branchtargets", "N", ",", ";"),
    (Place::Data, ".b8", "N", ",", ""),
];

/// What a phrase is to the grammar.
pub struct Reading {
    pub steps: Vec<Step>,
    parent: Kind,
}

struct Word<'a> {
    spelling: &'a str,
    range: Range<usize>,
    /// For a list, the reading of the member that stands in for it.
    member: Option<Reading>,
}

/// Nothing unless the text is sound, each word is one token of the kind that it stands for, and
/// each list is one that its members' own setting has.
pub fn read(parser: &mut Parser, place: Place, phrase: &str) -> Option<Reading> {
    let setting = SETTINGS.iter().find(|setting| setting.0 == place);
    let mut text = setting.map_or_else(String::new, |(_, start, member, separator, _)| {
        format!("{start} {member}{separator}\n")
    });
    let mut words = Vec::new();
    for spelling in phrase.split(' ') {
        let list = SETTINGS.iter().find(|it| it.0.word() == spelling);
        let written = list.map_or(spelling, |list| list.2);
        words.push(Word {
            spelling,
            range: text.len()..text.len() + written.len(),
            member: list.and_then(|list| read(parser, list.0, written)),
        });
        text += written;
        text.push('\n');
    }
    text += setting.map_or("", |setting| setting.4);

    let tree = parser.parse(&text, None)?;
    let root = tree.root_node();
    (!root.has_error() && root.child_count() == 1).then_some(())?;
    let mut cursor = root.walk();
    let start = words[0].range.start;
    let mut parent = root;
    cursor.goto_first_child_for_byte(start)?;
    while cursor.node().start_byte() < start {
        parent = cursor.node();
        cursor.goto_first_child_for_byte(start)?;
    }
    let (mut words, mut steps) = (&words[..], Vec::new());
    while !words.is_empty() {
        add_steps(&mut cursor, parent, &mut words, &mut steps)?;
        (cursor.goto_next_sibling() || words.is_empty()).then_some(())?;
    }
    let parent = Kind::of(parent);
    Some(Reading { steps, parent })
}

/// Adds the node under the cursor, and takes its words off `words`.
fn add_steps<'t>(
    cursor: &mut TreeCursor<'t>,
    parent: Node<'t>,
    words: &mut &[Word<'_>],
    steps: &mut Vec<Step>,
) -> Option<()> {
    let (node, (word, rest)) = (cursor.node(), words.split_first()?);
    let (kind, field) = (Kind::of(node), Field::at(cursor));
    let is_word = node.byte_range() == word.range;
    let role = match &word.member {
        Some(member) if is_word => {
            (member.parent == Kind::of(parent) && member.steps[0].field == field).then_some(())?;
            Role::List
        }
        None if is_word && (node.child_count() == 0 || field == Field::Body) => {
            admits(word.spelling, kind).then_some(())?;
            Role::Leaf
        }
        _ => Role::Parent,
    };
    steps.push(Step {
        role,
        kind,
        field,
        symbol: node.kind_id(),
        closes: 0,
    });
    if role != Role::Parent {
        *words = rest;
        return Some(());
    }
    cursor.goto_first_child().then_some(())?;
    add_steps(cursor, node, words, steps)?;
    while cursor.goto_next_sibling() {
        add_steps(cursor, node, words, steps)?;
    }
    cursor.goto_parent();
    steps.last_mut()?.closes += 1;
    Some(())
}

/// Whether the grammar would make the same of every word that `spelling` stands for.
fn admits(spelling: &str, kind: Kind) -> bool {
    match spelling {
        table::OPCODE => kind == Kind::Opcode,
        table::TYPE => kind == Kind::Type,
        table::STATE_SPACE => kind == Kind::StateSpace,
        table::SPECIAL_REGISTER => kind == Kind::SpecialRegister,
        table::ASM_OPERAND => kind == Kind::AsmOperand,
        table::DECIMAL => matches!(kind, Kind::Float | Kind::VersionNumber),
        _ => (Hole::ALL.iter().find(|hole| hole.stand_in() == spelling))
            .is_none_or(|hole| hole.admits(kind)),
    }
}
