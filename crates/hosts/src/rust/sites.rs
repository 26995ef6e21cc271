//! Finds each `asm!` in the tree, with what the code around it says of it.

use crate::grammar::{parts, span, walk};
use ptx_tree_syntax::Span;
use tree_sitter::{Node, Tree};

const MACROS: [&str; 3] = ["asm", "global_asm", "naked_asm"];

pub(super) struct Site<'t> {
    pub name: Span,
    /// Nothing in text that is too damaged to have them.
    pub arguments: Option<Node<'t>>,
    pub around: Surroundings<'t>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings<'t> {
    /// The innermost.
    pub function: Option<Node<'t>>,
    pub is_kernel: bool,
    pub is_in_macro: bool,
    pub is_conditional: bool,
    /// Where the innermost block starts.
    pub block: u32,
    /// Where the innermost thing with a `cfg` starts, unless that is the function.
    pub configured: Option<u32>,
}

/// What the attributes before a node say.
#[derive(Default)]
struct Attributes {
    has_cfg: bool,
    has_target_feature: bool,
    marks_kernel: bool,
}

/// A node whose children are being visited.
#[derive(Default)]
struct Parent<'t> {
    kind: &'t str,
    around: Surroundings<'t>,
    attributes: Attributes,
    /// The macro that the last children named, and whether its `!` has followed.
    invoked: Option<(Span, bool)>,
}

/// In source order. Within another macro's arguments there are only tokens, so an invocation is
/// known by its three parts in a row.
pub(super) fn all<'t>(tree: &'t Tree, source: &str) -> Vec<Site<'t>> {
    let mut clues = memchr::memmem::find_iter(source.as_bytes(), "asm").peekable();
    let mut sites = Vec::<Site<'t>>::new();
    walk(tree, Parent::default(), |cursor, parent| {
        let node = cursor.node();
        let (kind, text) = (node.kind(), &source[node.byte_range()]);
        if node.is_extra() && !node.is_error() {
            return None;
        }
        let around = parent.around;
        let site = |name, arguments| Site {
            name,
            arguments,
            around,
        };
        parent.invoked = match (kind, parent.invoked) {
            ("!", Some((name, _))) => Some((name, true)),
            ("token_tree", Some((name, true))) => {
                sites.pop_if(|last| last.name == name);
                sites.push(site(name, Some(node)));
                None
            }
            _ => macro_name(node, source).map(|name| (name, false)),
        };
        if let (Some((name, _)), "ERROR", "identifier") = (parent.invoked, parent.kind, kind) {
            sites.push(site(name, None));
        }
        if kind == "attribute_item" {
            parent.attributes.has_cfg |= text.contains("cfg");
            parent.attributes.has_target_feature |= text.contains("target_feature");
            parent.attributes.marks_kernel |= text.ends_with("kernel]");
            return None;
        }
        let attributes = node
            .is_named()
            .then(|| std::mem::take(&mut parent.attributes))?;
        while clues.next_if(|&at| at < node.start_byte()).is_some() {}
        clues.peek().filter(|&&at| at < node.end_byte())?;
        Some(Parent {
            kind,
            around: parent.within(node, &attributes, source),
            ..Parent::default()
        })
    });
    sites
}

fn macro_name(node: Node<'_>, source: &str) -> Option<Span> {
    let name = match node.kind() {
        "identifier" => node,
        "scoped_identifier" => node.child_by_field_name("name")?,
        _ => return None,
    };
    MACROS
        .contains(&&source[name.byte_range()])
        .then(|| span(name))
}

impl<'t> Parent<'t> {
    fn within(&self, child: Node<'t>, attributes: &Attributes, source: &str) -> Surroundings<'t> {
        let (mut around, start) = (self.around, span(child).start);
        around.is_conditional |= attributes.has_target_feature;
        if attributes.has_cfg {
            around.configured = (child.kind() != "function_item").then_some(start);
        }
        match child.kind() {
            "function_item" => {
                let has_kernel_abi = |part: &Node<'_>| {
                    part.kind() == "function_modifiers"
                        && source[part.byte_range()].contains("-kernel\"")
                };
                around.function = Some(child);
                around.is_kernel =
                    attributes.marks_kernel || parts(child).iter().any(has_kernel_abi);
            }
            "macro_definition" => around.is_in_macro = true,
            "token_tree" => (around.block, around.is_conditional) = (start, true),
            "block" if self.kind != "unsafe_block" => around.block = start,
            _ => {}
        }
        around
    }
}
