//! Debug information and metadata: `.file`, `.loc`, sections and their data.

use crate::context::{Context, keyword};
use crate::finding::Code;
use crate::literal;
use crate::wording::quoted;
use foldhash::{HashMap, HashSet};
use ptx_isa_table::directive::{Feature, Keyword};
use ptx_tree_records::{Datum, Directive, DirectiveKind, Item, Label, Loc, SourcePosition, Span};
use ptx_tree_syntax::{Field, Kind, Node};

#[derive(Default)]
pub(super) struct DebugInfo<'m> {
    files: HashMap<u64, Span>,
    /// What an `inlined_at` may refer to.
    positions: HashSet<SourcePosition>,
    /// The labels of sections.
    labels: HashSet<&'m str>,
    /// The first use of each label that `function_name` gives.
    function_names: HashMap<&'m str, Span>,
    first_loc: Option<Span>,
    metadata: Option<Span>,
}

impl<'m> DebugInfo<'m> {
    pub fn label(&mut self, item: Item<'m>) {
        self.labels.insert(Label::from_item(item).name());
    }

    pub fn check(&mut self, item: Item<'m>, context: &mut Context<'m>) {
        let node = item.node();
        match item.kind() {
            Kind::DataDirective => data(Directive::from_item(item), context),
            Kind::LocDirective | Kind::FileDirective => match Directive::from_item(item).kind() {
                DirectiveKind::Loc(loc) => self.loc(loc, node, context),
                DirectiveKind::File(file) => self.file(file.index, node, context),
                _ => {}
            },
            Kind::Section => context.require(keyword(node), Keyword::Section),
            Kind::SourceSection => {
                context.require(keyword(node), Keyword::NvIntermediateSourceSection);
                self.source_files(node, context);
            }
            Kind::MetadataSection => self.metadata(node, context),
            Kind::DwarfDirective => {
                let word = Span {
                    start: node.span().start,
                    end: node.span().start + "@@DWARF".len() as u32,
                };
                // Such lines come by the thousand.
                if self.labels.insert("@@DWARF") {
                    context.refuse_if_removed(word, Feature::DwarfLine);
                }
            }
            _ => {}
        }
    }

    fn file(&mut self, index: u64, node: Node<'_>, context: &mut Context<'_>) {
        if let (Some(folder), Some(path)) = (node.child(Field::Directory), node.child(Field::Path))
        {
            let joined = format!(
                "{}/{}",
                folder.text().trim_end_matches('"'),
                &path.text()[1..]
            );
            context
                .report(Code::Syntax, path.span(), "`.file` takes one string")
                .help("join the folder and the name")
                .fix(folder.span().cover(path.span()), joined);
        }
        if let Some(timestamp) = node.child(Field::Timestamp) {
            context.require_for(
                "a timestamp in `.file`",
                timestamp.span(),
                Feature::FileTimestamp,
            );
        }
        let span = node.child(Field::Index).unwrap_or(node).span();
        if let Some(first) = self.files.insert(index, span) {
            context
                .report(
                    Code::DuplicateName,
                    span,
                    format!("there is already a file {index}"),
                )
                .related(first, "declared here");
        }
    }

    fn source_files(&self, section: Node<'_>, context: &mut Context<'_>) {
        for file in section
            .children()
            .filter_map(|block| block.child(Field::File))
        {
            let index = literal::unsigned(file);
            if index.is_some_and(|index| !self.files.contains_key(&index)) {
                context.report(
                    Code::InvalidDirective,
                    file.span(),
                    "no earlier `.file` has this index",
                );
            }
        }
    }

    fn loc(&mut self, loc: Loc<'m>, node: Node<'m>, context: &mut Context<'_>) {
        self.first_loc.get_or_insert(node.span());
        if loc.intermediate {
            context.require(keyword(node), Keyword::LocIntermediate);
        }
        match (loc.function_name, loc.inlined_at) {
            (None, None) => {}
            (Some(function), Some(position)) => {
                let inlined_at = node.child(Field::InlinedAt).unwrap_or(node);
                context.require(keyword(inlined_at), Keyword::InlinedAt);
                self.function_names
                    .entry(function.name.as_str())
                    .or_insert(function.name.span());
                if self.positions.insert(position) {
                    context.report(
                        Code::InvalidDirective,
                        inlined_at.span(),
                        "no earlier `.loc` gives this position",
                    );
                }
            }
            _ => {
                let message = "`function_name` and `inlined_at` come together";
                context.report(Code::InvalidDirective, node.span(), message);
            }
        }
        self.positions.insert(loc.position);
    }

    fn metadata(&mut self, section: Node<'m>, context: &mut Context<'m>) {
        if let Some(first) = self.metadata.replace(keyword(section)) {
            context
                .report(
                    Code::DuplicateName,
                    keyword(section),
                    "a module has only one `.metadata_section`",
                )
                .related(first, "the first is here");
        }
        for domain in section.children_of(Kind::MetadataDomain) {
            context.require(keyword(domain), Keyword::MetadataDomain);
        }
        let mut indices = HashMap::default();
        for index in section
            .children_of(Kind::Metadata)
            .filter_map(|it| it.child(Field::Index))
        {
            if let Some(first) = indices.insert(literal::unsigned(index), index.span()) {
                context
                    .report(
                        Code::DuplicateName,
                        index.span(),
                        "this metadata index is already in use",
                    )
                    .related(first, "declared here");
            }
        }
        for item in section
            .descendants()
            .filter(|it| it.kind() == Kind::MetadataValue)
        {
            let Some(value) = item.child(Field::Value) else {
                continue;
            };
            match context.text(keyword(item)) {
                ".metadata_label" => context.doubts.extend([value.text().trim_matches('"')]),
                ".metadata_index" if !indices.contains_key(&literal::unsigned(value)) => {
                    context.report(
                        Code::InvalidDirective,
                        value.span(),
                        "no `.metadata` has this index",
                    );
                }
                _ => {}
            }
        }
    }

    pub fn finish(self, context: &mut Context<'_>) {
        if let Some(loc) = self.first_loc.filter(|_| self.files.is_empty()) {
            context
                .warn(
                    Code::Ignored,
                    loc,
                    "there is no `.file`, so the line information is incomplete",
                )
                .help("name the source, as in `.file 1 \"kernel.cu\"`");
        }
        for (name, span) in self.function_names {
            if !name.starts_with('.') && !self.labels.contains(name) {
                let message = format!("no section has the label {}", quoted(name));
                context.report(Code::UndeclaredName, span, message);
            }
        }
    }
}

/// Reads a line of plain numbers that fit, such as `.b8 17,0`, which is most of what nvcc's `-G`
/// writes, and gives the bytes of each to `take`. False, perhaps half way, for any other line.
#[inline]
pub(super) fn plain_data(data: Node<'_>, mut take: impl FnMut(&[u8])) -> bool {
    let (width, numbers) = match &data.source().as_bytes()[data.span().range()] {
        [b'.', b'b', b'8', b' ', numbers @ ..] => (1, numbers),
        [b'.', b'b', b'3', b'2', b' ', numbers @ ..] => (4, numbers),
        _ => return false,
    };
    numbers.split(|&byte| byte == b',').all(|digits| {
        if literal::is_unusual(digits) || !digits.iter().all(u8::is_ascii_digit) {
            return false;
        }
        let value = digits
            .iter()
            .fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
        take(&value.to_le_bytes()[..width]);
        value >> (8 * width) == 0
    })
}

fn data(directive: Directive<'_>, context: &mut Context<'_>) {
    let DirectiveKind::Data(data) = directive.kind() else {
        return;
    };
    let (bits, span) = (data.bits(), directive.span());
    for (index, datum) in data.values().enumerate() {
        let fault = match datum {
            Datum::Constant(constant) => {
                let value = constant.as_integer().unwrap_or_default();
                if value < 0 {
                    context.require_for(
                        "a negative number in a section",
                        span,
                        Feature::NegativeDatum,
                    );
                }
                if bits > 16 || (-1 << (bits - 1)..1 << bits).contains(&value) {
                    continue;
                }
                format!("{value} does not fit in {bits} bits")
            }
            _ if bits < 32 => "an address takes `.b32` or `.b64`".to_owned(),
            _ if index > 0 || data.values().nth(1).is_some() => {
                "an address takes a directive of its own".to_owned()
            }
            Datum::Difference(..) => {
                return context.require_for(
                    "a difference of labels",
                    span,
                    Feature::LabelDifference,
                );
            }
            Datum::Symbol(symbol) if symbol.offset != 0 => {
                return context.require_for("an offset in a section", span, Feature::SectionOffset);
            }
            _ => return,
        };
        context.report(Code::InvalidDirective, span, fault);
        return;
    }
}
