//! Tests of queries.

mod equality;
mod generate;
mod stock;
