//! The operands of the instruction that is being typed.

use crate::hover::declaration_text;
use crate::unfinished::Unfinished;
use ptx_isa_table::{self as isa, FormExplanation, OperandExplanation};
use ptx_tree_records::{Declaration, Function, Module, Span, Statement, demangle};

/// The ways to go on with an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signatures {
    /// Its forms. Never empty.
    pub choices: Vec<Signature>,
    /// The index of the one that fits best what is written.
    pub likeliest: usize,
}

/// One form of an instruction or, in the arguments of a `call`, the callee's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// How it is written: `add.u32 d, a, b`.
    pub label: String,
    /// What it does.
    pub summary: String,
    /// Each operand's place in the label, and its meaning.
    pub operands: Vec<(Span, String)>,
    /// The index of the operand at the cursor, which may be past the last.
    pub current: usize,
}

impl Signature {
    fn new(head: String, operands: impl Iterator<Item = (String, String)>, tail: &str) -> Self {
        let mut label = head;
        let mut places = Vec::new();
        for (spelling, meaning) in operands {
            if !places.is_empty() {
                label.push_str(", ");
            }
            places.push(((label.len()..label.len() + spelling.len()).into(), meaning));
            label.push_str(&spelling);
        }
        Self {
            label: label + tail,
            summary: String::new(),
            operands: places,
            current: 0,
        }
    }
}

/// `outer` resolves the names that are declared outside `module`.
pub(crate) fn at<'m>(
    module: &'m Module<'m>,
    offset: u32,
    outer: impl Fn(&str) -> Option<Declaration<'m>>,
) -> Option<Signatures> {
    let text = module.text();
    let unfinished = Unfinished::at_end_of(&text[..text.floor_char_boundary(offset as usize)])?;
    let typed = unfinished.instruction()?;
    let resolve = |name| {
        module
            .scope_at(offset)
            .resolve(name)
            .or_else(|| outer(name))
    };
    let operands = &typed.operands;
    let (last, earlier) = operands.split_last()?;
    let starts_with_results = operands[0].starts_with('(');
    let is_call = typed.is_call();
    if let Some(arguments) = last
        .strip_prefix('(')
        .filter(|it| is_call && !it.contains(')'))
        && let Some(Declaration::Function(callee)) = earlier.last().and_then(|name| resolve(name))
    {
        return Some(Signatures {
            choices: vec![of_callee(callee, arguments.matches(',').count())],
            likeliest: 0,
        });
    }

    let position =
        earlier.len() + usize::from(is_call && !starts_with_results && !operands[0].is_empty());
    let parsed = match module.statement_at(offset) {
        Some(Statement::Instruction(instruction)) => Some(instruction),
        _ => None,
    };
    let parsed = parsed.filter(|it| it.mnemonic() == typed.mnemonic && !it.syntax().has_error());
    let name = parsed.and_then(|instruction| instruction.operand_name(earlier.len()));
    let forms = isa::explain(typed.mnemonic).ok()?.forms;
    let choices = forms.iter().map(|form| {
        let named = form
            .signature
            .split(", ")
            .position(|spelling| name.is_some() && names(spelling).next() == name);
        Signature {
            summary: form.summary.to_owned(),
            current: named.unwrap_or(position),
            ..of_form(typed.mnemonic, form)
        }
    });
    let choices = Vec::from_iter(choices);
    let matched = parsed
        .filter(|_| name.is_some())
        .and_then(|instruction| instruction.form());
    let likeliest = (forms
        .iter()
        .position(|form| matched.is_some_and(|it| it.syntax() == form.syntax)))
    .or_else(|| choices.iter().position(|it| it.current < it.operands.len()))?;
    Some(Signatures { choices, likeliest })
}

/// `d` and `p` of `d{|p}`.
fn names(spelling: &str) -> impl Iterator<Item = &str> {
    spelling
        .split(['{', '|', '}'])
        .filter(|name| !name.is_empty())
}

fn of_form(mnemonic: &str, form: &FormExplanation) -> Signature {
    let spellings = Vec::from_iter(form.signature.split_terminator(", "));
    // An operand's explanation is followed by those of its pair or of the items in its brackets.
    let mut rest = &form.operands[..];
    let operands = spellings.iter().enumerate().map(|(index, spelling)| {
        let next = spellings.get(index + 1).and_then(|next| names(next).next());
        let length = rest.iter().skip(1).position(|it| Some(it.name) == next);
        let own;
        (own, rest) = rest.split_at(length.map_or(rest.len(), |others| others + 1));
        (
            (*spelling).to_owned(),
            Vec::from_iter(own.iter().map(meaning)).join("\n"),
        )
    });
    Signature::new(format!("{mnemonic} "), operands, "")
}

fn meaning(operand: &OperandExplanation) -> String {
    let OperandExplanation {
        name,
        meaning,
        accepts,
        ..
    } = operand;
    match accepts.replace('`', "").as_str() {
        "" => format!("{name}: {meaning}"),
        accepts => format!("{name}: {meaning} Takes {accepts}."),
    }
}

fn of_callee(callee: Function<'_>, current: usize) -> Signature {
    let parameters = callee.parameters().map(|parameter| {
        let size = parameter.size().map(|bytes| format!("{bytes} bytes"));
        (
            declaration_text(Declaration::Variable(parameter.variable)),
            size.unwrap_or_default(),
        )
    });
    Signature {
        summary: demangle(callee.name()).unwrap_or_default(),
        current,
        ..Signature::new(format!("{}(", callee.name()), parameters, ")")
    }
}
