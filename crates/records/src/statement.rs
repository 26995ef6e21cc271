//! Statements, and the two that only give structure: blocks and labels.

use super::{Directive, Function, Instruction, Item, Module, Name, Scope, Section, Variables};
use crate::Span;
use ptx_tree_syntax::{Braces, Field, Kind, Node};

/// Anything that can stand in a module or a block.
#[derive(Clone, Copy, Debug)]
pub enum Statement<'m> {
    /// An instruction.
    Instruction(Instruction<'m>),
    /// `name:`
    Label(Label<'m>),
    /// A nested `{ … }`.
    Block(Block<'m>),
    /// An `.entry` or `.func`.
    Function(Function<'m>),
    /// One declaration of any number of variables.
    Variables(Variables<'m>),
    /// A debug `.section`.
    Section(Section<'m>),
    /// Any other directive.
    Directive(Directive<'m>),
    /// A comment, a line marker or an inline assembly escape between statements.
    Trivia(Node<'m>),
    /// Text that did not parse.
    Unparsed(Node<'m>),
}

impl<'m> Statement<'m> {
    /// Nothing for the braces that belong to another statement.
    #[inline]
    pub fn of(item: Item<'m>) -> Option<Self> {
        Some(match item.kind() {
            Kind::Instruction => Self::Instruction(Instruction::of(item)?),
            Kind::Label => Self::Label(Label(item)),
            Kind::OpenBrace if item.opens_body() => {
                return None;
            }
            Kind::OpenBrace => Self::Block(Block::of(item)?),
            Kind::CloseBrace => return None,
            Kind::Function => Self::Function(Function(item)),
            Kind::VariableDeclaration => Self::Variables(Variables(item)),
            Kind::Section => Self::Section(Section(item)),
            Kind::Error => Self::Unparsed(item.node()),
            kind if kind.is_trivia() => Self::Trivia(item.node()),
            _ => Self::Directive(Directive(item)),
        })
    }

    /// Its syntax node; for a block, the opening brace.
    pub fn syntax(self) -> Node<'m> {
        match self {
            Self::Instruction(instruction) => instruction.syntax(),
            Self::Label(label) => label.syntax(),
            Self::Block(block) => block.module.item(block.braces.open).node(),
            Self::Function(function) => function.syntax(),
            Self::Variables(variables) => variables.syntax(),
            Self::Section(section) => section.syntax(),
            Self::Directive(directive) => directive.syntax(),
            Self::Trivia(node) | Self::Unparsed(node) => node,
        }
    }

    /// Where it stands, with any body.
    pub fn span(self) -> Span {
        match self {
            Self::Block(block) => block.span(),
            _ => self.syntax().span(),
        }
    }

    /// The block that it is or has.
    pub fn body(self) -> Option<Block<'m>> {
        match self {
            Self::Block(block) => Some(block),
            Self::Function(function) => function.body(),
            Self::Section(section) => section.body(),
            _ => None,
        }
    }
}

/// Statements between braces: a nested block, or the body of a function or section.
#[derive(Clone, Copy)]
pub struct Block<'m> {
    pub(crate) module: &'m Module<'m>,
    pub(crate) braces: Braces,
}

impl<'m> Block<'m> {
    pub(super) fn of(item: Item<'m>) -> Option<Self> {
        Some(Self {
            module: item.module,
            braces: item.module.tree.block_of(item.index)?,
        })
    }

    /// From brace to brace.
    pub fn span(self) -> Span {
        let span = |index| self.module.item(index).node().span();
        span(self.braces.open).cover(span(self.braces.close))
    }

    /// Its own statements, comments included.
    pub fn statements(self) -> impl Iterator<Item = Statement<'m>> + Clone {
        self.module
            .statements_in(self.braces.open + 1..self.braces.close)
    }

    /// Its statements and those of nested blocks.
    #[inline]
    pub fn all_statements(self) -> impl Iterator<Item = Statement<'m>> + Clone {
        self.items().filter_map(Statement::of)
    }

    /// Its instructions and those of nested blocks.
    #[inline]
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> + Clone {
        self.items().filter_map(Instruction::of)
    }

    /// Its items at every depth, less the bodies of functions, which an unclosed block swallows.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Item<'m>> + Clone {
        let tree = &self.module.tree;
        let mut next = self.braces.open + 1;
        std::iter::from_fn(move || {
            let item = (next < self.braces.close).then(|| self.module.item(next))?;
            let body = (item.kind() == Kind::Function)
                .then(|| tree.block_of(next))
                .flatten();
            next = body.map_or(next, |body| body.close) + 1;
            Some(item)
        })
    }
}

impl std::fmt::Debug for Block<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.statements()).finish()
    }
}

/// A label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label<'m>(pub(crate) Item<'m>);

impl<'m> Label<'m> {
    /// Its syntax node.
    pub fn syntax(self) -> Node<'m> {
        self.0.node()
    }

    /// Its name, without the colon.
    pub fn name(self) -> &'m str {
        Name::of(self.0, self.syntax(), Field::Name).text
    }

    /// The names that are visible here.
    pub fn scope(self) -> Scope<'m> {
        Scope::at(self.0)
    }
}
