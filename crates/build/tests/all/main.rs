//! The builder, from nothing and from records.

mod from_nothing;
mod from_records;
mod mistakes;

use ptx_isa_table::Version;
use ptx_tree_build::ModuleBuilder;

fn module() -> ModuleBuilder {
    ModuleBuilder::new(Version::new(8, 0), "sm_80".parse().unwrap())
}
