//! What a module is judged by, beyond its own header.

use crate::release::Release;
use ptx_isa_table::{Target, Version};

/// What to judge a module by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// A target to assume in place of the module's `.target`.
    pub target: Option<Target>,
    /// A version to assume in place of the module's `.version`.
    pub version: Option<Version>,
    /// The release of CUDA whose ptxas is to read it, if not the newest.
    pub release: Option<Release>,
    /// Whether no other module is linked with it, as when ptxas is run without `-c`.
    pub whole_program: bool,
    /// [`Source::byte_order_mark`](ptx_tree_records::Source::byte_order_mark), which the text no longer has.
    pub byte_order_mark: Option<&'static str>,
}

impl Options {
    /// The version that a compiler writes around text that has no header.
    pub(crate) fn compiler_version(&self) -> Version {
        (self.version).unwrap_or(self.release.map_or(Version::LATEST, Release::newest_ptx))
    }
}
