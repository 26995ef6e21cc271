//! A lint that is a condition on facts, or a query.

use crate::{Level, Report, Subject};
use ptx_tree_analysis::BlockShape;
use ptx_tree_records::{FunctionKind, Instruction, Module, Selector, Span, Statement};
use ptx_tree_tools::facts::Facts;
use ptx_tree_tools::find::{Expected, Matcher, Search, Survey};
use ptx_tree_tools::query::{Query, QueryError};
use std::sync::Arc;

/// One `[[rule]]`.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub id: &'static str,
    pub test: Test,
    /// The functions that it is for; all if there are none.
    pub kernels: Vec<Selector>,
    /// How many matches each function should have, if not none.
    pub expected: Option<Expected>,
    pub message: String,
    pub help: Option<String>,
    pub level: Level,
}

#[derive(Clone, Debug)]
pub(crate) struct Test {
    /// The pattern and the condition. Beside a query, it narrows the query's matches.
    pub search: Option<Search>,
    pub query: Option<Arc<Query>>,
}

/// A rule at work on one module.
pub(crate) struct Runner<'m> {
    pub rule: &'m Rule,
    module: &'m Module<'m>,
    matcher: Option<Matcher<'m>>,
    /// The query's matches in the whole module, ascending, for each shape of block so far.
    matches: Vec<(Option<BlockShape>, Vec<Span>)>,
    /// For a module without source lines.
    survey: Option<Survey<'m>>,
    has_selected: bool,
    /// Why it could not be judged: its query ran away, or it needs source lines that are not there.
    pub failure: Option<String>,
}

/// A match, and the instruction that holds it.
type Place<'m> = (Span, Option<Instruction<'m>>);

impl<'m> Runner<'m> {
    pub fn new(rule: &'m Rule, module: &'m Module<'m>) -> Self {
        Self {
            rule,
            module,
            matcher: rule.test.search.as_ref().map(|it| it.matcher(module)),
            matches: Vec::new(),
            survey: (rule
                .test
                .search
                .as_ref()
                .filter(|_| !module.has_locations()))
            .map(Search::survey),
            has_selected: false,
            failure: None,
        }
    }

    /// Whether it names kernels, and none has come.
    pub fn is_idle(&self) -> bool {
        !self.rule.kernels.is_empty() && !self.has_selected
    }

    pub fn run(
        &mut self,
        subject: &Subject<'_, 'm>,
        facts: &mut Facts<'m>,
        report: &mut Report<'m>,
    ) {
        let (rule, function) = (self.rule, subject.function);
        let is_selected = match rule.kernels[..] {
            // No one expects a count of each helper.
            [] => rule.expected.is_none() || function.kind() == FunctionKind::Entry,
            _ => rule.kernels.iter().any(|it| it.matches(function.name())),
        };
        if !is_selected {
            return;
        }
        self.has_selected = true;
        if let Some(survey) = self.survey.as_ref().filter(|_| self.failure.is_none()) {
            let doubt = survey.add(self.module, Some(&[function])).err();
            self.failure = doubt.map(|doubt| doubt.to_string());
        }
        facts.set_block(subject.block);
        let mut places = match (&rule.test.query, &mut self.matcher) {
            (None, Some(matcher)) => {
                let candidates = subject.matching(|it| matcher.may_match(it, facts));
                Vec::from_iter(candidates.into_iter().map(|it| (it.span(), Some(it))))
            }
            _ => self.queried(function.span(), subject.block, facts),
        };
        if let Some(analysis) = subject.analysis_so_far() {
            facts.move_to_analysed(function, analysis.clone());
        }
        self.narrow(&mut places, facts);
        match rule.expected {
            None => self.report_each(places, report),
            Some(expected) if expected.allows(places.len()) || self.failure.is_some() => {}
            Some(expected) => {
                let finding = report.on_function(subject, &rule.message);
                finding.note(
                    "note",
                    format!("expected {expected}, but found {}", places.len()),
                );
                finding.cost = expected.miss(places.len()) as u64;
                finding.help = rule.help.clone();
            }
        }
    }

    /// Reports what a query matches outside the bodies of functions, such as a variable.
    pub fn run_outside_functions(&mut self, facts: &mut Facts<'m>, report: &mut Report<'m>) {
        if self.rule.kernels.is_empty() && self.rule.expected.is_none() {
            let (module, block) = (self.module, self.matches.first().and_then(|it| it.0));
            let mut places = self.queried((0..module.text().len()).into(), block, facts);
            places.retain(|(span, _)| {
                module
                    .function_at(span.start)
                    .is_none_or(|it| it.body().is_none())
            });
            self.narrow(&mut places, facts);
            self.report_each(places, report);
        }
    }

    fn report_each(&self, places: Vec<Place<'m>>, report: &mut Report<'m>) {
        for (span, instruction) in places {
            let finding = match instruction {
                Some(instruction) => report.at(instruction, &self.rule.message),
                None => report.on_text(span, &self.rule.message),
            };
            (finding.span, finding.help) = (span, self.rule.help.clone());
        }
    }

    fn narrow(&mut self, places: &mut Vec<Place<'m>>, facts: &mut Facts<'m>) {
        if let Some(matcher) = &mut self.matcher {
            places.retain(|(_, it)| it.is_some_and(|it| matcher.matches(it, facts)));
        }
    }

    /// The query's matches that start `within`.
    fn queried(
        &mut self,
        within: Span,
        block: Option<BlockShape>,
        facts: &mut Facts<'m>,
    ) -> Vec<Place<'m>> {
        let Some(query) = self
            .rule
            .test
            .query
            .as_deref()
            .filter(|_| self.failure.is_none())
        else {
            return Vec::new();
        };
        let known = self.matches.iter().position(|(known, _)| *known == block);
        let place = known.unwrap_or_else(|| {
            let spans = reported_spans(query, self.module, facts);
            self.failure = spans.as_ref().err().map(|error| error.message.clone());
            self.matches.push((block, spans.unwrap_or_default()));
            self.matches.len() - 1
        });
        let all = &self.matches[place].1;
        let spans = all[all.partition_point(|span| span.start < within.start)..].iter();
        let held = |&span: &Span| match self.module.statement_at(span.start) {
            Some(Statement::Instruction(instruction)) => (span, Some(instruction)),
            _ => (span, None),
        };
        spans
            .take_while(|span| span.start < within.end)
            .map(held)
            .collect()
    }
}

/// Of each match, the first capture whose name has no leading `_`, or else all of it.
fn reported_spans<'m>(
    query: &Query,
    module: &'m Module<'m>,
    facts: &mut Facts<'m>,
) -> Result<Vec<Span>, QueryError> {
    let (names, matches) = (query.capture_names(), query.search(module, facts)?.to_vec());
    let mut spans = Vec::from_iter(matches.into_iter().map(|found| {
        let mut captures = found.captures.iter();
        let shown = captures.find(|capture| !names[capture.index as usize].starts_with('_'));
        shown.map_or(found.span, |capture| capture.span)
    }));
    spans.sort_unstable();
    spans.dedup();
    Ok(spans)
}
