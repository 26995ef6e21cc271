//! Asks tree-sitter what only the grammar's tables can tell: whether a pattern can match at all,
//! and which of its steps cannot fail.

use super::END;
use super::graph::{Draft, Role};
use crate::QueryError;
use crate::document::Flags;
use ptx_tree_syntax::Field;
use std::ops::Range;
use tree_sitter::Query;

/// Sets each step's `tries_all`, and fails if tree-sitter refuses the query.
pub(super) fn consult_grammar(
    source: &str,
    predicates: &[Range<usize>],
    drafts: &mut [Draft],
) -> Result<(), QueryError> {
    // Tree-sitter would go through its whole table, which takes longer than most searches.
    if drafts.iter().all(is_one_plain_node) {
        for step in drafts.iter_mut().map(|it| &mut it.pattern.steps[0]) {
            step.tries_all = !step.captures.is_empty();
        }
        return Ok(());
    }
    // A step that a predicate reads would count as one that can fail.
    let mut text = source.to_owned();
    for predicate in predicates {
        let mut blank = String::from("#x?");
        blank.extend(std::iter::repeat_n(' ', predicate.len() - blank.len()));
        text.replace_range(predicate.clone(), &blank);
    }
    let whole = Query::new(&ptx_tree_syntax::language(), &text)
        .map_err(|error| QueryError::explain(source, &error.kind, error.offset))?;
    for draft in drafts {
        for step in 0..draft.len() {
            draft.pattern.steps[step].tries_all = tries_all(draft, step, &text, &whole);
        }
    }
    Ok(())
}

/// Whether the pattern says nothing of how nodes go together.
fn is_one_plain_node(draft: &Draft) -> bool {
    let step = &draft.pattern.steps[0];
    let names_subtype = step.test.symbol != 0 && step.test.flags.intersects(Flags::SUPERTYPES);
    let has_fields = step.test.field != Field::None || !step.absent_fields.is_empty();
    matches!(draft.roles[..], [Role::Node { .. }, Role::End])
        && !(names_subtype || has_fields || step.is_anchored)
}

/// A step is content with the first node that fits, unless it captures something, or what is tied
/// to that node can still fail.
fn tries_all(draft: &Draft, index: usize, text: &str, whole: &Query) -> bool {
    let steps = &draft.pattern.steps;
    let step = &steps[index];
    let inner = steps[index + 1..]
        .iter()
        .take_while(|inner| inner.depth > step.depth && inner.depth != END);
    if inner.chain([step]).any(|step| !step.captures.is_empty()) {
        return true;
    }
    let is_repeat = |next: &usize| matches!(draft.roles[*next], Role::Repeat { .. });
    let Some(next) = (index + 1..draft.len()).find(|next| !is_repeat(next)) else {
        return false;
    };
    let is_tied = match steps[next].depth {
        END => false,
        depth => depth > step.depth || (depth == step.depth && steps[next].is_anchored),
    };
    let is_waited_for = steps
        .iter()
        .flat_map(|step| &step.moves)
        .any(|to| to.step as usize == index && !to.is_strict);
    is_tied && is_waited_for && (step.test.symbol == 0 || !cannot_fail(draft, next, text, whole))
}

/// Tree-sitter tells only whether the whole rest of a pattern cannot fail, but for it that rest
/// ends with a choice. So it is asked again, with the step made a choice between two of its kind.
fn cannot_fail(draft: &Draft, step: usize, text: &str, whole: &Query) -> bool {
    let Role::Node { head, end } = &draft.roles[step] else {
        return false;
    };
    if whole.is_pattern_guaranteed_at_step(head.start) {
        return true;
    }
    if draft.pattern.steps[step].depth == 0
        || matches!(draft.roles[step + 1], Role::End | Role::Jump)
    {
        return false;
    }
    let pattern = draft.pattern.span.range();
    let (before, node, after) = (
        &text[pattern.start..head.start],
        &text[head.start..*end],
        &text[*end..pattern.end],
    );
    let closer = if node.starts_with('(') { ")" } else { "" };
    let choice = format!("{before}[{}{closer} {node}]{after}", &text[head.clone()]);
    Query::new(&ptx_tree_syntax::language(), &choice)
        .is_ok_and(|query| query.is_pattern_guaranteed_at_step(before.len() + 1))
}
