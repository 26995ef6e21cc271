//! A function as the lines that a comparison sees.

use super::locals::{Local, is_plain_registers, locals};
use super::pairing::OldNames;
use super::skeleton::{PartKind, Skeleton, mix, mix_constant, mix_text};
use ptx_tree_records::{
    ByShape, Directive, Function, FunctionDirective, Initializer, Instruction, Item, Module,
    NameId, Names, Referent, Span, Variables,
};
use ptx_tree_syntax::{Field, Kind, Node};

/// Directives whose values are extents, in which a last 1 is the same as none.
const EXTENTS: [&str; 3] = [".maxntid", ".reqntid", ".reqnctapercluster"];

/// The statements that have an effect, and the parts of the header.
#[derive(Default)]
pub(super) struct Listing<'m> {
    pub lines: Vec<Line>,
    slots: Vec<Slot>,
    /// By the id of a name.
    pub locals: Vec<Option<Local>>,
    pub names: Option<Names<'m>>,
}

#[derive(Clone, Copy)]
pub(super) struct Line {
    /// Equal for lines that differ only in their slots.
    pub skeleton: u64,
    pub item: u32,
    /// Within the item: not 0 for a part of a header.
    pub node: u32,
    slots: (u32, u32),
}

/// A local name in a line.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub local: u32,
    pub kind: PartKind,
    pub span: Span,
}

impl<'m> Listing<'m> {
    /// The declaration of a local, which a fragment may lack.
    pub(super) fn variable(&self, local: u32) -> Option<ptx_tree_records::Variable<'m>> {
        self.names.as_ref()?.referent(NameId(local)).variable()
    }

    #[inline]
    pub(super) fn slots(&self, line: usize) -> &[Slot] {
        let (start, end) = self.lines[line].slots;
        &self.slots[start as usize..end as usize]
    }

    /// Whether each line reads and writes the same locals in both, whatever it does with them.
    pub(super) fn has_flow_of(&self, other: &Self) -> bool {
        let places = |line: &Line| line.slots;
        let local = |slot: &Slot| (slot.local, slot.kind);
        self.lines
            .iter()
            .map(places)
            .eq(other.lines.iter().map(places))
            && self
                .slots
                .iter()
                .map(local)
                .eq(other.slots.iter().map(local))
    }

    /// Lines that have no local names.
    pub(super) fn of_texts(texts: impl Iterator<Item: AsRef<[u8]>>) -> Self {
        let line = |text| Line {
            skeleton: mix(0, text),
            item: 0,
            node: 0,
            slots: (0, 0),
        };
        Self {
            lines: texts.map(line).collect(),
            ..Self::default()
        }
    }
}

/// Whether an item only serves readers and debuggers.
pub(super) fn is_annotation(kind: Kind) -> bool {
    use Kind::*;
    kind.is_trivia()
        || matches!(
            kind,
            LocDirective | FileDirective | Section | DwarfDirective | SourceSection
        )
}

/// The children of a function that are not lines of their own.
pub(super) fn title(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    function.children().filter(|child| {
        matches!(child.field(), Field::Linkage | Field::Kind | Field::Name)
            || child.kind() == Kind::AttributeList
    })
}

/// Makes the listings of one module.
pub(super) struct Lister<'m> {
    pub module: &'m Module<'m>,
    pub old_names: OldNames<'m>,
    ignore_respelling: bool,
    skeletons: ByShape<Skeleton>,
}

impl<'m> Lister<'m> {
    pub(super) fn new(module: &'m Module<'m>, ignore_respelling: bool) -> Self {
        Self {
            module,
            old_names: OldNames::default(),
            ignore_respelling,
            skeletons: ByShape::new(module),
        }
    }

    pub(super) fn function(&mut self, function: Function<'m>) -> Listing<'m> {
        let (items, names) = (function.item().extent(), Names::of(function));
        let mut builder = Builder::new(
            &names,
            function.span(),
            &self.old_names,
            self.ignore_respelling,
        );
        builder.listing.lines.reserve(items.len());
        builder.listing.slots.reserve(3 * items.len());
        builder.header(function);
        // Registers are compared by the types of those that are used.
        let body = self.module.items(items.start + 1..items.end);
        builder.statements(
            body.filter(|&item| !is_plain_registers(item)),
            &mut self.skeletons,
        );
        let listing = builder.finish(self.module);
        Listing {
            names: Some(names),
            ..listing
        }
    }

    /// What stands outside functions, less the variables. Aliases are last, in an order of our own.
    pub(super) fn module_scope(&mut self) -> Listing<'m> {
        let module = self.module;
        let tops = module.top_items().filter(|item| {
            !matches!(item.kind(), Kind::Function | Kind::VariableDeclaration)
                && !is_annotation(item.kind())
        });
        let (aliases, others): (Vec<_>, Vec<_>) =
            tops.partition(|item| item.kind() == Kind::AliasDirective);
        // Only a fragment has code out here, and only then is it worth numbering every name.
        let has_code =
            |item: &Item<'_>| item.kind() == Kind::OpenBrace || !item.mentions().is_empty();
        let numbered = if others.iter().any(has_code) {
            module.item_count()
        } else {
            0
        };
        let names = Names::of_items(module, 0..numbered);
        let mut builder =
            Builder::new(&names, Span::at(0), &self.old_names, self.ignore_respelling);
        let items = others.iter().flat_map(|item| module.items(item.extent()));
        builder.statements(items, &mut self.skeletons);
        let first_alias = builder.listing.lines.len();
        builder.statements(aliases.into_iter(), &mut self.skeletons);
        builder.listing.lines[first_alias..].sort_by_key(|line| line.skeleton);
        let listing = builder.finish(module);
        Listing {
            names: Some(names),
            ..listing
        }
    }
}

struct Builder<'a, 'm> {
    listing: Listing<'m>,
    names: &'a Names<'m>,
    old_names: &'a OldNames<'m>,
    ignore_respelling: bool,
    /// Where the slots of the line at hand begin.
    first_slot: u32,
}

impl<'a, 'm> Builder<'a, 'm> {
    fn new(
        names: &'a Names<'m>,
        extent: Span,
        old_names: &'a OldNames<'m>,
        ignore_respelling: bool,
    ) -> Self {
        let listing = Listing {
            locals: locals(names, extent),
            ..Listing::default()
        };
        Self {
            listing,
            names,
            old_names,
            ignore_respelling,
            first_slot: 0,
        }
    }

    fn header(&mut self, function: Function<'m>) {
        let (item, node, signature) = (function.item(), function.syntax(), function.signature());
        let hash = self.hash(item, &Skeleton::of(item, title(node), false));
        self.end_line(hash, item, node);
        let results = signature.results().map(|result| (result, "result"));
        for (parameter, list) in results.chain(signature.parameters().map(|one| (one, "parameter")))
        {
            // Where there is no body, a parameter's name stands for nothing.
            let parts = parameter.syntax().children();
            let parts = parts.filter(|part| item.has_body() || part.field() != Field::Name);
            let hash = self.hash(item, &Skeleton::of(item, parts, self.ignore_respelling));
            self.end_line(mix(hash, list), item, parameter.syntax());
        }
        let mut directives = Vec::from_iter(signature.directives());
        directives.sort_by_key(|directive| directive.name());
        for directive in directives {
            self.end_line(directive_hash(directive), item, directive.syntax());
        }
        for part in node
            .children()
            .filter(|part| matches!(part.kind(), Kind::PragmaDirective | Kind::Error))
        {
            let hash = self.hash(item, &Skeleton::of(item, [part], false));
            self.end_line(hash, item, part);
        }
    }

    #[inline]
    fn statements(
        &mut self,
        items: impl Iterator<Item = Item<'m>>,
        skeletons: &mut ByShape<Skeleton>,
    ) {
        for item in items {
            let (node, kind) = (item.node(), item.kind());
            // Once names are resolved, braces say nothing more.
            if kind != Kind::Instruction
                && (matches!(kind, Kind::OpenBrace | Kind::CloseBrace) || is_annotation(kind))
            {
                continue;
            }
            let skeleton = skeletons.get(item, || match Instruction::of(item) {
                Some(instruction) => Skeleton::of_instruction(instruction, self.ignore_respelling),
                None if kind == Kind::BranchTargets => {
                    Skeleton::of(item, node.child(Field::Name), false)
                }
                None => Skeleton::of(item, [node], self.ignore_respelling),
            });
            let mut hash = self.hash(item, skeleton);
            match kind {
                Kind::BranchTargets => hash = self.branch_targets(hash, Directive::from_item(item)),
                Kind::VariableDeclaration => {
                    for value in Variables::from_item(item)
                        .iter()
                        .filter_map(|it| it.initializer())
                    {
                        hash = self.initializer(hash, &value);
                    }
                }
                _ => {}
            }
            self.end_line(hash, item, node);
        }
    }

    #[inline]
    fn hash(&mut self, item: Item<'m>, skeleton: &Skeleton) -> u64 {
        let (statement, ids) = (item.node(), self.names.ids(item));
        skeleton.parts.iter().fold(skeleton.fixed, |hash, part| {
            let node = statement.at(part.node);
            match part.mention.map(|place| ids.get(place)) {
                Some(Some(&id)) => self.name(hash, part.salted(hash), id, part.kind, node.span()),
                Some(None) => self.global(part.salted(hash), node.text()),
                None => part.mix(hash, node, skeleton.constant_type),
            }
        })
    }

    /// A local gets a slot and leaves `hash` as it is. Any other name is folded into `salted`.
    #[inline]
    fn name(&mut self, hash: u64, salted: u64, id: NameId, kind: PartKind, span: Span) -> u64 {
        let (local, hash) = match self.listing.locals[id.index()] {
            Some(Local::Member(range, index)) => (range, mix(salted, index.to_le_bytes())),
            Some(Local::Spelled(place)) => (place, self.spelling(salted, id)),
            Some(_) => (id, hash),
            None => return self.spelling(salted, id),
        };
        self.listing.slots.push(Slot {
            local: local.0,
            kind,
            span,
        });
        hash
    }

    fn spelling(&self, hash: u64, id: NameId) -> u64 {
        match self.names.referent(id) {
            Referent::Member(range, index) => {
                mix(self.global(hash, range.name()), index.to_le_bytes())
            }
            _ => self.global(hash, self.names.first(id).as_str()),
        }
    }

    fn global(&self, hash: u64, name: &str) -> u64 {
        mix(hash, self.old_names.get(name).unwrap_or(&name))
    }

    /// Each label of a range has a slot, and they all have the range's span.
    fn branch_targets(&mut self, hash: u64, list: Directive<'m>) -> u64 {
        let mut hash = mix(hash, ".branchtargets");
        for target in list.syntax().children_in(Field::Target) {
            let labels = list.labels_of(target);
            let ids = Vec::from_iter(
                labels
                    .iter()
                    .filter_map(|label| self.names.ids(label.item()).first()),
            );
            let count = ptx_tree_records::Constant::literal(target, Field::Count).unwrap_or(1);
            if ids.len() as u64 != count {
                hash = mix_text(hash, target);
            }
            for &id in ids {
                hash = mix(hash, "label");
                hash = self.name(hash, hash, id, PartKind::Read, target.span());
            }
        }
        hash
    }

    /// Recursion is bounded by the nesting limit of the syntax.
    fn initializer(&mut self, hash: u64, value: &Initializer<'m>) -> u64 {
        match value {
            Initializer::Constant(constant) => mix_constant(hash, *constant),
            Initializer::Address {
                name,
                offset,
                generic,
            } => {
                let hash = mix(mix(hash, [u8::from(*generic)]), offset.to_le_bytes());
                match self.names.id(*name) {
                    Some(id) => self.name(hash, hash, id, PartKind::Read, name.span()),
                    None => self.global(hash, name.as_str()),
                }
            }
            Initializer::Masked(mask, value) => {
                self.initializer(mix(hash, mask.to_le_bytes()), value)
            }
            Initializer::Field(name, value) => self.initializer(mix(hash, name), value),
            Initializer::List(list) => mix(
                list.iter()
                    .fold(mix(hash, "{"), |hash, value| self.initializer(hash, &value)),
                "}",
            ),
            Initializer::Unevaluated(node) => mix_text(hash, *node),
        }
    }

    #[inline]
    fn end_line(&mut self, hash: u64, item: Item<'m>, node: Node<'m>) {
        let end = self.listing.slots.len() as u32;
        self.listing.lines.push(Line {
            skeleton: hash,
            item: item.index,
            node: node.index(),
            slots: (std::mem::replace(&mut self.first_slot, end), end),
        });
    }

    /// Drops the labels that no line uses.
    fn finish(self, module: &Module<'_>) -> Listing<'m> {
        let mut listing = self.listing;
        let mut is_used = vec![false; listing.locals.len()];
        for slot in &listing.slots {
            is_used[slot.local as usize] |= slot.kind != PartKind::Declared;
        }
        listing.lines.retain(|line| {
            let slots = &listing.slots[line.slots.0 as usize..line.slots.1 as usize];
            !matches!(slots, [slot] if !is_used[slot.local as usize])
                || module.item(line.item).kind() != Kind::Label
        });
        listing
    }
}

fn directive_hash(directive: FunctionDirective<'_>) -> u64 {
    let mut values = Vec::from_iter(directive.values());
    while EXTENTS.contains(&directive.name()) && values.pop_if(|last| *last == 1).is_some() {}
    let hash = values.iter().fold(mix(0, directive.name()), |hash, value| {
        mix(hash, value.to_le_bytes())
    });
    directive.strings().fold(hash, mix)
}
