//! Runs the built command as a user would.

mod cat;
mod compiled;
mod docs;
mod install;
mod lsp;
mod queries_page;
mod query;
mod support;
mod tags;
