//! Which declaration a name means at a place, by ptxas's rules.

use crate::variable::Storage;
use crate::{
    Declaration, Directive, Function, Item, Label, Module, Name, Signature, Span, Variable,
    Variables, split_index,
};
use hashbrown::HashTable;
use ptx_isa_table::SpecialRegister;
use ptx_tree_syntax::{Field, Kind};
use std::hash::BuildHasher;
use std::ops::Range;

/// The names that are visible at one statement.
#[derive(Clone, Copy)]
pub struct Scope<'m> {
    module: &'m Module<'m>,
    block: Option<u32>,
    item: u32,
    offset: u32,
}

impl<'m> Scope<'m> {
    /// The scope that `item` stands in.
    #[inline]
    pub fn at(item: Item<'m>) -> Self {
        Self {
            module: item.module,
            block: item.module.tree.block_around(item.index),
            item: item.index,
            offset: u32::MAX,
        }
    }

    /// The scope at one offset of `item`, where its later names are not declared yet.
    #[inline]
    pub(crate) fn within(item: Item<'m>, offset: u32) -> Self {
        Self {
            offset,
            ..Self::at(item)
        }
    }

    /// The innermost declaration of `name` that precedes this place. A label may also follow it,
    /// but then hides no variable, function or special register. A function resolves to its
    /// definition, wherever that is.
    #[inline]
    pub fn resolve(self, name: &str) -> Option<Declaration<'m>> {
        Some(self.module.declaration(self.binding(name)?))
    }

    #[inline]
    pub(crate) fn binding(self, name: &str) -> Option<Binding> {
        let (scopes, text) = (self.module.scopes(), self.module.text());
        let (stem, index) = split_index(name);
        let bind = |entry: &Entry, member| {
            Some(Binding {
                entry: entry.definition,
                member,
            })
        };
        let mut later: Option<&Entry> = None;
        let mut block = self.block;
        loop {
            let range = index.and_then(|index| {
                let range = scopes.find(text, (block, true, stem));
                range.filter(|range| range.count > Some(index.into()))
            });
            if let Some(range) = range.filter(|range| self.follows(range)) {
                return bind(range, index);
            }
            match scopes.find(text, (block, false, name)) {
                Some(entry) if self.follows(entry) => {
                    // Only a label gives way, and only to one of this very block.
                    if entry.kind == Kind::Label && later.is_some_and(|own| own.block == self.block)
                    {
                        break;
                    }
                    return bind(entry, None);
                }
                // ptxas looks for a later label at its block's end, where any range hides it.
                entry => later = later.or(entry.filter(|_| range.is_none())),
            }
            match block {
                Some(inner) => block = self.module.tree.blocks[inner as usize].parent,
                None => break,
            }
        }
        let is_label =
            |it: &&Entry| it.kind == Kind::Label && SpecialRegister::from_name(name).is_none();
        bind(later.filter(is_label)?, None)
    }

    #[inline]
    fn follows(self, entry: &Entry) -> bool {
        (entry.item, entry.name.start) <= (self.item, self.offset)
    }

    /// The same scope with what is declared further down visible too.
    pub fn with_later_declarations(self) -> Self {
        Self {
            item: u32::MAX,
            offset: u32::MAX,
            ..self
        }
    }

    /// The declarations of this scope and those around it, shadowed ones included.
    pub fn declarations(self) -> impl Iterator<Item = Declaration<'m>> {
        let blocks: Vec<_> = self.module.tree.blocks_outward(self.block).collect();
        (self.module.scopes().entries.iter())
            .filter(move |entry| entry.block.is_none_or(|block| blocks.contains(&block)))
            .filter(move |entry| self.follows(entry) || entry.kind == Kind::Label)
            .map(move |entry| entry.declaration(self.module))
    }
}

/// An entry of the module's [`Scopes`], and for a range the member that is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Binding {
    pub entry: u32,
    pub member: Option<u32>,
}

/// A range whose members are all that its stem can mean, in the items that follow it in its block.
pub(crate) struct UnshadowedRange<'m> {
    pub entry: u32,
    pub stem: &'m str,
    pub count: u64,
    pub items: Range<u32>,
}

impl Declaration<'_> {
    /// The text of the block that it is declared in; for the module's own scope, all of it.
    pub fn scope_span(self) -> Span {
        let name = self.name();
        let module = name.item().module;
        let block = module
            .scopes()
            .declaring(name)
            .and_then(|entry| entry.block);
        block.map_or(Span::from(0..module.text().len()), |block| {
            let braces = module.tree.blocks[block as usize];
            let start = module.tree.header_of(braces).unwrap_or(braces.open);
            Span::at(module.tree.start(start)).cover(module.item(braces.close).node().span())
        })
    }
}

impl Module<'_> {
    /// The module's own scope, at its end.
    pub fn scope(&self) -> Scope<'_> {
        Scope {
            module: self,
            block: None,
            item: u32::MAX,
            offset: u32::MAX,
        }
    }

    /// The scope at the byte at `offset`.
    pub fn scope_at(&self, offset: u32) -> Scope<'_> {
        let next = self.tree.items_before(offset.saturating_add(1));
        let last = next
            .checked_sub(1)
            .filter(|&last| self.item(last).kind() != Kind::OpenBrace);
        Scope {
            module: self,
            block: self.tree.block_around(last.unwrap_or(next)),
            item: next.saturating_sub(1),
            offset: u32::MAX,
        }
    }

    /// Every declaration of every scope, in source order.
    pub fn declarations(&self) -> impl Iterator<Item = Declaration<'_>> {
        self.scopes()
            .entries
            .iter()
            .map(|entry| entry.declaration(self))
    }

    /// Each declaration that repeats a name or a range's stem in one scope, after the first such.
    /// A function's prototype and its definition are a pair too.
    pub fn redeclarations(&self) -> impl Iterator<Item = (Declaration<'_>, Declaration<'_>)> {
        let scopes = self.scopes();
        let declaration = |index: u32| scopes.entries[index as usize].declaration(self);
        scopes
            .repeats
            .iter()
            .map(move |&(first, again)| (declaration(first), declaration(again)))
    }

    #[inline]
    pub(crate) fn declaration(&self, binding: Binding) -> Declaration<'_> {
        self.scopes().entries[binding.entry as usize].declaration(self)
    }

    /// What `name` declares, if it stands where it does so.
    pub(crate) fn declared_by(&self, name: Name<'_>) -> Option<Binding> {
        let scopes = self.scopes();
        let first = scopes.declaring(name)?.first;
        Some(Binding {
            entry: scopes.entries[first as usize].definition,
            member: None,
        })
    }

    /// Up to `most` of the ranges that `items` declare.
    pub(crate) fn unshadowed_ranges(
        &self,
        items: Range<u32>,
        most: usize,
    ) -> Vec<UnshadowedRange<'_>> {
        let all = &self.scopes().entries;
        let [start, end] =
            [items.start, items.end].map(|item| all.partition_point(|entry| entry.item < item));
        let entries = (start as u32..).zip(&all[start..end]);
        let name = |entry: &Entry| &self.text()[entry.name.range()];
        let ranges = entries.clone().filter_map(|(id, entry)| {
            let close = entry
                .block
                .map(|block| self.tree.blocks[block as usize].close);
            Some(UnshadowedRange {
                entry: id,
                count: entry
                    .count
                    .filter(|_| entry.first == id && entry.definition == id)?,
                stem: name(entry),
                items: entry.item + 1..close.unwrap_or(items.end),
            })
        });
        let mut ranges = Vec::from_iter(ranges.take(most));
        for (id, entry) in entries {
            let (stem, index) = split_index(name(entry));
            if index.is_some() || entry.count.is_some() {
                ranges.retain(|range| range.entry == id || range.stem != stem);
            }
        }
        ranges
    }

    pub(crate) fn lowest_global_index(&self, stem: &str) -> Option<u32> {
        self.scopes().global_stems.get(stem).copied()
    }

    #[inline]
    fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| Scopes::of(self))
    }
}

/// The block, whether it is a range, and the name.
type Key<'a> = (Option<u32>, bool, &'a str);

#[derive(Default)]
pub(super) struct Scopes {
    /// In source order.
    entries: Vec<Entry>,
    /// The first entry with each key.
    index: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
    repeats: Vec<(u32, u32)>,
    /// For the stems of module-scope variables and functions, the lowest index.
    global_stems: foldhash::HashMap<Box<str>, u32>,
}

struct Entry {
    block: Option<u32>,
    name: Span,
    count: Option<u64>,
    item: u32,
    kind: Kind,
    variable: Option<(u32, Storage)>,
    /// The first entry of the same name in the same scope.
    first: u32,
    /// The entry that uses of this one resolve to.
    definition: u32,
}

impl Entry {
    #[inline]
    fn key<'a>(&self, text: &'a str) -> Key<'a> {
        (self.block, self.count.is_some(), &text[self.name.range()])
    }

    #[inline]
    fn declaration<'m>(&self, module: &'m Module<'m>) -> Declaration<'m> {
        let item = module.item(self.item);
        match (self.variable, self.kind) {
            (Some((node, storage)), _) => Declaration::Variable(Variable {
                item,
                node,
                storage,
            }),
            (_, Kind::Function) => Declaration::Function(Function(item)),
            (_, Kind::Label) => Declaration::Label(Label(item)),
            _ => Declaration::Directive(Directive(item)),
        }
    }
}

impl Scopes {
    fn of(module: &Module<'_>) -> Self {
        let tree = &module.tree;
        let declares = |item: &Item<'_>| {
            matches!(
                item.kind(),
                Kind::Label | Kind::VariableDeclaration | Kind::Function
            )
        };
        let expected = module.items(0..tree.len()).filter(declares).count() * 5 / 4;
        let (entries, index) = (
            Vec::with_capacity(expected),
            HashTable::with_capacity(expected),
        );
        let mut scopes = Self {
            entries,
            index,
            ..Self::default()
        };
        // The scope of each open block. A section has none of its own: its labels are global.
        let mut open = vec![None];
        let mut next_block = 0;
        for item in module.items(0..tree.len()) {
            let block = open.last().copied().flatten();
            match item.kind() {
                Kind::OpenBrace => {
                    let in_section = item.index > 0 && tree.kind(item.index - 1) == Kind::Section;
                    open.push(if in_section { block } else { Some(next_block) });
                    next_block += 1;
                }
                Kind::CloseBrace => drop(open.pop()),
                Kind::Label => scopes.add(block, Declaration::Label(Label(item))),
                Kind::BranchTargets | Kind::CallTargets | Kind::CallPrototype => {
                    scopes.add(block, Declaration::Directive(Directive(item)));
                }
                Kind::VariableDeclaration => {
                    Variables(item)
                        .iter()
                        .for_each(|variable| scopes.add(block, Declaration::Variable(variable)));
                }
                Kind::Function => {
                    // Parameters share the body's outermost scope.
                    let add_list = |scopes: &mut Self, field| {
                        for parameter in Signature(item).list(field).filter(|_| item.has_body()) {
                            scopes.add(Some(next_block), Declaration::Variable(parameter));
                        }
                    };
                    add_list(&mut scopes, Field::Results);
                    scopes.add(block, Declaration::Function(Function(item)));
                    add_list(&mut scopes, Field::Parameters);
                }
                _ => {}
            }
        }
        scopes
    }

    fn add(&mut self, block: Option<u32>, declaration: Declaration<'_>) {
        let name = declaration.name();
        if matches!(name.text, "" | "_") {
            return;
        }
        let (module, id) = (name.item().module, self.entries.len() as u32);
        let variable = match declaration {
            Declaration::Variable(variable) => Some(variable),
            _ => None,
        };
        let entry = Entry {
            block,
            name: name.span(),
            count: variable.and_then(Variable::count),
            item: name.item().index,
            kind: name.item().kind(),
            variable: variable.map(|variable| (variable.node, variable.storage)),
            first: id,
            definition: id,
        };
        if block.is_none() && entry.kind != Kind::Label {
            let (stem, index) = entry
                .count
                .map_or(split_index(name.text), |_| (name.text, Some(0)));
            if let Some(index) = index {
                let lowest = self.global_stems.entry(stem.into()).or_insert(index);
                *lowest = index.min(*lowest);
            }
        }
        let Self {
            entries,
            index,
            hasher,
            repeats,
            ..
        } = self;
        let key = entry.key(module.text());
        let key_of = |&id: &u32| entries[id as usize].key(module.text());
        let slot = index.entry(
            hasher.hash_one(key),
            |id| key_of(id) == key,
            |id| hasher.hash_one(key_of(id)),
        );
        let first = *slot.or_insert(id).get();
        entries.push(Entry { first, ..entry });
        if first != id {
            repeats.push((first, id));
            let completes = match (entries[first as usize].declaration(module), declaration) {
                (Declaration::Function(a), Declaration::Function(b)) => {
                    a.body().is_none() && b.body().is_some()
                }
                (Declaration::Variable(a), Declaration::Variable(b)) => {
                    a.is_extern() && !b.is_extern()
                }
                _ => false,
            };
            if completes && entries[first as usize].definition == first {
                entries[first as usize].definition = id;
            }
        }
    }

    fn declaring(&self, name: Name<'_>) -> Option<&Entry> {
        let start = |entry: &Entry| entry.name.start;
        let index = self.entries.binary_search_by_key(&name.span().start, start);
        Some(&self.entries[index.ok()?])
    }

    #[inline]
    fn find(&self, text: &str, key: Key<'_>) -> Option<&Entry> {
        let entry = |&id: &u32| &self.entries[id as usize];
        self.index
            .find(self.hasher.hash_one(key), |id| entry(id).key(text) == key)
            .map(entry)
    }
}
