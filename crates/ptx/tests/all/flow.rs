//! Basic blocks, loops and the call graph.

use ptx_tree::flow::{CallGraph, ControlFlow};
use ptx_tree::{Function, Module};

fn kernel(body: &str) -> Module<'static> {
    let module = Module::parse(format!(".entry k() {{\n{body}\n}}"));
    assert_eq!(module.errors(), []);
    module
}

fn flow<'m>(module: &'m Module<'m>) -> ControlFlow<'m> {
    ControlFlow::of(module.function("k").unwrap())
}

/// Each block's successors, with `x` for an exit.
fn edges(body: &str) -> String {
    let module = kernel(body);
    let blocks = Vec::from_iter(flow(&module).blocks().iter().map(|block| {
        let targets = block.successors.iter().map(|edge| edge.to.to_string());
        String::from_iter(targets.chain(block.exits.then(|| "x".into())))
    }));
    blocks.join(" ")
}

#[test]
fn blocks_end_where_control_can_turn() {
    assert_eq!(edges(""), "");
    assert_eq!(edges("mov.b32 a, 1; unused: @p mov.b32 a, 2; call f;"), "x");
    assert_eq!(edges("@p bra out; mov.b32 a, 1; out: ret;"), "21 2 x");
    assert_eq!(
        edges("@p ret; @!p exit; @p trap; trap; ret;"),
        "1x 2x 3x x x"
    );
    assert_eq!(edges("bra.uni end; mov.b32 a, 1; end:"), "2 2 x");
    assert_eq!(edges("bra nowhere; ret;"), " x");
}

#[test]
fn a_label_belongs_to_its_block() {
    assert_eq!(
        edges("{ L: @p bra L; } { L: @p bra L; } bra L; L: ret;"),
        "01 12 3 x"
    );
}

#[test]
fn a_jump_table_has_an_edge_for_each_distinct_label() {
    let cases = "brx.idx i, t; L0: ret; L1: ret; L2: ret;";
    assert_eq!(
        edges(&format!("t: .branchtargets L2, L0, L2; {cases}")),
        "13 x x x"
    );
    assert_eq!(
        edges(&format!("t: .branchtargets L<2>; {cases}")),
        "12 x x x"
    );
    assert_eq!(
        edges(&format!("t: .branchtargets L<2000000000>; {cases}")),
        "123 x x x"
    );
}

#[test]
fn branches_that_share_a_table_meet_in_its_block() {
    let body = "t: .branchtargets L<3>; L0: brx.idx i, t; L1: @p brx.idx i, t; L2: ret;";
    assert_eq!(edges(body), "3 32 x 012");
}

/// The blocks that paths from `start` come to, by one edge or more, without leaving `inside`.
fn reached(flow: &ControlFlow<'_>, start: usize, inside: &[bool]) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; inside.len()], vec![start]);
    while let Some(block) = pending.pop() {
        for edge in &flow.blocks()[block].successors {
            if inside[edge.to] && !std::mem::replace(&mut seen[edge.to], true) {
                pending.push(edge.to);
            }
        }
    }
    seen
}

/// A loop is a strongly connected part of the loop around it, less that one's header.
#[test]
fn loops_are_the_nested_cycles_of_random_graphs() {
    let mut random = fastrand::Rng::with_seed(5);
    let (mut irreducible, mut nested) = (0, 0);
    for _ in 0..500 {
        let count = random.usize(1..12);
        let body = String::from_iter((0..count).map(|label| {
            let guard = if random.u8(..5) > 0 { "@p" } else { "" };
            format!("L{label}: {guard} bra L{};\n", random.usize(..count))
        }));
        let module = kernel(&body);
        let flow = flow(&module);
        let (blocks, loops) = (flow.blocks(), flow.loops());
        let members = |of: Option<usize>| {
            Vec::from_iter(blocks.iter().map(|block| {
                let mut around =
                    std::iter::successors(block.innermost_loop, |&it| loops[it].parent);
                block.reachable && of.is_none_or(|of| around.any(|it| it == of))
            }))
        };
        for around in (0..loops.len()).map(Some).chain([None]) {
            let mut inside = members(around);
            around.inspect(|&it| inside[loops[it].header] = false);
            let reach = Vec::from_iter((0..count).map(|block| reached(&flow, block, &inside)));
            for block in (0..count).filter(|&block| inside[block]) {
                let cycle =
                    Vec::from_iter((0..count).map(|it| reach[block][it] && reach[it][block]));
                let mut children = (0..loops.len()).filter(|&it| loops[it].parent == around);
                let child = children.find(|&it| members(Some(it))[block]);
                assert_eq!(
                    child.map_or(vec![false; count], |it| members(Some(it))),
                    cycle,
                    "{body}"
                );
            }
        }
        for (index, found) in loops.iter().enumerate() {
            let inside = members(Some(index));
            let outside = (0..count).filter(|&it| blocks[it].reachable && !inside[it]);
            let mut entries = outside.flat_map(|it| &blocks[it].successors);
            let has_side_entry = entries.any(|edge| inside[edge.to] && edge.to != found.header);
            assert_eq!(found.irreducible, has_side_entry, "{body}");
            irreducible += usize::from(has_side_entry);
            nested += usize::from(found.depth > 2);
        }
    }
    assert!(irreducible > 20 && nested > 20, "{irreducible} {nested}");
}

#[test]
fn loops_may_nest_deeply_and_be_entered_everywhere() {
    let depth = 20_000;
    let lines = |line: fn(usize) -> String| String::from_iter((0..depth).map(line));
    let entries = lines(|n| format!("@p bra H{n};\n"));
    let headers = lines(|n| format!("H{n}: mov.b32 a, 1;\n"));
    let latches = String::from_iter((0..depth).rev().map(|n| format!("@p bra H{n};\n")));
    let module = kernel(&[entries, headers, latches].concat());
    let flow = flow(&module);
    assert_eq!(flow.loops().len(), depth);
    // The innermost is a single block.
    assert!(
        flow.loops()[..depth - 1]
            .iter()
            .all(|found| found.irreducible)
    );
    assert_eq!(flow.loops()[depth - 1].depth as usize, depth);
}

const CALLS: &str = "
.global .u32 counter, unused;
.func leaf() { st.global.u32 [counter], 1; }
.func other_name();
.alias other_name, leaf;
.func listed() {}
.func in_table() {}
.func (.param .b32 r) taken(.param .b32 a) {}
.func (.param .b32 r) never_taken(.param .b32 a) {}
.func taken_but_unlike(.param .b64 a) {}
.func recursive();
.func recursive() { call recursive; call other_name; }
.global .u64 table[] = {in_table};
.global .u64 vtable[] = {taken, taken_but_unlike};
.entry direct() { call.uni recursive; }
.entry by_list() { l: .calltargets listed; call %rd1, l; call %rd1, table; }
.entry by_prototype() { p: .callprototype (.param .b32 _) _ (.param .b32 _); call (r), %rd1, (a), p; }
.entry shadowing() { .reg .b32 counter; mov.b32 counter, 1; }
";

fn names(functions: Vec<Function<'_>>) -> Vec<&str> {
    functions.into_iter().map(Function::name).collect()
}

#[test]
fn calls_are_followed_through_aliases_lists_tables_and_prototypes() {
    let module = Module::parse(CALLS);
    assert_eq!(module.errors(), []);
    let graph = CallGraph::of(&module);
    let reachable = |name| names(graph.reachable(module.function(name)));
    assert_eq!(
        reachable("direct"),
        ["leaf", "other_name", "recursive", "direct"]
    );
    assert_eq!(reachable("by_list"), ["listed", "in_table", "by_list"]);
    assert_eq!(reachable("by_prototype"), ["taken", "by_prototype"]);
    let recursive = module.function("recursive").unwrap();
    assert_eq!(names(graph.callees(recursive)), ["recursive", "other_name"]);
    assert!(!graph.calls_unknown(recursive));
    assert!(graph.calls_unknown(module.function("by_prototype").unwrap()));
}

#[test]
fn a_function_needs_what_it_names() {
    let module = Module::parse(CALLS);
    let graph = CallGraph::of(&module);
    let needed = |name| {
        let all = graph.needed(module.function(name)).into_iter();
        Vec::from_iter(all.map(|declaration| declaration.name().as_str()))
    };
    assert_eq!(
        needed("direct"),
        ["counter", "leaf", "other_name", "recursive", "direct"]
    );
    assert_eq!(
        needed("by_list"),
        ["listed", "in_table", "table", "by_list"]
    );
    assert_eq!(needed("shadowing"), ["shadowing"]);
}
