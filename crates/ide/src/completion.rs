//! What could be typed next.

use super::hover::declaration_text;
use super::unfinished::Unfinished;
use ptx_isa_table::directive::{Availability, Keyword, Place};
use ptx_isa_table::{self as isa, Opcode, SpecialRegister, StateSpace, Target, Type};
use ptx_tree_records::{Declaration, Span};

/// How many registers of one range are offered.
const RANGE_MEMBERS: u64 = 16;

/// The choices at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// The typed text that a choice replaces.
    pub span: Span,
    /// The choices that start with that text.
    pub choices: Vec<Completion>,
}

/// One choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// What to insert.
    pub text: String,
    /// What it is.
    pub kind: CompletionKind,
    /// Its meaning or declaration.
    pub detail: String,
}

/// The kinds of [`Completion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// An opcode.
    Opcode,
    /// A modifier that is valid next.
    Modifier,
    /// A directive or a declaration's type.
    Directive,
    /// A register, variable or label.
    Name,
    /// A kernel or function.
    Function,
}

/// The statement is unfinished, so this goes by the words before the cursor, not by its tree.
pub(super) fn at<'m>(
    text: &str,
    offset: u32,
    visible: impl Iterator<Item = Declaration<'m>>,
) -> Completions {
    let before = &text[..text.floor_char_boundary(offset as usize)];
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_$%.:".contains(c);
    let (earlier, word) = before.split_at(before.trim_end_matches(is_word).len());
    let statement = Unfinished::at_end_of(earlier);
    let first_word = statement.as_ref().and_then(|statement| {
        let continued = || statement.instruction().filter(|it| it.wants_operand());
        (statement.first_word_of_line()).or_else(|| Some(continued()?.mnemonic))
    });
    let (head, typed) = word.split_at(word.rfind('.').unwrap_or(0));

    let mut choices = Vec::new();
    let mut offer = |text: &str, kind, detail: &dyn Fn() -> String| {
        if text.starts_with(typed) {
            choices.push(Completion {
                text: text.into(),
                kind,
                detail: detail(),
            });
        }
    };
    let in_guard = earlier.ends_with(['@', '!']);
    if statement.is_none() {
        // In a comment or a string.
    } else if typed.starts_with('.') && first_word.unwrap_or(word).starts_with('.') {
        // Within a statement, `.b32` is a type rather than a list of data.
        let is_inside = first_word.is_some() || !head.is_empty();
        for ty in Type::ALL.iter().filter(|_| is_inside) {
            offer(&format!(".{ty}"), CompletionKind::Directive, &|| {
                ty.summary().to_owned()
            });
        }
        let is_current = |keyword: &&Keyword| Availability::from(**keyword).removal().is_none();
        for keyword in Keyword::ALL.iter().filter(is_current) {
            offer(keyword.name(), CompletionKind::Directive, &|| {
                keyword.summary().to_owned()
            });
        }
    } else if first_word == Some(Keyword::Target.name()) {
        for target in Target::all() {
            let since = || format!("Needs PTX {}.", target.lowest_version());
            offer(&target.to_string(), CompletionKind::Directive, &since);
        }
        for option in Keyword::all_in(Place::Target) {
            offer(option.name(), CompletionKind::Directive, &|| {
                option.summary().to_owned()
            });
        }
    } else if typed.starts_with('.') && first_word.is_none() {
        for choice in isa::complete(head) {
            offer(choice.modifier, CompletionKind::Modifier, &|| {
                choice.meaning.clone()
            });
        }
    } else if SpecialRegister::from_name(head).is_some_and(SpecialRegister::has_axes) {
        [".x", ".y", ".z"]
            .iter()
            .for_each(|axis| offer(axis, CompletionKind::Name, &String::new));
    } else if first_word.is_none() && !in_guard {
        for opcode in Opcode::ALL {
            if let Some(form) = opcode.forms().first() {
                offer(opcode.name(), CompletionKind::Opcode, &|| {
                    form.summary().to_owned()
                });
            }
        }
    } else {
        for declaration in visible.filter(|declaration| !in_guard || is_predicate(*declaration)) {
            let kind = if matches!(declaration, Declaration::Function(_)) {
                CompletionKind::Function
            } else {
                CompletionKind::Name
            };
            for name in spellings(declaration, typed) {
                offer(&name, kind, &|| declaration_text(declaration));
            }
        }
        for register in SpecialRegister::all().filter(|_| !in_guard) {
            offer(register.name(), CompletionKind::Name, &|| {
                register.summary().to_owned()
            });
        }
    }
    let mut seen = foldhash::HashSet::default();
    choices.retain(|choice| seen.insert(choice.text.clone()));
    Completions {
        span: (before.len() - typed.len()..before.len()).into(),
        choices,
    }
}

fn is_predicate(declaration: Declaration<'_>) -> bool {
    matches!(declaration, Declaration::Variable(v) if v.space() == Some(StateSpace::Reg) && v.ty() == Some(Type::Pred))
}

/// Its name or, for a range, the first members that could follow from what is typed.
fn spellings(declaration: Declaration<'_>, typed: &str) -> Vec<String> {
    let name = declaration.name().as_str();
    let Declaration::Variable(variable) = declaration else {
        return vec![name.into()];
    };
    let Some(count) = variable.count() else {
        return vec![name.into()];
    };
    let indices: Vec<_> = match typed
        .strip_prefix(name)
        .and_then(|digits| digits.parse::<u32>().ok())
    {
        Some(index) => std::iter::once(index.into())
            .chain((0..10).map(|digit| u64::from(index) * 10 + digit))
            .collect(),
        None => (0..RANGE_MEMBERS).collect(),
    };
    indices
        .into_iter()
        .filter(|&index| index < count)
        .map(|index| format!("{name}{index}"))
        .collect()
}
