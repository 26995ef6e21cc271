//! A module in the making.

use crate::forms::Forms;
use crate::function::{Draft, FunctionBuilder};
use crate::{Error, Result, Symbol, Variable, names, record};
use ptx_isa_table::check::ParameterKind;
use ptx_isa_table::directive::{Availability, Keyword};
use ptx_isa_table::{Target, Version};
use ptx_tree_check::{Options, Severity, check};
use ptx_tree_records::{DirectiveKind, Function, FunctionKind, Header, Linkage, Module, Statement};
use std::fmt;

enum Piece {
    Line(String),
    Function(Draft),
}

/// Makes a module. Its parts print in the order in which they are added, and PTX wants a name
/// declared before it is used.
///
/// The default has no header, for copying a whole module. `Display` prints what there is so far,
/// without the checks of [`ModuleBuilder::finish`].
#[derive(Default)]
pub struct ModuleBuilder {
    pieces: Vec<Piece>,
    forms: Forms,
    last_file: u64,
}

impl ModuleBuilder {
    /// A module with this header and 64-bit addresses.
    pub fn new(version: Version, target: Target) -> Self {
        let has_address_size = version >= Availability::from(Keyword::AddressSize).version;
        Self::with_header(&Header {
            version: Some(version),
            targets: vec![&target.to_string()],
            address_size: has_address_size.then_some(64),
            span: None,
        })
    }

    /// A module with the header of a parsed one, and nothing else.
    pub fn like(module: &Module<'_>) -> Self {
        Self::with_header(&module.header())
    }

    fn with_header(header: &Header<'_>) -> Self {
        let mut module = Self::default();
        module.forms.change_header(|it| {
            (it.version, it.target, it.address_size) =
                (header.version, header.target(), header.address_size);
        });
        header
            .to_string()
            .lines()
            .for_each(|line| module.line(line.to_owned()));
        module
    }

    fn line(&mut self, text: String) {
        self.pieces.push(Piece::Line(text));
    }

    /// Adds a comment.
    pub fn comment(&mut self, text: &str) {
        names::comment_lines(text).for_each(|line| self.line(line));
    }

    /// Declares a variable.
    pub fn declare(&mut self, variable: Variable) -> Result<Symbol> {
        let (text, symbol) = variable.declaration(ParameterKind::Argument)?;
        self.line(text + ";");
        Ok(symbol)
    }

    /// Adds a `.file`, and gives its number for [`FunctionBuilder::location`]. Copy any parsed
    /// `.file` first, since those keep their numbers.
    pub fn file(&mut self, path: &str) -> Result<u64> {
        let path = names::quoted(path)?;
        self.last_file = self.last_file.saturating_add(1);
        self.line(format!("{} {} {path}", Keyword::File, self.last_file));
        Ok(self.last_file)
    }

    /// Makes `alias`, a function without a body, another name for `function`.
    pub fn alias(&mut self, alias: &Symbol, function: &Symbol) {
        self.line(format!(
            "{} {}, {};",
            Keyword::Alias,
            alias.name,
            function.name
        ));
    }

    /// Starts a `.visible` kernel.
    pub fn kernel(&mut self, name: &str) -> Result<FunctionBuilder<'_>> {
        let mut kernel = self.start(Draft::new(FunctionKind::Entry, name)?);
        kernel.linkage(Linkage::Visible);
        Ok(kernel)
    }

    /// Starts a `.func`.
    pub fn function(&mut self, name: &str) -> Result<FunctionBuilder<'_>> {
        Ok(self.start(Draft::new(FunctionKind::Func, name)?))
    }

    /// Starts a function with the name, parameters and directives of a parsed one, and with an
    /// empty body unless that has none.
    pub fn function_like(&mut self, function: Function<'_>) -> Result<FunctionBuilder<'_>> {
        Ok(self.start(Draft::like(function)?))
    }

    fn start(&mut self, draft: Draft) -> FunctionBuilder<'_> {
        self.pieces.push(Piece::Function(draft));
        let Some(Piece::Function(draft)) = self.pieces.last_mut() else {
            unreachable!("one was just added")
        };
        FunctionBuilder::new(draft, &mut self.forms)
    }

    /// Copies a statement of a parsed module, with any body but without comments.
    pub fn copy(&mut self, statement: Statement<'_>) -> Result<()> {
        if let Statement::Function(function) = statement {
            let mut draft = Draft::like(function)?;
            let mut body = FunctionBuilder::new(&mut draft, &mut self.forms);
            let mut statements = function
                .body()
                .into_iter()
                .flat_map(|body| body.statements());
            statements.try_for_each(|statement| body.copy(statement))?;
            self.pieces.push(Piece::Function(draft));
            return Ok(());
        }
        if matches!(statement, Statement::Instruction(_) | Statement::Label(_)) {
            return Err(Error::Misplaced(
                "instructions and labels belong in a function".to_owned(),
            ));
        }
        self.pieces
            .extend(record::text(statement)?.map(Piece::Line));
        if let Statement::Directive(directive) = statement {
            match directive.kind() {
                DirectiveKind::File(file) => self.last_file = self.last_file.max(file.index),
                kind => self.forms.note(&kind),
            }
        }
        Ok(())
    }

    /// The module's text, once `check` finds no error in it.
    pub fn finish(&self) -> Result<String> {
        let text = self.to_string();
        let mut findings = check(&Module::parse(&text), &Options::default());
        findings.retain(|finding| finding.severity == Severity::Error);
        if findings.is_empty() {
            Ok(text)
        } else {
            Err(Error::Refused { text, findings })
        }
    }
}

impl fmt::Display for ModuleBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Line(line) => text.extend([line, "\n"]),
                Piece::Function(draft) => {
                    draft.print(self.forms.environment().version, &mut text)?
                }
            }
        }
        f.write_str(&names::settle(&text))
    }
}

impl fmt::Debug for ModuleBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ModuleBuilder")
            .field(&self.to_string())
            .finish()
    }
}
