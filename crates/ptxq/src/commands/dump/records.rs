//! The typed records as an indented tree: a line each, with its kind, place and facts.

use crate::output::{Output, style};
use ptx_tree::{
    ByShape, DirectiveKind, Function, Initializer, Instruction, Locator, Module, Operand,
    OperandKind, Signature, Span, Statement, Variable,
};
use std::fmt::{Display, Write as _};
use std::io;

/// How many initial values of a variable are shown.
const SHOWN_VALUES: usize = 16;

pub fn print(module: &Module<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let mut tree = Tree {
        out,
        locator: Locator::new(module.text()),
        scratch: String::new(),
        instruction_facts: ByShape::new(module),
    };
    (module.statements()).try_for_each(|statement| tree.statement(statement, 0))
}

struct Tree<'a, 'o> {
    out: &'a mut Output<'o>,
    locator: Locator<'a>,
    scratch: String,
    instruction_facts: ByShape<String>,
}

impl Tree<'_, '_> {
    fn statement(&mut self, statement: Statement<'_>, depth: usize) -> io::Result<()> {
        let span = statement.span();
        match statement {
            Statement::Instruction(instruction) => self.instruction(instruction, depth)?,
            Statement::Function(function) => self.function(function, depth)?,
            Statement::Variables(variables) => {
                for variable in variables.iter() {
                    self.variable("variable", variable, depth)?.end()?;
                    self.initial_values(variable, depth + 1)?;
                }
            }
            Statement::Label(label) => self.open("label", span, depth)?.word(label.name()).end()?,
            Statement::Block(_) => self.open("block", span, depth)?.end()?,
            Statement::Section(section) => {
                self.open("section", span, depth)?
                    .word(section.name())
                    .end()?;
            }
            Statement::Directive(directive) => {
                let kind = directive.kind();
                self.open(kind.name(), span, depth)?;
                match kind {
                    DirectiveKind::CallPrototype(name, signature) => {
                        self.word(name).end()?;
                        self.signature(signature, depth + 1)?;
                    }
                    DirectiveKind::Other => self.first_line(directive.text())?,
                    _ => self.word(directive).end()?,
                }
            }
            Statement::Trivia(node) => {
                (self.open(node.kind().name(), span, depth)?).first_line(node.text())?;
            }
            Statement::Unparsed(node) => {
                self.open("unparsed", span, depth)?
                    .first_line(node.text())?;
            }
        }
        let mut contents = statement
            .body()
            .into_iter()
            .flat_map(|body| body.statements());
        contents.try_for_each(|inner| self.statement(inner, depth + 1))
    }

    fn function(&mut self, function: Function<'_>, depth: usize) -> io::Result<()> {
        self.open(&function.kind().to_string(), function.span(), depth)?
            .word(function.name())
            .fact("linkage", function.linkage())
            .facts("attribute", function.attributes())
            .facts("pragma", function.pragmas())
            .end()?;
        self.signature(function.signature(), depth + 1)
    }

    fn signature(&mut self, signature: Signature<'_>, depth: usize) -> io::Result<()> {
        let results = signature.results().map(|result| ("result", result));
        for (kind, parameter) in results.chain(signature.parameters().map(|one| ("param", one))) {
            self.variable(kind, parameter.variable, depth)?
                .fact("offset", Some(parameter.offset))
                .end()?;
        }
        for directive in signature.directives() {
            (self
                .open("directive", directive.span(), depth)?
                .word(directive))
            .end()?;
        }
        Ok(())
    }

    fn variable(
        &mut self,
        kind: &str,
        variable: Variable<'_>,
        depth: usize,
    ) -> io::Result<&mut Self> {
        let dimension = |size: Option<u64>| size.map_or("unsized".into(), |size| size.to_string());
        let pointer = variable.pointer();
        Ok(self
            .open(kind, variable.span(), depth)?
            .word(variable.name())
            .fact("linkage", variable.linkage())
            .fact("space", variable.space())
            .fact("type", variable.ty())
            .fact("vector", variable.vector())
            .fact("count", variable.count())
            .facts("dimension", variable.dimensions().map(dimension))
            .fact("size", variable.size())
            .fact("align", Some(variable.align()))
            .facts("attribute", variable.attributes())
            .fact("pointer_space", pointer.and_then(|pointer| pointer.space))
            .fact("pointer_align", pointer.and_then(|pointer| pointer.align)))
    }

    fn initial_values(&mut self, variable: Variable<'_>, depth: usize) -> io::Result<()> {
        let Some(mut values) = variable.initializer().map(Initializer::scalars) else {
            return Ok(());
        };
        self.start("values", depth)?;
        for value in values.by_ref().take(SHOWN_VALUES) {
            self.word(value);
        }
        match values.count() {
            0 => self.end(),
            more => self.word(format_args!("and {more} more")).end(),
        }
    }

    fn instruction(&mut self, instruction: Instruction<'_>, depth: usize) -> io::Result<()> {
        self.open("instruction", instruction.span(), depth)?;
        let facts = self.instruction_facts.slot(instruction);
        facts.take_if(|_| !instruction.width_is_fixed());
        self.out
            .text(facts.get_or_insert_with(|| instruction_facts(instruction)));
        (self.fact("guard", instruction.guard()))
            .fact("source", instruction.location())
            .end()?;
        for (index, operand) in instruction.operands().enumerate() {
            (self.operand(operand, depth + 1)?)
                .fact("slot", instruction.operand_name(index))
                .fact("role", Some(instruction.operand_role(index)))
                .end()?;
            self.parts(operand, depth + 2)?;
        }
        Ok(())
    }

    fn operand(&mut self, operand: Operand<'_>, depth: usize) -> io::Result<&mut Self> {
        let kind = operand.kind();
        self.start(kind.name(), depth)?;
        Ok(match kind {
            OperandKind::Constant(constant) => {
                self.word(constant);
                let float = constant.as_f64().map(|value| format!("{value:?}"));
                self.fact("value", float)
            }
            _ if operand.parts().next().is_some() => self,
            _ => self.word(operand),
        })
    }

    fn parts(&mut self, operand: Operand<'_>, depth: usize) -> io::Result<()> {
        operand.parts().try_for_each(|part| {
            self.operand(part, depth)?.end()?;
            self.parts(part, depth + 1)
        })
    }

    fn start(&mut self, kind: &str, depth: usize) -> io::Result<()> {
        super::indent(depth, self.out)?;
        let is_error = kind == "unparsed";
        (self.out).styled(if is_error { style::ERROR } else { style::NAME }, kind);
        Ok(())
    }

    fn open(&mut self, kind: &str, span: Span, depth: usize) -> io::Result<&mut Self> {
        self.start(kind, depth)?;
        self.scratch.clear();
        let _ = write!(self.scratch, " {}", self.locator.position(span.start));
        self.out.styled(style::NUMBER, &self.scratch);
        Ok(self)
    }

    fn word(&mut self, word: impl Display) -> &mut Self {
        self.out.plain(" ");
        self.value(word)
    }

    fn fact(&mut self, key: &str, value: Option<impl Display>) -> &mut Self {
        self.facts(key, value)
    }

    fn facts(&mut self, key: &str, values: impl IntoIterator<Item: Display>) -> &mut Self {
        for value in values {
            self.out.plain(" ").plain(key).plain("=");
            self.value(value);
        }
        self
    }

    fn value(&mut self, value: impl Display) -> &mut Self {
        self.scratch.clear();
        let _ = write!(self.scratch, "{value}");
        if self.scratch.contains('\n') {
            self.scratch = self.scratch.replace('\n', "\\n");
        }
        self.out.text(&self.scratch);
        self
    }

    fn first_line(&mut self, text: &str) -> io::Result<()> {
        let mut lines = text.lines();
        self.word(lines.next().unwrap_or_default());
        self.out
            .plain(if lines.next().is_some() { " …" } else { "" });
        self.end()
    }

    fn end(&mut self) -> io::Result<()> {
        self.out.end_line()
    }
}

/// The mnemonic and what follows from it.
fn instruction_facts(instruction: Instruction<'_>) -> String {
    let facts = instruction
        .keyed_facts()
        .map(|(key, value)| format!(" {key}={value}"));
    let facts = String::from_iter(facts.filter(|fact| !fact.ends_with('=')));
    format!(" {}{facts}", instruction.mnemonic())
}
