//! The analysis, held to plain definitions and to compiled kernels.

mod data;
mod facts;
mod hazards;
mod interpreter;
mod scale;
mod support;
