//! `ptxq explain`

mod text;
mod topic;

use crate::output::{Output, Printer, complain};
use crate::{Global, Status};
use ptx_tree::isa::directive::Keyword;
use ptx_tree::isa::{Explanation, FormExplanation, Requirement, SpecialRegister, Type};
use ptx_tree::lint::Lint;
use std::io;
use text::{heading, overview, print_in_full, table};
use topic::{Hint, Topic};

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
        let topic = match Topic::of(self.instruction.trim()) {
            Ok(topic) => topic,
            Err(complaints) => {
                complaints.iter().for_each(|complaint| complain(complaint));
                return Ok(Status::Negative);
            }
        };
        Printer::once(global, |out| match &topic {
            Topic::Lint(lint) => self.print_lint(out, lint),
            Topic::Register(register) => self.print_register(out, *register),
            Topic::Directive(keyword) => self.print_keyword(out, *keyword),
            Topic::Word(hint) => self.print_hint(out, hint),
            Topic::Forms(explanation, hints) => self.print_forms(out, explanation, hints),
        })?;
        Ok(Status::Success)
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
