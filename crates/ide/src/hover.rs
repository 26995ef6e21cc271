//! Says what a word is.

use super::hints::{self, Hint, HintKind};
use super::markdown::code_block;
use super::occurrence::Word;
use ptx_isa_table::directive::Keyword;
use ptx_isa_table::{self as isa, FormExplanation, SpecialRegister, Type};
use ptx_tree_records::{Constant, Declaration, Instruction, Module, Span};
use ptx_tree_syntax::{Field, Kind, Node};

/// Declarations are cut to this length; a table can be megabytes.
const DECLARATION_BYTES: usize = 600;

/// What an editor shows for a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The word.
    pub span: Span,
    /// The description. Text from the module stands only in code blocks.
    pub markdown: String,
}

/// For a directive, or a word that is part of one.
pub(super) fn keyword_at(module: &Module<'_>, offset: u32) -> Option<Hover> {
    let item = module.item(
        module
            .items_before(offset.saturating_add(1))
            .checked_sub(1)?,
    );
    let token = item
        .node()
        .tokens()
        .find(|token| token.span().contains(offset))?;
    let is_name = token.kind().is_name() && item.kind() != Kind::TargetDirective;
    if is_name || item.kind() == Kind::Instruction {
        return None;
    }
    let markdown = if token.kind() == Kind::Type && item.kind() != Kind::DataDirective {
        let ty = Type::ALL
            .iter()
            .find(|ty| token.text().strip_prefix('.') == Some(ty.name()))?;
        format!("{}\n\n{}", code_block("ptx", token.text()), ty.summary())
    } else {
        let keyword = Keyword::from_name(token.text())?;
        let (syntax, needs) = (code_block("ptx", keyword.syntax()), keyword.requirement());
        format!("{syntax}\n\n{}\n\nNeeds {needs}.", keyword.summary())
    };
    let span = token.span();
    Some(Hover { span, markdown })
}

pub(super) fn describe(word: Word<'_>, declaration: Option<Declaration<'_>>) -> Option<String> {
    let instruction = Instruction::of(word.item);
    let mut parts = Vec::new();
    match (word.node.kind(), word.node.field(), instruction) {
        (_, Field::Opcode | Field::Modifier, Some(instruction)) => {
            parts.extend(form_of(instruction).map(|form| describe_form(&form, word.node)));
        }
        (Kind::Integer | Kind::Float | Kind::WarpSize, ..) => {
            parts.extend(Constant::evaluate(word.node).ok().map(describe_constant));
        }
        _ => {
            let name = word.name()?;
            parts.extend(
                declaration.map(|declaration| code_block("ptx", &declaration_text(declaration))),
            );
            parts.extend(
                SpecialRegister::from_name(name)
                    .filter(|_| declaration.is_none())
                    .map(describe_special),
            );
        }
    }
    let formula = instruction
        .and_then(hints::of_table)
        .filter(|formula| is_mnemonic(word) || formula.span.contains(word.node.span().start));
    let hints = [
        hints::of_token(word.node),
        formula,
        declaration.and_then(hints::of_parameter),
    ];
    parts.extend(hints.iter().flatten().filter_map(describe_hint));
    parts.extend(instruction.and_then(|instruction| describe_operand(instruction, word.node)));
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

pub(super) fn is_mnemonic(word: Word<'_>) -> bool {
    matches!(word.node.field(), Field::Opcode | Field::Modifier)
}

/// The matched form or, while the instruction is unfinished, the first that it could become.
fn form_of(instruction: Instruction<'_>) -> Option<FormExplanation> {
    let partial = |mnemonic| isa::explain(mnemonic).ok()?.forms.into_iter().next();
    instruction
        .explain()
        .or_else(|| partial(instruction.mnemonic()))
        .or_else(|| partial(instruction.opcode_name()))
}

fn describe_form(form: &FormExplanation, word: Node<'_>) -> String {
    let modifiers = form.modifiers.iter().map(|modifier| {
        let emphasis = if modifier.modifier == word.text() {
            "**"
        } else {
            ""
        };
        format!(
            "- {emphasis}`{}`{emphasis}: {}\n",
            modifier.modifier, modifier.meaning
        )
    });
    let operands = form.operands.iter().map(|operand| {
        format!(
            "- `{}` ({}): {}\n",
            operand.name, operand.role, operand.meaning
        )
    });
    let list: String = modifiers.chain(operands).collect();
    format!(
        "{}\n\n{}\n\n{list}\nNeeds {}.",
        code_block("ptx", form.syntax),
        form.summary,
        form.requirement
    )
}

fn describe_operand(instruction: Instruction<'_>, word: Node<'_>) -> Option<String> {
    let index = instruction
        .operands()
        .position(|operand| operand.span().contains(word.span().start))?;
    Some(format!(
        "Operand `{}` ({})",
        instruction.operand_name(index)?,
        instruction.operand_role(index)
    ))
}

fn describe_special(register: SpecialRegister) -> String {
    let vector = if register.has_axes() { ".v4 " } else { "" };
    let declaration = format!(
        ".sreg {vector}.{} {}",
        register.ty().name(),
        register.name()
    );
    format!(
        "{}\n\n{}\n\nNeeds {}.",
        code_block("ptx", &declaration),
        register.summary(),
        register.requirement()
    )
}

fn describe_constant(constant: Constant) -> String {
    match constant {
        Constant::Single(bits) => format!("`{:?}` (f32)", f32::from_bits(bits)),
        Constant::Double(value) => format!("`{value:?}` (f64), bits `0d{:016X}`", value.to_bits()),
        Constant::Signed(value) => format!("`{value}`, `{value:#x}`"),
        Constant::Unsigned(value) => format!("`{value}`, `{value:#x}` (unsigned)"),
    }
}

fn describe_hint(Hint { kind, text, .. }: &Hint) -> Option<String> {
    match kind {
        HintKind::Name => Some(code_block("cpp", text)),
        HintKind::Formula => Some(code_block("c", text)),
        HintKind::Offset => Some(format!("At offset {text} of the kernel's parameters.")),
        // A constant's description has it.
        HintKind::Value => None,
    }
}

/// The declaration without any body, and a variable without the others of its statement.
pub(super) fn declaration_text(declaration: Declaration<'_>) -> String {
    let up_to = |node: Node<'_>, field| {
        let end = node
            .child(field)
            .map_or(node.span().end, |part| part.span().start);
        node.span().start as usize..end as usize
    };
    let (node, range, own) = match declaration {
        Declaration::Variable(v) if v.is_parameter() => (v.syntax(), v.span().range(), ""),
        Declaration::Variable(v) => (
            v.declaration(),
            up_to(v.declaration(), Field::Declarator),
            v.text(),
        ),
        Declaration::Function(function) => {
            (function.syntax(), up_to(function.syntax(), Field::Body), "")
        }
        Declaration::Label(label) => (label.syntax(), label.span().range(), ""),
        Declaration::Directive(directive) => (directive.syntax(), directive.span().range(), ""),
    };
    let pieces = [&node.source()[range], own]
        .map(|text| &text[..text.floor_char_boundary(DECLARATION_BYTES)]);
    let is_cut = pieces
        .iter()
        .any(|piece| piece.len() + 4 > DECLARATION_BYTES);
    let text = pieces.concat().replace(" \t", " ").replace('\r', "");
    format!("{}{}", text.trim_end(), if is_cut { " …" } else { "" })
}
