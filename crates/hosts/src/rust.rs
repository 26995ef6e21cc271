//! Rust's `asm!`.

use crate::dialect::{Setting, is_ptx};
use crate::grammar::{self, ancestors, parts, span};
use crate::literal::{self, Joined};
use crate::template::Template;
use crate::{Assembly, Language, MappedText, Obstacle, Operand, OperandClass, Statement};
use ptx_tree_syntax::Span;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use tree_sitter::{Node, Query, Tree};

/// How deep `concat!` may nest.
const DEEPEST: usize = 16;

static QUERY: LazyLock<Query> =
    LazyLock::new(|| grammar::query(Language::Rust, include_str!("../queries/rust.scm")));

pub(crate) fn find(assembly: &mut Assembly<'_>) {
    let Some(tree) = assembly.parse_whole() else {
        return;
    };
    let source = assembly.source;
    let mut sites = BTreeMap::new();
    grammar::for_each_match(&QUERY, &tree, source, |captures| {
        let (name, arguments) = (captures[0].1, captures.get(1).map(|&(_, node)| node));
        let site = sites.entry(name.start_byte()).or_insert((name, None));
        site.1 = site.1.or(arguments);
    });
    let clues = [
        "nvptx",
        "ptx-kernel",
        "gpu-kernel",
        "\"cuda\"",
        "cuda_std",
        "reg32",
        "reg64",
    ];
    let is_for_gpu = clues.iter().any(|clue| source.contains(clue));
    let reader = Reader {
        source,
        tree: &tree,
        setting: if is_for_gpu {
            Setting::NearDevice
        } else {
            Setting::Anywhere
        },
    };
    for (name, arguments) in sites.into_values() {
        match arguments {
            Some(arguments) => reader.statement(name, arguments, assembly),
            None if is_for_gpu => assembly.add_unread(
                span(name),
                Obstacle::UnknownForm,
                None,
                MappedText::default(),
            ),
            None => {}
        }
    }
}

struct Reader<'a, 't> {
    source: &'a str,
    tree: &'t Tree,
    setting: Setting,
}

impl<'a, 't> Reader<'a, 't> {
    fn text(&self, node: Node<'_>) -> &'a str {
        &self.source[node.byte_range()]
    }

    fn statement(&self, name: Node<'t>, arguments: Node<'t>, assembly: &mut Assembly<'_>) {
        let around = ancestors(self.tree, name);
        let mut outward = around.iter().copied().rev();
        let definition = outward.clone().find(|it| it.kind() == "function_item");
        let is_kernel = definition.is_some_and(|it| self.is_kernel(it));
        let template = self.template(arguments);
        let has_ptx_register = template
            .operands
            .iter()
            .any(|it| matches!(it.class, OperandClass::Register(_)));
        let setting = if is_kernel {
            Setting::Device
        } else {
            self.setting
        };
        if !has_ptx_register && !is_ptx(template.joined.text.text(), setting) {
            return;
        }
        let function = definition.and_then(|it| assembly.add_function(it, is_kernel));
        let hole = template.joined.hole;
        let variant = template.into_rust(self.source);
        let is_in_macro = outward.clone().any(|it| it.kind() == "macro_definition");
        let obstacle = match hole.or_else(|| variant.unknown_part()) {
            _ if is_in_macro => Some((span(name), Obstacle::InMacro)),
            _ if arguments.has_error() => Some((span(name), Obstacle::UnknownForm)),
            hole => hole.map(|hole| (hole, Obstacle::UnknownText)),
        };
        if let Some((span, obstacle)) = obstacle {
            return assembly.add_unread(span, obstacle, function, variant.ptx);
        }
        let is_conditional = |node: Node<'_>| {
            node.kind() == "token_tree"
                || self
                    .attributes(node)
                    .any(|it| it.contains("target_feature"))
        };
        let block = outward.clone().find(|it| {
            it.kind() == "token_tree"
                || it.kind() == "block" && it.parent().is_some_and(|it| it.kind() != "unsafe_block")
        });
        assembly.statements.push(Statement {
            span: span(name).cover(span(arguments)),
            function,
            block: match outward
                .clone()
                .find(|&it| self.attributes(it).any(|it| it.contains("cfg")))
            {
                Some(configured) if Some(configured) != definition => span(configured).start,
                _ => block.map_or(0, |it| span(it).start),
            },
            guard: None,
            is_conditional: outward.any(is_conditional),
            variants: vec![variant],
        });
    }

    fn attributes(&self, node: Node<'t>) -> impl Iterator<Item = &'a str> {
        let earlier = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
        let attributes = earlier
            .filter(|it| !it.is_extra())
            .take_while(|it| it.kind() == "attribute_item");
        attributes.map(|it| self.text(it))
    }

    fn is_kernel(&self, definition: Node<'t>) -> bool {
        let mut modifiers = parts(definition)
            .into_iter()
            .filter(|it| it.kind() == "function_modifiers");
        modifiers.any(|it| self.text(it).contains("-kernel\""))
            || self
                .attributes(definition)
                .any(|it| it.ends_with("kernel]"))
    }

    fn template(&self, arguments: Node<'t>) -> Template<'a> {
        let mut template = Template::default();
        let mut is_past_template = false;
        for argument in split(arguments) {
            let (name, argument) = match argument[..] {
                [name, equals, ref rest @ ..] if equals.kind() == "=" => (Some(name), rest),
                ref all => (None, all),
            };
            let Some(&first) = argument.first() else {
                continue;
            };
            let (constraint, class) = match (self.text(first), argument) {
                ("in" | "out" | "lateout" | "inout" | "inlateout", [_, class, ..])
                    if class.kind() == "token_tree" =>
                {
                    let constraint = parts(*class).get(1).map_or(span(*class), |it| span(*it));
                    let class = Language::Rust.class(&self.source[constraint.range()], constraint);
                    let class = class.map_err(|mistake| template.mistakes.push(mistake));
                    (constraint, class.unwrap_or(OperandClass::Unknown))
                }
                ("const", [_, value, rest @ ..]) => {
                    let value = span(*value).cover(span(*rest.last().unwrap_or(value)));
                    let value = literal::integer(&self.source[value.range()], Language::Rust);
                    (span(first), OperandClass::Constant(value))
                }
                ("sym" | "label", _) => (span(first), OperandClass::Unknown),
                ("options" | "clobber_abi", _) => {
                    is_past_template = true;
                    continue;
                }
                // What follows a comma between the angle brackets of an operand's value.
                _ if is_past_template && first.kind() != "#" => continue,
                _ => {
                    let joined = &mut template.joined;
                    if !joined.text.text().is_empty() {
                        joined.text.push_addition("\n", Span::at(span(first).start));
                    }
                    self.push_string(argument, joined, 0);
                    continue;
                }
            };
            is_past_template = true;
            template
                .names
                .extend(name.map(|name| (self.text(name), template.operands.len())));
            template.operands.push(Operand { constraint, class });
        }
        template
    }

    fn push_string(&self, tokens: &[Node<'t>], joined: &mut Joined, depth: usize) {
        match *tokens {
            [literal] if literal.kind() == "string_literal" => {
                let text = self.text(literal);
                let start = literal.start_byte() + text.find('"').map_or(0, |it| it + 1);
                let end = literal.end_byte() - usize::from(text.ends_with('"'));
                joined.push_escaped(self.source, (start..end.max(start)).into(), Language::Rust);
            }
            [literal] if literal.kind() == "raw_string_literal" => {
                for content in parts(literal)
                    .iter()
                    .filter(|it| it.kind() == "string_content")
                {
                    joined.text.push_copy(self.source, span(*content));
                }
            }
            [literal] if depth > 0 && literal.kind() == "integer_literal" => {
                match literal::integer(self.text(literal), Language::Rust) {
                    Some(value) => joined
                        .text
                        .push_expansion(&value.to_string(), span(literal)),
                    None => joined.push_hole(span(literal)),
                }
            }
            [.., name, _, inner] if self.text(name) == "concat" && depth < DEEPEST => {
                for argument in split(inner) {
                    self.push_string(&argument, joined, depth + 1);
                }
            }
            [first, ..] => joined.push_hole(span(first)),
            [] => {}
        }
    }
}

/// The tokens between a macro's brackets, parted at its commas.
fn split(token_tree: Node<'_>) -> Vec<Vec<Node<'_>>> {
    let tokens = parts(token_tree);
    let inner = tokens
        .get(1..tokens.len().saturating_sub(1))
        .unwrap_or_default();
    inner
        .split(|token| token.kind() == ",")
        .map(Vec::from)
        .collect()
}
