//! `out-of-bounds`

use super::witness::Witnesses;
use crate::{Report, Subject};
use ptx_tree_analysis::hazards::Premise;
use ptx_tree_analysis::variable_name;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let Some(witnesses) = Witnesses::of(subject) else {
        return;
    };
    for overflow in &witnesses.hazards.overflows {
        let (touch, name) = (&overflow.touch, variable_name(overflow.touch.variable));
        let (message, help) = match overflow.size {
            _ if touch.offset < 0 => (
                format!("this access is before the start of `{name}`"),
                "guard the index",
            ),
            Some(size) => (
                format!("this access is past the {size} bytes of `{name}`"),
                "guard the index, or enlarge the array",
            ),
            None => (
                format!("this access to `{name}` is past any block's shared memory"),
                "guard the index",
            ),
        };
        let finding = witnesses.report(report, touch.site, message);
        finding.note("witness", witnesses.touch(touch)).help(help);
        witnesses.note_premise(finding, Premise::default());
    }
}
