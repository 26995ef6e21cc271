//! `uninitialized-read`

use super::witness::Witnesses;
use crate::{Report, Subject};
use ptx_tree_analysis::hazards::Premise;
use ptx_tree_analysis::variable_name;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let Some(witnesses) = Witnesses::of(subject) else {
        return;
    };
    for unset in &witnesses.hazards.unset_registers {
        let finding = report.at(
            unset.instruction,
            format!(
                "`{}` is read before anything writes it",
                unset.register.as_str()
            ),
        );
        finding.help("give it a value first; in inline assembly, look for a missing operand");
        if unset.used_by != unset.instruction {
            finding.related(unset.used_by.span(), "this depends on it");
        }
    }
    for touch in &witnesses.hazards.unset_memory {
        let message = format!(
            "this reads a part of `{}` that no thread has stored to",
            variable_name(touch.variable)
        );
        let finding = witnesses.report(report, touch.site, message);
        finding.note("witness", witnesses.touch(touch));
        finding.help("shared memory does not start as zeros: fill it, then `__syncthreads()`");
        witnesses.note_premise(finding, Premise::default());
    }
}
