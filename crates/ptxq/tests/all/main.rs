//! Runs the built command as a user would.

mod compiled;
mod install;
mod query;
mod support;
