//! `missing-barrier`

use super::witness::Witnesses;
use crate::{Report, Subject};
use ptx_isa_table::effect::Direction::{Read, Update, Write};
use ptx_tree_analysis::variable_name;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let Some(witnesses) = Witnesses::of(subject) else {
        return;
    };
    for race in &witnesses.hazards.races {
        let (first, second, name) = (
            &race.first,
            &race.second,
            variable_name(race.second.variable),
        );
        let is_one_store = first.site == second.site && !race.across_trips;
        let message = match (first.direction, second.direction) {
            _ if is_one_store => {
                format!("two threads store different values to one place in `{name}`")
            }
            (_, Read) => format!("this may read `{name}` before another thread has written it"),
            (Read, _) => format!("this may overwrite `{name}` before another thread has read it"),
            (Write | Update, _) => {
                format!("this may write `{name}` before or after another thread does")
            }
        };
        let barrier = if race.is_within_warps {
            "`__syncwarp()`"
        } else {
            "`__syncthreads()`"
        };
        let help = match () {
            () if is_one_store => {
                "let one thread store there, or give each a place of its own".to_owned()
            }
            () if race.is_update => format!(
                "use an atomic such as `atomicAdd`, or put {barrier} between the load and the store"
            ),
            () if race.across_trips => format!("put {barrier} at the end of the loop's body"),
            () => format!("put {barrier} between the two"),
        };
        let when = if race.across_trips {
            " in the next trip"
        } else {
            ""
        };
        let finding = witnesses.report(report, second.site, message);
        finding
            .note(
                "witness",
                format!(
                    "{}, and {}{when}",
                    witnesses.touch(first),
                    witnesses.touch(second)
                ),
            )
            .help(help);
        if first.site != second.site {
            finding.related(first.site.inner.span(), "nothing orders it with this");
        }
        witnesses.note_premise(finding, race.premise);
    }
}
