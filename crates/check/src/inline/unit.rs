//! The module that stands for one statement.

use crate::finding::{Code, Finding};
use ptx_isa_table::Type;
use ptx_isa_table::check::Code as IsaCode;
use ptx_tree_hosts::{Braces, MappedText, OperandClass, Use, Variant};
use ptx_tree_records::Span;

/// What stands for a constant whose value only the host's compiler knows.
const ANY_CONSTANT: i128 = 1;

/// What an earlier statement declares.
pub(super) struct Declared {
    /// The declaration, as a statement of its own.
    pub text: String,
    /// Its name in the source.
    pub span: Span,
}

/// The earlier declarations of the names that a statement has.
#[derive(Clone, Default)]
pub(super) struct Inherited<'a> {
    /// Those that it may declare again, since the two may never meet.
    pub outer: Vec<&'a Declared>,
    pub beside: Vec<&'a Declared>,
}

/// What a [`Unit`] is made from.
#[derive(Clone)]
pub(super) struct Recipe<'a> {
    pub variant: &'a Variant,
    pub inherited: Inherited<'a>,
    /// The braces that are left for other statements to pair.
    pub braces: Braces,
    pub is_in_function: bool,
    pub has_address_size: bool,
    /// From sm_100 on, nvcc's registers have only a size.
    pub floats_are_bits: bool,
    /// An operand to give another class, to see whether that would do.
    pub trial: Option<(usize, OperandClass)>,
}

pub(super) struct Unit {
    pub text: MappedText,
    /// Where the statement's own text stands.
    pub template: Span,
    /// Where its operands stand.
    pub uses: Vec<(Use, OperandClass)>,
}

impl Recipe<'_> {
    fn class(&self, used: Use) -> OperandClass {
        let tried = self.trial.filter(|&(operand, _)| operand == used.operand);
        match tried.map_or(self.variant.class(used), |(_, class)| class) {
            OperandClass::Register(Type::F32) if self.floats_are_bits => {
                OperandClass::Register(Type::B32)
            }
            OperandClass::Register(Type::F64) if self.floats_are_bits => {
                OperandClass::Register(Type::B64)
            }
            class => class,
        }
    }

    pub fn unit(&self) -> Unit {
        let Variant {
            ptx,
            uses,
            operands,
            ..
        } = self.variant;
        let written = |used: Use| &ptx.text()[used.span.range()];
        let (template, places) = ptx.replaced(uses.iter().map(|&used| {
            let spelling = match self.class(used) {
                OperandClass::Constant(value) => value.unwrap_or(ANY_CONSTANT).to_string().into(),
                OperandClass::Unknown if is_in_arithmetic(ptx.text(), used) => {
                    ANY_CONSTANT.to_string().into()
                }
                _ => std::borrow::Cow::from(written(used)),
            };
            (used.span, spelling)
        }));
        let (start, end) = (ptx.host_span(Span::at(0)), self.end_of_code());

        let mut text = MappedText::default();
        if self.has_address_size {
            text.push_addition(".address_size 64\n", start);
        }
        if self.is_in_function {
            text.push_addition(".func __inline() {\n", start);
            self.inherited
                .outer
                .iter()
                .for_each(|it| text.push_addition(&it.text, it.span));
            text.push_addition("{\n", start);
            self.inherited
                .beside
                .iter()
                .for_each(|it| text.push_addition(&it.text, it.span));
        }
        let mut is_declared = vec![false; operands.len()];
        for &used in uses {
            if let OperandClass::Register(ty) = self.class(used)
                && !std::mem::replace(&mut is_declared[used.operand], true)
            {
                let declaration = [".reg .", ty.name(), " ", written(used), ";\n"].concat();
                text.push_addition(&declaration, operands[used.operand].constraint);
            }
        }
        text.push_addition(&"{\n".repeat(self.braces.unopened.len()), start);
        let origin = text.end();
        text.push_part(&template, 0..template.text().len());
        let own = Span {
            start: origin,
            end: text.end(),
        };
        let open = self.braces.unclosed.len() + if self.is_in_function { 2 } else { 0 };
        text.push_addition(&format!("\n{}", "}\n".repeat(open)), end);

        let uses = uses.iter().zip(places).map(|(&used, place)| {
            let span = Span {
                start: origin + place.start,
                end: origin + place.end,
            };
            (Use { span, ..used }, self.class(used))
        });
        Unit {
            text,
            template: own,
            uses: uses.collect(),
        }
    }

    /// The place in the source after the last character that is not blank.
    pub fn end_of_code(&self) -> Span {
        let ptx = &self.variant.ptx;
        ptx.host_span(Span::at(ptx.text().trim_end().len() as u32))
    }
}

/// Whether only a constant can stand there.
fn is_in_arithmetic(text: &str, used: Use) -> bool {
    const OPERATORS: [char; 6] = ['*', '/', '<', '>', '&', '^'];
    let before = text[..used.span.start as usize].trim_end();
    before.ends_with('+')
        || before.ends_with(OPERATORS)
        || text[used.span.end as usize..]
            .trim_start()
            .starts_with(OPERATORS)
}

impl Unit {
    /// The operands that stand within `span`.
    pub fn uses_in(&self, span: Span) -> &[(Use, OperandClass)] {
        let before = |offset| {
            self.uses
                .partition_point(|(used, _)| used.span.start < offset)
        };
        &self.uses[before(span.start)..before(span.end.max(span.start))]
    }

    /// Whether a finding is about the statement, and holds whatever its unknown operands are.
    pub fn stands_by(&self, finding: &Finding) -> bool {
        let has = |span, class| self.uses_in(span).iter().any(|&(_, own)| own == class);
        let is_guessed =
            |span| has(span, OperandClass::Constant(None)) || has(span, OperandClass::Unknown);
        let is_doubtful = match finding.code {
            Code::Header => finding.span.start < self.template.start,
            Code::Syntax | Code::Isa(IsaCode::OperandCount | IsaCode::VectorLength) => false,
            Code::Isa(
                IsaCode::OperandKind
                | IsaCode::OperandType
                | IsaCode::NotWritable
                | IsaCode::AddressSpace,
            ) => has(finding.span, OperandClass::Unknown),
            _ => {
                is_guessed(finding.span)
                    || finding
                        .related
                        .as_ref()
                        .is_some_and(|it| is_guessed(it.span))
            }
        };
        // Of what is added before the statement, only an operand's type can be its fault.
        let is_own = finding.span.start >= self.template.start || depends_on_target(finding);
        is_own && !is_doubtful
    }
}

/// Whether another target or version would not have the finding.
pub(super) fn depends_on_target(finding: &Finding) -> bool {
    matches!(
        finding.code,
        Code::Isa(IsaCode::NeedsTarget | IsaCode::NeedsVersion | IsaCode::Removed)
    )
}
