//! The `ptxq` command.

fn main() {}
