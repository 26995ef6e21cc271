//! The lints that need more than a condition on facts: a file each.

pub mod bank_conflict;
pub mod divergent_barrier;
pub mod division;
pub mod double_promotion;
pub mod launch_bounds;
pub mod local_memory;
pub mod misaligned_access;
pub mod missing_barrier;
pub mod missing_fence;
pub mod missing_wait;
pub mod out_of_bounds;
pub mod resources;
pub mod uncoalesced;
pub mod uninitialized_read;
pub mod unvectorized;

mod evidence;
mod slow_paths;
mod timeline;
mod trail;
mod witness;
