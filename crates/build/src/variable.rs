//! Declarations of variables and parameters.

use crate::{IntoOperands, Operand, Result, Symbol};
use ptx_isa_table::check::{self as flat, ParameterKind};
use ptx_isa_table::{StateSpace, Type};
use ptx_tree_records::{Linkage, Pointer};

/// A variable or parameter to declare.
#[derive(Clone, Debug)]
#[must_use]
pub struct Variable {
    space: StateSpace,
    ty: Type,
    name: String,
    linkage: Option<Linkage>,
    align: Option<u64>,
    lanes: Option<u8>,
    pointer: Option<Pointer>,
    dimensions: Vec<Option<u64>>,
    initializer: Option<Operand<'static>>,
}

impl Variable {
    /// A scalar.
    pub fn new(space: StateSpace, ty: Type, name: &str) -> Self {
        Self {
            space,
            ty,
            name: name.to_owned(),
            linkage: None,
            align: None,
            lanes: None,
            pointer: None,
            dimensions: Vec::new(),
            initializer: None,
        }
    }

    /// A scalar in `.param`.
    pub fn parameter(ty: Type, name: &str) -> Self {
        Self::new(StateSpace::Param, ty, name)
    }

    /// Adds a dimension, the outermost first. `None` leaves the length to the initialiser, the
    /// launch or another module.
    pub fn array(mut self, length: impl Into<Option<u64>>) -> Self {
        self.dimensions.push(length.into());
        self
    }

    /// Makes each element a `.v2` or `.v4`.
    pub fn vector(mut self, lanes: u8) -> Self {
        self.lanes = Some(lanes);
        self
    }

    /// Aligns it to so many bytes.
    pub fn align(mut self, bytes: u64) -> Self {
        self.align = Some(bytes);
        self
    }

    /// Sets how other modules see it.
    pub fn linkage(mut self, linkage: Linkage) -> Self {
        self.linkage = Some(linkage);
        self
    }

    /// Says where a kernel's parameter points, and how that is aligned.
    pub fn points_to(mut self, space: StateSpace, align: u64) -> Self {
        let (space, align) = (Some(space), Some(align));
        self.pointer = Some(Pointer {
            space,
            opaque: None,
            align,
        });
        self
    }

    /// Gives a scalar its value: a constant or a symbol's address.
    pub fn value(mut self, value: impl Into<Operand<'static>>) -> Self {
        self.initializer = Some(value.into());
        self
    }

    /// Gives an array or vector its elements; [`Operand::vector`] makes a row of them.
    pub fn elements(self, elements: impl IntoOperands<'static>) -> Self {
        self.value(Operand::vector(elements))
    }

    /// Its text without a semicolon, and its handle. `role` is what a `.param` is for here.
    pub(crate) fn declaration(self, role: ParameterKind) -> Result<(String, Symbol)> {
        let Self { space, ty, .. } = self;
        let meaning = match space {
            StateSpace::Reg => flat::Symbol::Register {
                ty,
                lanes: self.lanes.unwrap_or(1),
            },
            _ => flat::Symbol::Variable(flat::Variable {
                space,
                ty,
                is_array: !self.dimensions.is_empty(),
                parameter: (space == StateSpace::Param).then_some(role),
            }),
        };
        let symbol = Symbol::declared(&self.name, meaning)?;
        let words = [
            self.linkage.map(|linkage| format!(".{linkage}")),
            Some(format!(".{space}")),
            self.align.map(|bytes| format!(".align {bytes}")),
            self.lanes.map(|lanes| format!(".v{lanes}")),
            Some(format!(".{ty}")),
            self.pointer.map(|pointer| pointer.to_string()),
            Some(self.name),
        ];
        let mut text = Vec::from_iter(words.into_iter().flatten()).join(" ");
        for length in self.dimensions {
            text += &length.map_or("[]".to_owned(), |length| format!("[{length}]"));
        }
        if let Some(value) = self.initializer {
            value.flaw.map_or(Ok(()), Err)?;
            text = text + " = " + &value.text;
        }
        Ok((text, symbol))
    }
}
