//! What the typed views of `ptx-tree` stand on. It is no API of its own.
//!
//! `typed_views!()` expands to calls of three macros, which the caller defines: `views!` lists the
//! instructions, `accessors!` has the methods of one view, and `modifiers!` is the enum that one
//! returns. An accessor has an array with an entry for each form of its view.

use crate::table::Accept;
use crate::{Decoded, Modifier, OperandShape};

include!(concat!(env!("OUT_DIR"), "/views.rs"));

/// Where a form has an operand, by the position of a parameter.
#[derive(Clone, Copy)]
pub enum Path {
    /// Nowhere.
    Absent,
    /// The operand, or the left side of its pair.
    Main(u8),
    /// The right side of its pair.
    Partner(u8),
    /// This item of those that its brackets can hold.
    Item(u8, u8),
}

/// The number of the instruction's view, if it matches a form.
#[inline]
pub fn number(decoded: &Decoded) -> Option<u16> {
    Some(decoded.form()?.view.0)
}

/// The modifier in the slot that `slots` gives for the instruction's form.
pub fn modifier<'a>(decoded: &'a Decoded, slots: &[u8]) -> Option<&'a Modifier> {
    let binding = decoded.binding()?;
    let filling = binding.filling(*slots.get(usize::from(binding.form.view.1))?)?;
    decoded.modifiers().get(usize::from(filling.position))
}

/// The index of the operand that `paths` gives for the instruction's form, and of its part.
pub fn operand(decoded: &Decoded, paths: &[Path]) -> Option<(usize, Option<usize>)> {
    let binding = decoded.binding()?;
    let path = *paths.get(usize::from(binding.form.view.1))?;
    let (Path::Main(number) | Path::Partner(number) | Path::Item(number, _)) = path else {
        return None;
    };
    let part = match (path, binding.shapes[usize::from(number)]?) {
        (Path::Main(_), OperandShape::Pair) => Some(0),
        (Path::Main(_), _) => None,
        (Path::Partner(_), OperandShape::Pair) => Some(1),
        (Path::Item(_, wanted), OperandShape::Address(count)) => {
            let case = binding.case(&binding.form.parameters[usize::from(number)])?;
            let Accept::Brackets(items) = case.accepts.first()? else {
                return None;
            };
            let present = items
                .iter()
                .zip(0..)
                .filter(|(item, _)| binding.case(item).is_some());
            let is_full = present.clone().count() == usize::from(count);
            let mut written = present.filter(|(item, _)| is_full || !item.optional);
            Some(written.position(|(_, index)| index == wanted)?)
        }
        _ => return None,
    };
    Some((binding.operand(number)?, part))
}
