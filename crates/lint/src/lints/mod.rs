//! The lints that need more than a condition on facts: a file each.

pub mod launch_bounds;
