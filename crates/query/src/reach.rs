//! How much of the tree a query must see at once.

use super::outline::{Element, Head};
use ptx_tree_syntax::Kind;

#[derive(Debug)]
pub(super) enum Reach {
    /// Every match lies in one statement or function header, so it follows from the shape.
    Statement,
    /// Every match lies in one top-level item, unless a pattern for siblings can match at the
    /// top. Each such pattern is listed as the kinds that it needs: one from every inner list.
    TopLevelItem(Vec<Vec<Vec<Kind>>>),
    File,
}

impl Reach {
    pub(super) fn of(patterns: &[Element<'_>]) -> Self {
        if patterns.iter().all(|pattern| {
            pattern.is_one_node() && pattern.is_located() && stays_in_statement(pattern)
        }) {
            return Self::Statement;
        }
        if patterns.iter().any(may_be_module) {
            return Self::File;
        }
        let for_siblings = patterns.iter().filter(|pattern| !pattern.is_one_node());
        Self::TopLevelItem(for_siblings.map(needed_kinds).collect())
    }

    /// Whether top-level items can be searched apart, given which kinds stand at the top.
    pub(super) fn allows_splitting(&self, is_at_top: impl Fn(Kind) -> bool) -> bool {
        let is_absent = |kinds: &Vec<Kind>| !kinds.iter().any(|&kind| is_at_top(kind));
        match self {
            Self::Statement => true,
            Self::TopLevelItem(patterns) => {
                patterns.iter().all(|needs| needs.iter().any(is_absent))
            }
            Self::File => false,
        }
    }
}

/// The kinds of statement that a match can start at; nothing if one can start at any other node.
pub(super) fn starting_statements(patterns: &[Element<'_>]) -> Option<Vec<Kind>> {
    let of_pattern = |pattern: &Element<'_>| match pattern.head {
        // It matches nothing at every node.
        _ if pattern.optional => None,
        Head::Node(name) => match Kind::from_name(name) {
            // A `{` item stands for its block, and a `.pragma` may be part of a header.
            Kind::Block => Some(vec![Kind::OpenBrace]),
            Kind::PragmaDirective => None,
            kind => kind.is_statement().then(|| vec![kind]),
        },
        _ => starting_statements(&pattern.children),
    };
    Some(
        patterns
            .iter()
            .map(of_pattern)
            .collect::<Option<Vec<_>>>()?
            .concat(),
    )
}

/// The kinds that the element itself, not its children, may match.
fn any_head(element: &Element<'_>, test: &impl Fn(&str, &Element<'_>) -> bool) -> bool {
    match element.head {
        Head::Node(name) => test(name, element),
        _ => element.children.iter().any(|child| any_head(child, test)),
    }
}

/// The module has no field and no sibling.
fn may_be_module(pattern: &Element<'_>) -> bool {
    any_head(pattern, &|name, root| {
        name == "module" || (name == "_" && pattern.is_one_node() && !root.needs_field())
    })
}

fn may_be_block(name: &str) -> bool {
    matches!(name, "_" | "block" | "section_body") || name.starts_with("statement")
}

fn stays_in_statement(pattern: &Element<'_>) -> bool {
    let enters_body =
        |name: &str, part: &Element<'_>| may_be_block(name) && !part.children.is_empty();
    let leaves = |name: &str, root: &Element<'_>| match name {
        "function" | "section" => root
            .children
            .iter()
            .any(|part| any_head(part, &enters_body)),
        "module" | "ERROR" | "MISSING" => true,
        // Escapes could spell a brace.
        _ => may_be_block(name) || name.contains(['{', '}', '\\']),
    };
    !any_head(pattern, &leaves)
}

fn needed_kinds(element: &Element<'_>) -> Vec<Vec<Kind>> {
    match element.head {
        _ if element.optional => Vec::new(),
        Head::Node(name) => match Kind::from_name(name) {
            Kind::Token if name == "_" || name.starts_with("statement") => Vec::new(),
            // A `{` item stands for its block.
            Kind::Block => vec![vec![Kind::OpenBrace]],
            kind => vec![vec![kind]],
        },
        Head::Sequence => element.children.iter().flat_map(needed_kinds).collect(),
        Head::Alternatives => {
            let each = element
                .children
                .iter()
                .map(|child| needed_kinds(child).into_iter().next());
            each.collect::<Option<Vec<_>>>()
                .map(|kinds| kinds.concat())
                .into_iter()
                .collect()
        }
    }
}
