//! Tests of the syntax layer.

mod equality;
mod limits;
mod stock;
