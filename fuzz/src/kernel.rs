//! Reads any bytes as a valid kernel, so that the analysis has something to follow.

/// Four bytes make a step: the first picks a line, and the others fill its holes in turn.
///
/// `R`, `P` and `A` are registers for 32 bits, predicates and addresses. `N` is a number, `B` a
/// count of bits, `O` an offset, `M` a mask of lanes, `L` a label, and `X` a special register.
const STEPS: &[&str] = &[
    "mov.u32 R, X;",
    "mov.u32 R, N;",
    "add.s32 R, R, R;",
    "add.s32 R, R, N;",
    "sub.s32 R, R, R;",
    "mul.lo.s32 R, R, N;",
    "mul.hi.u32 R, R, N;",
    "mad.lo.s32 R, R, R, R;",
    "div.s32 R, R, R;",
    "rem.u32 R, R, N;",
    "min.s32 R, R, R;",
    "max.u32 R, R, N;",
    "abs.s32 R, R;",
    "neg.s32 R, R;",
    "and.b32 R, R, N;",
    "or.b32 R, R, R;",
    "xor.b32 R, R, R;",
    "not.b32 R, R;",
    "shl.b32 R, R, N;",
    "shr.u32 R, R, N;",
    "shr.s32 R, R, R;",
    "shf.l.clamp.b32 R, R, R, B;",
    "bfe.s32 R, R, B, B;",
    "bfi.b32 R, R, R, B, B;",
    "bmsk.wrap.b32 R, R, B;",
    "bfind.s32 R, R;",
    "popc.b32 R, R;",
    "prmt.b32 R, R, R, N;",
    "lop3.b32 R, R, R, R, 0x6a;",
    "selp.b32 R, R, R, P;",
    "@P add.s32 R, R, 1;",
    "mov.b64 A, {R, R};",
    "mov.b64 {R, R}, A;",
    "cvt.s64.s32 A, R;",
    "cvt.u32.u64 R, A;",
    "cvt.s32.s8 R, R;",
    "add.s64 A, A, A;",
    "shl.b64 A, A, N;",
    "mul.lo.s64 A, A, A;",
    "div.s64 A, A, A;",
    "mad.wide.s32 A, R, N, A;",
    "cvta.shared.u64 A, tile;",
    "cvta.to.global.u64 A, A;",
    "setp.lt.s32 P, R, R;",
    "setp.ge.u32 P, R, N;",
    "setp.eq.and.b32 P|P, R, N, P;",
    "xor.pred P, P, P;",
    "@P bra L;",
    "@!P bra L;",
    "bra L;",
    "add.s32 %r2, %r2, 1; setp.lt.s32 %p1, %r2, R; @%p1 bra L;",
    "brx.idx R, table;",
    "@P ret;",
    "@P exit;",
    "call (R), helper, (R);",
    "ld.global.b32 R, [A+O];",
    "ld.global.v2.b32 {R, R}, [A];",
    "mad.wide.s32 %a1, R, N, %a0; ld.global.b32 R, [%a1];",
    "mad.wide.u32 %a1, R, N, %a0; st.global.b32 [%a1+O], R;",
    "st.b32 [A+O], R;",
    "atom.global.add.u32 R, [A], N;",
    "mad.lo.u32 %s, R, N, %t; ld.shared.b32 R, [%s];",
    "mad.lo.u32 %s, R, N, %t; st.shared.b32 [%s], R;",
    "ld.shared.b32 R, [%s+O];",
    "@P st.shared.b32 [%s+O], R;",
    "st.shared.v4.b32 [%s+O], {R, R, R, R};",
    "ld.volatile.shared.u8 R, [tile+O];",
    "atom.shared.add.u32 R, [%s], 1;",
    "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {R, R}, [%s];",
    "st.local.b32 [stack+O], R; ld.local.b32 R, [stack];",
    "bar.sync 0;",
    "@P bar.sync 1, 64;",
    "bar.arrive 1, 64;",
    "barrier.sync R;",
    "bar.red.popc.u32 R, 0, P;",
    "bar.warp.sync M;",
    "shfl.sync.bfly.b32 R|P, R, B, 31, M;",
    "shfl.sync.idx.b32 R, R, R, B, M;",
    "vote.sync.ballot.b32 R, P, M;",
    "activemask.b32 R;",
    "elect.sync R|P, M;",
    "cp.async.ca.shared.global [%s+O], [A], 4;",
    "cp.async.commit_group;",
    "cp.async.wait_group 0;",
    "mbarrier.init.shared.b64 [gate], R;",
    "mbarrier.arrive.shared.b64 A, [gate];",
    "mbarrier.try_wait.parity.shared.b64 P, [gate], 0;",
    "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%s], [A], 16, [gate];",
    "fence.proxy.async;",
    "wgmma.fence.sync.aligned;",
    "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {%r2, %r3}, A, A, P, 1, 1, 0, 0;",
    "wgmma.commit_group.sync.aligned;",
    "wgmma.wait_group.sync.aligned 0;",
];
const NUMBERS: &[i64] = &[
    4,
    1,
    0,
    2,
    3,
    5,
    8,
    16,
    31,
    32,
    33,
    64,
    128,
    255,
    -1,
    -4,
    0x7FFF_FFFF,
    0x8000_0000,
];
const OFFSETS: &[i64] = &[0, 4, 2, 16, 128, 1020, 1024, -4];
const MASKS: &[i64] = &[-1, 0xFFFF, 1];
const SPECIALS: &[&str] = &[
    "%tid.x",
    "%tid.y",
    "%laneid",
    "%warpid",
    "%ctaid.x",
    "%ntid.x",
    "%lanemask_lt",
    "%clock",
];
/// Small ones come oftener, since they are quicker to run.
const BLOCKS: &[&str] = &["32", "32", "33", "64", "64", "8, 4, 2", "1", "96"];

const START: &str = "\
.version 8.7
.target sm_90a
.address_size 64
.func (.reg .b32 y) helper(.reg .b32 x) { bar.sync 0; shl.b32 y, x, 1; ret; }
.entry k(.param .u64 p, .param .u32 n)";
/// `%r3`, `%p1` and `%a1` start unset.
const SET_UP: &str = "{
.reg .b32 %r<4>, %s, %t; .reg .pred %p<2>; .reg .b64 %a<2>;
.shared .align 16 .b8 tile[1024]; .shared .b64 gate; .local .align 4 .b8 stack[32];
ld.param.u64 %a0, [p]; ld.param.u32 %r1, [n]; mov.u32 %r0, %tid.x; mov.u32 %r2, 0;
mov.u32 %t, tile; mad.lo.u32 %s, %r0, 4, %t; setp.lt.u32 %p0, %r0, 16;
table: .branchtargets L0, end;
";

/// A module whose kernel is `k`.
pub fn text(bytes: &[u8]) -> String {
    let (&shape, bytes) = bytes.split_first().unwrap_or((&0, &[]));
    let (steps, _) = bytes.as_chunks::<4>();
    let block = pick(BLOCKS, shape);
    let mut text = match shape {
        ..250 => format!("{START} .reqntid {block} {SET_UP}"),
        _ => format!("{START} {SET_UP}"),
    };
    for (number, [line, holes @ ..]) in steps.iter().enumerate() {
        text += &format!("L{number}: ");
        let mut holes = holes.iter().copied().cycle();
        for piece in pick(STEPS, *line).split_inclusive(char::is_uppercase) {
            let literal = piece.trim_end_matches(char::is_uppercase);
            let byte = holes.next().unwrap_or_default();
            text += literal;
            text += &match &piece[literal.len()..] {
                "R" => format!("%r{}", byte % 4),
                "P" => format!("%p{}", byte % 2),
                "A" => format!("%a{}", byte % 2),
                "L" => format!("L{}", usize::from(byte) % (steps.len() + 1)),
                "N" => pick(NUMBERS, byte).to_string(),
                "B" => (byte % 34).to_string(),
                "O" => pick(OFFSETS, byte).to_string(),
                "M" => pick(MASKS, byte).to_string(),
                "X" => pick(SPECIALS, byte).to_owned(),
                _ => "\n".to_owned(),
            };
        }
    }
    text + &format!("L{}: end: ret;\n}}\n", steps.len())
}

fn pick<T: Copy>(choices: &[T], byte: u8) -> T {
    choices[usize::from(byte) % choices.len()]
}
