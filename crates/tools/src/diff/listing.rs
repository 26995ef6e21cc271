//! A function as the lines that a comparison sees.

use super::locals::{Local, Locals};
use super::skeleton::{PartKind, Skeleton, mix};
use ptx_isa_table::{Role, StateSpace};
use ptx_tree_records::{
    Declaration, Directive, Function, Instruction, Item, Label, Module, Span, Variable,
};
use ptx_tree_syntax::{Field, Kind, Node};

/// The statements that have an effect, and the parts of the header.
#[derive(Default)]
pub(super) struct Listing<'m> {
    pub lines: Vec<Line>,
    slots: Vec<Slot>,
    pub locals: Vec<Local<'m>>,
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

impl Listing<'_> {
    #[inline]
    pub(super) fn slots(&self, line: usize) -> &[Slot] {
        let (start, end) = self.lines[line].slots;
        &self.slots[start as usize..end as usize]
    }

    /// Lines that have no local names.
    pub(super) fn of_texts<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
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

pub(super) fn declares_registers(item: Item<'_>) -> bool {
    let space = || item.node().child(Field::Space);
    item.kind() == Kind::VariableDeclaration
        && space().and_then(|space| StateSpace::from_modifier(space.text()))
            == Some(StateSpace::Reg)
}

/// Makes the listings of one module.
pub(super) struct Lister<'m> {
    pub module: &'m Module<'m>,
    /// By shape.
    skeletons: Vec<Option<Skeleton>>,
}

impl<'m> Lister<'m> {
    pub(super) fn new(module: &'m Module<'m>) -> Self {
        let skeletons = std::iter::repeat_with(|| None).take(module.shape_count());
        Self {
            module,
            skeletons: skeletons.collect(),
        }
    }

    pub(super) fn function(&mut self, function: Function<'m>) -> Listing<'m> {
        let (header, items) = (function.item(), function.item().extent());
        let mut builder = Builder::new(function.span(), self.module.items(items.clone()));
        builder.listing.lines.reserve(items.len());
        builder.listing.slots.reserve(3 * items.len());
        builder.header(function);
        let body = self.module.items(header.index + 1..items.end);
        self.finish(builder, body)
    }

    /// What stands outside functions, less the variables.
    pub(super) fn module_scope(&mut self) -> Listing<'m> {
        let module = self.module;
        let items = module
            .top_items()
            .filter(|item| !matches!(item.kind(), Kind::Function | Kind::VariableDeclaration))
            .filter(|item| !is_annotation(item.kind()))
            .flat_map(|item| module.items(item.extent()));
        self.finish(Builder::new(Span::at(0), items.clone()), items)
    }

    fn finish(
        &mut self,
        mut builder: Builder<'m>,
        items: impl Iterator<Item = Item<'m>>,
    ) -> Listing<'m> {
        for item in items {
            match item.kind() {
                Kind::Instruction => {}
                // Once names are resolved, braces say nothing more.
                Kind::OpenBrace | Kind::CloseBrace => continue,
                kind if is_annotation(kind) => continue,
                // Registers are compared by the types of those that are used.
                _ if declares_registers(item) && item.function().is_some() => continue,
                _ => {}
            }
            let (node, shape) = (item.node(), item.shape_id());
            let skeleton =
                self.skeletons[shape].get_or_insert_with(|| match Instruction::of(item) {
                    Some(it) => Skeleton::of(node.children(), |index| it.operand_role(index)),
                    None => Skeleton::of([node], |_| Role::Read),
                });
            builder.line(item, node, skeleton, None);
        }
        builder.finish(self.module)
    }
}

struct Builder<'m> {
    listing: Listing<'m>,
    locals: Locals<'m>,
}

impl<'m> Builder<'m> {
    fn new(extent: Span, items: impl Iterator<Item = Item<'m>>) -> Self {
        Self {
            listing: Listing::default(),
            locals: Locals::of(extent, items),
        }
    }

    fn header(&mut self, function: Function<'m>) {
        let (item, node, signature) = (function.item(), function.syntax(), function.signature());
        self.line(item, node, &Skeleton::of(title(node), |_| Role::Read), None);
        let results = signature.results().map(|result| (result, "result"));
        for (parameter, list) in results.chain(signature.parameters().map(|one| (one, "parameter")))
        {
            let mut skeleton = Skeleton::of([parameter.syntax()], |_| Role::Read);
            skeleton.fixed = mix(skeleton.fixed, list);
            self.line(
                item,
                parameter.syntax(),
                &skeleton,
                Some(parameter.variable),
            );
        }
        for part in node.children() {
            if matches!(
                part.kind(),
                Kind::FunctionDirective | Kind::PragmaDirective | Kind::Error
            ) {
                self.line(item, part, &Skeleton::of([part], |_| Role::Read), None);
            }
        }
    }

    #[inline]
    fn line(
        &mut self,
        item: Item<'m>,
        node: Node<'m>,
        skeleton: &Skeleton,
        parameter: Option<Variable<'m>>,
    ) {
        let (mut hash, first_slot) = (skeleton.fixed, self.listing.slots.len() as u32);
        for part in &skeleton.parts {
            let node = node.at(part.node);
            let local = match part.kind {
                PartKind::Read | PartKind::Written => self.locals.used(item, node),
                PartKind::Declared => match parameter {
                    Some(variable) => self.locals.declared(Declaration::Variable(variable), None),
                    None => self.declared(item, node),
                },
                _ => None,
            };
            match local {
                Some(local) => self.listing.slots.push(Slot {
                    local,
                    kind: part.kind,
                    span: node.span(),
                }),
                None => hash = part.mix(hash, node),
            }
        }
        self.listing.lines.push(Line {
            skeleton: hash,
            item: item.index,
            node: node.index(),
            slots: (first_slot, self.listing.slots.len() as u32),
        });
    }

    fn declared(&mut self, item: Item<'m>, name: Node<'m>) -> Option<u32> {
        let is_own = || item.node().child(Field::Name).map(Node::index) == Some(name.index());
        let declaration = match item.kind() {
            Kind::Label => Declaration::Label(Label::from_item(item)),
            Kind::BranchTargets | Kind::CallTargets | Kind::CallPrototype if is_own() => {
                Declaration::Directive(Directive::from_item(item))
            }
            Kind::VariableDeclaration => return self.locals.used(item, name),
            _ => return None,
        };
        self.locals.declared(declaration, None)
    }

    /// Drops the labels that no line uses.
    fn finish(self, module: &Module<'_>) -> Listing<'m> {
        let mut listing = self.listing;
        let mut is_used = vec![false; self.locals.all.len()];
        for slot in &listing.slots {
            is_used[slot.local as usize] |= slot.kind != PartKind::Declared;
        }
        listing.lines.retain(|line| {
            let slots = &listing.slots[line.slots.0 as usize..line.slots.1 as usize];
            !matches!(slots, [slot] if !is_used[slot.local as usize])
                || module.item(line.item).kind() != Kind::Label
        });
        listing.locals = self.locals.all;
        listing
    }
}
