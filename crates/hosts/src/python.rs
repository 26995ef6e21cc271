//! Python's calls that take a template and constraints in LLVM's syntax.

use crate::dialect::{Setting, is_ptx};
use crate::grammar::{self, ancestors, parts, span};
use crate::literal::Joined;
use crate::template::Template;
use crate::{Assembly, Language, MappedText, Obstacle, Operand, OperandClass, Statement};
use foldhash::HashMap;
use std::sync::LazyLock;
use tree_sitter::{Node, Query, Tree};

/// A source without any of these has nothing to find.
pub(crate) const CLUES: [&str; 5] = ["inline_asm", "InlineAsm", "asm(", "asm volatile", "__asm"];

/// Each function that takes assembly, and the position of the template. The constraints follow.
const CALLS: [(&str, usize); 4] = [
    // Triton and Gluon
    ("inline_asm_elementwise", 0),
    // JAX Pallas
    ("elementwise_inline_asm", 0),
    // MLIR's LLVM dialect, as in the CuTe DSL
    ("inline_asm", 2),
    // llvmlite, as in Numba
    ("InlineAsm", 1),
];

/// How many nodes one string may be made of, names followed.
const MOST_STEPS: usize = 500;

static QUERY: LazyLock<Query> =
    LazyLock::new(|| grammar::query(Language::Python, include_str!("../queries/python.scm")));

struct Reader<'a, 't> {
    source: &'a str,
    tree: &'t Tree,
    /// Each place that gives a name a value, with the value if it is a plain assignment.
    bindings: HashMap<&'a str, Vec<(Node<'t>, Option<Node<'t>>)>>,
}

pub(crate) fn find(assembly: &mut Assembly<'_>) {
    let Some(tree) = assembly.parse_whole() else {
        return;
    };
    let source = assembly.source;
    let text = |node: Node<'_>| &source[node.byte_range()];
    let mut reader = Reader {
        source,
        tree: &tree,
        bindings: HashMap::default(),
    };
    let (mut calls, mut strings) = (Vec::new(), Vec::new());
    let mut positions = HashMap::from_iter(CALLS);
    grammar::for_each_match(&QUERY, &tree, source, |captures| match *captures {
        [("callee", callee), (_, arguments)] => calls.push((callee, Some(arguments))),
        [("stray", callee)] => calls.push((callee, None)),
        [("alias", alias), (_, original)] | [(_, original), ("alias", alias)] => {
            if let Some(&position) = positions.get(text(original)) {
                positions.insert(text(alias), position);
            }
        }
        [("bound", name), ref value @ ..] => {
            let value = value.first().map(|&(_, value)| value);
            reader
                .bindings
                .entry(text(name))
                .or_default()
                .push((name, value));
        }
        [("string", string)] if text(string).contains("asm") => strings.push(string),
        _ => {}
    });
    calls.sort_by_key(|(callee, _)| callee.start_byte());
    for (callee, arguments) in calls {
        match (positions.get(text(callee)), arguments) {
            (Some(&position), Some(arguments)) => {
                reader.call(callee, arguments, position, assembly)
            }
            (Some(_), None) => assembly.add_unread(
                span(callee),
                Obstacle::UnknownForm,
                None,
                MappedText::default(),
            ),
            _ => {}
        }
    }
    for string in strings {
        reader.count_cuda_in(string, assembly);
    }
}

impl<'t> Reader<'_, 't> {
    fn text(&self, node: Node<'_>) -> &str {
        &self.source[node.byte_range()]
    }

    fn call(
        &self,
        callee: Node<'t>,
        arguments: Node<'t>,
        position: usize,
        assembly: &mut Assembly<'_>,
    ) {
        let around = ancestors(self.tree, callee);
        let mut outward = around.iter().copied().rev();
        let definition = outward
            .clone()
            .find(|it| it.kind() == "function_definition");
        let function = definition.and_then(|it| assembly.add_function(it, false));
        let argument = |position, keywords: &[&str]| {
            self.argument(arguments, position, keywords)
                .map(|it| self.string(it))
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
        if !is_ptx(joined.text.text(), Setting::Device) {
            return;
        }
        if let Some(hole) = joined.hole {
            return assembly.add_unread(hole, Obstacle::UnknownText, function, joined.text);
        }
        let constraints = argument(position + 1, &["constraints", "constraint"]);
        let constraints = constraints.filter(|it| it.hole.is_none());
        let mut template = Template {
            joined,
            ..Template::default()
        };
        constraints
            .iter()
            .for_each(|it| add_operands(it, &mut template));
        let variant = template.into_llvm(self.source, span(callee), constraints.is_some());
        if let Some(part) = variant.unknown_part() {
            return assembly.add_unread(part, Obstacle::UnknownText, function, variant.ptx);
        }
        let block = outward.clone().find(|it| it.kind() == "block");
        assembly.statements.push(Statement {
            span: span(callee).cover(span(arguments)),
            function,
            block: block.map_or(0, |it| span(it).start),
            guard: None,
            // Triton decides an `if` on constants as it compiles.
            is_conditional: outward
                .any(|it| matches!(it.kind(), "if_statement" | "conditional_expression")),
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
    fn string(&self, expression: Node<'t>) -> Joined {
        let (mut joined, mut pending) = (Joined::default(), vec![expression]);
        let mut steps = 0;
        while let Some(node) = pending.pop() {
            steps += usize::from(node.kind() != "string");
            match self.pieces(node).filter(|_| steps < MOST_STEPS) {
                _ if node.kind() == "string" => self.push_literal(node, &mut joined),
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
            "identifier" => Some(vec![self.value_of(node)?]),
            "call" => {
                let name = self.text(field("function")?).rsplit('.').next()?;
                let inner = named(field("arguments")?);
                (matches!(name, "constexpr" | "dedent") && inner.len() == 1).then_some(inner)
            }
            _ => None,
        }
    }

    /// The one value that a name has in the innermost function or module that binds it.
    fn value_of(&self, name: Node<'t>) -> Option<Node<'t>> {
        let is_scope = |it: &Node<'_>| {
            matches!(
                it.kind(),
                "module" | "function_definition" | "lambda" | "class_definition"
            )
        };
        let bindings = self.bindings.get(self.text(name))?;
        let scopes = ancestors(self.tree, name)
            .into_iter()
            .rev()
            .filter(is_scope);
        for scope in scopes.filter(|it| it.kind() != "class_definition") {
            let within = bindings
                .iter()
                .filter(|(bound, _)| span(scope).contains(span(*bound).start));
            let mut own = within.filter(|(bound, _)| {
                ancestors(self.tree, *bound).into_iter().rfind(is_scope) == Some(scope)
            });
            if let Some(&(_, value)) = own.next() {
                return value.filter(|_| own.next().is_none());
            }
        }
        None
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

    /// Counts the statements of CUDA source that is compiled at run time. A string that is a
    /// statement of its own is documentation.
    fn count_cuda_in(&self, string: Node<'t>, assembly: &mut Assembly<'_>) {
        if string
            .parent()
            .is_some_and(|it| matches!(it.kind(), "expression_statement" | "block" | "module"))
        {
            return;
        }
        let cuda = self.string(string).text;
        let inner = Assembly::find(cuda.text(), Language::Cpp);
        let read = inner.statements.iter().map(|statement| statement.span);
        for place in read.chain(inner.unread.iter().map(|unread| unread.span)) {
            assembly.add_unread(
                cuda.host_span(place),
                Obstacle::InString,
                None,
                MappedText::default(),
            );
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
