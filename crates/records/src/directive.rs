//! Directives that declare no function and no variable.

use super::operand::offset;
use super::{
    Constant, Data, Declaration, Item, Label, Module, Name, Scope, Signature, Statement, Symbol,
    unquoted,
};
use crate::Span;
use ptx_isa_table::{Target, Version};
use ptx_tree_syntax::{Field, Kind, Node};
use serde::Serialize;

/// What the first directives of a module say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Header<'m> {
    /// From `.version`.
    pub version: Option<Version>,
    /// The words of `.target`: architectures, and options such as `debug`.
    pub targets: Vec<&'m str>,
    /// From `.address_size`, in bits.
    pub address_size: Option<u64>,
    /// From the first of these directives to the last.
    pub span: Option<Span>,
}

impl<'m> Header<'m> {
    pub(super) fn of(module: &'m Module<'m>) -> Self {
        let mut header = Self::default();
        for statement in module.statements() {
            let Statement::Directive(directive) = statement else {
                continue;
            };
            match directive.kind() {
                DirectiveKind::Version(version) => {
                    header.version = header.version.or(Some(version))
                }
                DirectiveKind::Target(targets) => header.targets.extend(targets),
                DirectiveKind::AddressSize(bits) => {
                    header.address_size = header.address_size.or(Some(bits))
                }
                _ => continue,
            }
            header.span = Some(
                header
                    .span
                    .unwrap_or(directive.span())
                    .cover(directive.span()),
            );
        }
        header
    }

    /// The newest architecture among the targets.
    pub fn target(&self) -> Option<Target> {
        self.targets
            .iter()
            .filter_map(|word| word.parse().ok())
            .max()
    }
}

/// A directive. [`Directive::kind`] says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Directive<'m>(pub(crate) Item<'m>);

/// What a [`Directive`] is. Strings come without their quotes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum DirectiveKind<'m> {
    /// `.version`
    Version(Version),
    /// `.target`
    Target(Vec<&'m str>),
    /// `.address_size`
    AddressSize(u64),
    /// `.pragma`
    Pragma(Vec<&'m str>),
    /// `.alias`: the alias, and the function that it stands for.
    Alias(Name<'m>, Name<'m>),
    /// `.branchtargets`: its name, and the labels, each with the `N` of `label<N>`.
    BranchTargets(Name<'m>, Vec<(Name<'m>, Option<u64>)>),
    /// `.calltargets`: its name, and the functions.
    CallTargets(Name<'m>, Vec<Name<'m>>),
    /// `.callprototype`: its name, and the signature.
    CallPrototype(Name<'m>, Signature<'m>),
    /// `.file`
    File(SourceFile<'m>),
    /// `.loc` or `.loc_intermediate`
    Loc(Loc<'m>),
    /// `.b8` and its like, in a section.
    Data(Data<'m>),
    /// `@@DWARF`, embedded source, a metadata section, or a damaged directive. Only its text
    /// and syntax are given.
    Other,
}

/// A `.file` entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct SourceFile<'m> {
    /// The number that `.loc` uses.
    pub index: u64,
    /// The folder, which some LLVM versions give apart.
    pub directory: Option<&'m str>,
    /// The path.
    pub path: &'m str,
    /// When it was last changed.
    pub timestamp: Option<u64>,
    /// Its length in bytes.
    pub size: Option<u64>,
    /// The directive.
    pub span: Span,
}

impl<'m> SourceFile<'m> {
    /// The path behind its folder, with doubled backslashes made single.
    pub fn full_path(&self) -> String {
        let is_absolute = self.path.starts_with(['/', '\\']) || self.path.get(1..2) == Some(":");
        let path = match self
            .directory
            .filter(|folder| !folder.is_empty() && !is_absolute)
        {
            Some(folder) => format!("{}/{}", folder.trim_end_matches('/'), self.path),
            None => self.path.to_owned(),
        };
        path.replace(r"\\", r"\")
    }

    pub(super) fn of(node: Node<'m>) -> Option<Self> {
        Some(Self {
            index: Constant::literal(node, Field::Index)?,
            directory: node.child(Field::Directory).map(unquoted),
            path: unquoted(node.child(Field::Path)?),
            timestamp: Constant::literal(node, Field::Timestamp),
            size: Constant::literal(node, Field::Size),
            span: node.span(),
        })
    }
}

/// A place in the program that was compiled to PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct SourcePosition {
    /// The index of a [`SourceFile`].
    pub file: u64,
    /// The line; 0 for code that has none.
    pub line: u64,
    /// The column; 0 if unknown.
    pub column: u64,
}

impl SourcePosition {
    fn of(node: Node<'_>) -> Option<Self> {
        let [file, line, column] =
            [Field::File, Field::Line, Field::Column].map(|field| Constant::literal(node, field));
        Some(Self {
            file: file?,
            line: line?,
            column: column?,
        })
    }
}

/// A `.loc` directive.
#[derive(Clone, Copy, Debug)]
pub struct Loc<'m> {
    /// Whether it is `.loc_intermediate`, a place in embedded intermediate code.
    pub intermediate: bool,
    /// The place.
    pub position: SourcePosition,
    /// For inlined code: where the function's name stands in `.debug_str`.
    pub function_name: Option<Symbol<'m>>,
    /// For inlined code: the place of the call.
    pub inlined_at: Option<SourcePosition>,
}

impl<'m> Loc<'m> {
    /// Reads a `.loc` item.
    pub fn of(item: Item<'m>) -> Option<Self> {
        let node = item.node();
        Some(Self {
            intermediate: node.text().starts_with(".loc_"),
            position: SourcePosition::of(node)?,
            function_name: node
                .child(Field::FunctionName)
                .and_then(|name| debug_symbol(item, name)),
            inlined_at: node.child(Field::InlinedAt).and_then(SourcePosition::of),
        })
    }
}

/// `name` or `name+N`, where the name may be a section's.
pub(super) fn debug_symbol<'m>(item: Item<'m>, node: Node<'m>) -> Option<Symbol<'m>> {
    Some(Symbol {
        name: Name::new(item, node.child(Field::Base).unwrap_or(node)),
        offset: offset(node)?,
    })
}

impl<'m> Directive<'m> {
    /// Its syntax node.
    pub fn syntax(self) -> Node<'m> {
        self.0.node()
    }

    /// Which directive it is, with what it says.
    pub fn kind(self) -> DirectiveKind<'m> {
        self.read().unwrap_or(DirectiveKind::Other)
    }

    /// The names that are visible here.
    pub fn scope(self) -> Scope<'m> {
        Scope::at(self.0)
    }

    /// The labels that a `.branchtargets` lists, ranges spelled out, less any that are missing.
    pub fn branch_targets(self) -> Vec<Label<'m>> {
        let targets = self.syntax().children_in(Field::Target);
        targets.flat_map(|target| self.labels_of(target)).collect()
    }

    /// Those of one of its targets: a name or a range.
    pub fn labels_of(self, target: Node<'m>) -> Vec<Label<'m>> {
        let label = |name: &str| match self.scope().resolve(name)? {
            Declaration::Label(label) => Some(label),
            _ => None,
        };
        let Some((stem, count)) = target
            .child(Field::Name)
            .zip(Constant::literal(target, Field::Count))
        else {
            return Vec::from_iter(label(target.text()));
        };
        // Stopping at the first gap bounds the work by the labels that exist.
        (0..count)
            .map_while(|index| label(&format!("{}{index}", stem.text())))
            .collect()
    }

    fn read(self) -> Option<DirectiveKind<'m>> {
        let node = self.syntax();
        let name = |field| Name::of(self.0, node, field);
        let targets = node.children_in(Field::Target);
        Some(match node.kind() {
            Kind::VersionDirective => {
                DirectiveKind::Version(node.child(Field::Version)?.text().parse().ok()?)
            }
            Kind::TargetDirective => DirectiveKind::Target(targets.map(Node::text).collect()),
            Kind::AddressSizeDirective => {
                DirectiveKind::AddressSize(Constant::literal(node, Field::Size)?)
            }
            Kind::PragmaDirective => DirectiveKind::Pragma(Self::strings(node).collect()),
            Kind::AliasDirective => DirectiveKind::Alias(name(Field::Name), name(Field::Target)),
            Kind::BranchTargets => {
                let label = |target: Node<'m>| {
                    let name = Name::new(self.0, target.child(Field::Name).unwrap_or(target));
                    (name, Constant::literal(target, Field::Count))
                };
                DirectiveKind::BranchTargets(name(Field::Name), targets.map(label).collect())
            }
            Kind::CallTargets => DirectiveKind::CallTargets(
                name(Field::Name),
                targets.map(|target| Name::new(self.0, target)).collect(),
            ),
            Kind::CallPrototype => {
                DirectiveKind::CallPrototype(name(Field::Name), Signature(self.0))
            }
            Kind::FileDirective => DirectiveKind::File(SourceFile::of(node)?),
            Kind::LocDirective => DirectiveKind::Loc(Loc::of(self.0)?),
            Kind::DataDirective => DirectiveKind::Data(Data(self.0)),
            _ => return None,
        })
    }

    pub(super) fn strings(node: Node<'m>) -> impl Iterator<Item = &'m str> {
        node.children_of(Kind::String).map(unquoted)
    }
}
