// The enums of the commonest modifiers. The build script reads this file too, for the spellings.

spelled! {
    /// How a result is rounded.
    Rounding {
        /// To nearest, ties to even.
        Rn = "rn",
        /// To nearest, ties away from zero.
        Rna = "rna",
        /// Towards zero.
        Rz = "rz",
        /// Towards minus infinity.
        Rm = "rm",
        /// Towards plus infinity.
        Rp = "rp",
        /// Stochastically.
        Rs = "rs",
        /// To the nearest integer, ties to even.
        Rni = "rni",
        /// To an integer, towards zero.
        Rzi = "rzi",
        /// To an integer, towards minus infinity.
        Rmi = "rmi",
        /// To an integer, towards plus infinity.
        Rpi = "rpi",
    }
}

spelled! {
    /// The test that `set`, `setp` or `vset` makes.
    Comparison {
        /// Equal.
        Eq = "eq",
        /// Unequal.
        Ne = "ne",
        /// Less.
        Lt = "lt",
        /// Less or equal.
        Le = "le",
        /// Greater.
        Gt = "gt",
        /// Greater or equal.
        Ge = "ge",
        /// Less, unsigned.
        Lo = "lo",
        /// Less or equal, unsigned.
        Ls = "ls",
        /// Greater, unsigned.
        Hi = "hi",
        /// Greater or equal, unsigned.
        Hs = "hs",
        /// Equal, or either is NaN.
        Equ = "equ",
        /// Unequal, or either is NaN.
        Neu = "neu",
        /// Less, or either is NaN.
        Ltu = "ltu",
        /// Less or equal, or either is NaN.
        Leu = "leu",
        /// Greater, or either is NaN.
        Gtu = "gtu",
        /// Greater or equal, or either is NaN.
        Geu = "geu",
        /// Neither is NaN.
        Num = "num",
        /// Either is NaN.
        Nan = "nan",
    }
}

spelled! {
    /// How an access or fence is ordered with others.
    MemoryOrder {
        /// No synchronisation.
        Weak = "weak",
        /// Never removed or merged.
        Volatile = "volatile",
        /// Atomic, but unordered.
        Relaxed = "relaxed",
        /// Before later accesses.
        Acquire = "acquire",
        /// After earlier accesses.
        Release = "release",
        /// Both acquire and release.
        AcqRel = "acq_rel",
        /// Sequentially consistent.
        Sc = "sc",
    }
}

spelled! {
    /// The threads that an operation synchronises with.
    Scope {
        /// The thread block.
        Cta = "cta",
        /// The cluster.
        Cluster = "cluster",
        /// The device; `membar` spells it `.gl`.
        Gpu = "gpu",
        /// The host and every device.
        Sys = "sys",
    }
}

spelled! {
    /// How a load or store uses the caches.
    CacheOperator {
        /// Cache at all levels.
        Ca = "ca",
        /// Cache in L2 only.
        Cg = "cg",
        /// Streaming: likely used once.
        Cs = "cs",
        /// The last use.
        Lu = "lu",
        /// Fetch again.
        Cv = "cv",
        /// Write back.
        Wb = "wb",
        /// Write through.
        Wt = "wt",
    }
}
