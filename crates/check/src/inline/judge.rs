//! The verdict on one statement, over all its variants.

use super::neighbours::{Export, Neighbours};
use super::unit::{Recipe, Unit, depends_on_target};
use super::wording;
use crate::finding::{Code, Finding, Severity};
use crate::options::Options;
use crate::repair::Effort;
use crate::requires::Requirements;
use crate::{fixes, judge, requires};
use foldhash::HashSet;
use ptx_isa_table::check::Code as IsaCode;
use ptx_isa_table::{Target, Type};
use ptx_tree_hosts::{Assembly, Braces, OperandClass, Statement, Use, Variant};
use ptx_tree_records::{Module, Parser, Span};

/// From this target on, nvcc gives `"f"` and `"d"` registers of bits.
const FIRST_UNTYPED_TARGET: u16 = 100;
/// For so many findings of a statement, the other constraints are tried.
const MOST_ADVISED: usize = 3;

/// What is wanted of each statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// Only what it leaves in scope.
    Scope,
    Findings,
    /// Its findings too.
    Requirements,
}

pub(super) struct Judge<'a> {
    pub assembly: &'a Assembly<'a>,
    options: Options,
    goal: Goal,
    parser: &'a mut Parser,
}

/// Each finding comes with the name, if it says that one is undeclared.
#[derive(Default)]
pub(super) struct Verdict {
    pub findings: Vec<(Finding, Option<String>)>,
    pub requirements: Vec<Requirements>,
}

/// What one variant gave.
struct Outcome {
    findings: Vec<(Finding, Option<String>)>,
    requirements: Option<Requirements>,
    exports: Vec<Export>,
    braces: Braces,
    end: Span,
    is_damaged: bool,
}

impl Verdict {
    fn of(variants: &[&Variant], outcomes: &[Outcome]) -> Self {
        let key = |finding: &Finding| (finding.span, finding.code);
        let keys = outcomes
            .iter()
            .map(|it| HashSet::from_iter(it.findings.iter().map(|(it, _)| key(it))));
        let keys = Vec::from_iter(keys);
        let (mut verdict, mut told) = (Self::default(), HashSet::default());
        for (variant, outcome) in variants.iter().zip(outcomes) {
            // Some mixtures of branches are never built, so a finding must follow from one branch.
            let follows_from = |branch, finding: &Finding| {
                let mut all = variants.iter().zip(&keys);
                all.all(|(other, keys)| {
                    !other.branches.contains(branch) || keys.contains(&key(finding))
                })
            };
            let own = outcome.findings.iter().filter(|(finding, _)| {
                variant.branches.is_empty()
                    || variant.branches.iter().any(|it| follows_from(it, finding))
            });
            verdict
                .findings
                .extend(own.filter(|(it, _)| told.insert(key(it))).cloned());
            let answer = |it: &Requirements| (it.version, it.requirement.lowest_targets());
            let is_new = |new: &&Requirements| {
                verdict
                    .requirements
                    .iter()
                    .all(|old| answer(old) != answer(new))
            };
            let needs = outcome.requirements.as_ref().filter(is_new).cloned();
            verdict.requirements.extend(needs);
        }
        verdict
    }
}

impl<'a> Judge<'a> {
    pub fn new(
        assembly: &'a Assembly<'a>,
        options: &Options,
        goal: Goal,
        parser: &'a mut Parser,
    ) -> Self {
        let options = Options {
            // Compilers write their newest version.
            version: (options.version.is_some()
                || options.target.is_some()
                || options.release.is_some())
            .then(|| options.compiler_version()),
            byte_order_mark: None,
            whole_program: false,
            ..*options
        };
        Self {
            assembly,
            options,
            goal,
            parser,
        }
    }

    pub fn statement<'s>(
        &mut self,
        statement: &'s Statement,
        neighbours: &mut Neighbours<'s>,
    ) -> Verdict {
        neighbours.enter(statement);
        let assembly = self.assembly;
        let variants = statement.variants.iter();
        let variants = Vec::from_iter(
            variants.filter(|it| assembly.is_compiled(statement, it, None) != Some(false)),
        );
        let mut outcomes = Vec::from_iter(
            variants
                .iter()
                .map(|it| self.variant(statement, it, neighbours)),
        );

        let verdict = Verdict::of(&variants, &outcomes);
        for (variant, _) in variants
            .iter()
            .zip(&outcomes)
            .filter(|(_, it)| it.is_damaged)
        {
            neighbours.doubt(variant.ptx.text());
        }
        let exports = outcomes
            .iter_mut()
            .rev()
            .flat_map(|it| std::mem::take(&mut it.exports))
            .collect();
        if let Some(first) = outcomes.first() {
            neighbours.leave(statement, variants[0], &first.braces, first.end, exports);
        }
        verdict
    }

    pub fn recipe<'r>(
        &self,
        statement: &Statement,
        variant: &'r Variant,
        neighbours: &'r Neighbours<'_>,
    ) -> Recipe<'r> {
        let ptx = variant.ptx.text();
        let braces = Braces::of(ptx);
        let is_module_scope = [".func", ".entry", ".extern", ".visible", ".weak"]
            .iter()
            .any(|it| ptx.contains(it));
        Recipe {
            variant,
            inherited: neighbours.inherited(statement, ptx, &braces),
            braces,
            is_in_function: statement.function.is_some() || !is_module_scope,
            has_address_size: true,
            floats_are_bits: false,
            trial: None,
        }
    }

    fn variant(
        &mut self,
        statement: &Statement,
        variant: &Variant,
        neighbours: &Neighbours<'_>,
    ) -> Outcome {
        let assembly = self.assembly;
        let is_compiled = match self.options.version {
            Some(_) => assembly.is_compiled(statement, variant, self.options.target),
            None => Some(true),
        };
        let options = match is_compiled {
            Some(false) => Options::default(),
            _ => self.options,
        };
        let mut recipe = self.recipe(statement, variant, neighbours);
        recipe.floats_are_bits = options.target.is_some_and(is_untyped);
        let (mut unit, mut module) = self.parse(&recipe);
        if !module.errors().is_empty() && recipe.braces != Braces::default() {
            // The odd brace is more likely a part of the damage than another statement's to pair.
            recipe.braces = Braces::default();
            (unit, module) = self.parse(&recipe);
        }
        let mut findings = match self.goal {
            Goal::Scope => Vec::new(),
            _ => findings_in(&unit, &module, &options),
        };
        let has_type_fault = findings
            .iter()
            .any(|it| it.code == Code::Isa(IsaCode::OperandType));
        if has_type_fault
            && options.target.is_none()
            && self.is_only_for_untyped_targets(statement, &recipe)
        {
            recipe.floats_are_bits = true;
            findings = self.try_out(&recipe, &options).1;
        }

        let mistakes = variant
            .mistakes
            .iter()
            .map(|it| (wording::mistake(it), None));
        let mut placed = Vec::from_iter(mistakes);
        // A template that its compiler refuses has no one meaning, and is not blamed twice.
        findings.retain(|it| it.code != Code::Syntax || variant.mistakes.is_empty());
        for (index, mut finding) in findings.into_iter().enumerate() {
            let is_undeclared = finding.code == Code::UndeclaredName;
            if is_undeclared && is_callee(&finding, &module) {
                continue;
            }
            let name = is_undeclared.then(|| module.text()[finding.span.range()].to_owned());
            wording::blame_odd_element(&mut finding, &unit);
            let blamed = wording::blamed_operand(&finding, &unit);
            wording::place(&mut finding, &unit, assembly, variant);
            if let Some(used) = blamed {
                let others = (index < MOST_ADVISED)
                    .then(|| self.constraints_that_fit(&recipe, used, &options));
                wording::name_constraint(
                    &mut finding,
                    used,
                    &others.unwrap_or_default(),
                    assembly,
                    variant,
                    &unit,
                );
            }
            if is_compiled.is_none() && depends_on_target(&finding) {
                finding.severity = Severity::Warning;
                finding.note(
                    "note",
                    "a condition around it may leave it out of this build",
                );
            }
            if !variant
                .mistakes
                .iter()
                .any(|it| it.span.contains(finding.span.start))
            {
                placed.push((finding, name));
            }
        }
        Outcome {
            findings: placed,
            requirements: (self.goal == Goal::Requirements).then(|| self.requirements(&recipe)),
            exports: neighbours.exports(statement, &recipe, &unit, &module),
            end: recipe.end_of_code(),
            braces: recipe.braces,
            is_damaged: !module.errors().is_empty(),
        }
    }

    fn parse(&mut self, recipe: &Recipe<'_>) -> (Unit, Module<'static>) {
        let unit = recipe.unit();
        let module = self.parser.parse(unit.text.text().to_owned());
        (unit, module)
    }

    fn try_out(&mut self, recipe: &Recipe<'_>, options: &Options) -> (Unit, Vec<Finding>) {
        let (unit, module) = self.parse(recipe);
        let findings = findings_in(&unit, &module, options);
        (unit, findings)
    }

    fn requirements(&mut self, recipe: &Recipe<'_>) -> Requirements {
        let (unit, module) = self.parse(&Recipe {
            has_address_size: false,
            ..recipe.clone()
        });
        let mut needs = requires::gather(&module).0;
        needs.move_places(|span| unit.text.host_span(span));
        needs
    }

    fn is_only_for_untyped_targets(&mut self, statement: &Statement, recipe: &Recipe<'_>) -> bool {
        let needs = self.requirements(recipe).requirement;
        let mut typed = needs.targets().filter(|&target| !is_untyped(target));
        typed.all(|target| {
            self.assembly
                .is_compiled(statement, recipe.variant, Some(target))
                == Some(false)
        })
    }

    /// The constraints under which nothing would be wrong with an operand.
    fn constraints_that_fit(
        &mut self,
        recipe: &Recipe<'_>,
        used: Use,
        options: &Options,
    ) -> Vec<&'static str> {
        let all = self.assembly.language.usual_constraints();
        // ptxas takes a 16-bit address, which nobody means.
        let is_address = recipe.unit().text.text()[..used.span.start as usize]
            .trim_end()
            .ends_with('[');
        let short = OperandClass::Register(Type::B16);
        let before = self.try_out(recipe, options).1.len();
        let fitting = all
            .filter(|&(_, class)| !is_address || class != short)
            .filter(|&(_, class)| {
                let trial = Some((used.operand, class));
                let (unit, findings) = self.try_out(
                    &Recipe {
                        trial,
                        ..recipe.clone()
                    },
                    options,
                );
                let mut blamed = findings.iter().flat_map(|it| unit.uses_in(it.span));
                !blamed.any(|(it, _)| it.operand == used.operand)
                    && findings.len() < before
                    && findings.iter().all(|it| it.code != Code::Syntax)
            });
        fitting.map(|(name, _)| name).collect()
    }
}

fn is_untyped(target: Target) -> bool {
    target.number() >= FIRST_UNTYPED_TARGET
}

fn findings_in(unit: &Unit, module: &Module<'_>, options: &Options) -> Vec<Finding> {
    let mut findings = judge::mistakes(module, options, Effort::Alternatives);
    for finding in findings.iter_mut().filter(|it| !unit.stands_by(it)) {
        (finding.fix, finding.alternatives) = (None, Vec::new());
    }
    fixes::keep_working(module.text(), &mut findings, |fixed| {
        judge::mistakes(fixed, options, Effort::FirstRepair)
    });
    findings.retain(|finding| unit.stands_by(finding));
    // What is added after the statement is at fault only for the statement's sake.
    let is_own = |finding: &Finding| finding.span.start <= unit.template.end;
    if findings.iter().any(is_own) {
        findings.retain(is_own);
    }
    findings
}

/// Any file may declare a function, so a call of an unknown one is no mistake.
fn is_callee(finding: &Finding, module: &Module<'_>) -> bool {
    let Some(ptx_tree_records::Statement::Instruction(instruction)) =
        module.statement_at(finding.span.start)
    else {
        return false;
    };
    let callee = instruction.syntax().child(ptx_tree_syntax::Field::Callee);
    callee.is_some_and(|callee| callee.span() == finding.span)
}
