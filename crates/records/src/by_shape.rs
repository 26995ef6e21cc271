//! The cache for work that is the same for every statement of a shape.

use crate::{Item, Module};

/// One value for each shape of a module, made when the shape is first met.
///
/// Statements share a shape when they differ only in names and numbers, so a value may depend on
/// the opcode, the modifiers and the kinds and indices of nodes, but on no name or constant.
#[derive(Clone, Debug)]
pub struct ByShape<T>(Vec<Option<T>>);

impl<T> ByShape<T> {
    /// An empty cache for the statements of `module`.
    pub fn new(module: &Module<'_>) -> Self {
        Self(Vec::from_iter((0..module.shape_count()).map(|_| None)))
    }

    /// The value for the shape of `statement`, which `make` gives the first time.
    #[inline]
    pub fn get<'m>(&mut self, statement: impl Into<Item<'m>>, make: impl FnOnce() -> T) -> &mut T {
        self.slot(statement).get_or_insert_with(make)
    }

    /// Where that value is kept, for one that can go stale.
    #[inline]
    pub fn slot<'m>(&mut self, statement: impl Into<Item<'m>>) -> &mut Option<T> {
        &mut self.0[statement.into().shape_id()]
    }
}
