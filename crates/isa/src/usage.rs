//! Which parts of the machine an instruction uses.

use crate::names::spelled;
use crate::{Decoded, Family, Opcode, Type};

spelled! {
    /// What an instruction does to memory.
    Access {
        /// Memory to registers.
        Load = "load",
        /// Registers to memory.
        Store = "store",
        /// An atomic operation or a reduction.
        Atomic = "atomic",
        /// Memory to memory.
        Copy = "copy",
    }
}

impl Decoded {
    /// How it moves data through memory. Prefetches, fences and barriers move none.
    pub fn access(&self) -> Option<Access> {
        use Opcode::*;
        let any = |modifiers: &[&str]| modifiers.iter().any(|modifier| self.has(modifier));
        Some(match self.opcode() {
            Ld | Ldu | Ldmatrix | Tex | Tld4 | Suld => Access::Load,
            St | Stmatrix | Sust => Access::Store,
            Atom | Red | Sured => Access::Atomic,
            Wmma | Tcgen05 | Multimem if any(&[".load", ".ld", ".ld_reduce"]) => Access::Load,
            Wmma | Tcgen05 | Multimem if any(&[".store", ".st"]) => Access::Store,
            Tcgen05 | Multimem if self.has(".cp") => Access::Copy,
            Multimem => Access::Atomic,
            Cp if self.space().is_some() && !any(&[".prefetch", ".mbarrier"]) => Access::Copy,
            Fabric if self.has(".try_atom") => Access::Atomic,
            Fabric if any(&[".try_get", ".try_put", ".try_red", ".try_pullred"]) => Access::Copy,
            _ => return None,
        })
    }

    /// Whether it computes, compares or converts in double precision. Moves, selections, loads
    /// and stores of `.f64` values do not count.
    pub fn is_f64_arithmetic(&self) -> bool {
        let only_moves = match self.access() {
            Some(Access::Load | Access::Store) => !self.has(".ld_reduce"),
            _ => {
                matches!(self.opcode(), Opcode::Selp | Opcode::Slct)
                    || matches!(self.family(), Family::Move | Family::Memory)
            }
        };
        self.types().contains(&Type::F64) && !only_moves
    }

    /// Whether it multiplies matrices on the tensor cores. Their loads and fences do not count.
    pub fn uses_tensor_cores(&self) -> bool {
        match self.opcode() {
            Opcode::Mma => true,
            Opcode::Wmma | Opcode::Wgmma | Opcode::Tcgen05 => {
                self.has(".mma") || self.has(".mma_async")
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Access::{self, *};
    use crate::explain::split;

    #[test]
    fn accesses_are_told_by_direction() {
        let cases: [(&str, Option<Access>); 14] = [
            ("ldu.global.f32", Some(Load)),
            ("wmma.load.a.sync.aligned.row.m16n16k16.f16", Some(Load)),
            ("multimem.ld_reduce.add.u32", Some(Load)),
            ("tcgen05.st.sync.aligned.32x32b.x1.b32", Some(Store)),
            ("multimem.red.add.u32", Some(Atomic)),
            ("red.global.add.f32", Some(Atomic)),
            ("cp.async.cg.shared.global", Some(Copy)),
            (
                "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes",
                Some(Copy),
            ),
            ("cp.async.bulk.prefetch.L2.global", None),
            ("cp.async.mbarrier.arrive.shared.b64", None),
            ("cp.async.commit_group", None),
            ("tcgen05.wait::ld.sync.aligned", None),
            ("cvta.to.global.u64", None),
            ("prefetch.global.L2", None),
        ];
        for (mnemonic, access) in cases {
            assert_eq!(split(mnemonic).access(), access, "{mnemonic}");
        }
    }

    #[test]
    fn moving_a_double_is_not_arithmetic() {
        let computes = "fma.rn.f64 cvt.f64.f32 cvt.rn.f32.f64 setp.lt.f64 atom.global.add.f64 \
            rcp.approx.ftz.f64 mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64";
        let moves = "mov.f64 ld.global.f64 st.param.f64 selp.f64 slct.f64.s32 add.s64 \
            wmma.store.d.sync.aligned.row.m8n8k4.f64";
        for (mnemonics, expected) in [(computes, true), (moves, false)] {
            for mnemonic in mnemonics.split(' ') {
                assert_eq!(split(mnemonic).is_f64_arithmetic(), expected, "{mnemonic}");
            }
        }
    }

    #[test]
    fn only_products_use_the_tensor_cores() {
        let products = "mma.sync wmma.mma.sync wgmma.mma_async.sync tcgen05.mma.cta_group::1";
        let others = "wmma.load.a wgmma.fence.sync ldmatrix.sync tcgen05.ld.sync fma.rn.f32";
        for (mnemonics, expected) in [(products, true), (others, false)] {
            for mnemonic in mnemonics.split(' ') {
                assert_eq!(split(mnemonic).uses_tensor_cores(), expected, "{mnemonic}");
            }
        }
    }
}
