//! Makes one seeded edit to a valid instruction.

use fastrand::Rng;
use ptx_isa_table::{Target, Type, Version};
use ptx_tree_records::{Module, Span};
use ptx_tree_syntax::{Field, Kind, Node};
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// The oldest header under which the preamble is valid.
const OLDEST: (Version, u16) = (Version::new(6, 0), 50);
/// Targets that ptxas reads but has no `-arch` for.
const WITHOUT_ARCHITECTURE: [u16; 2] = [82, 101];
const REGISTERS: [&str; 7] = ["%p1", "%b1", "%h1", "%r1", "%rd1", "%f1", "%fd1"];

static PREAMBLE: LazyLock<String> =
    LazyLock::new(|| std::fs::read_to_string(super::fixture("forms-preamble.txt")).unwrap());

/// An instruction under a header.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Case {
    pub version: Version,
    pub target: Target,
    pub instruction: String,
}

impl Case {
    /// The text before the instruction, which ends inside a kernel.
    pub fn opening(&self) -> String {
        let has_b128 = self.version >= Version::new(8, 3) && self.target.number() >= 70;
        let lines = PREAMBLE.split_inclusive('\n');
        let preamble: String = lines
            .filter(|line| has_b128 || !line.contains(".b128"))
            .collect();
        let Self {
            version, target, ..
        } = self;
        format!(".version {version}\n.target {target}\n.address_size 64\n{preamble}")
    }

    pub fn module(&self) -> String {
        format!("{}{}\n}}\n", self.opening(), self.instruction)
    }
}

/// The valid instructions of `forms.tsv`.
pub fn forms() -> Vec<Case> {
    let case = |row: &Vec<String>| Case {
        version: Version::LATEST,
        target: row[1].parse().unwrap(),
        instruction: row[0].clone(),
    };
    super::rows("forms.tsv").iter().map(case).collect()
}

/// `count` distinct cases, each one edit away from a valid form.
pub fn edited(seed: u64, count: usize) -> Vec<Case> {
    let (forms, mut rng) = (forms(), Rng::with_seed(seed));
    let mut cases = BTreeSet::new();
    while cases.len() < count {
        let form = rng.choice(&forms).unwrap();
        cases.extend(edit(form, &forms, &mut rng).filter(|case| case != form));
    }
    cases.into_iter().collect()
}

/// Nothing if the edit that was drawn does not apply.
fn edit(form: &Case, forms: &[Case], rng: &mut Rng) -> Option<Case> {
    let module = Module::parse(&form.instruction);
    let instruction = module.instructions().next()?;
    let node = instruction.syntax();
    let modifiers: Vec<_> = node.children_in(Field::Modifier).collect();
    let operands: Vec<_> = instruction.operands().map(|it| it.span()).collect();
    let of_kind = |kind| Vec::from_iter(node.descendants().filter(|it| it.kind() == kind));
    let pick = |nodes: &[Node<'_>], rng: &mut Rng| Some(rng.choice(nodes)?.span());
    let register = rng.choice(REGISTERS)?;
    let mut case = form.clone();
    let (span, text) = match rng.u8(..8) {
        0 => (pick(&modifiers, rng)?, String::new()),
        1 => {
            let after = pick(&modifiers, rng).or(Some(node.child(Field::Opcode)?.span()))?;
            (
                Span::at(after.end),
                modifier(instruction.opcode_name(), forms, rng)?,
            )
        }
        2 => (
            pick(&modifiers, rng)?,
            modifier(instruction.opcode_name(), forms, rng)?,
        ),
        3 => {
            let ty = if rng.bool() {
                rng.choice(Type::ALL)?
            } else {
                rng.choice(&Type::DECLARABLE)?
            };
            (pick(&of_kind(Kind::Type), rng)?, format!(".{ty}"))
        }
        4 => (pick(&of_kind(Kind::Register), rng)?, register.to_owned()),
        5 => match operands[..] {
            [] => (Span::at(node.span().end - 1), format!(" {register}")),
            [.., last] if rng.bool() => (Span::at(last.end), format!(", {register}")),
            [only] => (only, String::new()),
            [.., before, last] => (Span::at(before.end).cover(last), String::new()),
        },
        6 => {
            let is_usable = |it: &Target| {
                it.number() >= OLDEST.1 && !WITHOUT_ARCHITECTURE.contains(&it.number())
            };
            case.target = rng.choice(Vec::from_iter(Target::all().filter(is_usable)))?;
            return Some(case);
        }
        _ => {
            let oldest = OLDEST.0.max(form.target.lowest_version());
            case.version = rng.choice(Vec::from_iter(Version::all().filter(|it| *it >= oldest)))?;
            return Some(case);
        }
    };
    case.instruction.replace_range(span.range(), &text);
    Some(case)
}

/// A modifier of some form: half of the time, one of the same opcode.
fn modifier(opcode: &str, forms: &[Case], rng: &mut Rng) -> Option<String> {
    let is_any = rng.bool();
    let mnemonics = forms.iter().filter_map(|form| {
        let mut words = form.instruction.split([' ', ';']);
        words.find(|word| !word.starts_with('@'))
    });
    let related = mnemonics.filter(|it| is_any || it.split('.').next() == Some(opcode));
    let words = rng.choice(Vec::from_iter(related))?.split('.').skip(1);
    Some(format!(".{}", rng.choice(Vec::from_iter(words))?))
}
