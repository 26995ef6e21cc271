//! Gathers the errors that one mistake leads to, and proposes to fix that mistake.

use crate::finding::{Code, Finding, Severity};
use crate::options::Options;
use crate::requires;
use crate::wording::counted;
use foldhash::{HashMap, HashSet};
use ptx_isa_table::StateSpace;
use ptx_isa_table::check::Code as IsaCode;
use ptx_tree_records::{Function, Item, Module, Span, Variables};
use ptx_tree_syntax::{Field, Kind, Node};

/// How many other messages a finding quotes.
const MOST_NOTES: usize = 5;
/// A register of one of these types suits nearly every use of its size.
const REGISTER_TYPES: [&str; 6] = [".b32", ".b64", ".pred", ".b16", ".b8", ".b128"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Cause<'m> {
    Version,
    Target,
    Declaration(Item<'m>),
    /// A range that is too short, by its place.
    Range(Span),
    Statement(Item<'m>),
    /// A declaration of many names that this function lacks.
    Undeclared(Function<'m>),
    /// Whatever wrote the same wrong thing again and again.
    Message(String),
}

impl Cause<'_> {
    /// Fewer errors than this may well be separate mistakes.
    fn fewest(&self) -> usize {
        match self {
            Self::Range(_) => 2,
            Self::Undeclared(_) => 6,
            _ => 4,
        }
    }

    fn noun(&self) -> &'static str {
        match self {
            Self::Version => "`.version`",
            Self::Target => "`.target`",
            Self::Declaration(item) if item.kind() == Kind::Instruction => "mistake",
            Self::Declaration(_) | Self::Range(_) => "declaration",
            Self::Statement(_) => "statement",
            Self::Undeclared(_) => "omission",
            Self::Message(_) => "mistake",
        }
    }
}

pub(crate) fn gather<'m>(module: &'m Module<'m>, options: &Options, findings: &mut Vec<Finding>) {
    findings.sort_by_key(|finding| finding.span.start);
    let item_at =
        |span: Span| Some(module.item(module.items_before(span.start + 1).checked_sub(1)?));
    let elsewhere = |finding: &Finding| match (finding.code, &finding.related) {
        _ if finding.severity == Severity::Warning => None,
        (Code::Isa(IsaCode::NeedsVersion), _) => Some(Cause::Version),
        (Code::Isa(IsaCode::NeedsTarget), _) => Some(Cause::Target),
        (Code::UndeclaredName, Some(range)) if finding.fix.is_some() => {
            Some(Cause::Range(range.span))
        }
        (Code::InvalidDeclaration, None) => item_at(finding.span).map(Cause::Declaration),
        (_, related) => item_at(related.as_ref()?.span).map(Cause::Declaration),
    };
    // Text that the parser skipped may hold many statements.
    let statement = |it: &Finding| {
        item_at(it.span)
            .filter(|item| it.severity == Severity::Error && item.kind() != Kind::Error)
            .map(Cause::Statement)
    };
    // A misspelt word needs a fix in each place, but a name may be misspelt where it is declared.
    let is_undeclared = |it: &Finding| it.code == Code::UndeclaredName;
    let message = |it: &Finding| {
        (it.fix.is_none() || is_undeclared(it)).then(|| Cause::Message(it.message.clone()))
    };
    let function = |it: &Finding| {
        is_undeclared(it)
            .then(|| module.function_at(it.span.start))?
            .map(Cause::Undeclared)
    };
    type Way<'a, 'm> = &'a dyn Fn(&Finding) -> Option<Cause<'m>>;
    let ways: [Way<'_, 'm>; 4] = [&elsewhere, &statement, &message, &function];
    for cause_of in ways {
        let mut groups: HashMap<_, Vec<Finding>> = HashMap::default();
        for finding in std::mem::take(findings) {
            let cause = cause_of(&finding).filter(|_| finding.copies.is_empty());
            groups.entry(cause).or_default().push(finding);
        }
        for (cause, mut group) in groups {
            if let Some(cause) = cause {
                merge(&cause, &mut group);
                propose(&cause, &mut group[0], module, options);
            }
            findings.append(&mut group);
        }
        findings.sort_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
    }
}

fn merge(cause: &Cause<'_>, group: &mut Vec<Finding>) {
    if group.len() < cause.fewest() {
        return;
    }
    let rest = group.split_off(1);
    let first = &mut group[0];
    if let Cause::Range(_) = cause {
        let fixes = rest.iter().chain([&*first]).filter_map(|it| it.fix.clone());
        first.fix = fixes.max_by_key(|fix| fix.replacement.parse::<u64>().ok());
    } else if matches!(cause, Cause::Version | Cause::Target | Cause::Undeclared(_)) {
        let mut seen = HashSet::from_iter([first.message.clone()]);
        for other in rest
            .iter()
            .filter(|it| seen.insert(it.message.clone()))
            .take(MOST_NOTES)
        {
            first.note("also", &other.message);
        }
    }
    first.copies = rest.iter().map(|it| it.span).collect();
    let suffix = format!(
        "; the same {} is behind {}",
        cause.noun(),
        counted(rest.len(), "more place")
    );
    first.message += &suffix;
    first.alternatives.clear();
}

/// Gives the first finding of a cause the edits that may remove that cause.
fn propose(cause: &Cause<'_>, first: &mut Finding, module: &Module<'_>, options: &Options) {
    let edits = match cause {
        Cause::Version | Cause::Target if (options.version, options.target) == (None, None) => {
            header_edits(module, *cause == Cause::Target)
        }
        Cause::Declaration(item)
            if !first.copies.is_empty() && matches!(first.code, Code::Isa(_)) =>
        {
            declaration_edits(*item)
        }
        _ => None,
    };
    for (span, replacement) in edits.into_iter().flatten() {
        let help =
            matches!(cause, Cause::Declaration(_)).then(|| format!("declare it `{replacement}`"));
        first.or_fix(span, replacement, help);
    }
}

/// Raises the version, or the target and the version that it takes.
fn header_edits(module: &Module<'_>, changes_target: bool) -> Option<Vec<(Span, String)>> {
    let part = |kind, field| {
        let directive = module.top_items().find(|item| item.kind() == kind)?;
        directive.node().child(field).map(Node::span)
    };
    let number = part(Kind::VersionDirective, Field::Version)?;
    let name = part(Kind::TargetDirective, Field::Target).filter(|name| name.start > number.end)?;
    let (version, own) = (module.header().version?, module.header().target()?);
    let needs = module
        .errors()
        .is_empty()
        .then(|| requires::gather(module))?
        .0
        .requirement;
    let version_for = |target| {
        Some(
            needs
                .version_for(target)?
                .max(target.lowest_version())
                .max(version),
        )
    };
    if !changes_target {
        return Some(vec![(number, version_for(own)?.to_string())]);
    }
    let between = &module.text()[number.end as usize..name.start as usize];
    let edit = |target| match version_for(target)? {
        same if same == version => Some((name, format!("{target}"))),
        newer => Some((number.cover(name), format!("{newer}{between}{target}"))),
    };
    Some(
        needs
            .lowest_targets()
            .into_iter()
            .filter_map(edit)
            .collect(),
    )
}

/// Makes the variables registers, or registers of another type.
fn declaration_edits(item: Item<'_>) -> Option<Vec<(Span, String)>> {
    let node = Some(item.node()).filter(|it| it.kind() == Kind::VariableDeclaration)?;
    if Variables::from_item(item).iter().next()?.space() != Some(StateSpace::Reg) {
        return Some(vec![(node.child(Field::Space)?.span(), ".reg".to_owned())]);
    }
    let ty = node.child(Field::Type)?.span();
    let span = node
        .child(Field::Vector)
        .map_or(ty, |vector| vector.span().cover(ty));
    Some(REGISTER_TYPES.map(|ty| (span, ty.to_owned())).into())
}
