//! Compares what a feature needs with the module's version and target.

use super::combination::Culprits;
use super::{Code, Environment, Place, Problem};
use crate::binding::{Binding, Demand};
use crate::table::Needs;
use crate::{Requirement, Version};

/// How a feature is out of reach. A wrong target comes first, since it may decide the version.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shortfall {
    Version(Version),
    Removed(Version),
    Target,
}

pub(super) fn shortfall(needs: &Needs, environment: Environment) -> Option<Shortfall> {
    match needs.version_on(environment.target) {
        None => Some(Shortfall::Target),
        Some(needed) => {
            (!environment.version?.provides(needed)).then_some(Shortfall::Version(needed))
        }
    }
}

fn removal(removed: &Needs, environment: Environment) -> Option<Shortfall> {
    let is_everywhere = removed.0.iter().all(|way| way.targets.is_empty());
    let since = removed.version_on(environment.target)?;
    let applies = is_everywhere || environment.target.is_some();
    (applies && environment.version? >= since).then_some(Shortfall::Removed(since))
}

/// The gravest of the instruction's unmet requirements.
pub(super) fn of_instruction(binding: &Binding, environment: Environment) -> Option<Problem> {
    let unmet = binding.demands().filter_map(|demand| {
        let judge = if demand.is_removal {
            removal
        } else {
            shortfall
        };
        Some((judge(demand.needs, environment)?, demand))
    });
    // Among missing targets, blame the feature that the fewest targets have.
    let rarity = |demand: &Demand| {
        std::cmp::Reverse(
            Requirement::of(std::slice::from_ref(demand.needs))
                .targets()
                .count(),
        )
    };
    let (shortfall, demand) =
        unmet.max_by_key(|(shortfall, demand)| (*shortfall, rarity(demand)))?;
    let culprits = match (demand.filling, demand.when) {
        (Some(filling), _) => Culprits::only(filling),
        (None, when) => Culprits::of(
            binding,
            when.map_or(&[][..], |it| binding.deciding_tests(it)),
        ),
    };
    let subject = culprits.subject(binding);
    let problem = problem(
        &subject,
        culprits.place(),
        shortfall,
        &binding.requirement(),
        environment,
    );
    let mut rules = binding.form.rules.iter();
    let rule = rules.find(|rule| {
        demand
            .when
            .is_some_and(|when| std::ptr::eq(when, &rule.when))
    });
    Some(
        match rule
            .map(|rule| rule.reason.get())
            .filter(|reason| !reason.is_empty())
        {
            Some(reason) => problem.with_help(reason.to_owned()),
            None => problem,
        },
    )
}

pub(super) fn problem(
    subject: &str,
    place: Place,
    shortfall: Shortfall,
    requirement: &Requirement,
    Environment {
        version, target, ..
    }: Environment,
) -> Problem {
    let version = version.unwrap_or(Version::LATEST);
    let target = target.map(|target| target.to_string()).unwrap_or_default();
    match shortfall {
        Shortfall::Target => {
            let message = format!("{subject} is not available on {target}");
            let mut help = format!("it needs {}", requirement.describe_targets());
            if version < requirement.version() {
                help += &format!(", and `.version {}`", requirement.version());
            }
            Problem::new(Code::NeedsTarget, place, message).with_help(help)
        }
        Shortfall::Version(needed) => {
            let message = format!("{subject} needs PTX {needed}, not {version}");
            Problem::new(Code::NeedsVersion, place, message)
                .with_help(format!("use `.version {needed}` or later"))
        }
        Shortfall::Removed(since) => {
            let message = format!("{subject} was removed in PTX {since}");
            Problem::new(Code::Removed, place, message).with_help(format!("it needs {requirement}"))
        }
    }
}
