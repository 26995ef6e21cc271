//! A module, and the parser that makes one.

use crate::instruction::{Decoder, ShapeFacts};
use crate::{
    Declaration, Function, Header, Instruction, Item, Section, SourceFile, Statement, Variable,
    Variables, location, scope,
};
use ptx_tree_syntax::{Kind, ShapeCache, SyntaxError, Tree};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

/// A PTX module or fragment.
pub struct Module<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) tree: Tree<ShapeFacts>,
    has_percent_symbols: bool,
    pub(crate) scopes: OnceLock<scope::Scopes>,
    pub(crate) locations: OnceLock<location::Locations>,
}

/// Parses text after text, and reuses the statement shapes that it has seen.
pub struct Parser {
    cache: ShapeCache<Decoder>,
}

impl Default for Parser {
    fn default() -> Self {
        Self {
            cache: ShapeCache::new(Decoder),
        }
    }
}

impl Parser {
    /// A parser that works on the calling thread alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets one parse use rayon's threads. The records are the same.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.cache.parallel = parallel;
    }

    /// As [`Module::parse`].
    pub fn parse<'a>(&mut self, text: impl Into<Cow<'a, str>>) -> Module<'a> {
        let text = text.into();
        let tree = self.cache.parse(&text);
        let has_percent_symbols = tree.notes().any(|facts| facts.declares_percent_symbol);
        Module {
            text,
            tree,
            has_percent_symbols,
            scopes: OnceLock::new(),
            locations: OnceLock::new(),
        }
    }
}

impl<'a> Module<'a> {
    /// Reads borrowed or owned text. Damaged text gives the records that survive, and
    /// [`Module::errors`]. [`Source`](crate::Source) turns a file's bytes into text.
    pub fn parse(text: impl Into<Cow<'a, str>>) -> Self {
        Parser::new().parse(text)
    }

    /// The text that spans refer to.
    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The places that did not parse.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.tree.errors
    }

    /// The version, targets and address size.
    pub fn header(&self) -> Header<'_> {
        Header::of(self)
    }

    /// The top-level statements, comments included.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'_>> + Clone {
        self.statements_in(0..self.tree.len())
    }

    /// Whether it holds nothing but comments, so that a test of it would prove nothing.
    pub fn is_blank(&self) -> bool {
        self.statements()
            .all(|it| matches!(it, Statement::Trivia(_)))
    }

    /// The statements at every depth. A function, section or block comes before its contents.
    pub fn all_statements(&self) -> impl Iterator<Item = Statement<'_>> + Clone {
        self.all_items().filter_map(Statement::of)
    }

    /// A copy of its untyped syntax, which is what queries run on.
    pub fn bare_tree(&self) -> Tree<()> {
        self.tree.without_notes()
    }

    /// The innermost statement whose text holds the byte at `offset`.
    pub fn statement_at(&self, offset: u32) -> Option<Statement<'_>> {
        let item = self.item(
            self.tree
                .items_before(offset.saturating_add(1))
                .checked_sub(1)?,
        );
        let own = Statement::of(item).filter(|statement| statement.span().contains(offset));
        own.or_else(|| {
            let tree = &self.tree;
            let opened = tree
                .blocks
                .partition_point(|block| block.open <= item.index)
                .checked_sub(1)?;
            let mut blocks = tree
                .blocks_outward(Some(opened as u32))
                .map(|index| tree.blocks[index as usize]);
            let block = blocks.find(|block| offset <= tree.start(block.close))?;
            Statement::of(self.item(tree.header_of(block).unwrap_or(block.open)))
        })
    }

    /// Every instruction, inside functions or not.
    #[inline]
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> + Clone {
        self.all_items().filter_map(Instruction::of)
    }

    /// Every kernel and function, declarations without a body included.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> + Clone {
        self.tree
            .functions
            .iter()
            .map(|&index| Function(self.item(index)))
    }

    /// The function of that name: its definition, if the module has one.
    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        match self.scope().resolve(name)? {
            Declaration::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The innermost function whose text holds the byte at `offset`.
    pub fn function_at(&self, offset: u32) -> Option<Function<'_>> {
        self.tree
            .function_at(&self.text, offset)
            .map(|index| Function(self.item(index)))
    }

    /// The module-scope variables.
    pub fn variables(&self) -> impl Iterator<Item = Variable<'_>> + Clone {
        self.top_level(Kind::VariableDeclaration)
            .flat_map(|item| Variables(item).iter())
    }

    /// The `.file` entries.
    pub fn files(&self) -> impl Iterator<Item = SourceFile<'_>> + Clone {
        let items = self.all_items();
        items
            .filter(|item| item.kind() == Kind::FileDirective)
            .filter_map(|item| SourceFile::of(item.node()))
    }

    /// The debug sections.
    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> + Clone {
        self.top_level(Kind::Section).map(Section)
    }

    /// Whether some `%name` is declared as other than a register.
    #[inline]
    pub fn has_percent_symbols(&self) -> bool {
        self.has_percent_symbols
    }

    pub(crate) fn statements_in(
        &self,
        range: Range<u32>,
    ) -> impl Iterator<Item = Statement<'_>> + Clone {
        self.tree
            .outermost(range)
            .filter_map(|index| Statement::of(self.item(index)))
    }

    fn top_level(&self, kind: Kind) -> impl Iterator<Item = Item<'_>> + Clone {
        self.top_items().filter(move |item| item.kind() == kind)
    }
}

impl std::fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.statements()).finish()
    }
}
