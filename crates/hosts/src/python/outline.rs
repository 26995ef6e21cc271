//! One walk over a file's tree, which notes its calls, its strings and what its names are bound to.

use crate::grammar::{span, walk};
use foldhash::HashMap;
use ptx_tree_syntax::Span;
use tree_sitter::{Node, Tree, TreeCursor};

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

/// A name is looked for in so many scopes around it, which is as deep as Python's blocks nest.
const MOST_SCOPES: usize = 100;

/// A function, lambda or class by its number; 0 is the module.
pub(super) type Scope = usize;

pub(super) struct Outline<'a, 't> {
    source: &'a str,
    /// In source order.
    pub calls: Vec<Call<'t>>,
    /// Those that may be C++ with an `asm`.
    pub strings: Vec<Node<'t>>,
    /// [`CALLS`], and the file's other names for them.
    positions: HashMap<&'a str, usize>,
    /// With the value, if the name has one plain assignment and nothing else.
    bindings: HashMap<(Scope, &'a str), Option<Node<'t>>>,
    /// For each scope, the next whose names it sees, and whether its own are seen.
    scopes: Vec<(Option<Scope>, bool)>,
}

pub(super) struct Call<'t> {
    /// The last word of what is called.
    pub callee: Span,
    /// Nothing for a name in damaged text.
    pub arguments: Option<Node<'t>>,
    pub around: Surroundings<'t>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings<'t> {
    pub scope: Scope,
    /// The innermost.
    pub function: Option<Node<'t>>,
    /// Where the innermost block starts.
    pub block: u32,
    pub is_conditional: bool,
}

impl<'a, 't> Outline<'a, 't> {
    pub fn of(tree: &'t Tree, source: &'a str) -> Self {
        let mut outline = Self {
            source,
            calls: Vec::new(),
            strings: Vec::new(),
            positions: HashMap::from_iter(CALLS),
            bindings: HashMap::default(),
            scopes: vec![(None, true)],
        };
        let outside = (tree.root_node(), Surroundings::default());
        walk(tree, outside, |cursor, &mut (parent, around)| {
            outline.note(cursor, parent, around);
            Some((cursor.node(), outline.within(cursor.node(), around)))
        });
        outline.calls.sort_by_key(|call| call.callee);
        outline
    }

    /// Which argument of a call is assembly, if any.
    pub fn template_position(&self, call: &Call<'_>) -> Option<usize> {
        self.positions
            .get(&self.source[call.callee.range()])
            .copied()
    }

    /// The one value that a name has in the innermost function or module that binds it.
    pub fn value_of(&self, name: &str, scope: Scope) -> Option<(Node<'t>, Scope)> {
        let outward = std::iter::successors(Some(scope), |&it| self.scopes[it].0);
        let mut seen = outward.take(MOST_SCOPES).filter(|&it| self.scopes[it].1);
        let (value, scope) = seen.find_map(|it| Some((*self.bindings.get(&(it, name))?, it)))?;
        Some((value?, scope))
    }

    fn text(&self, node: Node<'_>) -> &'a str {
        &self.source[node.byte_range()]
    }

    fn note(&mut self, cursor: &TreeCursor<'t>, parent: Node<'t>, around: Surroundings<'t>) {
        let node = cursor.node();
        let field = |name| node.child_by_field_name(name);
        let mut add_call = |callee: Option<Node<'_>>, arguments| {
            let callee = callee.and_then(last_word).map(span);
            (self.calls).extend(callee.map(|callee| Call {
                callee,
                arguments,
                around,
            }));
        };
        match node.kind() {
            "call" => {
                if let Some(arguments) =
                    field("arguments").filter(|it| it.kind() == "argument_list")
                {
                    add_call(field("function"), Some(arguments));
                }
            }
            "identifier" | "attribute" if parent.is_error() => add_call(Some(node), None),
            "identifier" => self.note_binding(cursor, parent, around.scope),
            "aliased_import" => {
                let path = field("name").map(|it| self.text(it));
                self.note_alias(field("alias"), path.and_then(|it| it.rsplit('.').next()));
            }
            "assignment" => {
                let value = field("right").filter(|it| it.kind() == "attribute");
                let original = value.and_then(last_word).map(|it| self.text(it));
                self.note_alias(field("left"), original);
            }
            // A string that is a statement of its own is documentation.
            "string" if !matches!(parent.kind(), "expression_statement" | "block" | "module") => {
                (self.strings).extend(self.text(node).contains("asm").then_some(node));
            }
            _ => {}
        }
    }

    fn note_alias(&mut self, alias: Option<Node<'_>>, original: Option<&str>) {
        if let Some((alias, &position)) = alias.zip(original.and_then(|it| self.positions.get(it)))
        {
            self.positions.insert(self.text(alias), position);
        }
    }

    fn note_binding(&mut self, name: &TreeCursor<'t>, parent: Node<'t>, scope: Scope) {
        let value = match (parent.kind(), name.field_name()) {
            ("assignment", Some("left")) => match parent.child_by_field_name("right") {
                None => return,
                value => value,
            },
            ("augmented_assignment" | "for_statement" | "for_in_clause", Some("left"))
            | (
                "named_expression" | "default_parameter" | "typed_default_parameter",
                Some("name"),
            )
            | (
                "pattern_list" | "tuple_pattern" | "parameters" | "lambda_parameters"
                | "typed_parameter",
                _,
            ) => None,
            _ => return,
        };
        let binding = self.bindings.entry((scope, self.text(name.node())));
        binding
            .and_modify(|earlier| *earlier = None)
            .or_insert(value);
    }

    fn within(&mut self, node: Node<'t>, mut around: Surroundings<'t>) -> Surroundings<'t> {
        match node.kind() {
            kind @ ("function_definition" | "lambda" | "class_definition") => {
                self.scopes
                    .push((Some(around.scope), kind != "class_definition"));
                around.scope = self.scopes.len() - 1;
                if kind == "function_definition" {
                    around.function = Some(node);
                }
            }
            "block" => around.block = span(node).start,
            // Triton decides an `if` on constants as it compiles.
            "if_statement" | "conditional_expression" => around.is_conditional = true,
            _ => {}
        }
        around
    }
}

/// `f` of `f` and of `a.b.f`.
fn last_word(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "identifier" => Some(node),
        "attribute" => node.child_by_field_name("attribute"),
        _ => None,
    }
}
