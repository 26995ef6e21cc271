//! A function in the making.

mod draft;

pub(crate) use draft::Draft;

use crate::forms::Forms;
use crate::{
    Error, IntoOperands, Label, Operand, Register, Result, Symbol, Variable, names, record,
};
use ptx_isa_table::check::{self as flat, ParameterKind};
use ptx_isa_table::directive::Keyword;
use ptx_isa_table::{Type, TypeClass, Version};
use ptx_tree_records::{FunctionKind, Linkage, SourcePosition, Statement, indentation};
use std::marker::PhantomData;

/// Makes a kernel or function. It is in its module from the start, so there is nothing to close.
pub struct FunctionBuilder<'f> {
    draft: &'f mut Draft,
    forms: &'f mut Forms,
    depth: usize,
}

/// # The header
impl<'f> FunctionBuilder<'f> {
    pub(crate) fn new(draft: &'f mut Draft, forms: &'f mut Forms) -> Self {
        Self {
            draft,
            forms,
            depth: 1,
        }
    }

    /// Its name, to call it by.
    pub fn symbol(&self) -> Symbol {
        self.draft.symbol.clone()
    }

    /// Gives it another name. Copied code that names it is not changed.
    pub fn rename(&mut self, name: &str) -> Result<()> {
        self.draft.symbol = Symbol::declared(name, flat::Symbol::Function)?;
        Ok(())
    }

    /// Sets how other modules see it. An `.extern` function has no body.
    pub fn linkage(&mut self, linkage: impl Into<Option<Linkage>>) {
        self.draft.linkage = linkage.into();
        self.draft.is_declaration |= self.draft.linkage == Some(Linkage::Extern);
    }

    /// Makes it a declaration, of an alias or of a function that is defined later.
    pub fn without_body(&mut self) {
        self.draft.is_declaration = true;
    }

    /// Adds a parameter.
    pub fn parameter(&mut self, variable: Variable) -> Result<Symbol> {
        let (text, symbol) = variable.declaration(match self.draft.kind {
            FunctionKind::Entry => ParameterKind::Kernel,
            FunctionKind::Func => ParameterKind::Input,
        })?;
        self.draft.parameters.push(text);
        Ok(symbol)
    }

    /// Adds a result to a `.func`.
    pub fn result(&mut self, variable: Variable) -> Result<Symbol> {
        if self.draft.kind == FunctionKind::Entry {
            return Err(Error::Misplaced("a kernel has no results".to_owned()));
        }
        let (text, symbol) = variable.declaration(ParameterKind::Result)?;
        self.draft.results.push(text);
        Ok(symbol)
    }

    /// Adds a directive such as [`Keyword::Maxntid`] to its header.
    pub fn directive(&mut self, keyword: Keyword, values: &[u32]) -> Result<()> {
        if !keyword.is_function_directive() {
            return Err(Error::Misplaced(format!(
                "`{keyword}` is not for a function's header"
            )));
        }
        if !keyword.values().contains(&values.len()) {
            let (syntax, count) = (keyword.syntax(), values.len());
            return Err(Error::Misplaced(format!(
                "`{syntax}` cannot take {count} values"
            )));
        }
        let values = Vec::from_iter(values.iter().map(u32::to_string)).join(", ");
        self.draft
            .directives
            .push(format!("{keyword} {values}").trim_end().to_owned());
        Ok(())
    }
}

/// # The body
impl<'f> FunctionBuilder<'f> {
    fn line_at(&mut self, depth: usize, text: &str) {
        self.draft.body.extend([indentation(depth), text, "\n"]);
    }

    fn line(&mut self, text: &str) {
        self.line_at(self.depth, text);
    }

    /// A new register, named apart from every other name of the module. A format such as `.bf16`
    /// gets the untyped bits that hold it.
    pub fn register(&mut self, ty: Type) -> Register<'f> {
        let holds = |it: &Type| it.class() == TypeClass::Bits && it.bits() >= ty.bits();
        let own = Type::DECLARABLE.contains(&ty).then_some(ty);
        let ty = own
            .or_else(|| Type::DECLARABLE.into_iter().find(holds))
            .unwrap_or(ty);
        let count = self.draft.registers.entry(ty).or_default();
        *count += 1;
        Register {
            ty,
            number: *count - 1,
            function: PhantomData,
        }
    }

    /// Declares a variable here: shared or local memory, a call's argument or a named register.
    pub fn declare(&mut self, variable: Variable) -> Result<Symbol> {
        let (text, symbol) = variable.declaration(ParameterKind::Argument)?;
        self.line(&(text + ";"));
        Ok(symbol)
    }

    /// Adds an instruction: `instruction("add.s32", (sum, sum, 1))`.
    pub fn instruction(&mut self, mnemonic: &str, operands: impl IntoOperands<'f>) -> Result<()> {
        self.add(None, mnemonic, &operands.into_operands())
    }

    /// Adds an instruction that runs only where `guard`, such as `p` or `!p`, is true.
    pub fn guarded(
        &mut self,
        guard: impl Into<Operand<'f>>,
        mnemonic: &str,
        operands: impl IntoOperands<'f>,
    ) -> Result<()> {
        self.add(Some(guard.into()), mnemonic, &operands.into_operands())
    }

    fn add(
        &mut self,
        guard: Option<Operand<'f>>,
        mnemonic: &str,
        operands: &[Operand<'f>],
    ) -> Result<()> {
        let text = self.forms.instruction(guard.as_ref(), mnemonic, operands)?;
        self.line(&text);
        Ok(())
    }

    /// A new label, to branch to before or after it is [placed](Self::place).
    pub fn label(&mut self) -> Label<'f> {
        self.fresh(flat::Symbol::Label)
    }

    fn fresh(&mut self, meaning: flat::Symbol) -> Label<'f> {
        self.draft.labels += 1;
        Label {
            number: self.draft.labels - 1,
            meaning,
            function: PhantomData,
        }
    }

    /// Puts a label before the next instruction.
    pub fn place(&mut self, label: Label<'f>) {
        self.line_at(self.depth - 1, &(label.text() + ":"));
    }

    /// Puts a label of this name there. An earlier branch gives the name as a `&str`.
    pub fn place_named(&mut self, name: &str) -> Result<Symbol> {
        let label = Symbol::declared(name, flat::Symbol::Label)?;
        self.line_at(self.depth - 1, &format!("{name}:"));
        Ok(label)
    }

    /// Lists the labels that a `brx.idx` chooses from.
    pub fn branch_targets(&mut self, labels: &[Label<'f>]) -> Label<'f> {
        let labels = Vec::from_iter(labels.iter().map(|label| label.text())).join(", ");
        self.list(flat::Symbol::BranchTargets, Keyword::Branchtargets, &labels)
    }

    /// Gives the signature for a call through a pointer.
    pub fn call_prototype(
        &mut self,
        results: &[Variable],
        parameters: &[Variable],
    ) -> Result<Label<'f>> {
        let list = |variables: &[Variable]| {
            let text = |it: &Variable| Ok(it.clone().declaration(ParameterKind::Input)?.0);
            Ok(Result::<Vec<_>>::from_iter(variables.iter().map(text))?.join(", "))
        };
        let signature = format!("({}) _ ({})", list(results)?, list(parameters)?);
        let signature = signature.trim_start_matches("() ");
        Ok(self.list(flat::Symbol::CallTargets, Keyword::Callprototype, signature))
    }

    fn list(&mut self, meaning: flat::Symbol, keyword: Keyword, contents: &str) -> Label<'f> {
        let label = self.fresh(meaning);
        self.line(&format!("{}: {keyword} {contents};", label.text()));
        label
    }

    /// Puts what `fill` adds between braces, which end the names that it declares. If it fails,
    /// none of that stays.
    pub fn block<T, E>(&mut self, fill: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let start = self.draft.body.len();
        self.line("{");
        self.depth += 1;
        let outcome = fill(self);
        self.depth -= 1;
        match outcome {
            Ok(_) => self.line("}"),
            Err(_) => self.draft.body.truncate(start),
        }
        outcome
    }

    /// Gives the next instructions a place in a [file](crate::ModuleBuilder::file).
    pub fn location(&mut self, file: u64, line: u64, column: u64) {
        self.line(&format!(
            "{} {}",
            Keyword::Loc,
            SourcePosition { file, line, column }
        ));
    }

    /// Adds a `.pragma`, such as `nounroll`.
    pub fn pragma(&mut self, text: &str) -> Result<()> {
        self.line(&format!("{} {};", Keyword::Pragma, names::quoted(text)?));
        Ok(())
    }

    /// Adds a comment.
    pub fn comment(&mut self, text: &str) {
        names::comment_lines(text).for_each(|line| self.line(&line));
    }

    /// Copies a statement of a parsed function, with any body but without comments.
    pub fn copy(&mut self, statement: Statement<'_>) -> Result<()> {
        match statement {
            Statement::Block(block) => {
                return self.block(|body| block.statements().try_for_each(|it| body.copy(it)));
            }
            // A newer version may have instructions that the table lacks.
            Statement::Instruction(it)
                if self.forms.environment().version <= Some(Version::LATEST) =>
            {
                record::ensure_whole(it.item().module, it.span())?;
                let operands = Vec::from_iter(it.operands().map(Operand::from));
                return self.add(it.guard().map(Operand::from), it.mnemonic(), &operands);
            }
            _ => {}
        }
        if let Some(text) = record::text(statement)? {
            self.line_at(
                self.depth - usize::from(matches!(statement, Statement::Label(_))),
                &text,
            );
        }
        if let Statement::Directive(directive) = statement {
            self.forms.note(&directive.kind());
        }
        Ok(())
    }
}

impl std::fmt::Debug for FunctionBuilder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("FunctionBuilder")
            .field(&self.draft.symbol.name)
            .finish()
    }
}
