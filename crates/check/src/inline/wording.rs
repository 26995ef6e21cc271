//! Puts a finding in the host's terms, and at its place in the host's source.

use super::unit::Unit;
use crate::finding::{Code, Finding, Fix};
use crate::wording::{one_of, quoted};
use ptx_isa_table::check::Code as IsaCode;
use ptx_tree_hosts::{Assembly, Language, Mistake, Use, Variant};
use ptx_tree_records::Span;

pub(super) fn mistake(mistake: &Mistake) -> Finding {
    let mut finding = Finding::new(Code::InlineAssembly, mistake.span, &mistake.message);
    finding.help(&mistake.help);
    finding
}

/// A vector's second element is blamed for differing from the first, even if the third agrees with it.
pub(super) fn blame_odd_element(finding: &mut Finding, unit: &Unit) {
    let after = unit
        .uses
        .partition_point(|(used, _)| used.span < finding.span);
    let Some([(first, odd), (second, class), (third, same), ..]) =
        unit.uses.get(after.saturating_sub(1)..)
    else {
        return;
    };
    let between =
        |a: &Use, b: &Use| unit.text.text()[a.span.end as usize..b.span.start as usize].trim();
    let opens_vector = unit.text.text()[..first.span.start as usize]
        .trim_end()
        .ends_with('{');
    if finding.code == Code::Isa(IsaCode::OperandType)
        && second.span == finding.span
        && opens_vector
        && [between(first, second), between(second, third)] == [","; 2]
        && class == same
        && class != odd
    {
        finding.span = first.span;
        finding.message = "this element does not go with the rest of its vector".into();
    }
}

/// The operand whose constraint makes the finding.
pub(super) fn blamed_operand(finding: &Finding, unit: &Unit) -> Option<Use> {
    use IsaCode::{AddressSize, AddressSpace, NotWritable, OperandKind, OperandType};
    let &[(used, _)] = unit.uses_in(finding.span) else {
        return None;
    };
    let is_about_class = match finding.code {
        Code::Isa(OperandKind | OperandType | NotWritable | AddressSize | AddressSpace) => true,
        // A register as an offset.
        Code::Syntax => unit.text.text()[..used.span.start as usize]
            .trim_end()
            .ends_with('+'),
        _ => false,
    };
    Some(used).filter(|used| is_about_class && used.span == finding.span)
}

/// Says which constraint is at fault in a finding that is placed, and which would do.
pub(super) fn name_constraint(
    finding: &mut Finding,
    used: Use,
    fitting: &[&str],
    assembly: &Assembly<'_>,
    variant: &Variant,
    unit: &Unit,
) {
    let Some(operand) = variant.operands.get(used.operand) else {
        return;
    };
    let written = assembly.text(unit.text.host_span(used.span));
    let is_from_macro = !written.starts_with(['%', '$', '{']);
    let name = if is_from_macro {
        format!("%{}", used.operand)
    } else {
        written.to_owned()
    };
    let constraint = assembly.text(operand.constraint);
    finding.message += &format!(
        ": {} has the constraint {}",
        quoted(&name),
        quoted(constraint)
    );
    finding.related(operand.constraint, "its constraint");
    finding.fix = None;
    let prefix = &constraint[..constraint.find(char::is_alphanumeric).unwrap_or(0)];
    let suffix = if prefix.starts_with('"') { "\"" } else { "" };
    let spellings = Vec::from_iter(
        fitting
            .iter()
            .map(|letters| format!("{prefix}{letters}{suffix}")),
    );
    if !spellings.is_empty() {
        finding.help(format!(
            "pass it as {}",
            one_of(spellings.iter().map(String::as_str))
        ));
    }
}

/// Moves a finding from the unit to the source.
pub(super) fn place(
    finding: &mut Finding,
    unit: &Unit,
    assembly: &Assembly<'_>,
    variant: &Variant,
) {
    explain_spelling(
        finding,
        &unit.text.text()[finding.span.range()],
        assembly.language,
        variant,
    );
    finding.fix = finding
        .fix
        .take()
        .and_then(|fix| in_a_literal(fix, unit, assembly.language));
    finding.move_places(|span| unit.text.host_span(span));
    finding.source = None;
}

/// Rewords what is said of another host's spellings, or of those that need operands.
fn explain_spelling(finding: &mut Finding, word: &str, language: Language, variant: &Variant) {
    let is_operand = word.len() > 1
        && word.starts_with(['%', '$'])
        && word[1..].bytes().all(|it| it.is_ascii_digit());
    let subject = match finding.code {
        Code::InlineAssembly if word.starts_with("%%") => "%%",
        Code::InlineAssembly => word,
        Code::UndeclaredName if is_operand => word,
        _ => return,
    };
    let help = match language {
        _ if word.starts_with('\\') => "a raw string keeps its backslashes",
        Language::Cpp if variant.operands.is_empty() => {
            "nvcc replaces nothing in a statement without operands"
        }
        Language::Cpp => "here an operand is written `%0`",
        Language::Python => {
            "here an operand is written `$0`, a register `%name`, and a unique number `${:uid}`"
        }
        _ => "here an operand is written `{0}` or `{name}`, and a register `%name`",
    };
    finding.code = Code::InlineAssembly;
    finding.message = format!("{} reaches ptxas as it is written", quoted(subject));
    finding.help(help);
}

/// The fix, cut down to what it changes, if it can be typed into a literal as it is.
fn in_a_literal(Fix { span, replacement }: Fix, unit: &Unit, language: Language) -> Option<Fix> {
    let old = &unit.text.text()[span.range()];
    let kept = usize::from(old.starts_with('%') && replacement.starts_with('%'));
    let span = Span {
        start: span.start + kept as u32,
        ..span
    };
    let replacement = replacement[kept..].to_owned();
    let has_braces = language != Language::Cpp && replacement.contains(['{', '}']);
    let needs_escapes = has_braces || replacement.contains(['%', '$', '"', '\\', '\n']);
    (unit.text.is_copied(span) && !needs_escapes).then_some(Fix { span, replacement })
}
