//! The lowest version and targets that a module needs.

use crate::context::Context;
use crate::finding::{Code, Finding, Severity};
use crate::options::Options;
use crate::release::Release;
use crate::walk;
use ptx_isa_table::{Requirement, Target, Version};
use ptx_tree_records::{Module, Span};

/// What a module needs, whatever its header says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// The versions that will do on each target.
    pub requirement: Requirement,
    /// The lowest `.version`, which is high enough to name the lowest target.
    pub version: Version,
    /// What needs that version; nothing if any version will do.
    pub version_cause: Option<Cause>,
    /// What rules out the other targets. More than one only if none does so alone.
    pub target_causes: Vec<Cause>,
}

/// The first use of a feature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// The mnemonic, operand or word.
    pub span: Span,
    /// What it needs.
    pub requirement: Requirement,
}

impl Requirements {
    /// The oldest release of CUDA that reads [`Requirements::version`].
    pub fn release(&self) -> Option<Release> {
        Release::oldest_for(self.version)
    }

    pub(super) fn move_places(&mut self, map: impl Fn(Span) -> Span) {
        for cause in self.version_cause.iter_mut().chain(&mut self.target_causes) {
            cause.span = map(cause.span);
        }
    }
}

/// What `module` needs if its errors are set aside, and those errors.
pub(super) fn gather(module: &Module<'_>) -> (Requirements, Vec<Finding>) {
    let mut context = Context::new(module, &Options::default());
    context.needs = Some(Default::default());
    walk::walk(&mut context);
    let mut errors = context.findings;
    // The header is what the answer is for, so it may be missing or wrong.
    errors.retain(|it| it.severity == Severity::Error && it.code != Code::Header);
    errors.sort_by_key(|finding| finding.span.start);
    let needs = context.needs.into_iter().flatten();
    let mut causes: Vec<_> = needs
        .map(|(requirement, span)| Cause { span, requirement })
        .collect();
    causes.sort_by_key(|cause| (cause.requirement.targets().count(), cause.span));

    let mut requirement = Requirement::default();
    let mut target_causes = Vec::new();
    for cause in &causes {
        let before = requirement.targets().count();
        requirement = requirement.and(&cause.requirement);
        if requirement.targets().count() < before {
            target_causes.push(cause.clone());
        }
    }
    let on = |requirement: &Requirement, target: Option<Target>| {
        target
            .and_then(|target| requirement.version_for(target))
            .unwrap_or(requirement.version())
    };
    let lowest = requirement.lowest_targets().first().copied();
    causes.sort_by_key(|cause| cause.span);
    let newest = causes
        .iter()
        .rev()
        .max_by_key(|cause| on(&cause.requirement, lowest));
    let by_feature = newest.map_or(Version::FIRST, |cause| on(&cause.requirement, lowest));
    let version = by_feature.max(lowest.map_or(Version::FIRST, Target::lowest_version));
    let version_cause = if version > by_feature {
        target_causes.first()
    } else {
        newest
    };
    let version_cause = version_cause.filter(|_| version > Version::FIRST).cloned();
    let needs = Requirements {
        requirement,
        version,
        version_cause,
        target_causes,
    };
    (needs, errors)
}
