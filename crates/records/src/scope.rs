//! Names, and the declarations that they resolve to.

use super::variable::Storage;
use super::{Directive, Function, Item, Label, Module, Signature, Variable, Variables};
use crate::Span;
use hashbrown::HashTable;
use ptx_isa_table::{SpecialRegister, StateSpace};
use ptx_tree_syntax::{Field, Kind, Node};
use std::hash::BuildHasher;

/// A name where it is written.
#[derive(Clone, Copy)]
pub struct Name<'m> {
    pub(super) text: &'m str,
    module: &'m Module<'m>,
    item: u32,
    start: u32,
}

pub(super) enum Class {
    Register,
    Special(SpecialRegister),
    Symbol,
}

impl<'m> Name<'m> {
    /// The name that `node`, a token of `item`, spells.
    #[inline]
    pub fn new(item: Item<'m>, node: Node<'m>) -> Self {
        let span = node.span();
        Self {
            text: &node.source()[span.range()],
            module: item.module,
            item: item.index,
            start: span.start,
        }
    }

    /// The name in a field of `parent`, or an empty one if damage took it.
    #[inline]
    pub(super) fn of(item: Item<'m>, parent: Node<'m>, field: Field) -> Self {
        let empty = || Self {
            text: "",
            ..Self::new(item, parent)
        };
        parent
            .child(field)
            .map_or_else(empty, |name| Self::new(item, name))
    }

    /// The name itself.
    #[inline]
    pub fn as_str(self) -> &'m str {
        self.text
    }

    /// Where it stands.
    #[inline]
    pub fn span(self) -> Span {
        Span {
            start: self.start,
            end: self.start + self.text.len() as u32,
        }
    }

    /// What it names here. Special registers have no declaration.
    #[inline]
    pub fn resolve(self) -> Option<Declaration<'m>> {
        Scope::at(self.module.item(self.item)).resolve(self.text)
    }

    /// Whether it names a register, special or not.
    pub fn is_register(self) -> bool {
        !matches!(self.class(), Class::Symbol)
    }

    pub(super) fn class(self) -> Class {
        match self.resolve() {
            Some(Declaration::Variable(variable)) if variable.space() == Some(StateSpace::Reg) => {
                Class::Register
            }
            Some(_) => Class::Symbol,
            None => match self.text.as_bytes() {
                [b'%', rest @ ..] => {
                    // Inline assembly doubles the sign.
                    let plain = &self.text[usize::from(rest.starts_with(b"%"))..];
                    SpecialRegister::from_name(plain).map_or(Class::Register, Class::Special)
                }
                [b'$', b'0'..=b'9' | b'{', ..] => Class::Register,
                _ => Class::Symbol,
            },
        }
    }
}

impl std::fmt::Debug for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text.fmt(f)
    }
}

/// What a name can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Declaration<'m> {
    /// A variable, register or parameter. `%r12` resolves to `%r<20>`.
    Variable(Variable<'m>),
    /// A kernel or function.
    Function(Function<'m>),
    /// A label.
    Label(Label<'m>),
    /// A `.branchtargets`, `.calltargets` or `.callprototype`.
    Directive(Directive<'m>),
}

impl<'m> Declaration<'m> {
    /// The name where it is declared; for a range, the stem.
    pub fn name(self) -> Name<'m> {
        let (item, node) = match self {
            Self::Variable(variable) => (variable.item, variable.syntax()),
            Self::Function(Function(item))
            | Self::Label(Label(item))
            | Self::Directive(Directive(item)) => (item, item.node()),
        };
        Name::of(item, node, Field::Name)
    }
}

/// The names that are visible at one statement.
#[derive(Clone, Copy)]
pub struct Scope<'m> {
    module: &'m Module<'m>,
    block: Option<u32>,
    item: u32,
}

impl<'m> Scope<'m> {
    /// The scope that `item` stands in.
    #[inline]
    pub fn at(item: Item<'m>) -> Self {
        Self {
            module: item.module,
            block: item.module.tree.block_around(item.index),
            item: item.index,
        }
    }

    /// The innermost declaration of `name` that precedes this place. Labels may also follow it.
    /// A function resolves to its definition, wherever that is.
    #[inline]
    pub fn resolve(self, name: &str) -> Option<Declaration<'m>> {
        let scopes = self.module.scopes();
        let (stem, index) = split_index(name);
        let is_visible = |entry: &&Entry| entry.item <= self.item || entry.kind == Kind::Label;
        let mut block = self.block;
        loop {
            let in_range = index.and_then(|index| {
                let entry = scopes.find(self.module.text(), (block, true, stem));
                entry
                    .filter(|entry| entry.count.is_some_and(|count| index < count))
                    .filter(is_visible)
            });
            let exact = || {
                scopes
                    .find(self.module.text(), (block, false, name))
                    .filter(is_visible)
            };
            if let Some(entry) = in_range.or_else(exact) {
                return Some(scopes.entries[entry.definition as usize].declaration(self.module));
            }
            block = self.module.tree.blocks[block? as usize].parent;
        }
    }

    /// The same scope with what is declared further down visible too.
    pub fn with_later_declarations(self) -> Self {
        Self {
            item: u32::MAX,
            ..self
        }
    }

    /// The declarations of this scope and those around it, shadowed ones included.
    pub fn declarations(self) -> impl Iterator<Item = Declaration<'m>> {
        let blocks: Vec<_> = self.module.tree.blocks_outward(self.block).collect();
        (self.module.scopes().entries.iter())
            .filter(move |entry| entry.block.is_none_or(|block| blocks.contains(&block)))
            .filter(move |entry| entry.item <= self.item || entry.kind == Kind::Label)
            .map(move |entry| entry.declaration(self.module))
    }
}

/// All trailing digits are the index: `%r03` is `%r3`.
#[inline]
pub fn split_index(name: &str) -> (&str, Option<u64>) {
    let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
    let (stem, index) = name.split_at(name.len() - digits);
    (stem, index.parse().ok())
}

impl Module<'_> {
    /// The module's own scope, at its end.
    pub fn scope(&self) -> Scope<'_> {
        Scope {
            module: self,
            block: None,
            item: u32::MAX,
        }
    }

    /// The scope at the byte at `offset`.
    pub fn scope_at(&self, offset: u32) -> Scope<'_> {
        let next = self.tree.items_before(offset.saturating_add(1));
        Scope {
            module: self,
            block: self.tree.block_around(next),
            item: next.saturating_sub(1),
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
    fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| Scopes::of(self))
    }
}

/// The block, whether it is a range, and the name.
type Key<'a> = (Option<u32>, bool, &'a str);

#[derive(Default)]
pub(super) struct Scopes {
    entries: Vec<Entry>,
    /// The first entry with each key.
    index: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
    repeats: Vec<(u32, u32)>,
}

struct Entry {
    block: Option<u32>,
    name: Span,
    count: Option<u64>,
    item: u32,
    kind: Kind,
    variable: Option<(u32, Storage)>,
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
                    scopes.add(block, Declaration::Function(Function(item)));
                    // Parameters share the body's outermost scope.
                    for parameter in Signature(item)
                        .variables()
                        .filter(|_| tree.has_body(item.index))
                    {
                        scopes.add(Some(next_block), Declaration::Variable(parameter));
                    }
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
        let (module, id) = (name.module, self.entries.len() as u32);
        let variable = match declaration {
            Declaration::Variable(variable) => Some(variable),
            _ => None,
        };
        let entry = Entry {
            block,
            name: name.span(),
            count: variable.and_then(Variable::count),
            item: name.item,
            kind: module.tree.kind(name.item),
            variable: variable.map(|variable| (variable.node, variable.storage)),
            definition: id,
        };
        let Self {
            entries,
            index,
            hasher,
            repeats,
        } = self;
        let key = entry.key(module.text());
        let key_of = |&id: &u32| entries[id as usize].key(module.text());
        let slot = index.entry(
            hasher.hash_one(key),
            |id| key_of(id) == key,
            |id| hasher.hash_one(key_of(id)),
        );
        let first = *slot.or_insert(id).get();
        entries.push(entry);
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

    #[inline]
    fn find(&self, text: &str, key: Key<'_>) -> Option<&Entry> {
        let entry = |&id: &u32| &self.entries[id as usize];
        self.index
            .find(self.hasher.hash_one(key), |id| entry(id).key(text) == key)
            .map(entry)
    }
}
