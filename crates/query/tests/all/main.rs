//! Tests of queries.

mod equality;
mod generate;
mod limits;
mod stock;
