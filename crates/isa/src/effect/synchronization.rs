//! How an instruction waits for other threads and for asynchronous work.

use super::Memory;
use crate::Decoded;
use crate::names::spelled;
use crate::table::Does;

spelled! {
    /// A group of threads, from the smallest up.
    Threads {
        /// A warp, or the lanes that [`Decoded::member_mask`] names.
        Warp = "warp",
        /// Four neighbouring warps.
        Warpgroup = "warpgroup",
        /// The thread block.
        Block = "block",
        /// The cluster.
        Cluster = "cluster",
    }
}

/// A barrier: accesses before one thread's arrival come before those after another's wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Barrier {
    /// The threads that it belongs to.
    pub threads: Threads,
    /// Whether the thread arrives at it.
    pub arrives: bool,
    /// Whether the thread waits at it.
    pub waits: bool,
    /// The operand that says which of the block's barriers.
    pub number: Option<usize>,
    /// The operand that says how many threads take part; without one, all do.
    pub count: Option<usize>,
}

spelled! {
    /// What is done to an mbarrier.
    MbarrierAction {
        /// It is set up.
        Init = "init",
        /// It is retired.
        Inval = "inval",
        /// An arrival is counted, now or once asynchronous work is done.
        Arrive = "arrive",
        /// Its phase is given more work to wait for.
        Expect = "expect",
        /// Work is counted as done, now or once this instruction's is.
        Complete = "complete",
        /// Its phase is tested or awaited.
        Wait = "wait",
        /// It is only looked at.
        Inspect = "inspect",
    }
}

/// The use of an mbarrier, which is eight bytes of shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Mbarrier {
    /// What is done to it.
    pub action: MbarrierAction,
    /// The operand that is its address.
    pub operand: usize,
    /// The kind of address: shared or generic.
    pub space: Memory,
}

spelled! {
    /// What a fence orders. A fence waits for no other thread.
    Fence {
        /// The thread's accesses, as other threads see them.
        Memory = "memory",
        /// Accesses that reach memory by different paths.
        Proxy = "proxy",
    }
}

spelled! {
    /// A kind of asynchronous work, by the way that it is awaited.
    Queue {
        /// The groups of `cp.async`.
        CpAsync = "cp_async",
        /// The groups of `.bulk_group`.
        Bulk = "bulk",
        /// The groups of `wgmma`.
        Wgmma = "wgmma",
        /// Loads from tensor memory.
        Tcgen05Ld = "tcgen05_ld",
        /// Stores to tensor memory.
        Tcgen05St = "tcgen05_st",
        /// Products, copies and shifts in tensor memory.
        Tcgen05 = "tcgen05",
        /// The reads of fabric operations, which otherwise complete on an mbarrier.
        Fabric = "fabric",
        /// Work that completes on an mbarrier.
        Mbarrier = "mbarrier",
        /// Work that nothing waits for.
        Untracked = "untracked",
    }
}

spelled! {
    /// What an instruction does to a [`Queue`].
    Step {
        /// Starts work. Its accesses and destinations are not done until it is awaited.
        Start = "start",
        /// Makes a group of the work started since the last commit.
        Commit = "commit",
        /// Waits for all but the latest [`Asynchrony::pending`] groups.
        Wait = "wait",
        /// The same, but only until their sources have been read.
        WaitRead = "wait_read",
        /// Waits for all the work started, committed or not.
        WaitAll = "wait_all",
        /// Has an mbarrier told when the work started so far is done.
        Signal = "signal",
        /// Orders the work with other accesses, and waits for none.
        Fence = "fence",
    }
}

/// An instruction's part in asynchronous work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Asynchrony {
    /// The kind of work.
    pub queue: Queue,
    /// What it does to that.
    pub step: Step,
    /// For a wait: the operand that says how many groups may stay unfinished.
    pub pending: Option<usize>,
}

impl Decoded {
    /// The barrier that it arrives or waits at. `shfl.sync` and its kin order no memory, and
    /// have only a [`Decoded::member_mask`].
    pub fn barrier(&self) -> Option<Barrier> {
        self.effect(|binding, does| match *does {
            Does::Barrier {
                threads,
                arrives,
                waits,
                number,
                count,
            } => Some(Barrier {
                threads,
                arrives,
                waits,
                number: binding.operand(number),
                count: binding.operand(count),
            }),
            _ => None,
        })
    }

    /// The mbarrier that it uses.
    pub fn mbarrier(&self) -> Option<Mbarrier> {
        self.effect(|binding, does| match *does {
            Does::Mbarrier(action, number) => Some(Mbarrier {
                action,
                operand: binding.operand(number)?,
                space: binding.memory_at(number)?.0,
            }),
            _ => None,
        })
    }

    /// What it orders, if it is a fence. Those of `wgmma` and `tcgen05` are in
    /// [`Decoded::asynchrony`].
    pub fn fence(&self) -> Option<Fence> {
        self.effect(|_, does| match *does {
            Does::Fence(fence) => Some(fence),
            _ => None,
        })
    }

    /// The threads that must all execute it together, by `.aligned` or, like `bar.sync`, without.
    pub fn aligned(&self) -> Option<Threads> {
        self.effect(|_, does| match *does {
            Does::Aligned(threads) => Some(threads),
            _ => None,
        })
    }

    /// The operand that names the lanes that must all execute it.
    pub fn member_mask(&self) -> Option<usize> {
        self.effect(|binding, does| match *does {
            Does::Members(number) => binding.operand(number),
            _ => None,
        })
    }

    /// Its part in asynchronous work.
    pub fn asynchrony(&self) -> Option<Asynchrony> {
        self.effect(|binding, does| match *does {
            Does::Async(queue, step, pending) => Some(Asynchrony {
                queue,
                step,
                pending: binding.operand(pending),
            }),
            _ => None,
        })
    }
}
