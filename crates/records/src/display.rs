//! Records as PTX, printed from their typed values.
//!
//! Constants appear evaluated, and floats as their exact bits. Only what has no typed form, such
//! as a comment, embedded source or `1/0`, is copied from the text.

use super::*;
use ptx_tree_syntax::{Field, Kind};
use std::fmt::{self, Display, Formatter, Write};
use std::ops::Range;

/// Items with commas between.
struct Commas<I>(I);

impl<I: IntoIterator<Item: Display> + Clone> Display for Commas<I> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for item in self.0.clone() {
            f.write_str(std::mem::replace(&mut separator, ", "))?;
            item.fmt(f)?;
        }
        Ok(())
    }
}

/// A value between two words, or nothing.
struct Optional<T>(&'static str, Option<T>, &'static str);

impl<T: Display> Display for Optional<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self(before, Some(value), after) => write!(f, "{before}{value}{after}"),
            _ => Ok(()),
        }
    }
}

/// PTX has no `name-4`, only `name+-4`.
fn plus(offset: i64) -> Optional<i64> {
    Optional("+", (offset != 0).then_some(offset), "")
}

fn quoted(text: &str) -> Optional<&str> {
    Optional("\"", Some(text), "\"")
}

/// Implements `Display` for each type with the expression beside it.
macro_rules! display {
    ($($record:ty, |$this:ident, $f:ident| $body:expr;)*) => {$(
        impl Display for $record {
            fn fmt(&self, $f: &mut Formatter<'_>) -> fmt::Result {
                let $this = self;
                $body
            }
        }
    )*};
}

// Instructions and operands

display! {
    Name<'_>, |name, f| f.pad(name.as_str());
    Guard<'_>, |guard, f| write!(f, "@{}{}", if guard.negated { "!" } else { "" }, guard.predicate);
    Symbol<'_>, |symbol, f| write!(f, "{}{}", symbol.name, plus(symbol.offset));
    Register<'_>, |register, f| {
        let selector = register.selector.unwrap_or_default();
        write!(f, "{}{selector}{}", register.name, plus(register.offset))
    };
    Special<'_>, |special, f| {
        let axis = Optional(".", special.axis, "");
        write!(f, "{}{axis}{}", special.name, plus(special.offset))
    };
    Address<'_>, |address, f| address.write(f, address.offset != 0);
    Axis, |axis, f| f.pad(["x", "y", "z", "w"][*axis as usize]);
}

impl Display for Instruction<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Optional("", self.guard(), " "), self.mnemonic())?;
        let operands = (self.operands().len() > 0).then(|| Commas(self.operands()));
        write!(f, "{};", Optional(" ", operands, ""))
    }
}

impl Display for Call<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let results = (!self.results.is_empty()).then_some(Commas(&self.results));
        let (results, arguments) = (Optional("(", results, "), "), Commas(&self.arguments));
        let targets = Optional(", ", self.targets, "");
        write!(f, "{results}{}, ({arguments}){targets}", self.callee)
    }
}

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // Without optimisation, ptxas adds a zero that is written.
        let has_offset = self.syntax().child(Field::Offset).is_some();
        match self.kind() {
            OperandKind::Register(Register {
                name, offset: 0, ..
            })
            | OperandKind::Special(Special {
                name, offset: 0, ..
            })
            | OperandKind::Symbol(Symbol { name, offset: 0 })
                if has_offset =>
            {
                write!(f, "{name}+0")
            }
            OperandKind::Address(address) => address.write(f, has_offset),
            OperandKind::Register(register) => register.fmt(f),
            OperandKind::Special(special) => special.fmt(f),
            OperandKind::Symbol(symbol) => symbol.fmt(f),
            OperandKind::Constant(constant) => constant.fmt(f),
            OperandKind::Element(array, index) => write!(f, "{array}[{index}]"),
            OperandKind::Vector => write!(f, "{{{}}}", Commas(self.parts())),
            OperandKind::Handle => write!(f, "[{}]", Commas(self.parts())),
            OperandKind::List => write!(f, "({})", Commas(self.parts())),
            OperandKind::Pair(left, right) => write!(f, "{left}|{right}"),
            OperandKind::Negated(operand) => write!(f, "-{operand}"),
            OperandKind::Not(operand) => write!(f, "!{operand}"),
            OperandKind::Sink => f.write_char('_'),
            OperandKind::Unevaluated => f.write_str(self.text()),
        }
    }
}

impl Address<'_> {
    fn write(self, f: &mut Formatter<'_>, with_offset: bool) -> fmt::Result {
        match self.base {
            Some(base) if with_offset => write!(f, "[{base}+{}]", self.offset)?,
            Some(base) => write!(f, "[{base}]")?,
            None => write!(f, "[{}]", self.offset)?,
        }
        f.write_str(if self.unified { ".unified" } else { "" })
    }
}

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            // Its magnitude alone would be read as unsigned.
            Self::Signed(i64::MIN) => write!(f, "(.s64){:#X}", i64::MIN),
            Self::Signed(value) => write!(f, "{value}"),
            Self::Unsigned(value) => write!(f, "{value}U"),
            Self::Double(value) => write!(f, "0d{:016X}", value.to_bits()),
            Self::Single(bits) => write!(f, "0f{bits:08X}"),
        }
    }
}

// Variables

display! {
    Linkage, |linkage, f| f.pad(["extern", "visible", "weak", "common"][*linkage as usize]);
    Attribute<'_>, |attribute, f| {
        let values = (!attribute.values.is_empty()).then_some(Commas(&attribute.values));
        write!(f, "{}{}", attribute.name, Optional("(", values, ")"))
    };
    Pointer, |pointer, f| {
        let (space, opaque) = (Optional(" .", pointer.space, ""), Optional(" .", pointer.opaque, ""));
        write!(f, ".ptr{space}{opaque}{}", Optional(" .align ", pointer.align, ""))
    };
    Parameter<'_>, |parameter, f| parameter.variable.fmt(f);
}

fn attributes<'m>(attributes: impl Iterator<Item = Attribute<'m>>) -> impl Display {
    let all: Vec<_> = attributes.collect();
    Optional(
        ".attribute(",
        (!all.is_empty()).then_some(Commas(all)),
        ") ",
    )
}

impl Variable<'_> {
    fn write_storage(self, f: &mut Formatter<'_>) -> fmt::Result {
        let word = |f: &mut Formatter<'_>, known: Option<&str>, field| match known {
            Some(name) => write!(f, ".{name}"),
            None => f.write_str(self.storage_part(field).map_or("", Node::text)),
        };
        Optional(".", self.linkage(), " ").fmt(f)?;
        word(f, self.space().map(|space| space.name()), Field::Space)?;
        let (bank, attributes) = (
            Optional("[", self.bank(), "]"),
            attributes(self.attributes()),
        );
        let align = Optional(".align ", self.declared_align(), " ");
        let vector = Optional(".v", self.vector(), " ");
        write!(f, "{bank} {attributes}{align}{vector}")?;
        word(f, self.ty().map(|ty| ty.name()), Field::Type)?;
        Optional(" .align ", self.pointee_align(), "").fmt(f)?;
        Optional(" ", self.pointer(), "").fmt(f)
    }

    fn write_declarator(self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, " {}{}", self.name(), Optional("<", self.count(), ">"))?;
        (self.dimensions()).try_for_each(|size| write!(f, "[{}]", Optional("", size, "")))
    }

    /// Its declaration up to any `=`.
    pub fn without_initializer(self) -> impl Display {
        WithoutInitializer(self)
    }
}

struct WithoutInitializer<'m>(Variable<'m>);

impl Display for WithoutInitializer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.write_storage(f)?;
        self.0.write_declarator(f)
    }
}

/// As if it were declared alone, without the semicolon.
impl Display for Variable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let initializer = Optional(" = ", self.initializer(), "");
        write!(f, "{}{initializer}", self.without_initializer())
    }
}

impl Display for Variables<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut variables = self.iter();
        let Some(first) = variables.next() else {
            return f.write_str(self.text());
        };
        first.fmt(f)?;
        for variable in variables {
            f.write_char(',')?;
            variable.write_declarator(f)?;
            Optional(" = ", variable.initializer(), "").fmt(f)?;
        }
        f.write_char(';')
    }
}

impl Display for InitializerList<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // These iterators are too large to keep on the stack, a thousand deep.
        let (mut open, mut separator) = (vec![self.iter()], "");
        f.write_char('{')?;
        while let Some(items) = open.last_mut() {
            match items.next() {
                Some(Initializer::List(inner)) => {
                    write!(f, "{}{{", std::mem::take(&mut separator))?;
                    open.push(inner.iter());
                    continue;
                }
                Some(item) => write!(f, "{separator}{item}")?,
                None => {
                    f.write_char('}')?;
                    open.pop();
                }
            }
            separator = ", ";
        }
        Ok(())
    }
}

impl Display for Initializer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(constant) => constant.fmt(f),
            Self::Address {
                name,
                offset,
                generic,
            } => match generic {
                true => write!(f, "generic({name}){}", plus(*offset)),
                false => write!(f, "{name}{}", plus(*offset)),
            },
            Self::Masked(mask, value) => write!(f, "{mask:#X}({value})"),
            Self::Field(name, value) => write!(f, "{name} = {value}"),
            Self::List(list) => list.fmt(f),
            Self::Unevaluated(node) => f.write_str(node.text()),
        }
    }
}

// Functions

display! {
    FunctionKind, |kind, f| f.pad(["entry", "func"][*kind as usize]);
    FunctionDirective<'_>, |directive, f| {
        // `.language` mixes strings and numbers.
        let value = |node: Node<'_>| match Constant::evaluate(node) {
            Ok(number) => number.to_string(),
            Err(_) => node.text().to_owned(),
        };
        let values = Vec::from_iter(directive.syntax().children_in(Field::Value).map(value));
        let values = (!values.is_empty()).then_some(Commas(&values));
        write!(f, "{}{}", directive.name(), Optional(" ", values, ""))
    };
    Signature<'_>, |signature, f| signature.write_with_name(f, "_ ");
    Function<'_>, |function, f| write_items(f, function.0.module, function.0.extent());
}

impl Signature<'_> {
    fn write_with_name(self, f: &mut Formatter<'_>, name: &str) -> fmt::Result {
        let results = self.results().next().map(|_| Commas(self.results()));
        let (results, parameters) = (Optional("(", results, ") "), Commas(self.parameters()));
        write!(f, "{results}{name}({parameters})")?;
        (self.directives()).try_for_each(|directive| write!(f, " {directive}"))
    }
}

impl Function<'_> {
    fn write_header(self, f: &mut Formatter<'_>) -> fmt::Result {
        let linkage = Optional(".", self.linkage(), " ");
        let (kind, attributes) = (self.kind(), attributes(self.attributes()));
        write!(f, "{linkage}.{kind} {attributes}")?;
        self.signature().write_with_name(f, self.name())?;
        (self.pragmas()).try_for_each(|pragma| write!(f, " .pragma {};", quoted(pragma)))?;
        f.write_str(if self.body().is_none() { ";" } else { "" })
    }
}

// Directives

display! {
    Directive<'_>, |directive, f| match directive.kind() {
        DirectiveKind::Version(version) => write!(f, ".version {version}"),
        DirectiveKind::Target(words) => write!(f, ".target {}", Commas(&words)),
        DirectiveKind::AddressSize(bits) => write!(f, ".address_size {bits}"),
        DirectiveKind::Pragma(strings) => {
            write!(f, ".pragma {};", Commas(strings.iter().copied().map(quoted)))
        }
        DirectiveKind::Alias(alias, target) => write!(f, ".alias {alias}, {target};"),
        DirectiveKind::BranchTargets(name, labels) => {
            let labels = (labels.iter())
                .map(|(label, count)| format!("{label}{}", Optional("<", *count, ">")));
            write!(f, "{name}: .branchtargets {};", Commas(labels))
        }
        DirectiveKind::CallTargets(name, functions) => {
            write!(f, "{name}: .calltargets {};", Commas(&functions))
        }
        DirectiveKind::CallPrototype(name, signature) => {
            write!(f, "{name}: .callprototype {signature};")
        }
        DirectiveKind::File(file) => file.fmt(f),
        DirectiveKind::Loc(loc) => loc.fmt(f),
        DirectiveKind::Data(data) => data.fmt(f),
        DirectiveKind::Other => f.write_str(directive.text()),
    };
    Header<'_>, |header, f| {
        let targets = (!header.targets.is_empty()).then_some(Commas(&header.targets));
        Optional(".version ", header.version, "\n").fmt(f)?;
        Optional(".target ", targets, "\n").fmt(f)?;
        Optional(".address_size ", header.address_size, "\n").fmt(f)
    };
    SourceFile<'_>, |file, f| {
        let directory = Optional("", file.directory.map(quoted), " ");
        let (time, size) = (Optional(", ", file.timestamp, ""), Optional(", ", file.size, ""));
        write!(f, ".file {} {directory}{}{time}{size}", file.index, quoted(file.path))
    };
    SourcePosition, |place, f| write!(f, "{} {} {}", place.file, place.line, place.column);
    Loc<'_>, |loc, f| {
        let keyword = if loc.intermediate { ".loc_intermediate" } else { ".loc" };
        let name = Optional(", function_name ", loc.function_name, "");
        let call = Optional(", inlined_at ", loc.inlined_at, "");
        write!(f, "{keyword} {}{name}{call}", loc.position)
    };
    Data<'_>, |data, f| write!(f, ".b{} {}", data.bits(), Commas(data.values()));
    Datum<'_>, |datum, f| match datum {
        // Data takes no casts.
        Datum::Constant(Constant::Signed(value)) => write!(f, "{value}"),
        Datum::Constant(constant) => constant.fmt(f),
        Datum::Symbol(symbol) => symbol.fmt(f),
        Datum::Difference(end, start) => write!(f, "{end}-{start}"),
        Datum::Unevaluated(node) => f.write_str(node.text()),
    };
}

/// `path:line:column`, without the calls that it was inlined at.
impl Display for Location<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.file() {
            Some(file) => write!(f, "{}{}", Optional("", file.directory, "/"), file.path)?,
            None => write!(f, "file {}", self.position.file)?,
        }
        write!(f, ":{}:{}", self.position.line, self.position.column)
    }
}

// Statements

display! {
    Label<'_>, |label, f| write!(f, "{}:", label.name());
    Section<'_>, |section, f| write_items(f, section.0.module, section.0.extent());
    Block<'_>, |block, f| write_items(f, block.module, block.braces.open..block.braces.close + 1);
    Module<'_>, |module, f| {
        write_items(f, module, 0..module.tree.len())?;
        f.write_str(if module.tree.is_empty() { "" } else { "\n" })
    };
    Statement<'_>, |statement, f| match statement {
        Statement::Instruction(instruction) => instruction.fmt(f),
        Statement::Label(label) => label.fmt(f),
        Statement::Block(block) => block.fmt(f),
        Statement::Function(function) => function.fmt(f),
        Statement::Variables(variables) => variables.fmt(f),
        Statement::Section(section) => section.fmt(f),
        Statement::Directive(directive) => directive.fmt(f),
        Statement::Trivia(node) | Statement::Unparsed(node) => f.write_str(node.text()),
    };
}

/// A line for each statement and brace.
fn write_items(f: &mut Formatter<'_>, module: &Module<'_>, items: Range<u32>) -> fmt::Result {
    let (mut depth, mut separator) = (0usize, "");
    for item in module.items(items) {
        let kind = item.kind();
        depth = depth.saturating_sub(usize::from(kind == Kind::CloseBrace));
        f.write_str(std::mem::replace(&mut separator, "\n"))?;
        f.write_str(indentation(
            depth.saturating_sub(usize::from(kind == Kind::Label)),
        ))?;
        match Statement::of(item) {
            Some(Statement::Function(function)) => function.write_header(f)?,
            Some(Statement::Section(section)) => write!(f, ".section {}", section.name())?,
            Some(Statement::Block(_)) | None => f.write_str(item.node().text())?,
            Some(statement) => statement.fmt(f)?,
        }
        depth += usize::from(kind == Kind::OpenBrace);
    }
    Ok(())
}

/// Indentation stops growing at 16 levels, so that output stays in proportion to input.
const INDENTATION: &str = "                                                                ";
const LEVEL_WIDTH: usize = 4;

/// The blanks before a line at `level`.
pub fn indentation(level: usize) -> &'static str {
    &INDENTATION[..(level * LEVEL_WIDTH).min(INDENTATION.len())]
}
