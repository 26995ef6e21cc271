//! What the argument names.

use ptx_tree::check::Code;
use ptx_tree::ide::HintKind;
use ptx_tree::isa::check::{Checker, Environment, Operand as Flat, Problem};
use ptx_tree::isa::directive::Keyword;
use ptx_tree::isa::{self, Explanation, Modifier, Opcode, Requirement, SpecialRegister};
use ptx_tree::lint::Lint;
use ptx_tree::{Instruction, Module, OperandKind};

pub enum Topic {
    Lint(&'static Lint),
    Register(SpecialRegister),
    Directive(Keyword),
    /// A mangled name or the bits of a float.
    Word(Hint),
    Forms(Explanation, Vec<Hint>),
}

#[derive(serde::Serialize)]
pub struct Hint {
    pub word: String,
    pub kind: HintKind,
    pub text: String,
}

impl Topic {
    /// The topic, or why `text` names none.
    pub fn of(text: &str) -> Result<Self, Vec<String>> {
        let first_word = text.split(['.', ' ']).next().unwrap_or(text);
        if Opcode::from_name(first_word) == Opcode::Unknown {
            // People leave out the `%` or the `.`.
            let (register, directive) = (format!("%{text}"), format!(".{text}"));
            let completed = (find_register(&register).map(Self::Register).ok())
                .or(Keyword::from_name(&directive).map(Self::Directive));
            if let Some(topic) = completed {
                return Ok(topic);
            }
        }
        if Code::all().any(|code| code.name() == text) {
            let message =
                format!("`{text}` is a code of `check`, whose findings explain themselves");
            return Err(vec![message]);
        }
        if text.contains('-') && text.chars().all(|c| c == '-' || c.is_ascii_lowercase()) {
            return find_lint(text).map(Self::Lint);
        }
        if text.starts_with('%') {
            return find_register(text).map(Self::Register);
        }
        if let Some(keyword) = find_keyword(text)? {
            return Ok(Self::Directive(keyword));
        }
        if let Some(hint) = find_hints(&format!("mov {text};")).pop_if(|it| it.word == text) {
            return Ok(Self::Word(hint));
        }
        let hints = find_hints(&format!("{};", text.trim_end_matches(';')));
        Ok(Self::Forms(find_forms(text)?, hints))
    }
}

fn find_lint(code: &str) -> Result<&'static Lint, Vec<String>> {
    Lint::named(code).ok_or_else(|| {
        let near = isa::nearest_spelling(code, Lint::all().iter().map(|lint| lint.code));
        vec![match near {
            Some(near) => format!("unknown lint `{code}`; did you mean `{near}`?"),
            None => format!("unknown lint `{code}`; `ptxq lint --list` shows them"),
        }]
    })
}

/// What an editor would show beside the words of `statement`.
fn find_hints(statement: &str) -> Vec<Hint> {
    let module = Module::parse(statement);
    let hints = ptx_tree::ide::hints(&module, (0..statement.len()).into()).map(|hint| Hint {
        word: statement[hint.span.range()].to_owned(),
        kind: hint.kind,
        text: hint.text,
    });
    hints.collect()
}

fn find_register(text: &str) -> Result<SpecialRegister, Vec<String>> {
    let name = text.split_once('.').map_or(text, |(name, _axis)| name);
    SpecialRegister::from_name(name).ok_or_else(|| {
        let near = isa::nearest_spelling(name, SpecialRegister::all().map(SpecialRegister::name));
        let help = near.map(|near| format!("; did you mean `{near}`?"));
        vec![format!(
            "unknown special register `{name}`{}",
            help.unwrap_or_default()
        )]
    })
}

/// The directive that `text` starts with, unless it may be an instruction.
fn find_keyword(text: &str) -> Result<Option<Keyword>, Vec<String>> {
    let word = text.split([' ', '\t', '(', ';']).next().unwrap_or(text);
    let keyword = Keyword::from_name(word);
    if keyword.is_some() || !word.starts_with('.') {
        return Ok(keyword);
    }
    let near = isa::nearest_spelling(word, Keyword::ALL.iter().map(|it| it.name()));
    let near = near.filter(|_| Modifier::spellings().all(|it| it != word));
    let help = near.map_or(
        "a modifier goes with its opcode, as in `ld.global.f32`".to_owned(),
        |near| format!("did you mean `{near}`?"),
    );
    Err(vec![format!("unknown directive `{word}`; {help}")])
}

/// What a pasted instruction's constants and special registers need.
fn operand_requirement(instruction: Instruction<'_>) -> Requirement {
    let constants = instruction.operands().map(|operand| match operand.kind() {
        OperandKind::Constant(it) => it
            .as_u64()
            .map_or(Flat::Unknown, |it| Flat::Integer(it as i64)),
        _ => Flat::Unknown,
    });
    let checker = Checker::new(instruction.decoded(), Environment::default());
    let of_constants = checker.operand_requirements(&Vec::from_iter(constants));
    let specials = instruction
        .names()
        .filter_map(|(name, _)| SpecialRegister::from_name(name.as_str()));
    (of_constants.into_iter().map(|(_, it)| it))
        .chain(specials.map(SpecialRegister::requirement))
        .fold(Requirement::default(), |all, one| all.and(&one))
}

fn find_forms(text: &str) -> Result<Explanation, Vec<String>> {
    let module = Module::parse(format!("{};", text.trim_end_matches([';', '.'])));
    let instruction = module
        .instructions()
        .next()
        .filter(|_| module.errors().is_empty());
    let Some(instruction) = instruction else {
        return Err(vec![format!(
            "`{text}` is not an instruction; try one like `ld.global.f32`"
        )]);
    };
    let describe = |problem: &Problem| match &problem.help {
        Some(help) => format!("{}; {help}", problem.message),
        None => problem.message.clone(),
    };
    let mut explanation = isa::explain(&instruction.decoded().mnemonic())
        .map_err(|problems| problems.iter().map(describe).collect::<Vec<_>>())?;
    // Operands tell apart the forms that share a mnemonic, and may add to the requirement.
    if let Some(mut form) = instruction
        .decoded()
        .explain()
        .filter(|_| instruction.form().is_some())
    {
        form.requirement = form.requirement.and(&operand_requirement(instruction));
        explanation.forms = vec![form];
    }
    Ok(explanation)
}
