//! `missing-launch-bounds`

use crate::{Report, Subject};
use ptx_tree_records::FunctionKind;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let signature = subject.function.signature();
    let is_bounded = [".maxntid", ".reqntid", ".maxnreg"]
        .iter()
        .any(|name| signature.directive(name).is_some());
    if subject.function.kind() == FunctionKind::Entry && !is_bounded {
        report
            .on_function(subject, "the kernel does not say how large its blocks are")
            .help("add `__launch_bounds__(THREADS)`, so that ptxas can budget registers for them");
    }
}
