//! Opens compiled inputs, and says what they have no PTX for.

use super::files::InputFile;
use super::{FileType, Narrowing};
use crate::output::Output;
use anyhow::{Context, ensure};
use ptx_tree::container::{Container, Error};
use std::collections::BTreeSet;
use std::sync::PoisonError;

/// What a file turned out to be.
pub enum Opened<'a> {
    Text,
    Compiled(Container<'a>),
    /// One of a folder's files that may hold PTX out of reach.
    Closed(Error),
}

/// The architectures of the compiled inputs so far.
#[derive(Default)]
pub struct ArchsMet {
    has_wanted: bool,
    others: BTreeSet<String>,
}

impl Narrowing {
    /// Otherwise a misspelt `--arch` would leave only a folder's PTX files to be tested.
    pub(super) fn check_archs(&self) -> anyhow::Result<()> {
        let met = self
            .archs_met
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        ensure!(
            met.has_wanted || met.others.is_empty(),
            "no compiled input holds PTX for {}, only for {}",
            self.arch.join(", "),
            Vec::from_iter(met.others.iter().cloned()).join(", ")
        );
        Ok(())
    }

    /// A file that the user named must hold PTX; one that was met in a folder need not.
    pub(super) fn open<'a>(&self, file: &InputFile, bytes: &'a [u8]) -> anyhow::Result<Opened<'a>> {
        let is_optional = matches!(file, InputFile::InFolder(_, FileType::Compiled));
        let mut container = match Container::open(bytes, &self.arch) {
            Ok(None) => return Ok(Opened::Text),
            Ok(Some(container)) => container,
            Err(error @ (Error::OtherFormat(_) | Error::ThinArchive)) if is_optional => {
                return Ok(Opened::Closed(error));
            }
            Err(error) => return Err(error).with_context(|| file.name()),
        };
        if !matches!(file, InputFile::InFolder(..)) {
            container.require_ptx().with_context(|| file.name())?;
        }
        let mut met = self
            .archs_met
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        met.has_wanted |= !container.members.is_empty();
        met.others.extend(container.other_archs.iter().cloned());
        drop(met);
        let is_selected = |name: &str| self.kernels.iter().any(|kernel| kernel.matches(name));
        (container.unread).retain(|it| self.kernels.is_empty() || it.may_hold(is_selected));
        Ok(Opened::Compiled(container))
    }
}

impl Opened<'_> {
    pub fn report_unread(&self, file: &InputFile, out: &mut Output<'_>) {
        match self {
            Self::Text => {}
            Self::Compiled(container) => {
                for unread in &container.unread {
                    out.unread(&super::label(&file.name(), &unread.file), unread);
                }
            }
            Self::Closed(error) => out.unread(&file.name(), error),
        }
    }
}
