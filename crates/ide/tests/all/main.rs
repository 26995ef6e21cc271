//! The language server, driven by messages as an editor sends them.

mod assistance;
mod capabilities;
mod editor;
mod features;
mod helix;
mod hints;
#[cfg(feature = "hosts")]
mod inline;
mod lifecycle;
mod lints;
mod sync;
mod textmate;
mod workspace;
