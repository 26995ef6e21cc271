//! Variables, registers and parameters.

use super::{Constant, Initializer, Item, Name, Scope};
use ptx_isa_table::{SpecialRegister, StateSpace, Type};
use ptx_tree_syntax::{Field, Kind, Node};

/// How a module-scope name is seen from other modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Linkage {
    /// Defined elsewhere.
    Extern,
    /// Exported.
    Visible,
    /// Exported, and yields to another definition.
    Weak,
    /// Exported, and merged with others of its name.
    Common,
}

impl Linkage {
    pub(super) fn of(statement: Node<'_>) -> Option<Self> {
        let linkage = before_names(statement).find(|part| part.field() == Field::Linkage);
        match linkage?.text() {
            ".extern" => Some(Self::Extern),
            ".visible" => Some(Self::Visible),
            ".weak" => Some(Self::Weak),
            ".common" => Some(Self::Common),
            _ => None,
        }
    }
}

/// One item of `.attribute(…)`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Attribute<'m> {
    /// `.managed` or `.unified`.
    pub name: &'m str,
    /// Its arguments.
    pub values: Vec<u64>,
}

impl<'m> Attribute<'m> {
    pub(super) fn all_of(node: Node<'m>) -> impl Iterator<Item = Self> {
        let attributes = before_names(node)
            .filter(|part| part.kind() == Kind::AttributeList)
            .flat_map(Node::named_children);
        attributes.map(|attribute| Self {
            name: attribute.child(Field::Name).map_or("", Node::text),
            values: Constant::literals(attribute).collect(),
        })
    }
}

/// What `.ptr` says of the memory that a kernel parameter points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Pointer {
    /// Its state space; none for a generic address.
    pub space: Option<StateSpace>,
    /// `.texref`, `.samplerref` or `.surfref`, if it is a handle of one.
    pub opaque: Option<Type>,
    /// Its alignment in bytes.
    pub align: Option<u64>,
}

/// One declaration: `.reg .b32 a, b;`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variables<'m>(pub(crate) Item<'m>);

impl<'m> Variables<'m> {
    /// Its syntax node.
    pub fn syntax(self) -> Node<'m> {
        self.0.node()
    }

    /// The variables that it declares.
    pub fn iter(self) -> impl Iterator<Item = Variable<'m>> + Clone {
        let known = self.0.module.tree.note(self.0.index).storage;
        let storage = known.unwrap_or_else(|| Storage::of(self.syntax()));
        let declarators = self.syntax().children_in(Field::Declarator);
        declarators.map(move |node| Variable {
            item: self.0,
            node: node.index(),
            storage,
        })
    }
}

/// The part of a declaration that precedes its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Storage {
    node: u32,
    space: Option<StateSpace>,
    ty: Option<Type>,
    vector: Option<u8>,
}

impl Storage {
    pub(super) fn of(node: Node<'_>) -> Self {
        let text = |field| {
            before_names(node)
                .find(|it| it.field() == field)
                .map(Node::text)
        };
        Self {
            node: node.index(),
            space: text(Field::Space).and_then(StateSpace::from_modifier),
            ty: text(Field::Type).and_then(Type::from_modifier),
            vector: text(Field::Vector).and_then(|vector| vector.get(2..)?.parse().ok()),
        }
    }
}

/// A variable, a register, a range of them such as `%r<20>`, or a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable<'m> {
    pub(crate) item: Item<'m>,
    pub(super) node: u32,
    pub(super) storage: Storage,
}

impl<'m> Variable<'m> {
    /// The statement that declares it: for a parameter, its function.
    #[inline]
    pub fn item(self) -> Item<'m> {
        self.item
    }

    pub(super) fn parameter(item: Item<'m>, node: Node<'m>) -> Self {
        Self {
            item,
            node: node.index(),
            storage: Storage::of(node),
        }
    }

    /// Its `declarator` or `parameter` node.
    #[inline]
    pub fn syntax(self) -> Node<'m> {
        self.item.node().at(self.node)
    }

    /// The node that gives its space and type: the whole declaration, or the parameter.
    pub fn declaration(self) -> Node<'m> {
        self.item.node().at(self.storage.node)
    }

    /// The part of its declaration that is in `field` and precedes the names.
    pub fn storage_part(self, field: Field) -> Option<Node<'m>> {
        before_names(self.declaration()).find(|part| part.field() == field)
    }

    /// Its name; for a range, the stem.
    pub fn name(self) -> &'m str {
        Name::of(self.item, self.syntax(), Field::Name).text
    }

    /// Whether it is a local or parameter that hides a special register, or a variable or function
    /// of the module. ptxas then makes code that can confuse the two, so its spelling has an effect.
    pub fn hides_global(self) -> bool {
        let (module, name) = (self.item.module, self.name());
        let is_special =
            |name: &str| name.starts_with('%') && SpecialRegister::from_name(name).is_some();
        let hides = match self.count() {
            None => is_special(name) || module.scope().resolve(name).is_some(),
            // Numbered special registers start at 0, but for `%clock64`.
            Some(count) => {
                let special = [0, 64]
                    .into_iter()
                    .find(|index| is_special(&format!("{name}{index}")));
                (special.into_iter().chain(module.lowest_global_index(name)))
                    .any(|index| u64::from(index) < count)
            }
        };
        hides && (self.item.has_body() || !self.item.is_top_level())
    }

    /// Whether it is a parameter or a result.
    pub fn is_parameter(self) -> bool {
        self.node == self.storage.node
    }

    /// Its linkage.
    pub fn linkage(self) -> Option<Linkage> {
        Linkage::of(self.declaration())
    }

    /// Whether another module defines it.
    pub fn is_extern(self) -> bool {
        self.linkage() == Some(Linkage::Extern)
    }

    /// Its state space.
    #[inline]
    pub fn space(self) -> Option<StateSpace> {
        self.storage.space
    }

    /// The bank of old PTX's `.const[2]`.
    pub fn bank(self) -> Option<u64> {
        Constant::literal(self.storage_part(Field::Bank)?, Field::Size)
    }

    /// The type of its scalars; none if the ISA has no such type.
    #[inline]
    pub fn ty(self) -> Option<Type> {
        self.storage.ty
    }

    /// The length of `.v2` or `.v4`.
    #[inline]
    pub fn vector(self) -> Option<u8> {
        self.storage.vector
    }

    /// The `N` of `name<N>`.
    pub fn count(self) -> Option<u64> {
        Constant::literal(self.syntax(), Field::Count)
    }

    /// Its array sizes as written, outermost first; none for `[]`.
    pub fn dimensions(self) -> impl Iterator<Item = Option<u64>> + Clone {
        self.syntax()
            .children_in(Field::Dimension)
            .map(|dimension| Constant::literal(dimension, Field::Size))
    }

    /// The alignment that `.align` before the type gives.
    pub fn declared_align(self) -> Option<u64> {
        let parts = before_names(self.declaration());
        alignment(parts.take_while(|part| part.field() != Field::Type))
    }

    /// What `.align` after a kernel parameter's type gives. As with `.ptr`, it is the alignment
    /// of the memory pointed to, and does not move the parameter.
    pub fn pointee_align(self) -> Option<u64> {
        let parts = before_names(self.declaration());
        alignment(parts.skip_while(|part| part.field() != Field::Type))
    }

    /// Its alignment in bytes: as declared, and at least that of one element.
    pub fn align(self) -> u64 {
        self.declared_align()
            .max(self.element_size())
            .unwrap_or(1)
            .max(1)
    }

    /// Its size in bytes; for a range, that of one member. None if nothing gives its length.
    pub fn size(self) -> Option<u64> {
        let initialized = || match self.initializer()? {
            Initializer::List(list) => Some(list.iter().count() as u64),
            _ => None,
        };
        self.dimensions()
            .try_fold(self.element_size()?, |size, length| {
                size.checked_mul(length.or_else(initialized)?)
            })
    }

    fn element_size(self) -> Option<u64> {
        Some(u64::from(self.ty()?.bits().div_ceil(8)) * u64::from(self.vector().unwrap_or(1)))
    }

    /// Its `.attribute` items.
    pub fn attributes(self) -> impl Iterator<Item = Attribute<'m>> {
        Attribute::all_of(self.declaration())
    }

    /// Its `.ptr` attribute.
    pub fn pointer(self) -> Option<Pointer> {
        let node = self.syntax().children_of(Kind::PointerAttribute).next()?;
        let word = node.child(Field::Space).map_or("", Node::text);
        Some(Pointer {
            space: StateSpace::from_modifier(word),
            opaque: Type::from_modifier(word),
            align: alignment(node.children()),
        })
    }

    /// What follows `=`. Lists are read as they are iterated.
    pub fn initializer(self) -> Option<Initializer<'m>> {
        self.syntax()
            .child(Field::Value)
            .map(|node| Initializer::of(self.item, node))
    }

    /// The names that are visible where it is declared.
    pub fn scope(self) -> Scope<'m> {
        Scope::at(self.item)
    }
}

fn alignment<'m>(parts: impl Iterator<Item = Node<'m>>) -> Option<u64> {
    parts
        .filter(|part| part.kind() == Kind::Alignment)
        .filter_map(|alignment| Constant::literal(alignment, Field::Value))
        .max()
}

/// Each variable of a declaration asks for these parts, so its names must not be walked too.
fn before_names(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    declaration
        .children()
        .take_while(|part| part.field() != Field::Declarator)
}
