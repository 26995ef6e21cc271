//! Judges the inline assembly of a CUDA, Python or Rust source. Spans refer to that source.
//!
//! Each statement is judged as a small module of its own, which declares its operands and what
//! earlier statements left in scope. A mistake in one therefore never spills into the next.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_check as check, ptx_tree_hosts as hosts, ptx_tree_records::*}; }
//! use ptx_tree::hosts::{Assembly, Language};
//! use ptx_tree::{Parser, check};
//!
//! let source = r#"void f(float y, double x) { asm("neg.f32 %0, %1;" : "=f"(y) : "d"(x)); }"#;
//! let assembly = Assembly::find(source, Language::Cpp);
//! let findings = check::inline::check(&assembly, &check::Options::default(), &mut Parser::new());
//! assert_eq!(&source[findings[0].span.range()], "%1");
//! assert!(findings[0].message.ends_with(r#"`%1` has the constraint `"d"`"#));
//! ```

mod blocks;
mod judge;
mod neighbours;
mod unit;
mod wording;

use crate::finding::{Code, Finding, Severity};
use crate::options::Options;
use crate::requires::Requirements;
use judge::{Goal, Judge};
use neighbours::Neighbours;
use ptx_tree_hosts::{Assembly, MappedText};
use ptx_tree_records::{Parser, Span};

/// Advice on a statement takes many trials, and past this many the source has one fault throughout.
const MOST_FAULTY_STATEMENTS: usize = 1000;

/// Every mistake in the statements that were read, in source order.
///
/// Without a target in `options`, only what is wrong on every target is a mistake.
pub fn check(assembly: &Assembly<'_>, options: &Options, parser: &mut Parser) -> Vec<Finding> {
    judge_all(Judge::new(assembly, options, Goal::Findings, parser)).0
}

/// What one statement needs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StatementRequirements {
    /// The statement.
    pub span: Span,
    /// The name of the function around it.
    pub function: Option<String>,
    /// What it needs.
    pub requirements: Requirements,
}

/// What each sound statement needs, and the errors in the others. A statement with an `#if`
/// inside is listed once for each distinct answer.
pub fn requirements(
    assembly: &Assembly<'_>,
    parser: &mut Parser,
) -> (Vec<StatementRequirements>, Vec<Finding>) {
    let (mut findings, needs) = judge_all(Judge::new(
        assembly,
        &Options::default(),
        Goal::Requirements,
        parser,
    ));
    findings.retain(|finding| finding.severity == Severity::Error);
    (needs, findings)
}

/// For each variant of one statement, the module that is judged for it, with the way back.
/// An editor's questions about the statement can be put to that module.
pub fn modules(assembly: &Assembly<'_>, statement: usize, parser: &mut Parser) -> Vec<MappedText> {
    let mut judge = Judge::new(assembly, &Options::default(), Goal::Scope, parser);
    let mut neighbours = Neighbours::new(assembly);
    let (earlier, own) = (
        &assembly.statements[..statement],
        &assembly.statements[statement],
    );
    for statement in earlier.iter().filter(|it| it.function == own.function) {
        judge.statement(statement, &mut neighbours);
    }
    neighbours.enter(own);
    let module = |variant| {
        let mut recipe = judge.recipe(own, variant, &neighbours);
        recipe.inherited = neighbours.all_visible();
        recipe.unit().text
    };
    own.variants.iter().map(module).collect()
}

fn judge_all(mut judge: Judge<'_>) -> (Vec<Finding>, Vec<StatementRequirements>) {
    let assembly = judge.assembly;
    let mut neighbours = Neighbours::new(assembly);
    let (mut verdicts, mut faulty) = (Vec::new(), 0);
    for statement in &assembly.statements {
        if faulty == MOST_FAULTY_STATEMENTS {
            break;
        }
        let verdict = judge.statement(statement, &mut neighbours);
        let is_fault = |(finding, name): &(Finding, Option<_>)| {
            finding.severity == Severity::Error && name.is_none()
        };
        faulty += usize::from(verdict.findings.iter().any(is_fault));
        verdicts.push(verdict);
    }
    let stop = assembly.statements.get(verdicts.len()).map(|next| {
        let reason =
            format!("{MOST_FAULTY_STATEMENTS} statements have errors; the rest was not checked");
        Finding::new(Code::Limit, next.span, reason)
    });
    // What was not checked may declare any name and pair any brace.
    let is_whole = stop.is_none();
    let mut unpaired = neighbours.blocks.unpaired(assembly);
    unpaired.retain(|_, _| is_whole);
    let (mut findings, mut needs) = (Vec::from_iter(stop), Vec::new());
    for (statement, mut verdict) in assembly.statements.iter().zip(verdicts) {
        let function = assembly.function_of(statement).map(|it| it.name.clone());
        verdict.findings.retain(|(_, name)| {
            name.as_ref()
                .is_none_or(|name| is_whole && !neighbours.may_declare(name, statement))
        });
        let own = verdict.findings.into_iter().map(|(finding, _)| finding);
        let own = Vec::from_iter(own.chain(unpaired.remove(&statement.span)));
        if own
            .iter()
            .all(|finding| finding.severity != Severity::Error)
        {
            needs.extend(verdict.requirements.into_iter().map(|requirements| {
                StatementRequirements {
                    span: statement.span,
                    function: function.clone(),
                    requirements,
                }
            }));
        }
        findings.extend(own.into_iter().map(|finding| Finding {
            function: function.clone(),
            ..finding
        }));
    }
    findings.sort_by_key(|finding| finding.span);
    // Statements can share a named template.
    findings.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
    (findings, needs)
}
