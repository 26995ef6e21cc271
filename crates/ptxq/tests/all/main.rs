//! Runs the built command as a user would.

mod query;
mod support;
