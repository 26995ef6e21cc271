//! The predefined, read-only registers such as `%tid`.

use std::fmt;

use crate::index::{Index, index};
use crate::table::{SPECIAL_REGISTERS, SpecialRow};
use crate::{Requirement, Type};

/// A special register. It displays and serialises with its `%`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SpecialRegister(u8);

impl SpecialRegister {
    /// The register spelled `name`, such as `%envreg3` or `%tid` (without an axis).
    pub fn from_name(name: &str) -> Option<Self> {
        index!(INDEX = SPECIAL_REGISTERS by name);
        let found = INDEX.find(name, |row| Self(row as u8).row().name.bytes());
        found.map(|row| Self(row as u8))
    }

    /// Every special register, in alphabetical order.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..SPECIAL_REGISTERS.len() as u8).map(Self)
    }

    pub(crate) fn row(self) -> &'static SpecialRow {
        &SPECIAL_REGISTERS[usize::from(self.0)]
    }

    /// The whole spelling: `%envreg3`.
    pub fn name(self) -> &'static str {
        self.row().name.get()
    }

    /// The number of one of a series: 3 for `%envreg3` and `%pm3_64`.
    pub fn index(self) -> Option<u32> {
        self.row().index.map(u32::from)
    }

    /// The type of the register, or of each axis.
    pub fn ty(self) -> Type {
        self.row().ty
    }

    /// Whether it is a vector, read through `.x`, `.y` and `.z`.
    pub fn has_axes(self) -> bool {
        self.row().axes
    }

    /// What the register holds, in a sentence.
    pub fn summary(self) -> &'static str {
        self.row().summary.get()
    }

    /// The versions and targets that have it.
    pub fn requirement(self) -> Requirement {
        Requirement::of(&self.row().needs)
    }
}

impl fmt::Display for SpecialRegister {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Debug for SpecialRegister {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl serde::Serialize for SpecialRegister {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
