//! Everything that writes PTX: the formatter, `Display`, edits and `extract`.

mod edit;
mod examples;
mod extract;
mod format;
mod same_code;
