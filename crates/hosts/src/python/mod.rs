//! Python's calls that take a template and constraints in LLVM's syntax.

mod outline;

use crate::allowance::Allowance;
use crate::dialect::{Setting, is_ptx};
use crate::grammar::{parts, span};
use crate::literal::Joined;
use crate::template::Template;
use crate::{Assembly, Language, MappedText, Obstacle, Operand, OperandClass, Statement};
use outline::{Call, Outline, Scope};
use tree_sitter::Node;

/// A source without any of these has nothing to find.
pub(crate) const CLUES: [&str; 5] = ["inline_asm", "InlineAsm", "asm(", "asm volatile", "__asm"];

/// How many nodes one string may be made of, names followed.
const MOST_STEPS: usize = 500;

/// What following one node takes of the [`Allowance`].
const STEPS_PER_NODE: usize = 8;

struct Reader<'a, 't> {
    source: &'a str,
    outline: &'t Outline<'a, 't>,
    allowance: &'t Allowance,
}

pub(crate) fn find(assembly: &mut Assembly<'_>, allowance: &Allowance) {
    let Some(tree) = assembly.parse_whole() else {
        return;
    };
    let source = assembly.source;
    let outline = &Outline::of(&tree, source);
    let reader = Reader {
        source,
        outline,
        allowance,
    };
    for call in &outline.calls {
        match (outline.template_position(call), call.arguments) {
            (Some(position), Some(arguments)) => reader.call(call, arguments, position, assembly),
            (Some(_), None) => assembly.pass_over(call.callee, Obstacle::UnknownForm),
            _ => {}
        }
    }
    for &string in &outline.strings {
        reader.count_cuda_in(string, assembly);
    }
}

impl<'t> Reader<'_, 't> {
    fn text(&self, node: Node<'_>) -> &str {
        &self.source[node.byte_range()]
    }

    fn call(
        &self,
        call: &Call<'t>,
        arguments: Node<'t>,
        position: usize,
        assembly: &mut Assembly<'_>,
    ) {
        let Call { callee, around, .. } = *call;
        let function = around
            .function
            .and_then(|it| assembly.add_function(it, false));
        let argument = |position, keywords: &[&str]| {
            self.argument(arguments, position, keywords)
                .map(|it| self.string(it, around.scope))
        };
        let Some(joined) = argument(position, &["asm", "asm_string"]) else {
            // Without unpacking, it is some other function of that name.
            if parts(arguments)
                .iter()
                .any(|it| it.kind().ends_with("_splat"))
            {
                assembly.add_unread(
                    span(arguments),
                    Obstacle::UnknownForm,
                    function,
                    MappedText::default(),
                );
            }
            return;
        };
        let constraints = argument(position + 1, &["constraints", "constraint"]);
        if self.allowance.is_spent() {
            return assembly.pass_over(callee, Obstacle::TooMuchWork);
        }
        if !is_ptx(joined.text.text(), Setting::Device) {
            return;
        }
        if let Some(hole) = joined.hole {
            return assembly.add_unread(hole, Obstacle::UnknownText, function, joined.text);
        }
        let constraints = constraints.filter(|it| it.hole.is_none());
        let mut template = Template {
            joined,
            ..Template::default()
        };
        constraints
            .iter()
            .for_each(|it| add_operands(it, &mut template));
        let variant = template.into_llvm(self.source, callee, constraints.is_some());
        if let Some(part) = variant.unknown_part() {
            return assembly.add_unread(part, Obstacle::UnknownText, function, variant.ptx);
        }
        assembly.statements.push(Statement {
            span: callee.cover(span(arguments)),
            function,
            block: around.block,
            guard: None,
            is_conditional: around.is_conditional,
            variants: vec![variant],
        });
    }

    fn argument(
        &self,
        arguments: Node<'t>,
        position: usize,
        keywords: &[&str],
    ) -> Option<Node<'t>> {
        let all = parts(arguments).into_iter().filter(Node::is_named);
        let by_keyword = all.clone().find_map(|argument| {
            let is_keyword = argument.kind() == "keyword_argument";
            let name = argument
                .child_by_field_name("name")
                .filter(|_| is_keyword)?;
            argument
                .child_by_field_name("value")
                .filter(|_| keywords.contains(&self.text(name)))
        });
        let is_plain = |it: &Node<'_>| {
            !matches!(
                it.kind(),
                "keyword_argument" | "list_splat" | "dictionary_splat"
            )
        };
        by_keyword.or_else(|| all.take_while(is_plain).nth(position))
    }

    /// What an expression stands for, as far as it is made of literals.
    fn string(&self, expression: Node<'t>, scope: Scope) -> Joined {
        let (mut joined, mut pending) = (Joined::default(), vec![(expression, scope)]);
        let mut steps = 0;
        while let Some((node, scope)) = pending.pop() {
            let is_literal = node.kind() == "string";
            let length = if is_literal {
                node.byte_range().len()
            } else {
                STEPS_PER_NODE * (1 + node.child_count() as usize)
            };
            if self.allowance.spend(length).is_none() {
                break;
            }
            steps += usize::from(!is_literal);
            if is_literal {
                self.push_literal(node, &mut joined);
                continue;
            }
            let pieces = match node.kind() {
                _ if steps >= MOST_STEPS => None,
                "identifier" => self
                    .outline
                    .value_of(self.text(node), scope)
                    .map(|it| vec![it]),
                _ => self
                    .pieces(node)
                    .map(|all| all.into_iter().map(|it| (it, scope)).collect()),
            };
            match pieces {
                Some(pieces) => pending.extend(pieces.into_iter().rev()),
                None => joined.push_hole(span(node)),
            }
        }
        joined
    }

    /// The expressions that make up a string, in order.
    fn pieces(&self, node: Node<'t>) -> Option<Vec<Node<'t>>> {
        let field = |name| node.child_by_field_name(name);
        let named = |node| Vec::from_iter(parts(node).into_iter().filter(Node::is_named));
        match node.kind() {
            "concatenated_string" | "parenthesized_expression" => Some(named(node)),
            "binary_operator" if field("operator")?.kind() == "+" => {
                Some(vec![field("left")?, field("right")?])
            }
            "call" => {
                let name = self.text(field("function")?).rsplit('.').next()?;
                let inner = named(field("arguments")?);
                (matches!(name, "constexpr" | "dedent") && inner.len() == 1).then_some(inner)
            }
            _ => None,
        }
    }

    fn push_literal(&self, string: Node<'t>, joined: &mut Joined) {
        let pieces = parts(string);
        let is_raw = pieces
            .first()
            .is_some_and(|&start| self.text(start).contains(['r', 'R']));
        let push = |joined: &mut Joined, range: std::ops::Range<usize>| match is_raw {
            true => joined.text.push_copy(self.source, range.into()),
            false => joined.push_escaped(self.source, range.into(), Language::Python),
        };
        for piece in pieces {
            match piece.kind() {
                "string_content" => {
                    let mut at = piece.start_byte();
                    for braces in parts(piece)
                        .iter()
                        .filter(|it| it.kind() == "escape_interpolation")
                    {
                        push(joined, at..braces.start_byte());
                        joined
                            .text
                            .push_expansion(&self.text(*braces)[1..], span(*braces));
                        at = braces.end_byte();
                    }
                    push(joined, at..piece.end_byte());
                }
                "string_start" | "string_end" => {}
                _ => joined.push_hole(span(piece)),
            }
        }
    }

    /// Counts the statements of CUDA source that is compiled at run time.
    fn count_cuda_in(&self, string: Node<'t>, assembly: &mut Assembly<'_>) {
        let mut cuda = Joined::default();
        self.push_literal(string, &mut cuda);
        let inner = Assembly::find_within(cuda.text.text(), Language::Cpp, self.allowance);
        let read = inner.statements.iter().map(|statement| statement.span);
        for place in read.chain(inner.unread.iter().map(|unread| unread.span)) {
            assembly.pass_over(cuda.text.host_span(place), Obstacle::InString);
        }
    }
}

/// Reads a list such as `=r,f,0,~{memory}`.
fn add_operands(constraints: &Joined, template: &mut Template<'_>) {
    let mut end = 0;
    for written in constraints.text.text().split(',') {
        let start = end + written.len() - written.trim_start().len();
        end += written.len() + 1;
        let written = written.trim();
        if written.is_empty() || written.starts_with('~') {
            continue;
        }
        let constraint = constraints
            .text
            .host_span((start..start + written.len()).into());
        let letters = written.trim_start_matches(['=', '+', '&']);
        let tied = letters
            .parse()
            .ok()
            .and_then(|number: usize| template.operands.get(number));
        let class = match tied {
            Some(output) => Ok(output.class),
            // LLVM chooses among alternatives by the value.
            None if letters.len() > 1 => Ok(OperandClass::Unknown),
            None => Language::Python.class(letters, constraint),
        };
        let class = class.unwrap_or_else(|mistake| {
            template.mistakes.push(mistake);
            OperandClass::Unknown
        });
        template.operands.push(Operand { constraint, class });
    }
}
