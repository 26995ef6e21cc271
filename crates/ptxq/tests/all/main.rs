//! Runs the built command as a user would.

mod cat;
mod cfg;
mod compiled;
mod cuobjdump;
mod docs;
mod find;
mod install;
mod ls;
mod lsp;
mod queries_page;
mod query;
mod stats;
mod support;
mod tags;
