//! What the errors that come with a witness say of it.

use crate::{Report, Subject};
use ptx_tree_analysis::hazards::{Hazards, Premise, Site, Touch};
use ptx_tree_analysis::{Analysis, BlockSource, variable_name};
use ptx_tree_check::Finding;
use ptx_tree_records::Variable;

/// A function's hazards, and the means to word them.
pub struct Witnesses<'a, 'm> {
    pub hazards: &'a Hazards<'m>,
    analysis: &'a Analysis<'m>,
}

impl<'a, 'm> Witnesses<'a, 'm> {
    pub fn of(subject: &'a Subject<'_, 'm>) -> Option<Self> {
        let analysis = subject.analysis()?;
        Some(Self {
            hazards: analysis.hazards(),
            analysis,
        })
    }

    /// `thread 5`, or `thread (5, 1)` in a block with rows.
    pub fn thread(&self, number: usize) -> String {
        let block = self.analysis.block();
        match (block.tid(number), block.y, block.z) {
            ([x, ..], 1, 1) => format!("thread {x}"),
            ([x, y, _], _, 1) => format!("thread ({x}, {y})"),
            ([x, y, z], ..) => format!("thread ({x}, {y}, {z})"),
        }
    }

    /// `thread 5 stores to tile+20`
    pub fn touch(&self, touch: &Touch<'m>) -> String {
        use ptx_isa_table::effect::Direction;
        let verb = match touch.direction {
            Direction::Read => "loads from",
            Direction::Write => "stores to",
            Direction::Update => "updates",
        };
        format!(
            "{} {verb} {}",
            self.thread(touch.thread),
            place(touch.variable, touch.offset)
        )
    }

    /// Reports the kernel's own instruction, with the address that it uses if it is the access.
    pub fn report<'r>(
        &self,
        report: &'r mut Report<'m>,
        site: Site<'m>,
        message: impl Into<String>,
    ) -> &'r mut Finding {
        let finding = report.at(site.outer, message);
        if site.inner != site.outer {
            finding.related(site.inner.span(), "the call comes to this");
        }
        let index = self.analysis.data().flow().index_of(site.inner);
        if let Some(access) = index.and_then(|index| self.analysis.accesses(index).next()) {
            finding.note("address", self.analysis.expression(access.address));
        }
        finding
    }

    /// Says what the witness takes for granted.
    pub fn note_premise(&self, finding: &mut Finding, premise: Premise) {
        let is_assumed = self.analysis.block_source() == BlockSource::Assumed;
        let block = is_assumed.then(|| {
            format!(
                "blocks of {} (`--block` gives their shape)",
                self.analysis.block()
            )
        });
        let parameters = premise
            .parameters
            .map(|size| format!("integer parameters of {size}"));
        let data = premise
            .data
            .then(|| "data that differs between threads".to_owned());
        let all = Vec::from_iter([block, parameters, data].into_iter().flatten());
        if !all.is_empty() {
            finding.note("note", format!("assuming {}", all.join(", and ")));
        }
    }
}

/// `tile+20`
pub fn place(variable: Variable<'_>, offset: i64) -> String {
    match offset {
        0 => variable_name(variable).to_owned(),
        _ => format!("{}{offset:+}", variable_name(variable)),
    }
}
