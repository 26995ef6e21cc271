//! Kernels, functions and their signatures.

use super::{
    Attribute, Block, Constant, Directive, DirectiveKind, Instruction, Item, Linkage, Name,
    Statement, Variable, unquoted,
};
use ptx_isa_table::{Target, TypeClass};
use ptx_tree_syntax::{Field, Kind, Node};

/// A kernel or a function, with a body or without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function<'m>(pub(crate) Item<'m>);

/// Which keyword declares a [`Function`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FunctionKind {
    /// `.entry`: a kernel.
    Entry,
    /// `.func`
    Func,
}

impl<'m> Function<'m> {
    /// Its syntax node.
    pub fn syntax(self) -> Node<'m> {
        self.0.node()
    }

    /// Its name, as mangled.
    pub fn name(self) -> &'m str {
        Name::of(self.0, self.syntax(), Field::Name).text
    }

    /// Whether it is a kernel.
    pub fn kind(self) -> FunctionKind {
        match self.syntax().child(Field::Kind).map(Node::text) {
            Some(".entry") => FunctionKind::Entry,
            _ => FunctionKind::Func,
        }
    }

    /// Its linkage.
    pub fn linkage(self) -> Option<Linkage> {
        Linkage::of(self.syntax())
    }

    /// Its `.attribute` items.
    pub fn attributes(self) -> impl Iterator<Item = Attribute<'m>> {
        Attribute::all_of(self.syntax())
    }

    /// Its results, parameters and directives.
    pub fn signature(self) -> Signature<'m> {
        Signature(self.0)
    }

    /// Its parameters.
    pub fn parameters(self) -> impl Iterator<Item = Parameter<'m>> + Clone {
        self.signature().parameters()
    }

    /// The strings of the `.pragma` directives in its header.
    pub fn pragmas(self) -> impl Iterator<Item = &'m str> {
        self.syntax()
            .children_of(Kind::PragmaDirective)
            .flat_map(Directive::strings)
    }

    /// Its body.
    pub fn body(self) -> Option<Block<'m>> {
        Block::of(self.0)
    }

    /// Its instructions, those of nested blocks included.
    #[inline]
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> + Clone {
        self.body().into_iter().flat_map(Block::instructions)
    }
}

/// What a caller must know of a function or a `.callprototype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature<'m>(pub(super) Item<'m>);

/// A parameter or result, with its place in the list's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter<'m> {
    /// Its declaration, which gives the name, type, size and alignment.
    pub variable: Variable<'m>,
    /// Bytes from the start of the list.
    pub offset: u64,
}

impl<'m> Signature<'m> {
    /// What it returns.
    pub fn results(self) -> impl Iterator<Item = Parameter<'m>> + Clone {
        self.laid_out(Field::Results)
    }

    /// What it takes.
    pub fn parameters(self) -> impl Iterator<Item = Parameter<'m>> + Clone {
        self.laid_out(Field::Parameters)
    }

    /// `.maxntid`, `.noreturn` and their like.
    pub fn directives(self) -> impl Iterator<Item = FunctionDirective<'m>> + Clone {
        self.0
            .node()
            .children_of(Kind::FunctionDirective)
            .map(FunctionDirective)
    }

    /// The last directive of that name, given with its dot.
    pub fn directive(self, name: &str) -> Option<FunctionDirective<'m>> {
        self.directives()
            .filter(|directive| directive.name() == name)
            .last()
    }

    pub(crate) fn list(self, field: Field) -> impl Iterator<Item = Variable<'m>> + Clone {
        let nodes = self
            .0
            .node()
            .child(field)
            .into_iter()
            .flat_map(Node::named_children);
        nodes.map(move |node| Variable::parameter(self.0, node))
    }

    fn laid_out(self, field: Field) -> impl Iterator<Item = Parameter<'m>> + Clone {
        lay_out(self.list(field), self.origin(field))
    }

    /// From `sm_70` to `sm_90`, ptxas aligns a kernel's parameters within the constant bank,
    /// not within their list. This is where the list starts, if that can matter.
    fn origin(self, field: Field) -> u64 {
        let is_kernel = || Function(self.0).kind() == FunctionKind::Entry;
        if self.list(field).all(|variable| variable.align() <= 16) || !is_kernel() {
            return 0;
        }
        let target = self
            .0
            .module
            .statements()
            .find_map(|statement| match statement {
                Statement::Trivia(_) => None,
                Statement::Directive(directive) => match directive.kind() {
                    DirectiveKind::Target(words) => {
                        Some(words.iter().find_map(|word| word.parse().ok()))
                    }
                    _ => None,
                },
                _ => Some(None),
            });
        // Longer lists go elsewhere in the bank.
        let is_short = lay_out(self.list(field), 0).all(|parameter| parameter.end() <= 0x1100);
        match target.flatten().map(Target::number) {
            Some(70..=89) if is_short => 0x160,
            Some(90) => 0x210,
            _ => 0,
        }
    }
}

fn lay_out<'m>(
    variables: impl Iterator<Item = Variable<'m>> + Clone,
    origin: u64,
) -> impl Iterator<Item = Parameter<'m>> + Clone {
    variables.scan(0u64, move |end, variable| {
        let mut parameter = Parameter {
            variable,
            offset: *end,
        };
        if !parameter.is_opaque() {
            let address = end
                .saturating_add(origin)
                .checked_next_multiple_of(variable.align());
            parameter.offset = address.map_or(u64::MAX, |address| address - origin);
        }
        *end = parameter.end();
        Some(parameter)
    })
}

impl Parameter<'_> {
    /// The offset after its last byte. A `.texref`, `.samplerref` or `.surfref` has no bytes.
    pub fn end(self) -> u64 {
        let size = self.size().filter(|_| !self.is_opaque());
        self.offset.saturating_add(size.unwrap_or(0))
    }

    fn is_opaque(self) -> bool {
        self.ty().is_some_and(|ty| ty.class() == TypeClass::Opaque)
    }
}

impl<'m> std::ops::Deref for Parameter<'m> {
    type Target = Variable<'m>;

    fn deref(&self) -> &Variable<'m> {
        &self.variable
    }
}

/// A directive in a function's header: `.maxntid 256, 1, 1`
#[derive(Clone, Copy, Debug)]
pub struct FunctionDirective<'m>(Node<'m>);

impl<'m> FunctionDirective<'m> {
    /// Its syntax node.
    pub fn syntax(self) -> Node<'m> {
        self.0
    }

    /// Its name, with the dot.
    pub fn name(self) -> &'m str {
        self.0.child(Field::Name).map_or("", Node::text)
    }

    /// Its numbers.
    pub fn values(self) -> impl Iterator<Item = u64> + Clone + 'm {
        Constant::literals(self.0)
    }

    /// Its strings, without quotes.
    pub fn strings(self) -> impl Iterator<Item = &'m str> + Clone {
        self.0.children_of(Kind::String).map(unquoted)
    }
}
