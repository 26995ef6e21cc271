//! The tests of the linter, as one program.

mod asynchrony;
mod baseline;
mod cases;
mod costs;
mod rules;
mod support;
mod witnesses;
