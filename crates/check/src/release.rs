//! CUDA releases, and the newest PTX that each reads.

use ptx_isa_table::Version;
use std::fmt;
use std::str::FromStr;

/// A release of the CUDA toolkit, such as 12.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    major: u8,
    minor: u8,
    newest_ptx: Version,
}

type MajorMinor = (u8, u8);

/// Each release, then its PTX version. There was no toolkit 12.7.
#[rustfmt::skip]
const RELEASES: &[(MajorMinor, MajorMinor)] = &[
    ((1, 0), (1, 0)), ((1, 1), (1, 1)), ((2, 0), (1, 2)), ((2, 1), (1, 3)), ((2, 2), (1, 4)),
    ((3, 0), (2, 0)), ((3, 1), (2, 1)), ((3, 2), (2, 2)), ((4, 0), (2, 3)), ((4, 1), (3, 0)),
    ((4, 2), (3, 0)), ((5, 0), (3, 1)), ((5, 5), (3, 2)), ((6, 0), (4, 0)), ((6, 5), (4, 1)),
    ((7, 0), (4, 2)), ((7, 5), (4, 3)), ((8, 0), (5, 0)), ((9, 0), (6, 0)), ((9, 1), (6, 1)),
    ((9, 2), (6, 2)), ((10, 0), (6, 3)), ((10, 1), (6, 4)), ((10, 2), (6, 5)),
    ((11, 0), (7, 0)), ((11, 1), (7, 1)), ((11, 2), (7, 2)), ((11, 3), (7, 3)), ((11, 4), (7, 4)),
    ((11, 5), (7, 5)), ((11, 6), (7, 6)), ((11, 7), (7, 7)), ((11, 8), (7, 8)),
    ((12, 0), (8, 0)), ((12, 1), (8, 1)), ((12, 2), (8, 2)), ((12, 3), (8, 3)), ((12, 4), (8, 4)),
    ((12, 5), (8, 5)), ((12, 6), (8, 5)), ((12, 8), (8, 7)), ((12, 9), (8, 8)),
    ((13, 0), (9, 0)), ((13, 1), (9, 1)), ((13, 2), (9, 2)), ((13, 3), (9, 3)), ((13, 4), (9, 4)),
    ((13, 5), (9, 5)),
];

impl Release {
    /// Every release up to the one that the ISA table describes, oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        RELEASES.iter().map(|&((major, minor), ptx)| Self {
            major,
            minor,
            newest_ptx: Version::new(ptx.0, ptx.1),
        })
    }

    /// The oldest release that reads `version`.
    pub fn oldest_for(version: Version) -> Option<Self> {
        Self::all().find(|release| release.newest_ptx >= version)
    }

    /// The newest `.version` that it reads.
    pub fn newest_ptx(self) -> Version {
        self.newest_ptx
    }

    /// The 12 of 12.2.
    pub fn major(self) -> u8 {
        self.major
    }
}

/// The text was not a known release such as `12.2`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a CUDA release such as 12.2, up to {}", Release::all().next_back().expect("there are releases"))]
pub struct ParseReleaseError;

impl FromStr for Release {
    type Err = ParseReleaseError;

    /// Reads `12.2`, and also `12.2.140`, as `nvcc --version` gives it.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Result<Vec<u32>, _> = text.split('.').map(str::parse).collect();
        let Ok(&[major, minor] | &[major, minor, _]) = numbers.as_deref() else {
            return Err(ParseReleaseError);
        };
        let mut all = Self::all();
        all.find(|it| (major, minor) == (it.major.into(), it.minor.into()))
            .ok_or(ParseReleaseError)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

impl serde::Serialize for Release {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
