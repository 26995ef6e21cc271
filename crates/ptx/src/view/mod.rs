//! A module's text as people want to read it: highlighted, demangled, without debug data.
//!
//! ```
//! use ptx_tree::view::{Options, View};
//!
//! let module = ptx_tree::Module::parse(".loc 1 2 3\ncall _Z4syncv;");
//! let options = Options { highlight: true, demangle: true, hide_debug: true };
//! let mut shown = Vec::new();
//! View::new(&module, options).try_for_each(None, |text, highlight| {
//!     shown.push((text.to_owned(), highlight.map(|highlight| highlight.name())));
//!     Ok::<(), ()>(())
//! })?;
//! assert_eq!(shown[2], ("sync()".to_owned(), Some("function.call")));
//! # Ok::<(), ()>(())
//! ```

mod debug;
mod highlight;

pub use highlight::Highlight;

use crate::syntax::{Field, Kind};
use crate::{Module, Span, demangle, short_name};
use foldhash::HashMap;
use tree_sitter_highlight::Highlighter;

/// What a [`View`] does to the text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Give each token its [`Highlight`].
    pub highlight: bool,
    /// Show C++ and Rust symbols by their source-level names.
    pub demangle: bool,
    /// Leave out `.loc`, `.file`, debug sections and the labels that only they use.
    pub hide_debug: bool,
}

/// Shows one module. It does its work once for each statement shape and each name.
pub struct View<'m> {
    module: &'m Module<'m>,
    options: Options,
    hidden: Vec<Span>,
    highlighter: Highlighter,
    /// By shape, then by node.
    highlights: Vec<Option<Box<[Option<Highlight>]>>>,
    demangled: HashMap<&'m str, Option<String>>,
}

impl<'m> View<'m> {
    /// A view of `module`, which may be damaged.
    pub fn new(module: &'m Module<'m>, options: Options) -> Self {
        Self {
            module,
            options,
            hidden: match options.hide_debug {
                true => debug::debug_spans(module),
                false => Vec::new(),
            },
            highlighter: Highlighter::new(),
            highlights: vec![None; module.tree.shape_count()],
            demangled: HashMap::default(),
        }
    }

    /// Lends `visit` the text piece by piece, until that fails: all of it, or that of the
    /// statement at `span`.
    pub fn try_for_each<E>(
        &mut self,
        span: Option<Span>,
        mut visit: impl FnMut(&str, Option<Highlight>) -> Result<(), E>,
    ) -> Result<(), E> {
        // NULs end a module that was dumped from memory.
        let whole = || (0..self.module.text().trim_end_matches('\0').len()).into();
        let Span { mut start, end } = span.unwrap_or_else(whole);
        let mut next = self.hidden.partition_point(|hidden| hidden.end <= start);
        while let Some(&hidden) = self.hidden.get(next).filter(|hidden| hidden.start < end) {
            self.show(start, hidden.start, &mut visit)?;
            (start, next) = (hidden.end, next + 1);
        }
        self.show(start, end, &mut visit)
    }

    fn show<E>(
        &mut self,
        start: u32,
        end: u32,
        visit: &mut impl FnMut(&str, Option<Highlight>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (text, tree) = (self.module.text(), &self.module.tree);
        let mut shown = start;
        let items = match self.options.highlight || self.options.demangle {
            true => tree.items_before(start)..tree.items_before(end),
            false => 0..0,
        };
        for item in items {
            let statement = tree.node(text, item);
            let highlights = self.options.highlight.then(|| {
                &*self.highlights[tree.shape_id(item)]
                    .get_or_insert_with(|| highlight::highlights(&mut self.highlighter, statement))
            });
            for token in statement
                .tokens()
                .filter(|token| token.field() != Field::Body)
            {
                let span = token.span();
                if span.end > end {
                    break;
                }
                if shown < span.start {
                    visit(&text[shown as usize..span.start as usize], None)?;
                }
                let mut spelling = token.text();
                if self.options.demangle && token.kind() == Kind::Identifier {
                    let readable = self.demangled.entry(token.text());
                    let readable = readable.or_insert_with(|| readable_name(spelling));
                    spelling = readable.as_deref().unwrap_or(spelling);
                }
                visit(
                    spelling,
                    highlights.and_then(|all| all[token.index() as usize]),
                )?;
                shown = span.end;
            }
        }
        match shown < end {
            true => visit(&text[shown as usize..end as usize], None),
            false => Ok(()),
        }
    }
}

/// Compilers name a parameter after its function's symbol.
fn readable_name(symbol: &str) -> Option<String> {
    demangle(symbol).or_else(|| {
        let (function, number) = symbol.rsplit_once("_param_")?;
        Some(format!("{}_param_{number}", short_name(function)?))
    })
}
