//! The values of `.version` and `.target`.

use std::fmt;
use std::str::FromStr;

use crate::table::TARGETS;

/// A version of the PTX ISA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version {
    /// The number before the dot.
    pub major: u8,
    /// The number after the dot.
    pub minor: u8,
}

/// The last minor number of each major version, from 1 up.
const LAST_MINOR: [u8; 9] = [5, 3, 2, 3, 1, 5, 8, 8, 5];

impl Version {
    /// The oldest version.
    pub const FIRST: Self = Self::new(1, 0);
    /// The version that the table describes.
    pub const LATEST: Self = Self::new(LAST_MINOR.len() as u8, LAST_MINOR[LAST_MINOR.len() - 1]);

    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }

    /// Every version that ptxas accepts, oldest first. There is no 7.9, for one.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let minors = |(major, last)| (0..=last).map(move |minor| Self::new(major, minor));
        (1..).zip(LAST_MINOR).flat_map(minors)
    }

    /// Whether it has what `other` introduced. ptxas gives 5.1, a preview, the features of 6.0.
    pub fn provides(self, other: Self) -> bool {
        self >= other || (self, other) == (Self::new(5, 1), Self::new(6, 0))
    }

    /// Whether this is one of [`Version::all`].
    pub fn exists(self) -> bool {
        Self::all().any(|version| version == self)
    }
}

/// The text was not a version such as `8.5`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a PTX version such as {}", Version::LATEST)]
pub struct ParseVersionError;

impl FromStr for Version {
    type Err = ParseVersionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (major, minor) = text.split_once('.').ok_or(ParseVersionError)?;
        let number = |digits: &str| digits.parse().map_err(|_| ParseVersionError);
        Ok(Self::new(number(major)?, number(minor)?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

impl serde::Serialize for Version {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// An architecture such as `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Target {
    pub(crate) number: u16,
    pub(crate) features: FeatureSet,
}

/// Which features a [`Target`] offers. Each set includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FeatureSet {
    /// No suffix: what every later architecture has too.
    Portable,
    /// `f`: what the later members of its family have too.
    Family,
    /// `a`: everything that this one architecture has.
    Architecture,
}

impl Target {
    /// Every target that ptxas accepts, oldest first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        TARGETS.iter().map(|(target, _)| *target)
    }

    /// The 90 of `sm_90a`.
    pub fn number(self) -> u16 {
        self.number
    }

    /// What the suffix says.
    pub fn features(self) -> FeatureSet {
        self.features
    }

    /// The lowest `.version` that may name this target.
    pub fn lowest_version(self) -> Version {
        TARGETS[self.index()].1
    }

    /// Whether code for this target may use what `other` introduced.
    pub fn provides(self, other: Self) -> bool {
        let (own, needed) = (self.current_number(), other.current_number());
        self.features >= other.features
            && match other.features {
                FeatureSet::Portable => own >= needed,
                FeatureSet::Family => own >= needed && own / 10 == needed / 10,
                FeatureSet::Architecture => own == needed,
            }
    }

    /// `sm_101` became `sm_110` in PTX 9.0.
    pub(crate) fn current_number(self) -> u16 {
        if self.number == 101 { 110 } else { self.number }
    }

    pub(crate) fn index(self) -> usize {
        Self::all()
            .position(|target| target == self)
            .expect("every target comes from the table")
    }
}

/// The text was not a target that the table holds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a known target such as sm_80, sm_90a or sm_100f")]
pub struct ParseTargetError;

impl FromStr for Target {
    type Err = ParseTargetError;

    /// Reads `sm_90a`, or its synonym `compute_90a`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.strip_prefix("sm_").or(text.strip_prefix("compute_"));
        let name = name.ok_or(ParseTargetError)?;
        let (digits, features) = match (name.strip_suffix('a'), name.strip_suffix('f')) {
            (Some(digits), _) => (digits, FeatureSet::Architecture),
            (_, Some(digits)) => (digits, FeatureSet::Family),
            _ => (name, FeatureSet::Portable),
        };
        let target = Self {
            number: digits.parse().map_err(|_| ParseTargetError)?,
            features,
        };
        Self::all()
            .find(|known| *known == target)
            .ok_or(ParseTargetError)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let suffix = match self.features {
            FeatureSet::Portable => "",
            FeatureSet::Family => "f",
            FeatureSet::Architecture => "a",
        };
        write!(formatter, "sm_{}{suffix}", self.number)
    }
}

impl serde::Serialize for Target {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
