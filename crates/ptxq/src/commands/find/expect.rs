//! `--expect`

pub use ptx_tree::find::Expected;
