//! Dominators, definitions and liveness against plain definitions, on random graphs.

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use ptx_tree_analysis::data::{DataFlow, Liveness};
use ptx_tree_analysis::flow::{ControlFlow, Dominators};
use ptx_tree_records::Module;
use std::collections::BTreeSet;

const REGISTERS: usize = 4;

/// Jumps go anywhere, so loops are often irreducible and blocks unreachable.
fn random_kernel(seed: u64, defines_all: bool) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let labels = random.usize(1..12);
    let mut text = String::from(".entry k() { .reg .pred %p; .reg .b32 %r<4>;\n");
    if defines_all {
        text.extend((0..REGISTERS).map(|register| format!("mov.u32 %r{register}, 0;\n")));
    }
    for label in 0..labels {
        text += &format!("L{label}:\n");
        for _ in 0..random.usize(0..4) {
            let guard = if random.usize(..4) == 0 { "@%p " } else { "" };
            let (to, from) = (random.usize(..REGISTERS), random.usize(..REGISTERS));
            text += &format!("{guard}not.b32 %r{to}, %r{from};\n");
        }
        text += &match random.usize(..10) {
            0 => format!("bra L{};\n", random.usize(..labels)),
            1 => "@%p ret;\n".to_owned(),
            2 => String::new(),
            _ => format!("@%p bra L{};\n", random.usize(..labels)),
        };
    }
    text + "ret; }"
}

fn for_kernels(defines_all: bool, test: impl Fn(&DataFlow<'_>, &str)) {
    for seed in 0..150 {
        let text = random_kernel(seed, defines_all);
        let module = Module::parse(&text);
        test(&DataFlow::of(module.function("k").unwrap()).unwrap(), &text);
    }
}

#[test]
fn dominators_are_those_of_a_graph_library() {
    for_kernels(false, |data, text| {
        let (flow, root) = (data.flow(), data.flow().blocks().len());
        let edges = Vec::from_iter(
            flow.order()
                .iter()
                .flat_map(|&to| flow.predecessors(to).iter().map(move |&from| (from, to))),
        );
        let exits = flow
            .order()
            .iter()
            .filter(|&&block| flow.blocks()[block].exits);
        let reversed = edges
            .iter()
            .map(|&(from, to)| (to, from))
            .chain(exits.map(|&block| (root, block)));
        let forward = edges.iter().copied().chain([(root, 0)]);
        for (ours, edges) in [
            (Dominators::of(flow), Vec::from_iter(forward)),
            (Dominators::post(flow), reversed.collect()),
        ] {
            let graph =
                DiGraph::<(), (), usize>::from_edges(edges.into_iter().chain([(root, root)]));
            let theirs = simple_fast(&graph, NodeIndex::new(root));
            let above = |block| {
                theirs
                    .dominators(NodeIndex::new(block))
                    .map(|all| Vec::from_iter(all.map(NodeIndex::index)))
            };
            // The library has no answer for a loop that never ends.
            let Some(all) = flow
                .order()
                .iter()
                .map(|&block| above(block))
                .collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            for (&block, above) in flow.order().iter().zip(all) {
                assert_eq!(ours.parent(block).unwrap_or(root), above[1], "{text}");
                for other in 0..root {
                    assert_eq!(
                        ours.dominates(other, block),
                        above.contains(&other),
                        "{text}"
                    );
                }
            }
        }
    });
}

#[test]
fn the_order_keeps_loops_together_and_edges_forward() {
    for_kernels(false, |data, text| {
        let flow = data.flow();
        let is_reducible = flow.loops().iter().all(|it| !it.irreducible);
        for (index, block) in flow.blocks().iter().enumerate() {
            assert_eq!(flow.order().contains(&index), block.reachable, "{text}");
            let around = Vec::from_iter(std::iter::successors(block.innermost_loop, |&it| {
                flow.loops()[it].parent
            }));
            for it in 0..flow.loops().len() {
                assert_eq!(
                    flow.loop_contains(it, index),
                    around.contains(&it),
                    "{text}"
                );
            }
            for edge in block
                .successors
                .iter()
                .filter(|_| block.reachable && is_reducible)
            {
                assert_eq!(flow.rank(edge.to) <= flow.rank(index), edge.back, "{text}");
            }
        }
    });
}

/// The instructions that can run first from the point before instruction `at` of a block.
fn next_instructions(flow: &ControlFlow<'_>, block: usize, at: usize) -> Vec<usize> {
    let block = &flow.blocks()[block];
    if at < block.instructions.end {
        return vec![at];
    }
    block
        .targets()
        .flat_map(|to| next_instructions(flow, to, flow.blocks()[to].instructions.start))
        .collect()
}

/// Follows every path from `first` until `register` is overwritten.
fn plain_readers(
    flow: &ControlFlow<'_>,
    mut pending: Vec<usize>,
    register: &str,
    guard_reads: bool,
) -> Vec<usize> {
    let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
    while let Some(index) = pending.pop() {
        let instruction = flow.instructions()[index];
        let writes = instruction.writes().any(|name| name.as_str() == register);
        let is_guarded = instruction.guard().is_some();
        if instruction.reads().any(|name| name.as_str() == register)
            || guard_reads && writes && is_guarded
        {
            found.insert(index);
        }
        if seen.insert(index) && (!writes || is_guarded) {
            pending.extend(next_instructions(flow, flow.block_at(index), index + 1));
        }
    }
    found.into_iter().collect()
}

fn reachable_instructions(flow: &ControlFlow<'_>) -> Vec<usize> {
    flow.order()
        .iter()
        .flat_map(|&block| flow.blocks()[block].instructions.clone())
        .collect()
}

#[test]
fn a_write_reaches_the_reads_that_a_path_leads_to() {
    for_kernels(false, |data, text| {
        let flow = data.flow();
        for index in reachable_instructions(flow) {
            let Some(register) = flow.instructions()[index].writes().next() else {
                continue;
            };
            let after = next_instructions(flow, flow.block_at(index), index + 1);
            let readers = plain_readers(flow, after, register.as_str(), false);
            assert_eq!(data.readers(index), readers, "{index} of {text}");
            for other in reachable_instructions(flow) {
                let sees_it = data
                    .reads(other)
                    .any(|read| data.sources(read).contains(&index));
                assert_eq!(sees_it, readers.contains(&other), "{index} of {text}");
            }
        }
    });
}

#[test]
fn a_register_is_live_while_a_path_reads_it() {
    for_kernels(true, |data, text| {
        let (flow, liveness) = (data.flow(), Liveness::of(data).unwrap());
        for index in reachable_instructions(flow) {
            let is_live = |register: &usize| {
                !plain_readers(flow, vec![index], &format!("%r{register}"), true).is_empty()
            };
            let expected = (0..REGISTERS).filter(is_live).count();
            assert_eq!(liveness.at(index) as usize, expected, "{index} of {text}");
        }
    });
}

#[test]
fn live_registers_are_counted_in_words() {
    let module = Module::parse(
        ".entry k() { .reg .pred p; .reg .b16 h; .reg .b64 d; .reg .v4 .f32 v; .reg .b32 unset;
            mov.pred p, 1; mov.b16 h, 1; mov.b64 d, 1; mov.f32 v.x, 1.0; mov.f32 v.y, 1.0;
            @p st.global.v4.f32 [d], v; st.global.b16 [0], h; st.global.b32 [0], unset; }",
    );
    let data = DataFlow::of(module.function("k").unwrap()).unwrap();
    let liveness = Liveness::of(&data).unwrap();
    assert_eq!(
        Vec::from_iter((0..8).map(|index| liveness.at(index))),
        [0, 0, 1, 3, 7, 7, 1, 0]
    );
    assert_eq!(liveness.peak(), Some((4, 7)));
    assert_eq!(data.readers(3), [5]);
}

#[test]
fn many_registers_are_counted_across_many_branches() {
    const COUNT: usize = 6000;
    let writes = (0..COUNT).map(|n| format!("mov.b32 %r{n}, 1; mov.b64 %d{n}, 1;\n"));
    let reads = (0..COUNT).map(|n| format!("@p bra L{n}; st.global.b32 [%d{n}], %r{n}; L{n}:\n"));
    let module = Module::parse(format!(
        ".entry k() {{ .reg .pred p; .reg .b32 %r<{COUNT}>; .reg .b64 %d<{COUNT}>; {} }}",
        String::from_iter(writes.chain(reads))
    ));
    let data = DataFlow::of(module.function("k").unwrap()).unwrap();
    let liveness = Liveness::of(&data).unwrap();
    for done in 0..COUNT {
        let (branch, left) = (2 * (COUNT + done), 3 * (COUNT - done) as u32);
        assert_eq!([liveness.at(branch), liveness.at(branch + 1)], [left; 2]);
    }
}
