//! Braces that one statement opens and another closes.

use crate::finding::{Code, Finding};
use foldhash::{HashMap, HashSet};
use ptx_tree_hosts::{Assembly, Braces, GuardId, Statement, Variant};
use ptx_tree_records::Span;

/// A brace that its function does not pair, and the statement that has it.
struct Brace<'a> {
    statement: &'a Statement,
    span: Span,
    /// For a `{`, the end of its statement's text.
    missing_at: Option<Span>,
    /// A comment on that statement's last line that has a `}` in it.
    comment: Option<Span>,
}

#[derive(Default)]
pub(super) struct Blocks<'a> {
    open: Vec<Brace<'a>>,
    unpaired: Vec<Brace<'a>>,
    /// The functions whose braces are paired across `#if` branches.
    branched: HashSet<Option<usize>>,
    last_guard: Option<Option<GuardId>>,
}

/// Where there are braces of one kind to spare.
#[derive(Default)]
struct Spare {
    in_kernel: bool,
    /// In a macro, or in a function that may be inlined.
    elsewhere: bool,
}

impl<'a> Blocks<'a> {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn end_function(&mut self) {
        self.unpaired.append(&mut self.open);
        self.last_guard = None;
    }

    /// Takes the `}` that a statement did not open. Call it before [`Blocks::open`].
    pub fn close(&mut self, statement: &'a Statement, variant: &Variant, braces: &Braces) {
        if *braces != Braces::default()
            && (self.last_guard.replace(statement.guard)).is_some_and(|it| it != statement.guard)
        {
            self.branched.insert(statement.function);
        }
        for &offset in &braces.unopened {
            if self.open.pop().is_none() {
                self.unpaired
                    .push(Brace::new(statement, variant, offset, None));
            }
        }
    }

    /// Takes the `{` that a statement, whose code ends at `end`, did not close.
    pub fn open(
        &mut self,
        statement: &'a Statement,
        variant: &Variant,
        braces: &Braces,
        end: Span,
    ) {
        let brace = |&offset| Brace::new(statement, variant, offset, Some(end));
        self.open.extend(braces.unclosed.iter().map(brace));
    }

    /// By statement: a brace that nothing in the file can pair. Ask after the last.
    pub fn unpaired(&mut self, assembly: &Assembly<'_>) -> HashMap<Span, Finding> {
        self.end_function();
        let (mut closing, mut opening) = (Spare::default(), Spare::default());
        for unread in &assembly.unread {
            let braces = Braces::of(unread.known.text());
            closing.elsewhere |= !braces.unopened.is_empty();
            opening.elsewhere |= !braces.unclosed.is_empty();
        }
        let is_in_kernel = |brace: &Brace<'_>| {
            let function = assembly.function_of(brace.statement);
            function.is_some_and(|it| it.is_kernel)
        };
        for brace in &self.unpaired {
            let spare = if brace.opens() {
                &mut opening
            } else {
                &mut closing
            };
            spare.in_kernel |= is_in_kernel(brace);
            spare.elsewhere |= !is_in_kernel(brace);
        }
        let lonely = self.unpaired.iter().filter(|brace| {
            let partners = if brace.opens() { &closing } else { &opening };
            !(partners.elsewhere
                || partners.in_kernel && !is_in_kernel(brace)
                || self.branched.contains(&brace.statement.function))
        });
        lonely
            .map(|brace| (brace.statement.span, brace.finding()))
            .collect()
    }
}

impl<'a> Brace<'a> {
    fn new(
        statement: &'a Statement,
        variant: &Variant,
        offset: usize,
        missing_at: Option<Span>,
    ) -> Self {
        Self {
            statement,
            span: variant.ptx.host_span((offset..offset + 1).into()),
            missing_at,
            comment: comment_with_brace(variant),
        }
    }

    fn opens(&self) -> bool {
        self.missing_at.is_some()
    }

    fn finding(&self) -> Finding {
        let Some(end) = self.missing_at else {
            return Finding::new(Code::Syntax, self.span, "this `}` closes nothing");
        };
        let mut finding = Finding::new(Code::Syntax, end, "missing `}`");
        if let Some(comment) = self.comment {
            finding = Finding::new(Code::Syntax, comment, "this comment hides the `}` after it");
            finding.help("end it with `\\n`");
        }
        finding.related(self.span, "no statement closes this");
        finding
    }
}

fn comment_with_brace(variant: &Variant) -> Option<Span> {
    let text = variant.ptx.text().trim_end();
    let line = text.rfind('\n').unwrap_or(0);
    let start = line + text[line..].find("//")?;
    text[start..]
        .contains('}')
        .then(|| variant.ptx.host_span((start..start + 2).into()))
}
