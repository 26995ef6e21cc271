//! A module without what changes with every build, for tools that compare plain text.

use super::listing::{Lister, Listing, is_annotation};
use super::locals::{Local, is_plain_registers};
use super::skeleton::mix;
use crate::extract::EMPTY_DEBUG_INFO;
use crate::format::Formatter;
use foldhash::{HashMap, HashSet};
use ptx_tree_records::{Function, Instruction, Module, NameId, Variable, split_index};
use ptx_tree_syntax::{Field, Kind, SyntaxError};
use std::rc::Rc;

const LETTERS: u64 = 26;
/// The letters that a stem gets, unless they clash.
const SHORTEST_SUFFIX: usize = 3;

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
    let named =
        slots.filter_map(|it| Some((it.span.start, names.by_local[it.local as usize].as_ref()?)));
    let mut renames = Vec::from_iter(named.map(|(start, name)| (start, Rc::clone(name))));
    renames.sort_by_key(|(start, _)| *start);
    // The labels of a range share its place, and become a list.
    out.rename(renames.chunk_by(|a, b| a.0 == b.0).map(|same| {
        match same {
            [only] => only.clone(),
            _ => (
                same[0].0,
                Vec::from_iter(same.iter().map(|it| &*it.1))
                    .join(", ")
                    .into(),
            ),
        }
    }));
    let mut listed = listing.lines.iter().map(|line| line.item).peekable();
    for item in module.items(function.item().extent()) {
        while listed.next_if(|&index| index < item.index).is_some() {}
        let is_unused = item.kind() == Kind::Label && listed.peek() != Some(&item.index);
        if is_unused || is_annotation(item.kind()) || is_plain_registers(item) {
            continue;
        }
        out.item(item);
        if item.index == function.item().index + 1 {
            let mut declared =
                Vec::from_iter(names.stems.iter().filter(|(_, (ty, _))| !ty.is_empty()));
            declared.sort_unstable_by_key(|(stem, _)| *stem);
            for (stem, (ty, count)) in declared {
                out.line(&format!(".reg {ty} {stem}<{count}>;"));
            }
        }
    }
}

struct NewNames<'m> {
    /// The stems of the names that stay, which a new name must not hide.
    kept: HashSet<&'m str>,
    /// None for what keeps its name.
    by_local: Vec<Option<Rc<str>>>,
    /// The type, empty where nothing is to be declared, and how many names have that stem.
    stems: HashMap<String, (Rc<str>, usize)>,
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
            stems: HashMap::default(),
        };
        // For each local, the hash of the line that first mentions it.
        let mut origins = vec![None::<u64>; listing.locals.len()];
        let (untyped, mut types) = (Rc::<str>::from(""), HashMap::<_, Rc<str>>::default());
        for (index, line) in listing.lines.iter().enumerate() {
            let slots = listing.slots(index);
            let known = slots.iter().filter_map(|slot| origins[slot.local as usize]);
            let hash = known.fold(line.skeleton, |hash, origin| {
                mix(hash, origin.to_le_bytes())
            });
            for slot in slots {
                if origins[slot.local as usize].is_some() {
                    continue;
                }
                origins[slot.local as usize] = Some(line.skeleton);
                names.by_local[slot.local as usize] = match listing.locals[slot.local as usize] {
                    None | Some(Local::Variable | Local::Member(..) | Local::Spelled(_)) => None,
                    Some(Local::Label) => Some(names.next(["$", "L"], hash, &untyped)),
                    Some(Local::Register) => {
                        let instruction = Instruction::of(module.item(line.item));
                        let opcode = instruction.map_or("", Instruction::opcode_name);
                        let ty = listing.variable(slot.local).map_or(&untyped, |it| {
                            types.entry(it).or_insert_with(|| type_words(it).into())
                        });
                        Some(names.next(["%", opcode], hash, ty))
                    }
                };
            }
        }
        names
    }

    /// The next name of a stem such as `%add_kfq`. Each stem has one type.
    fn next(&mut self, [sign, word]: [&str; 2], hash: u64, ty: &Rc<str>) -> Rc<str> {
        let mut letters = (0..u64::MAX.ilog(LETTERS))
            .map(|place| hash / LETTERS.pow(place) % LETTERS)
            .cycle();
        let mut stem = String::with_capacity(word.len() + 2 * SHORTEST_SUFFIX);
        stem.extend([sign, word, "_"]);
        for length in 1.. {
            stem.push(char::from(b'a' + letters.next().unwrap_or(0) as u8));
            if length >= SHORTEST_SUFFIX
                && !self.kept.contains(stem.as_str())
                && self.stems.get(&stem).is_none_or(|(taken, _)| taken == ty)
            {
                break;
            }
        }
        let count = self.stems.get(&stem).map_or(0, |&(_, count)| count);
        let name = format!("{stem}{count}").into();
        self.stems.insert(stem, (Rc::clone(ty), count + 1));
        name
    }
}

fn type_words(variable: Variable<'_>) -> String {
    let words = [Field::Vector, Field::Type].map(|field| variable.storage_part(field));
    Formatter::one_line(words.into_iter().flatten())
}
