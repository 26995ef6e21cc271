//! A module's text as people want to read it: highlighted, demangled, without debug data.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
//! use ptx_tree::view::{Highlight, Options, View};
//!
//! let module = ptx_tree::Module::parse(".loc 1 2 3\ncall _Z4syncv;");
//! let options = Options { highlights: Highlight::all().collect(), demangle: true, hide_debug: true };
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

use foldhash::HashMap;
use ptx_tree_records::{ByShape, Module, Span, demangle, short_name};
use ptx_tree_syntax::{Kind, Node};
use tree_sitter_highlight::Highlighter;

/// What a [`View`] does to the text.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The highlights to report. Other tokens stay part of the text around them.
    pub highlights: Vec<Highlight>,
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
    marks: ByShape<Box<[Mark]>>,
    demangled: HashMap<&'m str, Option<String>>,
}

/// A token that is a piece of its own.
#[derive(Clone, Copy)]
struct Mark {
    token: u32,
    highlight: Option<Highlight>,
    demangle: bool,
}

impl<'m> View<'m> {
    /// A view of `module`, which may be damaged.
    pub fn new(module: &'m Module<'m>, options: Options) -> Self {
        Self {
            module,
            hidden: match options.hide_debug {
                true => debug::debug_spans(module),
                false => Vec::new(),
            },
            options,
            highlighter: Highlighter::new(),
            marks: ByShape::new(module),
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
        let (module, text) = (self.module, self.module.text());
        let mut shown = start;
        let items = match !self.options.highlights.is_empty() || self.options.demangle {
            true => module.items_before(start)..module.items_before(end),
            false => 0..0,
        };
        for item in module.items(items) {
            let statement = item.node();
            let marks = self.marks.get(item, || {
                marks(statement, &self.options, &mut self.highlighter)
            });
            for mark in marks {
                let span = statement.at(mark.token).span();
                if span.end > end {
                    break;
                }
                if shown < span.start {
                    visit(&text[shown as usize..span.start as usize], None)?;
                }
                let written = &text[span.range()];
                let readable = (mark.demangle && written.starts_with('_')).then(|| {
                    self.demangled
                        .entry(written)
                        .or_insert_with(|| readable_name(written))
                });
                visit(
                    readable.and_then(|name| name.as_deref()).unwrap_or(written),
                    mark.highlight,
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

fn marks(statement: Node<'_>, options: &Options, highlighter: &mut Highlighter) -> Box<[Mark]> {
    let highlights = match options.highlights.is_empty() {
        true => Box::default(),
        false => highlight::highlights(highlighter, statement),
    };
    (statement.tokens())
        .map(|token| Mark {
            token: token.index(),
            highlight: (highlights.get(token.index() as usize).copied().flatten())
                .filter(|highlight| options.highlights.contains(highlight)),
            demangle: options.demangle && token.kind() == Kind::Identifier,
        })
        .filter(|mark| mark.highlight.is_some() || mark.demangle)
        .collect()
}

/// Compilers name a parameter after its function's symbol.
fn readable_name(symbol: &str) -> Option<String> {
    demangle(symbol).or_else(|| {
        let (function, number) = symbol.rsplit_once("_param_")?;
        Some(format!("{}_param_{number}", short_name(function)?))
    })
}
