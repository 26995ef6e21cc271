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

/// A `.version`, and targets that have a feature from that version on.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Header {
    /// The version.
    pub version: Version,
    /// Each stands also for the targets that [provide](Target::provides) it.
    pub targets: Vec<Target>,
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

    /// The same, but refused from `removal` on.
    pub(crate) fn before(mut self, removal: Version) -> Self {
        for (_, until) in &mut self.versions {
            *until = removal.min(*until);
        }
        self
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

    /// The headers that will do, by rising version: with each `.version`, the fewest targets that
    /// stand for all that it opens. Unlike [`Requirement::version`], each is high enough to name
    /// its targets: `tcgen05.ld` has 8.6 with `sm_100a`, then 8.8 with `sm_100f`.
    pub fn headers(&self) -> Vec<Header> {
        let open = self
            .open()
            .filter(|(target, _)| target.current_number() == target.number());
        let open = Vec::from_iter(
            open.map(|(target, since)| (since.max(target.lowest_version()), target)),
        );
        let is_implied = |&(version, target): &(Version, Target)| {
            open.iter().any(|&(since, other)| {
                other != target
                    && target.provides(other)
                    && version == since.max(target.lowest_version())
            })
        };
        let mut lowest = Vec::from_iter(open.iter().filter(|it| !is_implied(it)));
        lowest.sort();
        let header = |same: &[&(Version, Target)]| Header {
            version: same[0].0,
            targets: same.iter().map(|(_, target)| *target).collect(),
        };
        lowest.chunk_by(|a, b| a.0 == b.0).map(header).collect()
    }

    /// The targets in words: `sm_80 or later`, `sm_90a or the sm_100f family`.
    pub fn describe_targets(&self) -> String {
        describe(&self.lowest_targets())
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
    match targets {
        [] => return "no target".to_owned(),
        [first] if Some(*first) == Target::all().next() => return "any target".to_owned(),
        _ => {}
    }
    either(targets.iter().map(|target| match target.features() {
        FeatureSet::Portable => format!("{target} or later"),
        FeatureSet::Family => format!("the {target} family"),
        FeatureSet::Architecture => target.to_string(),
    }))
}

/// `PTX 7.8 and sm_90 or later; or PTX 8.1 and sm_89 or later`.
impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let spell = |it: &Header| format!("PTX {} and {}", it.version, describe(&it.targets));
        match &self.headers()[..] {
            [] => formatter.write_str("what no version and target have")?,
            headers => {
                formatter.write_str(&Vec::from_iter(headers.iter().map(spell)).join("; or "))?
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
        let headers = self.headers();
        let first = headers.first();
        let mut fields = serializer.serialize_struct("Requirement", 4)?;
        fields.serialize_field("version", &first.map_or(Version::FIRST, |it| it.version))?;
        fields.serialize_field("targets", first.map_or(&[][..], |it| &it.targets))?;
        fields.serialize_field("headers", &headers)?;
        fields.serialize_field("text", &self.to_string())?;
        fields.end()
    }
}
