//! `ptxq explain`

use crate::output::{Output, Printer, complain, style};
use crate::{Global, Status};
use ptx_tree::ide::HintKind;
use ptx_tree::isa::check::{Checker, Environment, Operand as Flat, Problem};
use ptx_tree::isa::directive::Keyword;
use ptx_tree::isa::{self, Explanation, FormExplanation, Requirement, SpecialRegister, Type};
use ptx_tree::lint::Lint;
use ptx_tree::{Instruction, Module, OperandKind};
use std::io;

#[derive(clap::Args)]
pub struct Args {
    /// A mnemonic (ld.global.nc.v4.f32), its start (cp.async), an instruction, a directive, a special register, a mangled name, the bits of a float or the code of a lint
    instruction: String,
    /// Print a JSON line for each form
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct FormLine<'a> {
    mnemonic: &'a str,
    complete: bool,
    #[serde(flatten)]
    form: &'a FormExplanation,
    hints: &'a [Hint],
}

#[derive(serde::Serialize)]
struct Hint {
    word: String,
    kind: HintKind,
    text: String,
}

#[derive(serde::Serialize)]
struct RegisterLine {
    register: SpecialRegister,
    summary: &'static str,
    r#type: Type,
    axes: bool,
    requirement: Requirement,
}

#[derive(serde::Serialize)]
struct KeywordLine {
    directive: Keyword,
    syntax: &'static str,
    summary: &'static str,
    requirement: Requirement,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let text = self.instruction.trim();
        let is_code =
            text.contains('-') && text.chars().all(|c| c == '-' || c.is_ascii_lowercase());
        let found = if is_code {
            find_lint(text).map(|it| Printer::once(global, |out| self.print_lint(out, it)))
        } else if text.starts_with('%') {
            find_register(text).map(|it| Printer::once(global, |out| self.print_register(out, it)))
        } else if let Some(keyword) = find_keyword(text).transpose() {
            keyword.map(|it| Printer::once(global, |out| self.print_keyword(out, it)))
        } else if let Some(hint) = find_hints(&format!("mov {text};")).pop_if(|it| it.word == text)
        {
            Ok(Printer::once(global, |out| self.print_hint(out, &hint)))
        } else {
            let hints = find_hints(&format!("{};", text.trim_end_matches(';')));
            find_forms(text)
                .map(|it| Printer::once(global, |out| self.print_forms(out, &it, &hints)))
        };
        match found {
            Ok(printed) => Ok(printed.map(|()| Status::Success)?),
            Err(complaints) => {
                complaints.iter().for_each(|complaint| complain(complaint));
                Ok(Status::Negative)
            }
        }
    }

    fn print_lint(&self, out: &mut Output<'_>, lint: &Lint) -> io::Result<()> {
        if self.json {
            out.json(&serde_json::json!({
                "code": lint.code,
                "severity": lint.level.severity(),
                "summary": lint.summary(),
                "lesson": lint.lesson(),
            }))?;
            return out.end_line();
        }
        let severity = lint.level.severity().map(|severity| severity.to_string());
        let level = severity.as_deref().unwrap_or("off by default");
        heading(out, &format!("{} ({level})", lint.code), lint.summary())?;
        out.end_line()?;
        for line in lint.lesson().lines() {
            out.plain(if line.is_empty() { "" } else { "  " });
            out.plain(line).end_line()?;
        }
        Ok(())
    }

    fn print_register(&self, out: &mut Output<'_>, register: SpecialRegister) -> io::Result<()> {
        let line = RegisterLine {
            register,
            summary: register.summary(),
            r#type: register.ty(),
            axes: register.has_axes(),
            requirement: register.requirement(),
        };
        if self.json {
            out.json(&line)?;
            return out.end_line();
        }
        heading(out, register.name(), line.summary)?;
        let axes = if line.axes {
            " for each of .x, .y and .z"
        } else {
            ""
        };
        let rows = [
            ["type".to_owned(), format!(".{}{axes}", line.r#type)],
            ["needs".to_owned(), line.requirement.to_string()],
        ];
        table(out, &rows)
    }

    fn print_keyword(&self, out: &mut Output<'_>, keyword: Keyword) -> io::Result<()> {
        let line = KeywordLine {
            directive: keyword,
            syntax: keyword.syntax(),
            summary: keyword.summary(),
            requirement: keyword.requirement(),
        };
        if self.json {
            out.json(&line)?;
            return out.end_line();
        }
        heading(out, line.syntax, line.summary)?;
        table(out, &[["needs".to_owned(), line.requirement.to_string()]])
    }

    fn print_hint(&self, out: &mut Output<'_>, hint: &Hint) -> io::Result<()> {
        if self.json {
            out.json(hint)?;
            return out.end_line();
        }
        heading(out, &hint.word, &hint.text)
    }

    fn print_forms(
        &self,
        out: &mut Output<'_>,
        explanation: &Explanation,
        hints: &[Hint],
    ) -> io::Result<()> {
        let Explanation {
            mnemonic,
            is_complete,
            forms,
        } = explanation;
        for (index, form) in forms.iter().enumerate() {
            if self.json {
                out.json(&FormLine {
                    mnemonic,
                    complete: *is_complete,
                    form,
                    hints,
                })?;
                out.end_line()?;
                continue;
            }
            if index > 0 {
                out.end_line()?;
            }
            if *is_complete || forms.len() == 1 {
                print_in_full(out, form, is_complete.then_some(mnemonic))?;
            } else {
                heading(out, form.syntax, form.summary)?;
                table(out, &overview(form))?;
            }
        }
        if !self.json && !hints.is_empty() {
            out.end_line()?;
            table(
                out,
                &Vec::from_iter(hints.iter().map(|it| [it.word.clone(), it.text.clone()])),
            )?;
        }
        Ok(())
    }
}

fn find_lint(code: &str) -> Result<&'static Lint, Vec<String>> {
    Lint::named(code).ok_or_else(|| {
        let near = isa::nearest_spelling(code, Lint::all().iter().map(|lint| lint.code));
        let is_checked = ptx_tree::check::Code::all().any(|it| it.name() == code);
        vec![match near {
            _ if is_checked => {
                format!("`{code}` is no lint: ptxas refuses it, and `check` says why")
            }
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

/// What the form needs, and the choices that are still to make.
fn overview(form: &FormExplanation) -> Vec<[String; 2]> {
    let sets = form
        .open_slots
        .iter()
        .filter(|slot| slot.name != slot.choices[0].modifier);
    let choices = sets.map(|slot| {
        let modifiers: Vec<_> = slot.choices.iter().map(|choice| choice.modifier).collect();
        [slot.name.to_owned(), modifiers.join(" ")]
    });
    choices
        .chain([["needs".to_owned(), form.requirement.to_string()]])
        .collect()
}

fn print_in_full(
    out: &mut Output<'_>,
    form: &FormExplanation,
    mnemonic: Option<&str>,
) -> io::Result<()> {
    let usage = mnemonic.map(|mnemonic| format!("{mnemonic} {}", form.signature));
    heading(
        out,
        usage.as_deref().unwrap_or(form.syntax).trim_end(),
        form.summary,
    )?;
    let facts = match (mnemonic, &form.example) {
        (Some(_), example) => [
            Some(["form".to_owned(), form.syntax.to_owned()]),
            example
                .clone()
                .map(|example| ["example".to_owned(), example]),
            Some(["needs".to_owned(), form.requirement.to_string()]),
        ]
        .into_iter()
        .flatten()
        .collect(),
        (None, _) => overview(form),
    };
    let open = form
        .open_slots
        .iter()
        .filter(|_| mnemonic.is_none())
        .flat_map(|it| &it.choices);
    let modifiers = form.modifiers.iter().chain(open);
    let modifiers: Vec<_> = modifiers
        .map(|it| [it.modifier.to_owned(), it.meaning.clone()])
        .collect();
    let mut operands = Vec::new();
    for operand in &form.operands {
        operands.push([operand.name.to_owned(), operand.meaning.to_owned()]);
        let role = operand.role.name().replace('_', " and ");
        let optional = if operand.optional { ", optional" } else { "" };
        let accepts = operand.accepts.replace('`', "");
        let details = format!("{role}{optional}: {accepts}");
        operands.push([String::new(), details.trim_end_matches(": ").to_owned()]);
    }
    for rows in [facts, modifiers, operands]
        .iter()
        .filter(|rows| !rows.is_empty())
    {
        out.end_line()?;
        table(out, rows)?;
    }
    Ok(())
}

fn heading(out: &mut Output<'_>, title: &str, summary: &str) -> io::Result<()> {
    out.styled(anstyle::Style::new().bold(), title);
    out.end_line()?;
    out.plain("  ").plain(summary).end_line()
}

/// Two columns. A row with no key continues the one above it.
fn table(out: &mut Output<'_>, rows: &[[String; 2]]) -> io::Result<()> {
    let width = rows.iter().map(|[key, _]| key.len()).max().unwrap_or(0);
    for [key, value] in rows {
        out.plain("  ").styled(style::NAME, key);
        out.plain(&" ".repeat(width + 2 - key.len()));
        if key.is_empty() {
            out.styled(style::FAINT, value);
        } else {
            out.plain(value);
        }
        out.end_line()?;
    }
    Ok(())
}
