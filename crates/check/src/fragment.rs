//! PTX without a header, which is judged once the caller names a target.

use crate::finding::{Code, Finding};
use crate::options::Options;
use crate::repair::Effort;
use crate::requires::Requirements;
use crate::{judge, requires};
use ptx_tree_records::{Module, Span};
use ptx_tree_syntax::Kind;

const ADDRESS_SIZE: &str = ".address_size 64\n";
const OPENING: &str = ".func __fragment() {\n";

/// Whether the text has statements, and no part of a header.
pub(super) fn is_fragment(module: &Module<'_>) -> bool {
    use Kind::{AddressSizeDirective, TargetDirective, VersionDirective};
    let mut kinds = (0..module.item_count()).map(|index| module.item(index).kind());
    (!module.errors().is_empty() || kinds.clone().any(|kind| !kind.is_trivia()))
        && !kinds.any(|kind| {
            matches!(
                kind,
                VersionDirective | TargetDirective | AddressSizeDirective
            )
        })
}

/// A fragment with what it lacks around it.
struct Completed {
    module: Module<'static>,
    /// Where the fragment stands in it.
    place: Span,
    /// Whether the fragment is a run of instructions, whose registers need no declarations.
    is_body: bool,
}

impl Completed {
    fn new(fragment: &Module<'_>, has_address_size: bool) -> Self {
        let is_body = fragment
            .functions()
            .all(|function| function.body().is_none())
            && (fragment.instructions().next().is_some() || !fragment.errors().is_empty());
        let (opening, closing) = if is_body { (OPENING, "\n}") } else { ("", "") };
        let before = [if has_address_size { ADDRESS_SIZE } else { "" }, opening].concat();
        Self {
            module: Module::parse([&before, fragment.text(), closing].concat()),
            place: (before.len()..before.len() + fragment.text().len()).into(),
            is_body,
        }
    }

    /// The place in the fragment of a place in the module.
    fn inward(&self, span: Span) -> Span {
        let Span { start, end } = self.place;
        let moved = |offset: u32| offset.clamp(start, end) - start;
        Span {
            start: moved(span.start),
            end: moved(span.end),
        }
    }

    /// The findings that are the fragment's fault, at their places in it.
    fn own(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain(|finding| match finding.code {
            Code::Header => false,
            Code::UndeclaredName if self.is_body => {
                finding.related.is_some() || self.is_misspelt(finding)
            }
            _ => true,
        });
        for finding in &mut findings {
            finding.move_places(|span| self.inward(span));
            finding.function.take_if(|_| self.is_body);
        }
        findings
    }

    /// Whether a name is so near a special register's that it must be meant as that.
    fn is_misspelt(&self, finding: &Finding) -> bool {
        let meant = finding.fix.as_ref().map(|fix| fix.replacement.as_str());
        finding.span.range().len() > "%tid".len()
            && meant
                .and_then(ptx_isa_table::SpecialRegister::from_name)
                .is_some()
    }
}

/// Judges a fragment as ptxas would, within a 64-bit module.
pub(super) fn mistakes(fragment: &Module<'_>, options: &Options, effort: Effort) -> Vec<Finding> {
    let completed = Completed::new(fragment, true);
    let options = Options {
        version: Some(options.compiler_version()),
        ..*options
    };
    completed.own(judge::mistakes(&completed.module, &options, effort))
}

/// As [`requires::gather`].
pub(super) fn requirements(fragment: &Module<'_>) -> (Requirements, Vec<Finding>) {
    let completed = Completed::new(fragment, false);
    let (mut needs, errors) = requires::gather(&completed.module);
    needs.move_places(|span| completed.inward(span));
    (needs, completed.own(errors))
}
