//! Code navigation tags, from tree-sitter-tags run on one statement of each shape.

use crate::{ByShape, Lazy, Module, Span};
use ptx_tree_syntax::{self as syntax, Field, Kind, Node, Sample};
use tree_sitter_tags::{TagsConfiguration, TagsContext};

static CONFIGURATION: Lazy<TagsConfiguration> = Lazy::new(|| {
    TagsConfiguration::new(syntax::language(), tree_sitter_ptx::TAGS_QUERY, "")
        .expect("the tags query suits the grammar")
});

/// A name that the grammar's tags query marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag<'m> {
    /// The name, as written.
    pub name: &'m str,
    /// Where the name stands.
    pub span: Span,
    /// `function`, `variable` or `call`.
    pub kind: &'static str,
    /// What the statement does with the name.
    pub role: TagRole,
}

/// What a [`Tag`]'s statement does with its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TagRole {
    /// It is a function with a body, an alias or a variable.
    Definition,
    /// It is a function without a body.
    Declaration,
    /// It calls the function, or lists it as a target of a call.
    Reference,
}

/// A tag in terms of its shape.
#[derive(Clone, Copy)]
struct ShapeTag {
    token: u32,
    kind: &'static str,
    role: TagRole,
}

impl Module<'_> {
    /// The functions, module variables and direct calls, in source order.
    pub fn tags(&self) -> Vec<Tag<'_>> {
        let mut context = TagsContext::new();
        let mut by_shape = ByShape::new(self);
        let mut tags = Vec::new();
        for item in self.items(0..self.tree.len()) {
            // A sample stands at the top of a module of its own, where every variable is tagged.
            if item.kind() == Kind::VariableDeclaration
                && self.tree.block_around(item.index).is_some()
            {
                continue;
            }
            let found = by_shape.get(item, || shape_tags(&mut context, item.node()));
            tags.extend(found.iter().map(|&ShapeTag { token, kind, role }| {
                let name = item.node().at(token);
                Tag {
                    name: name.text(),
                    span: name.span(),
                    kind,
                    role,
                }
            }));
        }
        tags
    }
}

fn shape_tags(context: &mut TagsContext, statement: Node<'_>) -> Vec<ShapeTag> {
    let may_have_tags = match statement.kind() {
        Kind::Instruction => statement.child(Field::Callee).is_some(),
        Kind::Function | Kind::AliasDirective | Kind::CallTargets => true,
        kind => kind == Kind::VariableDeclaration,
    };
    if !may_have_tags {
        return Vec::new();
    }
    let is_prototype = statement.kind() == Kind::Function && statement.child(Field::Body).is_none();
    let sample = Sample::of(statement, |node| node.kind() == Kind::InitializerList);
    let found = context.generate_tags(&CONFIGURATION, sample.text.as_bytes(), None);
    // Only cancelling makes an error.
    (found.into_iter().flat_map(|(tags, _)| tags).flatten())
        .filter_map(|tag| {
            Some(ShapeTag {
                token: sample.token_at(tag.name_range.start)?,
                kind: match CONFIGURATION.syntax_type_name(tag.syntax_type_id) {
                    // The query has to make do with GitHub's kinds.
                    "constant" => "variable",
                    kind => kind,
                },
                role: match tag.is_definition {
                    true if is_prototype => TagRole::Declaration,
                    true => TagRole::Definition,
                    false => TagRole::Reference,
                },
            })
        })
        .collect()
}
