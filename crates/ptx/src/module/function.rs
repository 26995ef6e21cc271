//! Kernels, functions and their signatures.

use super::{
    Attribute, Block, Constant, Directive, Instruction, Item, Linkage, Name, Variable, unquoted,
};
use crate::syntax::{Field, Kind, Node};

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

    /// The results, then the parameters.
    pub(super) fn variables(self) -> impl Iterator<Item = Variable<'m>> {
        self.list(Field::Results)
            .chain(self.list(Field::Parameters))
    }

    fn list(self, field: Field) -> impl Iterator<Item = Variable<'m>> + Clone {
        let nodes = self
            .0
            .node()
            .child(field)
            .into_iter()
            .flat_map(Node::named_children);
        nodes.map(move |node| Variable::parameter(self.0, node))
    }

    fn laid_out(self, field: Field) -> impl Iterator<Item = Parameter<'m>> + Clone {
        self.list(field).scan(0u64, |end, variable| {
            let offset = end
                .checked_next_multiple_of(variable.align())
                .unwrap_or(u64::MAX);
            *end = offset.saturating_add(variable.size().unwrap_or(0));
            Some(Parameter { variable, offset })
        })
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
