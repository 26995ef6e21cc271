//! The versions and targets on which something may be used.

use std::fmt;

use serde::ser::SerializeStruct;

use crate::phrase::either;
use crate::table::{Alternative, Needs, TARGET_COUNT};
use crate::{FeatureSet, Target, Version};

const NEVER: Version = Version::new(u8::MAX, u8::MAX);

/// For each target, the versions that allow a feature. The default allows everything.
///
/// A target's own [`Target::lowest_version`] is not counted.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Requirement {
    /// By target: the first version that allows it, and the first that no longer does.
    versions: [(Version, Version); TARGET_COUNT],
}

impl Default for Requirement {
    fn default() -> Self {
        Self {
            versions: [(Version::FIRST, NEVER); TARGET_COUNT],
        }
    }
}

impl Alternative {
    fn covers(&self, target: Target) -> bool {
        self.targets.is_empty() || self.targets.iter().any(|needed| target.provides(*needed))
    }
}

impl Needs {
    /// The lowest version that meets these needs on `target`, or on any target.
    pub(crate) fn version_on(&self, target: Option<Target>) -> Option<Version> {
        let open = self
            .0
            .iter()
            .filter(|way| target.is_none_or(|target| way.covers(target)));
        open.map(|way| way.version).min()
    }
}

impl Requirement {
    /// At least `version`, on any target that [provides](Target::provides) `target`.
    pub fn new(version: Version, target: Option<Target>) -> Self {
        let mut requirement = Self::default();
        for (own, (since, _)) in Target::all().zip(&mut requirement.versions) {
            *since = if target.is_none_or(|target| own.provides(target)) {
                version
            } else {
                NEVER
            };
        }
        requirement
    }

    pub(crate) fn of(needs: &[Needs]) -> Self {
        let mut requirement = Self::default();
        needs.iter().for_each(|needs| requirement.add(needs));
        requirement
    }

    pub(crate) fn add(&mut self, needs: &Needs) {
        for (target, (since, _)) in Target::all().zip(&mut self.versions) {
            *since = needs.version_on(Some(target)).unwrap_or(NEVER).max(*since);
        }
    }

    pub(crate) fn remove(&mut self, removal: &Needs) {
        for (target, (_, until)) in Target::all().zip(&mut self.versions) {
            *until = removal
                .version_on(Some(target))
                .unwrap_or(NEVER)
                .min(*until);
        }
    }

    /// What both require.
    #[must_use]
    pub fn and(mut self, other: &Self) -> Self {
        for (own, other) in self.versions.iter_mut().zip(other.versions) {
            *own = (own.0.max(other.0), own.1.min(other.1));
        }
        self
    }

    /// The lowest version that any target can do with.
    pub fn version(&self) -> Version {
        self.open()
            .map(|(_, since)| since)
            .min()
            .unwrap_or(Version::FIRST)
    }

    /// The lowest version on `target`, or `None` if no version will do there.
    pub fn version_for(&self, target: Target) -> Option<Version> {
        let (since, until) = self.versions[target.index()];
        (since.max(target.lowest_version()) < until).then_some(since)
    }

    /// The first version that refuses the feature on `target`.
    pub fn removed_in(&self, target: Target) -> Option<Version> {
        Some(self.versions[target.index()].1).filter(|until| *until != NEVER)
    }

    /// Whether a module with this header may use the feature.
    pub fn allows(&self, version: Version, target: Target) -> bool {
        let (since, until) = self.versions[target.index()];
        (since..until).contains(&version)
    }

    fn open(&self) -> impl Iterator<Item = (Target, Version)> + Clone {
        let open = |(target, (since, until)): (Target, (Version, Version))| {
            (since.max(target.lowest_version()) < until).then_some((target, since))
        };
        Target::all().zip(self.versions).filter_map(open)
    }

    /// Every target on which some version allows the feature, oldest first.
    pub fn targets(&self) -> impl Iterator<Item = Target> + Clone {
        self.open().map(|(target, _)| target)
    }

    /// The fewest targets that stand for all of [`Requirement::targets`]: `sm_80` for it and all
    /// later, `sm_100f` for its family, `sm_90a` for itself.
    pub fn lowest_targets(&self) -> Vec<Target> {
        lowest(self.targets())
    }

    /// The targets in words: `sm_80 or later`, `sm_90a or the sm_100f family`.
    pub fn describe_targets(&self) -> String {
        match self.lowest_targets()[..] {
            [] => "no target".to_owned(),
            [first] if Some(first) == Target::all().next() => "any target".to_owned(),
            ref targets => describe(targets),
        }
    }
}

fn lowest(targets: impl Iterator<Item = Target> + Clone) -> Vec<Target> {
    let current = targets.filter(|target| target.current_number() == target.number());
    let is_implied = |target: Target| {
        current
            .clone()
            .any(|other| other != target && target.provides(other))
    };
    current
        .clone()
        .filter(|target| !is_implied(*target))
        .collect()
}

fn describe(targets: &[Target]) -> String {
    either(targets.iter().map(|target| match target.features() {
        FeatureSet::Portable => format!("{target} or later"),
        FeatureSet::Family => format!("the {target} family"),
        FeatureSet::Architecture => target.to_string(),
    }))
}

/// `PTX 7.8 and sm_90 or later; PTX 8.1 on sm_89`.
impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let version = self.version();
        write!(formatter, "PTX {version} and {}", self.describe_targets())?;
        for (target, since) in self.open() {
            if since > version.max(target.lowest_version()) {
                write!(formatter, "; PTX {since} on {target}")?;
            }
        }
        let removal = Target::all().find_map(|target| Some((target, self.removed_in(target)?)));
        match removal {
            Some((target, until)) if Some(target) == Target::all().next() => {
                write!(formatter, "; removed in PTX {until}")
            }
            Some((target, until)) => {
                write!(
                    formatter,
                    "; removed in PTX {until} for {}",
                    describe(&[target])
                )
            }
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Requirement({self})")
    }
}

impl serde::Serialize for Requirement {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Requirement", 3)?;
        fields.serialize_field("version", &self.version())?;
        fields.serialize_field("targets", &self.lowest_targets())?;
        fields.serialize_field("text", &self.to_string())?;
        fields.end()
    }
}
