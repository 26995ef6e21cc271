//! A line of JSON for each difference.

use crate::input::{Input, Origin, Sides};
use crate::output::Output;
use ptx_tree::diff::{Difference, DifferenceRecord};
use std::io;

#[derive(serde::Serialize)]
struct Line<'a> {
    old: Option<&'a Origin>,
    new: Option<&'a Origin>,
    #[serde(flatten)]
    difference: DifferenceRecord<'a>,
}

pub fn print(
    inputs: Sides<&Input<'_>>,
    differences: &[Difference<'_>],
    sources: bool,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let [old, new] = inputs.map(|input| input.map(|input| &input.origin));
    differences.iter().try_for_each(|difference| {
        let difference = difference.record(sources);
        out.json(&Line {
            old,
            new,
            difference,
        })?;
        out.end_line()
    })
}
