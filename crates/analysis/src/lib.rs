//! What follows from the order in which instructions run. It words no messages.

mod analysis;
mod budget;
pub mod data;
mod facts;
pub mod flow;
pub mod hazards;
mod lists;
mod program;
mod run;
mod shape;
mod threads;
mod values;

pub use analysis::{Analysis, Analyzer};
pub use budget::TooComplex;
pub use facts::{Access, Bounds};
pub use shape::BlockSource;
pub use threads::{BlockShape, BlockShapeError};
pub use values::{Value, variable_name};
