//! Memory, control flow and synchronisation, as the table states them.

use ptx_isa_table::effect::*;
use ptx_isa_table::{Decoded, Form, OperandShape, Role};

use crate::decode::decode;

/// Operands are letters: an `a`ddress, a `h`andle, a `c`onstant, a `n`ame or a `v`ector of four.
fn instruction(text: &str) -> Decoded {
    let (mnemonic, letters) = text.split_once(' ').unwrap_or((text, ""));
    let shapes = letters.chars().map(|letter| match letter {
        'a' => OperandShape::Address(1),
        'h' => OperandShape::Address(2),
        'c' => OperandShape::Constant,
        'v' => OperandShape::Vector(4),
        _ => OperandShape::Name,
    });
    decode(mnemonic, &Vec::from_iter(shapes))
}

#[test]
fn each_operand_has_its_own_space_direction_and_size() {
    #[rustfmt::skip]
    let cases = [
        ("ld.global.nc.v4.f32 va", "read 1 global Bytes(16)"),
        ("st.u8 an", "write 0 generic Bytes(1)"),
        ("atom.shared::cluster.cas.b64 nann", "update 1 shared cluster Bytes(8)"),
        ("cp.async.ca.shared.global aac", "write 0 shared Operand(2); read 1 global Operand(2)"),
        ("cp.async.ca.shared.global aacn", "write 0 shared Operand(2); read 1 global Operand(2)"),
        ("cp.async.ca.shared.global aacc", "write 0 shared Operand(2); read 1 global Operand(3)"),
        ("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 aan",
            "update 0 global Operand(2); read 1 shared Operand(2)"),
        ("cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes aha",
            "write 0 shared Unknown; read 1 global Unknown"),
        ("ldmatrix.sync.aligned.m8n8.x1.shared.b16 na", "read 1 shared Bytes(16) by 8"),
        ("stmatrix.sync.aligned.m8n8.x4.b16 av", "write 0 generic Bytes(16)"),
        ("tcgen05.ld.sync.aligned.32x32b.x4.b32 va", "read 1 tmem Unknown"),
        ("tcgen05.cp.cta_group::1.128x256b an", "write 0 tmem Unknown; read 1 shared Unknown"),
        ("wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 vnnncc",
            "read 1 shared Unknown; read 2 shared Unknown"),
        ("wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 vvnncc", "read 2 shared Unknown"),
        ("tex.2d.v4.f32.f32 vh", "read 1 texture Unknown"),
        ("prefetch.global.L2 a", ""),
        ("mbarrier.init.shared.b64 an", ""),
        ("tcgen05.foo na", ""),
    ];
    let describe = |it: MemoryEffect| {
        let cluster = if it.cluster { " cluster" } else { "" };
        let text = format!(
            "{} {} {}{cluster} {:?}",
            it.direction, it.operand, it.space, it.size
        );
        if it.lanes == 32 {
            text
        } else {
            format!("{text} by {}", it.lanes)
        }
    };
    for (text, expected) in cases {
        let effects = Vec::from_iter(instruction(text).memory().map(describe));
        assert_eq!(effects.join("; "), expected, "{text}");
    }
}

#[test]
fn accesses_are_told_by_direction() {
    use Access::*;
    for (mnemonic, access) in [
        ("ldu.global.f32", Some(Load)),
        ("wmma.load.a.sync.aligned.row.m16n16k16.f16", Some(Load)),
        ("multimem.ld_reduce.add.u32", Some(Load)),
        ("tcgen05.st.sync.aligned.32x32b.x1.b32", Some(Store)),
        ("multimem.red.add.u32", Some(Atomic)),
        ("red.global.add.f32", Some(Atomic)),
        (
            "fabric.try_atom.async.shared::cta.relaxed.sys.add.u32",
            Some(Atomic),
        ),
        ("cp.async.cg.shared.global", Some(Copy)),
        (
            "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32",
            Some(Copy),
        ),
        ("cp.async.bulk.prefetch.L2.global", None),
        ("cp.async.mbarrier.arrive.shared.b64", None),
        ("cp.async.commit_group", None),
        ("tcgen05.wait::ld.sync.aligned", None),
        ("tcgen05.mma.cta_group::1.kind::f16", None),
        ("cvta.to.global.u64", None),
        ("prefetch.global.L2", None),
    ] {
        assert_eq!(instruction(mnemonic).access(), access, "{mnemonic}");
    }
}

#[test]
fn barriers_say_who_arrives_and_who_waits() {
    use Threads::*;
    for (text, expected, aligned) in [
        ("bar.sync c", (Block, true, true, Some(0), None), Some(Warp)),
        (
            "bar.arrive cc",
            (Block, true, false, Some(0), Some(1)),
            Some(Warp),
        ),
        (
            "barrier.sync cc",
            (Block, true, true, Some(0), Some(1)),
            None,
        ),
        (
            "barrier.red.popc.aligned.u32 ncn",
            (Block, true, true, Some(1), None),
            Some(Warp),
        ),
        ("bar.warp.sync c", (Warp, true, true, None, None), None),
        (
            "barrier.cluster.arrive",
            (Cluster, true, false, None, None),
            None,
        ),
        (
            "barrier.cluster.wait.aligned",
            (Cluster, false, true, None, None),
            Some(Warp),
        ),
    ] {
        let decoded = instruction(text);
        let it = decoded.barrier().unwrap();
        assert_eq!(
            (it.threads, it.arrives, it.waits, it.number, it.count),
            expected,
            "{text}"
        );
        assert_eq!(decoded.aligned(), aligned, "{text}");
    }
    assert_eq!(
        instruction("wgmma.fence.sync.aligned").aligned(),
        Some(Warpgroup)
    );
}

#[test]
fn masks_mbarriers_and_fences_are_not_barriers() {
    let shuffle = instruction("shfl.sync.up.b32 nnccc");
    assert_eq!((shuffle.barrier(), shuffle.member_mask()), (None, Some(4)));
    assert_eq!(instruction("shfl.up.b32 nncc").member_mask(), None);
    let wait = instruction("mbarrier.try_wait.parity.shared.b64 nan");
    let it = wait.mbarrier().unwrap();
    assert_eq!(
        (it.action, it.operand, it.space),
        (MbarrierAction::Wait, 1, Memory::Shared)
    );
    assert_eq!((wait.barrier(), wait.fence()), (None, None));
    let fence = instruction("membar.gl");
    assert_eq!(
        (fence.barrier(), fence.fence()),
        (None, Some(Fence::Memory))
    );
    assert_eq!(instruction("fence.proxy.async").fence(), Some(Fence::Proxy));
}

#[test]
fn asynchronous_work_has_a_queue_and_a_step() {
    for (text, expected) in [
        ("cp.async.cg.shared.global aac", "cp_async start None"),
        ("cp.async.commit_group", "cp_async commit None"),
        ("cp.async.wait_group c", "cp_async wait Some(0)"),
        ("cp.async.wait_all", "cp_async wait_all None"),
        ("cp.async.mbarrier.arrive.b64 a", "cp_async signal None"),
        (
            "cp.async.bulk.global.shared::cta.bulk_group aan",
            "bulk start None",
        ),
        ("cp.async.bulk.wait_group.read c", "bulk wait_read Some(0)"),
        (
            "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes aana",
            "mbarrier start None",
        ),
        ("wgmma.fence.sync.aligned", "wgmma fence None"),
        ("wgmma.wait_group.sync.aligned c", "wgmma wait Some(0)"),
        (
            "tcgen05.ld.sync.aligned.32x32b.x4.b32 va",
            "tcgen05_ld start None",
        ),
        ("tcgen05.wait::st.sync.aligned", "tcgen05_st wait_all None"),
    ] {
        let it = instruction(text).asynchrony().unwrap();
        assert_eq!(
            format!("{} {} {:?}", it.queue, it.step, it.pending),
            expected,
            "{text}"
        );
    }
    assert_eq!(instruction("ld.global.f32 na").asynchrony(), None);
}

#[test]
fn control_flow_and_the_carry_flag_are_stated() {
    let controls = ["bra.uni n", "brx nn", "call n", "ret", "exit", "trap"];
    assert_eq!(
        controls.map(|it| instruction(it).control().unwrap()),
        Control::ALL
    );
    assert_eq!(instruction("brkpt").control(), None);
    let carries = ["add.u32", "add.cc.u32", "addc.u32", "madc.lo.cc.u32"];
    assert_eq!(
        carries.map(|it| instruction(it).carry()),
        [
            None,
            Some(Role::Write),
            Some(Role::Read),
            Some(Role::ReadWrite)
        ]
    );
}

#[test]
fn every_member_mask_is_stated() {
    let masked = Form::all()
        .iter()
        .filter(|it| it.syntax().ends_with("membermask"));
    assert_eq!(
        masked.count(),
        7,
        "state `members` for the new form, and list it here"
    );
    for text in [
        "bar.warp.sync c",
        "shfl.sync.up.b32 nnccc",
        "vote.sync.any.pred nnc",
        "match.any.sync.b32 nnc",
        "redux.sync.add.u32 nnc",
        "elect.sync nc",
        "fabric.try_pullred.async.multimem.shared::cta.add.u32.sync ahnac",
    ] {
        let last = text.rsplit(' ').next().unwrap().len() - 1;
        assert_eq!(instruction(text).member_mask(), Some(last), "{text}");
    }
}

#[test]
fn moving_a_double_is_not_arithmetic() {
    let computes = "fma.rn.f64 cvt.f64.f32 cvt.rn.f32.f64 setp.lt.f64 atom.global.add.f64 \
        rcp.approx.ftz.f64 mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 multimem.ld_reduce.add.f64";
    let moves = "mov.f64 ld.global.f64 st.param.f64 selp.f64 slct.f64.s32 add.s64 \
        wmma.store.d.sync.aligned.row.m8n8k4.f64 multimem.st.f64";
    for (mnemonics, expected) in [(computes, true), (moves, false)] {
        for mnemonic in mnemonics.split(' ') {
            assert_eq!(
                instruction(mnemonic).is_f64_arithmetic(),
                expected,
                "{mnemonic}"
            );
        }
    }
}

#[test]
fn only_products_use_the_tensor_cores() {
    let products = "mma.sync wmma.mma.sync.row.col.m16n16k16.f32.f32 \
        wgmma.mma_async.sync.m64n8k8.f32.tf32.tf32 tcgen05.mma.cta_group::1.kind::f16";
    let others = "wmma.load.a wgmma.fence.sync ldmatrix.sync tcgen05.ld.sync fma.rn.f32";
    for (mnemonics, expected) in [(products, true), (others, false)] {
        for mnemonic in mnemonics.split(' ') {
            assert_eq!(
                instruction(mnemonic).uses_tensor_cores(),
                expected,
                "{mnemonic}"
            );
        }
    }
}
