//! The language server, driven by messages as an editor sends them.

mod assistance;
mod capabilities;
mod editor;
mod features;
mod hints;
mod lifecycle;
mod sync;
mod workspace;
