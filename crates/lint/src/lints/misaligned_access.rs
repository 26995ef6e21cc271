//! `misaligned-access`

use super::witness::{Witnesses, place};
use crate::{Report, Subject};
use ptx_tree_analysis::hazards::Misalignment;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let Some(witnesses) = Witnesses::of(subject) else {
        return;
    };
    for &Misalignment {
        site,
        thread,
        variable,
        offset,
        alignment,
    } in &witnesses.hazards.misalignments
    {
        let address = match variable {
            Some(variable) => place(variable, offset),
            None => format!(
                "{} bytes past such a multiple",
                offset.rem_euclid(alignment.into())
            ),
        };
        let finding = witnesses.report(
            report,
            site,
            format!("this address must be a multiple of {alignment}, and is not"),
        );
        finding.note(
            "witness",
            format!("for {} it is {address}", witnesses.thread(thread)),
        );
        finding.help(format!(
            "make the offset and each row a multiple of {alignment} bytes, or use narrower accesses"
        ));
        if variable.is_none() {
            finding.note(
                "note",
                "assuming that pointer parameters are aligned, as `cudaMalloc` aligns them",
            );
        }
    }
}
