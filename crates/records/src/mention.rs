//! Where a statement has names, and what it does with each. It is the same for all of a shape.

use crate::{Instruction, Item, Name};
use ptx_isa_table::Role;
use ptx_tree_syntax::{Field, Kind, Node};

/// A place in a statement where a register, variable, function or label is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The name's [`Node::index`].
    pub node: u32,
    /// The position of the operand that holds it; none for a guard, and outside instructions.
    pub operand: Option<u32>,
    /// What the statement does to what is named; none where the name is declared. A name inside
    /// brackets is only read, whatever happens to the memory.
    pub role: Option<Role>,
}

impl<'m> Item<'m> {
    /// Its names in source order, less those that stand for nothing in any scope: targets, the
    /// parameters of a prototype, the fields of a sampler and the stem of a range of labels.
    #[inline]
    pub fn mentions(self) -> &'m [Mention] {
        let known = &self.module.tree.note(self.index).mentions;
        known.get_or_init(|| {
            let mut found = Vec::new();
            match Instruction::of(self) {
                Some(instruction) => of_instruction(instruction, &mut found),
                None => of_directive(self.node(), self.has_body(), &mut found),
            }
            found.into()
        })
    }

    /// The name at one of its [`Item::mentions`].
    #[inline]
    pub fn name(self, mention: Mention) -> Name<'m> {
        Name::new(self, self.node().at(mention.node))
    }

    /// The position among its [`Item::mentions`] of the node with that [`Node::index`].
    #[inline]
    pub fn mention_at(self, node: u32) -> Option<usize> {
        self.mentions()
            .binary_search_by_key(&node, |mention| mention.node)
            .ok()
    }
}

fn of_instruction(instruction: Instruction<'_>, found: &mut Vec<Mention>) {
    let mut add = |part: Node<'_>, operand, role| {
        let names = part.descendants().filter(|node| node.kind().is_name());
        found.extend(names.map(|name| Mention {
            node: name.index(),
            operand,
            role: Some(role),
        }));
    };
    if let Some(guard) = instruction.syntax().child(Field::Guard) {
        add(guard, None, Role::Read);
    }
    for (index, operand) in instruction.operands().enumerate() {
        let role = match operand.syntax().kind() {
            Kind::Address | Kind::HandleAddress | Kind::ArrayElement => Role::Read,
            _ => instruction.operand_role(index),
        };
        add(operand.syntax(), Some(index as u32), role);
    }
}

/// Recursion is bounded by the nesting limit of the syntax.
fn of_directive(parent: Node<'_>, has_body: bool, found: &mut Vec<Mention>) {
    for node in parent.children() {
        if !node.kind().is_name() {
            if has_body || node.kind() != Kind::ParameterList {
                of_directive(node, has_body, found);
            }
            continue;
        }
        let role = match (parent.kind(), node.field() == Field::Name) {
            (Kind::TargetDirective | Kind::LabelRange, _)
            | (Kind::FieldInitializer, _)
            | (Kind::CallPrototype, false) => continue,
            (Kind::AliasDirective | Kind::GenericAddress, _) | (_, false) => Some(Role::Read),
            (_, true) => None,
        };
        found.push(Mention {
            node: node.index(),
            operand: None,
            role,
        });
    }
}
