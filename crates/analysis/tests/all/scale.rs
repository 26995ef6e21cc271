//! Large and deep functions are analysed in full or named, on a small stack.

use crate::support::{find, kernel};
use ptx_tree_analysis::Analyzer;
use ptx_tree_records::Module;

const COUNT: usize = 3000;

/// The conflict of a store that follows `body`, and whether its race is found; none if given up.
fn judge(body: String) -> Option<(Option<u32>, bool)> {
    let work = move || {
        let text = kernel(&format!(
            ".reg .b32 %v<{COUNT}>; mov.u32 %r1, %tid.x; mov.u32 %r2, tile; mov.u32 %r3, 0; setp.eq.u32 %p1, %r0, 7;
             {body} mad.lo.u32 %r4, %r1, 8, %r2; st.shared.u32 [%r4], %r3; ld.shared.u32 %r5, [%r4+8]; END:"
        ));
        let module = Module::parse(&text);
        let analysis = Analyzer::new(&module)
            .analyze(module.function("k").unwrap(), "64".parse().ok())
            .ok()?;
        let store = find(&analysis, "st.shared").pop().unwrap();
        let found = (
            analysis.bank_ways(store),
            !analysis.hazards().races.is_empty(),
        );
        (analysis.live(store).is_some() && !analysis.was_cut_short()).then_some(found)
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap()
}

fn repeat(line: impl Fn(usize) -> String) -> String {
    (0..COUNT).map(line).collect()
}

#[test]
fn long_chains_and_many_branches_are_analysed_in_full() {
    for body in [
        repeat(|_| "add.u32 %r2, %r2, 0; xor.b32 %r3, %r3, %r0;\n".into()),
        repeat(|n| format!("@%p1 bra L{n}; add.u32 %r3, %r3, 1; L{n}:\n")),
        repeat(|n| format!("@%p1 mov.u32 %v{n}, 1; add.u32 %r3, %r3, %v{n}; @%p1 bra END;\n")),
        repeat(|n| {
            format!("L{n}: add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, %r0; @%p2 bra L{n};\n")
        }),
    ] {
        assert_eq!(judge(body), Some((Some(2), true)));
    }
}

#[test]
fn a_nest_that_is_too_deep_is_given_up() {
    let heads = repeat(|n| format!("L{n}: add.u32 %r3, %r3, 1;\n"));
    assert_eq!(
        judge(heads + &repeat(|n| format!("@%p1 bra L{};\n", COUNT - 1 - n))),
        None
    );
}
