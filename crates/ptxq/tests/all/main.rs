//! Runs the built command as a user would.

mod cat;
mod cfg;
mod check;
mod compiled;
mod cuobjdump;
mod diff;
mod docs;
mod dump;
mod explain;
mod extract;
mod find;
mod fmt;
mod gates;
mod inline;
mod install;
mod lint;
mod ls;
mod lsp;
mod queries_page;
mod query;
mod rewrite;
mod stats;
mod support;
mod tags;
mod usage;
