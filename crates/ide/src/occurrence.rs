//! The places where one register, variable, function or label is named.

use ptx_isa_table::Role;
use ptx_tree_records::{Declaration, Instruction, Module, Name, Span, Variables};
use ptx_tree_records::{Item, split_index};
use ptx_tree_syntax::{Field, Kind, Node};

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
        (self.node.kind().is_name() && self.item.kind() != Kind::TargetDirective)
            .then(|| self.node.text())
    }

    pub(super) fn declaration(self) -> Option<Declaration<'m>> {
        let (name, statement) = (self.name()?, self.item.node());
        match statement.kind() {
            Kind::VariableDeclaration if self.parent_if_first().child(Field::Count).is_some() => {
                let declared = Variables::from_item(self.item)
                    .iter()
                    .map(Declaration::Variable);
                let mut ranges = declared
                    .filter(|d| matches!(d, Declaration::Variable(v) if v.count().is_some()));
                ranges
                    .find(|range| range.name().span() == self.node.span())
                    .or_else(|| self.resolve())
            }
            Kind::Function | Kind::CallPrototype
                if statement.child(Field::Name)?.span() != self.node.span() =>
            {
                let body = statement.child(Field::Body)?.span();
                self.item.module.scope_at(body.start).resolve(name)
            }
            _ => self.resolve(),
        }
    }

    fn resolve(self) -> Option<Declaration<'m>> {
        Name::new(self.item, self.node).resolve()
    }

    /// Whether this is where a name is declared.
    pub(super) fn declares(self) -> bool {
        let is_use = matches!(
            self.parent_if_first().kind(),
            Kind::LabelRange | Kind::FieldInitializer
        ) || self.node.at(self.node.index().saturating_sub(3)).kind()
            == Kind::GenericAddress;
        self.node.field() == Field::Name && self.item.kind() != Kind::AliasDirective && !is_use
    }

    /// The node before it in preorder, which for a first child is its parent.
    fn parent_if_first(self) -> Node<'m> {
        self.node.at(self.node.index().saturating_sub(1))
    }

    /// Which member of a range it names.
    pub(super) fn member_of(self, declaration: Declaration<'_>) -> Option<u64> {
        let is_range =
            matches!(declaration, Declaration::Variable(range) if range.count().is_some());
        split_index(self.node.text())
            .1
            .map(u64::from)
            .filter(|_| is_range && declaration.name().span() != self.node.span())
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
    let occurrence = |word: Word<'_>| {
        let span = word.node.span();
        let role = Instruction::of(word.item)
            .and_then(|i| i.names().find(|(name, _)| name.span() == span));
        Occurrence {
            span,
            declares: word.declares(),
            role: role.map(|(_, role)| role),
        }
    };
    words.into_iter().map(occurrence).collect()
}

pub(super) fn words_like(word: Word<'_>, reach: Reach) -> Vec<Word<'_>> {
    let Some(name) = word.name() else {
        return Vec::new();
    };
    let (module, declaration) = (word.item.module, word.declaration());
    let member = declaration.and_then(|declaration| word.member_of(declaration));
    let declared = declaration.map(|declaration| declaration.name());
    let stem = declared.map_or(name, Name::as_str);
    let owner = declaration
        .filter(|declaration| !matches!(declaration, Declaration::Function(_)))
        .and_then(|declaration| module.function_at(declaration.name().span().start));
    let items = match owner
        .map(|function| function.span())
        .filter(|_| reach == Reach::Scope)
    {
        Some(span) => module.items_before(span.start)..module.items_before(span.end),
        None => 0..module.item_count(),
    };
    // Debug data names labels and variables of any function, so it is ours only if no other has it.
    let is_unique = module
        .declarations()
        .filter(|other| other.name().as_str() == name)
        .count()
        == 1;
    let is_same = |other: &Word<'_>| match other.declaration() {
        None if other.item.kind() == Kind::DataDirective && is_unique => other.node.text() == name,
        None => declaration.is_none() && other.name() == Some(name),
        Some(found) => {
            Some(found) == declaration
                && member
                    .zip(other.member_of(found))
                    .is_none_or(|(a, b)| a == b)
        }
    };
    let words = module.items(items).flat_map(|item| {
        item.node()
            .descendants()
            .map(move |node| Word { item, node })
    });
    words
        .filter(|other| other.node.kind().is_name() && other.node.text().starts_with(stem))
        .filter(is_same)
        .collect()
}
