//! `shfl`: the lane from which each takes its value.

use super::Scalars;
use crate::threads::WARP;
use crate::values::{Algebra, Spread, Value};
use smallvec::smallvec;

/// The bits of a lane's number.
pub(super) const LANE: i64 = WARP as i64 - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

impl Shuffle {
    /// The value and whether its lane was in range.
    pub(super) fn compute(
        self,
        algebra: &mut Algebra<'_>,
        [value, lane, bounds]: [Value; 3],
    ) -> Option<Scalars> {
        if !lane.is_known()
            || !bounds.is_known()
            || algebra.spread(value.symbolic_part()) > Spread::Warp
        {
            return None;
        }
        let source = |own: i64, lane: i64, bounds: i64| {
            let (lane, segment) = (lane & LANE, bounds >> 8 & LANE);
            let limit = own & segment | bounds & LANE & !segment;
            match self {
                Self::Up => Some(own - lane).filter(|&it| it >= limit),
                Self::Down => Some(own + lane).filter(|&it| it <= limit),
                Self::Butterfly => Some(own ^ lane).filter(|&it| it <= limit),
                Self::Index => Some(own & segment | lane & !segment).filter(|&it| it <= limit),
            }
        };
        let threads = algebra.vectors.shape.threads();
        let sources = Vec::from_iter((0..threads).map(|thread| {
            let (own, at) = (thread % WARP, |value| algebra.vectors.at(value, thread));
            source(own as i64, at(lane), at(bounds)).map(|lane| thread - own + lane as usize)
        }));
        let taken = algebra.vectors.tabulate("shfl(…)", |vectors, thread| {
            vectors.at(
                value,
                sources[thread].filter(|&it| it < threads).unwrap_or(thread),
            )
        })?;
        let in_range = algebra.vectors.tabulate("in_range(%laneid)", |_, thread| {
            sources[thread].is_some().into()
        })?;
        Some(smallvec![
            algebra.add(value.symbolic_part(), taken),
            in_range
        ])
    }
}
