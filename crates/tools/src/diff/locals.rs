//! Numbers the names whose spelling means nothing: a function's registers, labels and variables.

use foldhash::{HashMap, HashSet};
use ptx_isa_table::{SpecialRegister, StateSpace};
use ptx_tree_records::split_index;
use ptx_tree_records::{Declaration, Item, Name, Span, Variable, Variables};
use ptx_tree_syntax::{Field, Kind, Node};
use std::hint::select_unpredictable;

const UNSEEN: u32 = u32::MAX;
/// More ranges than this are not worth a linear search.
const QUICK_RANGES: usize = 16;

/// What a local name stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Local<'m> {
    /// With its declaration, which a fragment may lack.
    Register(Option<Variable<'m>>),
    /// Also the name of a target list or prototype.
    Label,
    /// A parameter, or a variable in memory.
    Variable,
}

/// The locals of one function.
pub(super) struct Locals<'m> {
    /// By number.
    pub all: Vec<Local<'m>>,
    /// The function; empty for statements outside any.
    extent: Span,
    quick: Vec<QuickRange<'m>>,
    /// By the offset of the declared name, and the index in its range.
    declared: HashMap<(u32, u64), u32>,
    undeclared: HashMap<&'m str, u32>,
    /// The stems of `.branchtargets stem<N>`, which gives the spelling of labels a meaning.
    counted_labels: HashSet<&'m str>,
}

/// A range such as `%r<20>` that nothing shadows, so that its uses need no look-up by scope.
struct QuickRange<'m> {
    stem: u64,
    variable: Variable<'m>,
    numbers: Vec<u32>,
}

impl<'m> Locals<'m> {
    pub(super) fn of(extent: Span, items: impl Iterator<Item = Item<'m>>) -> Self {
        let (mut quick, mut counted_labels) = (Vec::new(), HashSet::default());
        let (mut depth, mut shadowed) = (0usize, HashSet::default());
        let is_quick = |variable: Variable<'_>| {
            variable.space() == Some(StateSpace::Reg) && variable.name().starts_with('%')
        };
        for item in items {
            match item.kind() {
                Kind::OpenBrace => depth += 1,
                Kind::CloseBrace => depth = depth.saturating_sub(1),
                Kind::VariableDeclaration => {
                    for variable in Variables::from_item(item).iter() {
                        let stem = variable.name();
                        match variable.count() {
                            Some(count)
                                if depth == 1
                                    && quick.len() < QUICK_RANGES
                                    && is_quick(variable) =>
                            {
                                let count = count.min((extent.end - extent.start).into());
                                quick.push((stem, variable, count as usize));
                            }
                            _ => drop(shadowed.insert(split_index(stem).0)),
                        }
                    }
                }
                Kind::Label | Kind::Function | Kind::BranchTargets => {
                    for node in item.node().descendants() {
                        let name = node.child(Field::Name).map_or("", Node::text);
                        if node.kind() == Kind::LabelRange {
                            counted_labels.insert(split_index(name).0);
                        } else if name.starts_with('%') {
                            shadowed.insert(split_index(name).0);
                        }
                    }
                }
                _ => {}
            }
        }
        let quick = quick
            .into_iter()
            .filter(|(stem, ..)| !shadowed.contains(stem));
        let quick = quick.filter_map(|(stem, variable, count)| {
            let (packed, None) = packed_split(stem) else {
                return None;
            };
            (stem.len() <= 8).then(|| QuickRange {
                stem: packed,
                variable,
                numbers: vec![UNSEEN; count],
            })
        });
        Self {
            all: Vec::new(),
            extent,
            quick: quick.collect(),
            declared: HashMap::default(),
            undeclared: HashMap::default(),
            counted_labels,
        }
    }

    /// The number of the local that `node` uses, if it is one.
    #[inline]
    pub(super) fn used(&mut self, item: Item<'m>, node: Node<'m>) -> Option<u32> {
        let (stem, index) = packed_split(node.text());
        // No early exit: which range it is cannot be predicted.
        let ranges = self.quick.iter().enumerate().rev();
        let found = ranges.fold(
            usize::MAX,
            |found, (place, range)| if range.stem == stem { place } else { found },
        );
        if let Some(range) = self.quick.get_mut(found)
            && let Some(index) = index
            && let Some(number) = range.numbers.get_mut(index as usize)
        {
            if *number == UNSEEN {
                *number = push(&mut self.all, Local::Register(Some(range.variable)));
            }
            return Some(*number);
        }
        self.resolve(Name::new(item, node))
    }

    fn resolve(&mut self, name: Name<'m>) -> Option<u32> {
        let (text, index) = (name.as_str(), split_index(name.as_str()).1.map(u64::from));
        let Some(declaration) = name.resolve() else {
            // Without a number it may be a special register that the table lacks; `%1` is an
            // operand of inline assembly.
            let is_register = text.starts_with('%')
                && index.is_some()
                && split_index(text).0.len() > 1
                && SpecialRegister::from_name(text).is_none();
            let number = || push(&mut self.all, Local::Register(None));
            return is_register.then(|| *self.undeclared.entry(text).or_insert_with(number));
        };
        self.declared(declaration, index)
    }

    /// The number of the local that `declaration` gives; for a range, its member `index`.
    pub(super) fn declared(
        &mut self,
        declaration: Declaration<'m>,
        index: Option<u64>,
    ) -> Option<u32> {
        let name = declaration.name();
        let (local, index) = match declaration {
            Declaration::Function(_) => return None,
            Declaration::Label(_) if self.counted_labels.contains(split_index(name.as_str()).0) => {
                return None;
            }
            Declaration::Label(_) | Declaration::Directive(_) => (Local::Label, 0),
            Declaration::Variable(variable) => {
                let is_register = variable.space() == Some(StateSpace::Reg);
                let is_own = self.extent.contains(name.span().start) && !variable.is_extern();
                match variable.count() {
                    _ if !is_own => return None,
                    _ if variable.is_parameter() => (Local::Variable, 0),
                    Some(_) if is_register => (Local::Register(Some(variable)), index?),
                    None if is_register => (Local::Register(Some(variable)), 0),
                    Some(_) => return None,
                    None => (Local::Variable, 0),
                }
            }
        };
        let entry = self.declared.entry((name.span().start, index));
        Some(*entry.or_insert_with(|| push(&mut self.all, local)))
    }
}

#[inline]
fn push<'m>(all: &mut Vec<Local<'m>>, local: Local<'m>) -> u32 {
    all.push(local);
    all.len() as u32 - 1
}

/// As `split_index`, in one pass, with the last eight bytes of the stem as a number. Only a stem
/// starts with `%`, so a longer one never equals a range's.
#[inline]
fn packed_split(name: &str) -> (u64, Option<u64>) {
    let (mut all, mut stem, mut index) = (0u64, 0, 0u64);
    for byte in name.bytes() {
        let digit = u64::from(byte.wrapping_sub(b'0'));
        all = all << 8 | u64::from(byte);
        stem = select_unpredictable(digit < 10, stem, all);
        index = select_unpredictable(digit < 10, (index * 10 + digit).min(u32::MAX.into()), 0);
    }
    (
        stem,
        name.ends_with(|last: char| last.is_ascii_digit())
            .then_some(index),
    )
}
