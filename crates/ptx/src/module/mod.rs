//! Typed records. Each is a small `Copy` view of a [`Module`], and reads its text on demand.

mod constant;
mod data;
mod directive;
mod display;
mod function;
mod initializer;
mod instruction;
mod location;
mod operand;
mod scope;
mod serialize;
mod statement;
mod variable;

pub use constant::{Constant, ConstantError, ConstantErrorKind};
pub use data::{Data, Datum, Section};
pub use directive::{Directive, DirectiveKind, Header, Loc, SourceFile, SourcePosition};
pub use function::{Function, FunctionDirective, FunctionKind, Parameter, Signature};
pub use initializer::{Initializer, InitializerList};
pub use instruction::{Call, Guard, Instruction};
pub use location::Location;
pub use operand::{Address, Axis, Operand, OperandKind, Register, Special, Symbol};
pub(crate) use scope::split_index;
pub use scope::{Declaration, Name, Scope};
pub use statement::{Block, Label, Statement};
pub use variable::{Attribute, Linkage, Pointer, Variable, Variables};

use crate::syntax::{Kind, Node, ShapeCache, SyntaxError, Tree};
use instruction::{Decoder, ShapeFacts};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

/// A PTX module or fragment.
pub struct Module<'a> {
    text: Cow<'a, str>,
    pub(crate) tree: Tree<ShapeFacts>,
    /// Whether some `%name` is declared as other than a register.
    pub(crate) has_percent_symbols: bool,
    scopes: OnceLock<scope::Scopes>,
    locations: OnceLock<location::Locations>,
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

    /// The statements at every depth. A function, section or block comes before its contents.
    pub fn all_statements(&self) -> impl Iterator<Item = Statement<'_>> + Clone {
        self.items(0..self.tree.len()).filter_map(Statement::of)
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
        self.items(0..self.tree.len()).filter_map(Instruction::of)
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
        let items = self.items(0..self.tree.len());
        items
            .filter(|item| item.kind() == Kind::FileDirective)
            .filter_map(|item| SourceFile::of(item.node()))
    }

    /// The debug sections.
    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> + Clone {
        self.top_level(Kind::Section).map(Section)
    }

    #[inline]
    pub(crate) fn item(&self, index: u32) -> Item<'_> {
        Item {
            module: self,
            index,
        }
    }

    #[inline]
    pub(crate) fn items(&self, range: Range<u32>) -> impl Iterator<Item = Item<'_>> + Clone {
        range.map(|index| self.item(index))
    }

    fn statements_in(&self, range: Range<u32>) -> impl Iterator<Item = Statement<'_>> + Clone {
        self.tree
            .outermost(range)
            .filter_map(|index| Statement::of(self.item(index)))
    }

    fn top_level(&self, kind: Kind) -> impl Iterator<Item = Item<'_>> + Clone {
        let top = self
            .tree
            .outermost(0..self.tree.len())
            .map(|index| self.item(index));
        top.filter(move |item| item.kind() == kind)
    }
}

impl std::fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.statements()).finish()
    }
}

/// One entry of the module's flat list of statements and braces.
#[derive(Clone, Copy)]
pub(crate) struct Item<'m> {
    pub(crate) module: &'m Module<'m>,
    pub(crate) index: u32,
}

impl<'m> Item<'m> {
    #[inline]
    pub(crate) fn kind(self) -> Kind {
        self.module.tree.kind(self.index)
    }

    #[inline]
    pub(crate) fn node(self) -> Node<'m> {
        self.module.tree.node(&self.module.text, self.index)
    }

    /// This item and those of its body.
    pub(crate) fn extent(self) -> Range<u32> {
        let body = self.module.tree.block_of(self.index);
        self.index..body.map_or(self.index, |body| body.close) + 1
    }

    pub(crate) fn function(self) -> Option<Function<'m>> {
        self.module.function_at(self.module.tree.start(self.index))
    }
}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.module, other.module)
    }
}

impl Eq for Item<'_> {}

impl std::hash::Hash for Item<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl std::fmt::Debug for Item<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{:?}",
            self.node().text().lines().next().unwrap_or_default()
        )
    }
}

/// Gives a record that has a `syntax` method its span and text.
macro_rules! spanned {
    ($($record:ident),*) => {$(
        impl<'m> $record<'m> {
            /// Where it stands in the module's text.
            #[inline]
            pub fn span(self) -> crate::Span {
                self.syntax().span()
            }

            /// Its text, as written.
            #[inline]
            pub fn text(self) -> &'m str {
                self.syntax().text()
            }
        }
    )*};
}

spanned!(
    Instruction,
    Operand,
    Function,
    FunctionDirective,
    Label,
    Directive,
    Section,
    Variable,
    Variables
);

/// The text between a string's quotes.
fn unquoted(string: Node<'_>) -> &str {
    string.text().trim_matches('"')
}
