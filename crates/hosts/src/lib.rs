//! Finds inline PTX in CUDA, Python and Rust sources, and maps it back to where it is written.
//!
//! ```
//! # mod ptx_tree { pub use ptx_tree_hosts as hosts; }
//! use ptx_tree::hosts::{Assembly, Language};
//!
//! let source = r#"int lane() { int n; asm("mov.u32 %0, " "%%laneid;" : "=r"(n)); return n; }"#;
//! let assembly = Assembly::find(source, Language::Cpp);
//! let ptx = &assembly.statements[0].variants[0].ptx;
//! assert_eq!(ptx.text(), "mov.u32 %0, %laneid;");
//! assert_eq!(&source[ptx.host_span((12..19).into()).range()], "%%laneid");
//! ```

mod allowance;
mod constraint;
mod cpp;
mod dialect;
mod gather;
mod grammar;
mod literal;
mod mapped;
mod python;
mod rust;
mod statement;
mod template;

pub use constraint::{Operand, OperandClass};
pub use gather::Braces;
pub use mapped::MappedText;
pub use statement::{Function, GuardId, Mistake, Obstacle, Statement, Unread, Use, Variant};

use allowance::Allowance;
use foldhash::{HashMap, HashSet};
use ptx_isa_table::Target;
use ptx_tree_syntax::Span;
use statement::Guard;

/// A language that can hold inline PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// CUDA, C or C++, with GNU `asm`.
    Cpp,
    /// Python, with Triton's `inline_asm_elementwise` and its kin.
    Python,
    /// Rust, with `asm!`.
    Rust,
}

impl Language {
    /// The language of files with this extension, which has no dot.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "cu" | "cuh" | "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "hxx"
            | "h++" | "inl" | "inc" | "ipp" | "tpp" | "tcc" | "cl" => Some(Self::Cpp),
            "py" => Some(Self::Python),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

/// The inline PTX of one source file. Assembly for other processors is left out.
#[derive(Clone, Debug)]
pub struct Assembly<'a> {
    /// The source, which every span refers to unless it says otherwise.
    pub source: &'a str,
    /// Its language.
    pub language: Language,
    /// The statements whose text is known, in source order.
    pub statements: Vec<Statement>,
    /// Those whose text is not, in source order.
    pub unread: Vec<Unread>,
    /// The functions that hold them.
    pub functions: Vec<Function>,
    guards: Vec<Guard>,
    /// The conditions around statements, by their text.
    conditions: HashMap<String, cpp::Condition>,
    symbols: HashSet<&'a str>,
}

impl<'a> Assembly<'a> {
    /// Reads `source`. One without the letters `asm` is not parsed.
    pub fn find(source: &'a str, language: Language) -> Self {
        Self::find_within(source, language, &Allowance::for_source(source))
    }

    fn find_within(source: &'a str, language: Language, allowance: &Allowance) -> Self {
        let mut assembly = Self {
            source,
            language,
            statements: Vec::new(),
            unread: Vec::new(),
            functions: Vec::new(),
            guards: Vec::new(),
            conditions: HashMap::default(),
            symbols: HashSet::default(),
        };
        let has = |word: &str| memchr::memmem::find(source.as_bytes(), word.as_bytes()).is_some();
        match language {
            Language::Cpp if has("asm") => cpp::find(&mut assembly, allowance),
            Language::Python if python::CLUES.into_iter().any(has) => {
                python::find(&mut assembly, allowance)
            }
            Language::Rust if has("asm!") => rust::find(&mut assembly, allowance),
            _ => {}
        }
        assembly.unread.sort_by_key(|unread| unread.span);
        assembly
    }

    fn add_unread(
        &mut self,
        span: Span,
        obstacle: Obstacle,
        function: Option<usize>,
        known: MappedText,
    ) {
        self.unread.push(Unread {
            span,
            obstacle,
            function,
            known,
        });
    }

    /// Counts a statement of which nothing is known.
    fn pass_over(&mut self, span: Span, obstacle: Obstacle) {
        self.add_unread(span, obstacle, None, MappedText::default());
    }

    /// The source text at `span`.
    pub fn text(&self, span: Span) -> &'a str {
        &self.source[span.range()]
    }

    /// The function around a statement.
    pub fn function_of(&self, statement: &Statement) -> Option<&Function> {
        statement.function.map(|index| &self.functions[index])
    }

    /// Whether the source declares a device variable or function that PTX may know by this name.
    pub fn declares(&self, name: &str) -> bool {
        self.symbols.contains(name)
    }

    /// Whether a 64-bit build for `target` compiles the variant. Nothing if that depends on a
    /// condition whose value the source does not give.
    pub fn is_compiled(
        &self,
        statement: &Statement,
        variant: &Variant,
        target: Option<Target>,
    ) -> Option<bool> {
        let innermost = statement.guard.iter().chain(&variant.branches);
        let guards = innermost.flat_map(|&id| Guard::chain(&self.guards, id));
        let mut answer = Some(true).filter(|_| !statement.is_conditional);
        for guard in guards {
            match self
                .conditions
                .get(&guard.condition)
                .and_then(|it| it.holds(target))
            {
                Some(value) if value != guard.holds => return Some(false),
                Some(_) => {}
                None => answer = None,
            }
        }
        answer
    }
}
