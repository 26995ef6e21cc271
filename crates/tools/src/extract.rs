//! A module that holds just some functions.

use foldhash::{HashMap, HashSet};
use ptx_tree_records::{
    Constant, Datum, Declaration, Directive, DirectiveKind, Function, Item, Loc, Module, Section,
    Span,
};
use ptx_tree_syntax::{Field, Kind, Node};

/// ptxas wants these two of a module whose target is `debug`.
pub(crate) const EMPTY_DEBUG_INFO: &str =
    ".section .debug_abbrev\n{\n    .b8 0\n}\n\n.section .debug_info\n{\n}\n";

/// A module of `functions` and all that they name: callees, variables, aliases, source files and
/// the names of inlined functions. Each stands as written, in its original order.
///
/// DWARF sections describe a whole module, so they are left out. Line information and the
/// `debug` target stay.
///
/// ```
/// # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
/// let module = ptx_tree::Module::parse(
///     ".global .u32 a;\n.global .u32 b;\n.entry k() { st.u32 [b], 1; }\n.entry other() { }\n",
/// );
/// let text = ptx_tree::extract(&module, module.function("k"));
/// assert_eq!(text, ".global .u32 b;\n.entry k() { st.u32 [b], 1; }\n");
/// ```
pub fn extract<'m>(
    module: &'m Module<'m>,
    functions: impl IntoIterator<Item = Function<'m>>,
) -> String {
    let needs = Needs::of(module, functions);
    let mut excerpt = Excerpt {
        source: module.text(),
        text: String::new(),
        end: None,
    };
    let (mut in_banner, mut borrowed) = (true, needs.borrowed.iter().peekable());
    for item in module.top_items() {
        let (kind, node) = (item.kind(), item.node());
        in_banner &= kind.is_trivia();
        let is_kept = match kind {
            Kind::VersionDirective
            | Kind::TargetDirective
            | Kind::AddressSizeDirective
            | Kind::PragmaDirective
            | Kind::MetadataSection => true,
            Kind::FileDirective => Constant::literal(node, Field::Index)
                .is_some_and(|file| needs.files.contains(&file)),
            Kind::Section if Section::from_item(item).name() == ".debug_str" => {
                needs.copy_strings(item, &mut excerpt);
                false
            }
            _ => in_banner || needs.statements.contains(&item.index),
        };
        if is_kept {
            let mut rest = node.span();
            while let Some(&(start, loc)) = borrowed.next_if(|(start, _)| *start < rest.end) {
                excerpt.copy(Span { end: start, ..rest });
                excerpt.text.extend([loc.node().text(), "\n"]);
                rest.start = start;
            }
            excerpt.copy(rest);
        }
    }
    let mut text = excerpt.text;
    text.push('\n');
    if module.header().targets.contains(&"debug") {
        text.extend(["\n", EMPTY_DEBUG_INFO]);
    }
    text
}

/// Pieces of the source, each on a line of its own unless they were neighbours.
struct Excerpt<'m> {
    source: &'m str,
    text: String,
    end: Option<usize>,
}

impl Excerpt<'_> {
    fn copy(&mut self, span: Span) {
        let start = span.start as usize;
        let skipped = &self.source[self.end.unwrap_or(0)..start];
        let space = &skipped[skipped.trim_ascii_end().len()..];
        match self.end {
            None => {}
            Some(_) if space.len() == skipped.len() || space.contains('\n') => self.text += space,
            Some(_) => self.text.push('\n'),
        }
        self.text += &self.source[span.range()];
        self.end = Some(span.end as usize);
    }
}

#[derive(Default)]
struct Needs<'m> {
    /// The top-level items that declare each name, until that name is needed.
    unneeded: HashMap<&'m str, Vec<Item<'m>>>,
    pending: Vec<Item<'m>>,
    statements: HashSet<u32>,
    /// In order: an offset, and a `.loc` from elsewhere to put there.
    borrowed: Vec<(u32, Item<'m>)>,
    files: HashSet<u64>,
    /// The labels of `.debug_str`.
    strings: HashSet<&'m str>,
    /// Whether some name of an inlined function is found by counting bytes.
    all_strings: bool,
}

impl<'m> Needs<'m> {
    fn of(module: &'m Module<'m>, functions: impl IntoIterator<Item = Function<'m>>) -> Self {
        let mut needs = Self::default();
        for item in module.top_items() {
            let node = item.node();
            let declarers = std::iter::once(node).chain(node.children_in(Field::Declarator));
            let names = declarers.filter_map(|declarer| declarer.child(Field::Name));
            let source = (item.kind() == Kind::SourceSection).then_some(EMBEDDED_SOURCE);
            if item.kind() != Kind::Section {
                for name in names.map(Node::text).chain(source) {
                    needs.unneeded.entry(name).or_default().push(item);
                }
            }
        }
        for function in functions {
            needs.add(function.name());
        }
        while let Some(statement) = needs.pending.pop() {
            if needs.statements.insert(statement.index) {
                (module.items(statement.extent())).for_each(|item| needs.read(item));
            }
        }
        needs.borrow_locs(module);
        needs
    }

    fn add(&mut self, name: &str) {
        self.pending
            .extend(self.unneeded.remove(name).into_iter().flatten());
    }

    fn read(&mut self, item: Item<'m>) {
        if item.kind() == Kind::LocDirective {
            return Loc::of(item).into_iter().for_each(|loc| self.read_loc(loc));
        }
        let blocks = item
            .node()
            .descendants()
            .filter(|node| node.kind() == Kind::CodeBlock);
        self.files
            .extend(blocks.filter_map(|node| Constant::literal(node, Field::File)));
        for name in item.mentions().iter().map(|&mention| item.name(mention)) {
            match name.resolve() {
                Some(Declaration::Variable(it))
                    if it.is_extern() || it.item().function().is_none() =>
                {
                    self.add(it.name());
                }
                Some(Declaration::Function(_)) | None => self.add(name.as_str()),
                Some(_) => {}
            }
        }
    }

    /// `inlined_at` means the latest `.loc` of that position, which may be in a function that goes.
    fn borrow_locs(&mut self, module: &'m Module<'m>) {
        let kept = module
            .top_items()
            .filter(|item| self.statements.contains(&item.index));
        let items = kept.flat_map(|item| module.items(item.extent()));
        let mut latest = HashMap::default();
        for item in items.filter(|item| item.kind() == Kind::LocDirective) {
            let next = (item.index + 1 < module.item_count()).then(|| module.item(item.index + 1));
            let Some(own) = next
                .and_then(Item::location)
                .filter(|it| it.directive() == Some(item))
            else {
                continue;
            };
            let calls = own
                .chain()
                .skip(1)
                .map_while(|call| Some((call.position, call.directive()?)));
            let missing = Vec::from_iter(
                calls.take_while(|(position, loc)| latest.get(position) != Some(loc)),
            );
            for (position, loc) in missing.into_iter().rev() {
                latest.insert(position, loc);
                self.borrowed.push((item.start(), loc));
            }
            latest.insert(own.position, item);
        }
        for (_, loc) in self.borrowed.clone() {
            self.read(loc);
        }
    }

    fn read_loc(&mut self, loc: Loc<'m>) {
        let places = loc.inlined_at.into_iter().chain([loc.position]);
        self.files.extend(places.map(|place| place.file));
        if let Some(symbol) = loc.function_name {
            self.all_strings |= symbol.offset != 0 || symbol.name.as_str().starts_with('.');
            self.strings.insert(symbol.name.as_str());
        }
        if loc.intermediate {
            self.add(EMBEDDED_SOURCE);
        }
    }

    /// Copies the section, with each string that is needed from its label to its closing zero.
    fn copy_strings(&self, section: Item<'m>, excerpt: &mut Excerpt<'m>) {
        let (module, whole, items) = (section.module, section.node().span(), section.extent());
        if self.all_strings {
            return excerpt.copy(whole);
        }
        if self.strings.is_empty() || items.len() < 3 {
            return;
        }
        let open = module.item(items.start + 1).node().span();
        excerpt.copy(Span::at(whole.start).cover(open));
        let mut in_string = false;
        for item in module.items(items.start + 2..items.end - 1) {
            let node = item.node();
            in_string |=
                (node.child(Field::Name)).is_some_and(|name| self.strings.contains(name.text()));
            if in_string && !item.kind().is_trivia() {
                excerpt.copy(node.span());
                in_string = !ends_string(item);
            }
        }
        excerpt.copy(module.item(items.end - 1).node().span());
    }
}

/// Stands for the sections of embedded source, which have no name.
const EMBEDDED_SOURCE: &str = ".nv_intermediate_source_section";

fn ends_string(item: Item<'_>) -> bool {
    let DirectiveKind::Data(data) = Directive::from_item(item).kind() else {
        return false;
    };
    matches!(data.values().last(), Some(Datum::Constant(byte)) if byte.as_u64() == Some(0))
}
