//! An editor's questions about the inline PTX of a CUDA, Python or Rust source.

use crate::markdown::code_block;
use crate::{CompletionKind, Completions, Document, Hover, Signatures};
use ptx_tree_hosts::{Assembly, Language, MappedText, OperandClass, Variant};
use ptx_tree_records::{Parser, Span};

/// A place within inline PTX, and the module that questions about it are put to.
pub(crate) struct InlinePlace<'a> {
    assembly: &'a Assembly<'a>,
    /// Nothing for a statement whose text is known only in part.
    variant: Option<&'a Variant>,
    ptx: MappedText,
    document: Document,
    /// The place in the source, and in `ptx`.
    offsets: (u32, u32),
}

impl<'a> InlinePlace<'a> {
    /// Nothing if `offset` is not within the PTX of a literal.
    pub fn at(assembly: &'a Assembly<'a>, offset: u32) -> Option<Self> {
        let holds = |ptx: &MappedText| ptx.offset_of(offset, assembly.source).is_some();
        let read = (assembly.statements.iter().enumerate()).find_map(|(index, statement)| {
            let variant = statement.variants.iter().position(|it| holds(&it.ptx))?;
            let mut modules = ptx_tree_check::inline::modules(assembly, index, &mut Parser::new());
            Some((
                Some(&statement.variants[variant]),
                modules.swap_remove(variant),
            ))
        });
        let mut unread = assembly.unread.iter().map(|it| &it.known);
        let (variant, ptx) = read.or_else(|| Some((None, unread.find(|it| holds(it))?.clone())))?;
        Some(Self {
            assembly,
            variant,
            offsets: (offset, ptx.offset_of(offset, assembly.source)?),
            document: Document::new(ptx.text().to_owned()),
            ptx,
        })
    }

    /// What to show for the word there.
    pub fn hover(&mut self) -> Option<Hover> {
        let found = self.document.hover(self.offsets.1);
        let found = found.map(|it| Hover {
            span: self.ptx.host_span(it.span),
            ..it
        });
        let Some((span, constraint, class)) = self.operand() else {
            return found;
        };
        // The module has only a stand-in for a constant.
        let rest = match class {
            OperandClass::Register(_) | OperandClass::Constant(Some(_)) => {
                found.map(|it| it.markdown)
            }
            OperandClass::Constant(None) => Some("A constant.".to_owned()),
            _ => None,
        };
        let heading = code_block("", &format!("{}: {constraint}", self.assembly.text(span)));
        let markdown = Vec::from_iter([heading].into_iter().chain(rest)).join("\n\n");
        Some(Hover { span, markdown })
    }

    fn operand(&self) -> Option<(Span, &'a str, OperandClass)> {
        let variant = self.variant?;
        let mut uses = variant
            .uses
            .iter()
            .map(|used| (variant.ptx.host_span(used.span), used.operand));
        let (span, index) = uses.find(|(span, _)| span.contains(self.offsets.0))?;
        let operand = variant.operands.get(index)?;
        Some((span, self.assembly.text(operand.constraint), operand.class))
    }

    /// The forms that the instruction there could have.
    pub fn signatures(&mut self) -> Option<Signatures> {
        self.document.signatures(self.offsets.1)
    }

    /// What could be typed there, as the host spells it.
    fn completions(&mut self) -> Completions {
        let Completions { span, mut choices } = self.document.completions(self.offsets.1);
        let start = if span.start < span.end {
            self.ptx.host_span(span).start
        } else {
            self.offsets.0
        };
        let language = self.assembly.language;
        let has_escapes = self.variant.is_some_and(|it| !it.operands.is_empty());
        let is_operand =
            |text: &str| text.starts_with(['%', '$']) && text[1..].parse::<u32>().is_ok();
        let is_escaped = self.assembly.source[start as usize..].starts_with("%%");
        choices.retain(|choice| match is_operand(&choice.text) {
            true => language != Language::Rust && !is_escaped,
            false => choice.kind != CompletionKind::Function,
        });
        for choice in choices
            .iter_mut()
            .filter(|it| has_escapes && !is_operand(&it.text))
        {
            match language {
                Language::Cpp => choice.text = choice.text.replace('%', "%%"),
                Language::Python => choice.text = choice.text.replace('$', "$$"),
                _ => {}
            }
        }
        Completions {
            span: Span {
                start,
                end: self.offsets.0,
            },
            choices,
        }
    }
}

/// What could be typed at `offset`; nothing outside inline PTX.
pub(crate) fn completions(source: &str, language: Language, offset: u32) -> Option<Completions> {
    let (before, after) = source.split_at_checked(offset as usize)?;
    // An empty literal has no text to find the place in, and nvcc drops a lone `%` with the
    // character after it. Either is asked about with more text after the place.
    let is_lone_percent = before.ends_with('%') && !before.ends_with("%%");
    let more = if is_lone_percent { "x" } else { " " };
    let source = [before, more, after].concat();
    let assembly = Assembly::find(&source, language);
    Some(InlinePlace::at(&assembly, offset)?.completions())
}
