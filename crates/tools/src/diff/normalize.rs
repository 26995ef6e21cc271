//! A module without what changes with every build, for tools that compare plain text.

use super::listing::{Lister, Listing, is_annotation};
use super::locals::{Local, is_plain_registers};
use super::skeleton::mix;
use crate::extract::EMPTY_DEBUG_INFO;
use crate::format::Formatter;
use foldhash::{HashMap, HashSet};
use ptx_tree_records::{Function, Instruction, Module, NameId, Variable, split_index};
use ptx_tree_syntax::{Field, Kind, SyntaxError};
use std::collections::BTreeMap;

/// The module in the canonical layout, without comments, debug information and unused labels,
/// and with new names for registers and labels. It assembles if the module does.
///
/// A name comes from the instruction that first mentions it and from those that feed that one,
/// not from a running count. So an inserted instruction renames few others.
pub fn normalize(module: &Module<'_>) -> Result<String, SyntaxError> {
    if let Some(error) = module.errors().first() {
        return Err(*error);
    }
    let (mut formatter, mut lister) = (Formatter::bare(module.text()), Lister::new(module, false));
    for item in module.top_items() {
        match item.kind() {
            kind if is_annotation(kind) => {}
            Kind::Function => {
                write_function(Function::from_item(item), &mut lister, &mut formatter)
            }
            _ => (module.items(item.extent()))
                .filter(|item| !is_annotation(item.kind()))
                .for_each(|item| formatter.item(item)),
        }
    }
    let mut text = formatter.finish();
    if module.header().targets.contains(&"debug") {
        text.extend(["\n", EMPTY_DEBUG_INFO]);
    }
    Ok(text)
}

fn write_function<'m>(function: Function<'m>, lister: &mut Lister<'m>, out: &mut Formatter<'m>) {
    let (module, listing) = (lister.module, lister.function(function));
    let names = NewNames::of(module, &listing);
    let slots = (0..listing.lines.len()).flat_map(|line| listing.slots(line));
    // The labels of a range share its place, and become a list.
    let mut renames = BTreeMap::<u32, Vec<&str>>::new();
    for slot in slots {
        if let Some(name) = &names.by_local[slot.local as usize] {
            renames.entry(slot.span.start).or_default().push(name);
        }
    }
    out.rename(
        renames
            .into_iter()
            .map(|(start, names)| (start, names.join(", "))),
    );
    let mut listed = listing.lines.iter().map(|line| line.item).peekable();
    for item in module.items(function.item().extent()) {
        while listed.next_if(|&index| index < item.index).is_some() {}
        let is_unused = item.kind() == Kind::Label && listed.peek() != Some(&item.index);
        if is_unused || is_annotation(item.kind()) || is_plain_registers(item) {
            continue;
        }
        out.item(item);
        if item.index == function.item().index + 1 {
            for (stem, (ty, count)) in names.stems.iter().filter(|(_, (ty, _))| !ty.is_empty()) {
                out.line(&format!(".reg {ty} {stem}<{count}>;"));
            }
        }
    }
}

struct NewNames<'m> {
    /// The stems of the names that stay, which a new name must not hide.
    kept: HashSet<&'m str>,
    /// None for what keeps its name.
    by_local: Vec<Option<String>>,
    /// The type, empty where nothing is to be declared, and how many names have that stem.
    stems: BTreeMap<String, (String, usize)>,
}

impl<'m> NewNames<'m> {
    fn of(module: &Module<'_>, listing: &Listing<'m>) -> Self {
        let stays = |id: &NameId| {
            !matches!(
                listing.locals[id.index()],
                Some(Local::Register | Local::Label)
            )
        };
        let kept = listing
            .names
            .iter()
            .flat_map(|all| all.all().filter(stays).map(|id| all.first(id)));
        let mut names = Self {
            kept: kept.map(|name| split_index(name.as_str()).0).collect(),
            by_local: vec![None; listing.locals.len()],
            stems: BTreeMap::new(),
        };
        // For each local, the hash of the line that first mentions it.
        let mut origins = HashMap::<u32, u64>::default();
        for (index, line) in listing.lines.iter().enumerate() {
            let slots = listing.slots(index);
            let known = slots.iter().filter_map(|slot| origins.get(&slot.local));
            let hash = known.fold(line.skeleton, |hash, origin| {
                mix(hash, origin.to_le_bytes())
            });
            for slot in slots {
                if origins.contains_key(&slot.local) {
                    continue;
                }
                origins.insert(slot.local, line.skeleton);
                names.by_local[slot.local as usize] = match listing.locals[slot.local as usize] {
                    None | Some(Local::Variable | Local::Member(..) | Local::Spelled(_)) => None,
                    Some(Local::Label) => Some(names.next("$L", hash, String::new())),
                    Some(Local::Register) => {
                        let instruction = Instruction::of(module.item(line.item));
                        let opcode = instruction.map_or("", Instruction::opcode_name);
                        let ty = listing.variable(slot.local).map(type_words);
                        Some(names.next(&format!("%{opcode}"), hash, ty.unwrap_or_default()))
                    }
                };
            }
        }
        names
    }

    /// The next name of a stem such as `%add_kfq`. Each stem has one type.
    fn next(&mut self, prefix: &str, hash: u64, ty: String) -> String {
        let mut letters = (0..13).map(|place| hash / 26u64.pow(place) % 26).cycle();
        let mut stem = format!("{prefix}_");
        for length in 1.. {
            stem.push(char::from(b'a' + letters.next().unwrap_or(0) as u8));
            if length >= 3
                && !self.kept.contains(stem.as_str())
                && self.stems.get(&stem).is_none_or(|(taken, _)| *taken == ty)
            {
                break;
            }
        }
        let (_, count) = self.stems.entry(stem.clone()).or_insert((ty, 0));
        *count += 1;
        format!("{stem}{}", *count - 1)
    }
}

fn type_words(variable: Variable<'_>) -> String {
    let words = [Field::Vector, Field::Type].map(|field| variable.storage_part(field));
    Formatter::one_line(words.into_iter().flatten())
}
