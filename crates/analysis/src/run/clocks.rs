//! Which accesses the meetings of part of a block have ordered: vector clocks of warps and lanes.

use crate::threads::{MAX_THREADS, MAX_WARPS, ThreadSet, WARP, lanes};

/// For each warp, or each lane of one: the time before which its accesses are known to be done.
pub(super) type Stamps = [u32; MAX_WARPS];

#[derive(Default)]
pub(super) struct Clocks {
    pub now: u32,
    /// What each warp knows of each.
    warps: [Stamps; MAX_WARPS],
    /// What each thread knows of its warp's lanes; empty until part of a warp meets.
    threads: Vec<Stamps>,
}

fn raise(stamps: &mut Stamps, to: &Stamps) {
    stamps
        .iter_mut()
        .zip(to)
        .for_each(|(stamp, &other)| *stamp = other.max(*stamp));
}

impl Clocks {
    /// Whether what thread `earlier` did at `time` comes before what `later` does now.
    #[inline]
    pub fn are_ordered(&self, earlier: usize, time: u32, later: usize) -> bool {
        let by_lane = || {
            earlier / WARP == later / WARP
                && self
                    .threads
                    .get(later)
                    .is_some_and(|it| it[earlier % WARP] > time)
        };
        self.warps[later / WARP][earlier / WARP] > time || by_lane()
    }

    /// Some of a warp's `live` lanes meet.
    pub fn join_lanes(&mut self, warp: usize, together: u32, live: u32) {
        self.now += 1;
        if live & !together == 0 {
            self.warps[warp][warp] = self.now;
            return;
        }
        self.threads.resize(MAX_THREADS, Stamps::default());
        let (threads, mut known) = (&mut self.threads[warp * WARP..][..WARP], Stamps::default());
        lanes(together).for_each(|lane| raise(&mut known, &threads[lane]));
        lanes(together).for_each(|lane| known[lane] = self.now);
        lanes(together).for_each(|lane| threads[lane] = known);
    }

    /// Warps arrive at a barrier, and add to it all that they have done and know of.
    pub fn publish(&mut self, threads: &ThreadSet, barrier: &mut Stamps) {
        self.now += 1;
        for (warp, _) in threads.warps() {
            raise(barrier, &self.warps[warp]);
            barrier[warp] = self.now;
        }
    }

    /// Warps go on from a barrier.
    pub fn acquire(&mut self, threads: &ThreadSet, barrier: &Stamps) {
        threads
            .warps()
            .for_each(|(warp, _)| raise(&mut self.warps[warp], barrier));
    }
}
