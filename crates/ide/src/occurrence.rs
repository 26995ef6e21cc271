//! The places where one register, variable, function or label is named.

use ptx_isa_table::Role;
use ptx_tree_records::{Declaration, Item, Mention, Module, Referent, Span};
use ptx_tree_syntax::{Kind, Node};

/// A token, with its statement.
#[derive(Clone, Copy)]
pub(super) struct Word<'m> {
    pub item: Item<'m>,
    pub node: Node<'m>,
}

impl<'m> Word<'m> {
    /// The word that the cursor is on, or else the one that it is just after.
    pub(super) fn at(module: &'m Module<'m>, offset: u32) -> Option<Self> {
        [Some(offset), offset.checked_sub(1)]
            .into_iter()
            .flatten()
            .find_map(|offset| {
                let item = module.item(module.items_before(offset + 1).checked_sub(1)?);
                let node = item
                    .node()
                    .tokens()
                    .find(|token| token.span().contains(offset))?;
                (node.kind() != Kind::Token).then_some(Self { item, node })
            })
    }

    /// Its text, if it is a name that can stand for something declared.
    pub(super) fn name(self) -> Option<&'m str> {
        self.mention().map(|_| self.node.text())
    }

    pub(super) fn referent(self) -> Option<Referent<'m>> {
        Some(self.item.name(self.mention()?).referent())
    }

    pub(super) fn declaration(self) -> Option<Declaration<'m>> {
        self.referent()?.declaration()
    }

    /// Whether this is where a name is declared.
    pub(super) fn declares(self) -> bool {
        self.mention().is_some_and(|mention| mention.role.is_none())
    }

    fn mention(self) -> Option<Mention> {
        Some(self.item.mentions()[self.item.mention_at(self.node.index())?])
    }
}

/// One place where a name stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// The name.
    pub span: Span,
    /// Whether it is declared here.
    pub declares: bool,
    /// What an instruction does with it here.
    pub role: Option<Role>,
}

/// How far to look for occurrences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The whole module, debug sections included.
    Module,
    /// For a local name, just its function.
    Scope,
}

/// Every occurrence of what is named at `offset`. For `%r3`, those of that one register and its
/// range's declaration; for the `%r` of `%r<9>`, those of all nine.
pub fn occurrences(module: &Module<'_>, offset: u32, reach: Reach) -> Vec<Occurrence> {
    let words = Word::at(module, offset)
        .map(|word| words_like(word, reach))
        .unwrap_or_default();
    let occurrence = |word: Word<'_>| Occurrence {
        span: word.node.span(),
        declares: word.declares(),
        role: (word.mention())
            .and_then(|it| it.role.filter(|_| word.item.kind() == Kind::Instruction)),
    };
    words.into_iter().map(occurrence).collect()
}

pub(super) fn words_like(word: Word<'_>, reach: Reach) -> Vec<Word<'_>> {
    let Some((name, referent)) = word.name().zip(word.referent()) else {
        return Vec::new();
    };
    let (module, declaration) = (word.item.module, referent.declaration());
    let stem = declaration.map_or(name, |declaration| declaration.name().as_str());
    let items = match declaration.filter(|_| reach == Reach::Scope) {
        Some(declaration) => {
            let span = declaration.scope_span();
            module.items_before(span.start)..module.items_before(span.end)
        }
        None => 0..module.item_count(),
    };
    // Debug data names labels and variables of any function, so it is ours only if no other has it.
    let namesakes = || {
        module
            .declarations()
            .filter(|other| other.name().as_str() == name)
    };
    let is_unique = std::cell::LazyCell::new(|| namesakes().count() == 1);
    let is_same = |other: &Word<'_>| match (referent, other.referent()) {
        (Referent::Declared(_), Some(Referent::Undeclared(text))) => {
            other.item.kind() == Kind::DataDirective && text == name && *is_unique
        }
        (Referent::Member(..), Some(found @ Referent::Member(..))) => found == referent,
        (_, Some(found)) if declaration.is_some() => found.declaration() == declaration,
        (_, found) => found == Some(referent),
    };
    let words = module.items(items).flat_map(|item| {
        let nodes = item
            .mentions()
            .iter()
            .map(move |it| item.node().at(it.node));
        nodes.map(move |node| Word { item, node })
    });
    words
        .filter(|other| other.node.text().starts_with(stem))
        .filter(is_same)
        .collect()
}
