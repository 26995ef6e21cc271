//! Debug sections and their data.

use super::directive::debug_symbol;
use super::{Block, Constant, Item, Name, Symbol};
use ptx_tree_syntax::{Field, Kind, Node};

/// A `.section`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Section<'m>(pub(crate) Item<'m>);

impl<'m> Section<'m> {
    /// Its syntax node.
    pub fn syntax(self) -> Node<'m> {
        self.0.node()
    }

    /// Its name, with the dot.
    pub fn name(self) -> &'m str {
        Name::of(self.0, self.syntax(), Field::Name).text
    }

    /// Its labels and data.
    pub fn body(self) -> Option<Block<'m>> {
        Block::of(self.0)
    }
}

/// One line of a section: `.b8 1, 17, 0`
#[derive(Clone, Copy, Debug)]
pub struct Data<'m>(pub(super) Item<'m>);

/// One value of [`Data`].
#[derive(Clone, Copy, Debug)]
pub enum Datum<'m> {
    /// A number.
    Constant(Constant),
    /// The address of a label, variable or section.
    Symbol(Symbol<'m>),
    /// The first label less the second.
    Difference(Name<'m>, Name<'m>),
    /// Something without a value, such as `08`.
    Unevaluated(Node<'m>),
}

impl<'m> Data<'m> {
    /// The width of each value.
    pub fn bits(self) -> u32 {
        match self.0.node().child(Field::Type).map(Node::text) {
            Some(".b16") => 16,
            Some(".b32" | ".4byte") => 32,
            Some(".b64" | ".quad") => 64,
            _ => 8,
        }
    }

    /// Its values.
    pub fn values(self) -> impl Iterator<Item = Datum<'m>> + Clone {
        let nodes = self
            .0
            .node()
            .named_children()
            .filter(|node| node.field() != Field::Type);
        nodes.flat_map(move |node| {
            let is_run = node.kind() == Kind::IntegerRun;
            let run = Constant::run(if is_run { node.text() } else { "" })
                .map(move |value| value.map_or(Datum::Unevaluated(node), Datum::Constant));
            run.chain((!is_run).then(|| self.datum(node).unwrap_or(Datum::Unevaluated(node))))
        })
    }

    fn datum(self, node: Node<'m>) -> Option<Datum<'m>> {
        let name = |field| Name::of(self.0, node, field);
        match node.kind() {
            Kind::LabelDifference => Some(Datum::Difference(name(Field::Left), name(Field::Right))),
            Kind::Identifier | Kind::SectionName | Kind::OffsetExpression => {
                debug_symbol(self.0, node).map(Datum::Symbol)
            }
            _ => Constant::evaluate(node).ok().map(Datum::Constant),
        }
    }
}
