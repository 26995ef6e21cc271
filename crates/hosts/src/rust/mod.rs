//! Rust's `asm!`.

mod sites;

use crate::allowance::Allowance;
use crate::dialect::{Setting, is_ptx};
use crate::grammar::{parts, span};
use crate::literal::{self, Joined};
use crate::template::Template;
use crate::{Assembly, Language, Obstacle, Operand, OperandClass, Statement};
use ptx_tree_syntax::Span;
use sites::{Site, Surroundings};
use tree_sitter::Node;

/// How deep `concat!` may nest.
const DEEPEST: usize = 16;

/// A source with one of these has code for a GPU.
const GPU_CLUES: [&str; 7] = [
    "nvptx",
    "ptx-kernel",
    "gpu-kernel",
    "\"cuda\"",
    "cuda_std",
    "reg32",
    "reg64",
];

pub(crate) fn find(assembly: &mut Assembly<'_>, allowance: &Allowance) {
    let Some(tree) = assembly.parse_whole() else {
        return;
    };
    let source = assembly.source;
    let is_for_gpu = GPU_CLUES.iter().any(|clue| source.contains(clue));
    let reader = Reader {
        source,
        setting: if is_for_gpu {
            Setting::NearDevice
        } else {
            Setting::Anywhere
        },
    };
    for Site {
        name,
        arguments,
        around,
    } in sites::all(&tree, source)
    {
        match arguments {
            Some(arguments) => match allowance.spend(arguments.byte_range().len()) {
                Some(()) => reader.statement(name, arguments, around, assembly),
                None => assembly.pass_over(name, Obstacle::TooMuchWork),
            },
            None if is_for_gpu => assembly.pass_over(name, Obstacle::UnknownForm),
            None => {}
        }
    }
}

struct Reader<'a> {
    source: &'a str,
    setting: Setting,
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        &self.source[node.byte_range()]
    }

    fn statement(
        &self,
        name: Span,
        arguments: Node<'_>,
        around: Surroundings<'_>,
        assembly: &mut Assembly<'_>,
    ) {
        let template = self.template(arguments);
        let has_ptx_register = template
            .operands
            .iter()
            .any(|it| matches!(it.class, OperandClass::Register(_)));
        let setting = if around.is_kernel {
            Setting::Device
        } else {
            self.setting
        };
        if !has_ptx_register && !is_ptx(template.joined.text.text(), setting) {
            return;
        }
        let function = around
            .function
            .and_then(|it| assembly.add_function(it, around.is_kernel));
        let hole = template.joined.hole;
        let variant = template.into_rust(self.source);
        let obstacle = match hole.or_else(|| variant.unknown_part()) {
            _ if around.is_in_macro => Some((name, Obstacle::InMacro)),
            _ if arguments.has_error() => Some((name, Obstacle::UnknownForm)),
            hole => hole.map(|hole| (hole, Obstacle::UnknownText)),
        };
        if let Some((span, obstacle)) = obstacle {
            return assembly.add_unread(span, obstacle, function, variant.ptx);
        }
        assembly.statements.push(Statement {
            span: name.cover(span(arguments)),
            function,
            block: around.configured.unwrap_or(around.block),
            guard: None,
            is_conditional: around.is_conditional,
            variants: vec![variant],
        });
    }

    fn template(&self, arguments: Node<'_>) -> Template<'a> {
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

    fn push_string(&self, tokens: &[Node<'_>], joined: &mut Joined, depth: usize) {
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
