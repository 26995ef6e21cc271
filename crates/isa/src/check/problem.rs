//! What the checker reports.

use crate::names::spelled;

/// One thing that is wrong with an instruction.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Problem {
    /// The kind of problem.
    pub code: Code,
    /// The part at fault.
    pub place: Place,
    /// What is wrong, in lower case with no full stop. Code is in backticks.
    pub message: String,
    /// The fix or the accepted alternatives.
    pub help: Option<String>,
    /// Text to put in place of the opcode or modifier at fault; empty to remove it.
    pub replacement: Option<String>,
    /// Whether ptxas lets it pass.
    pub is_warning: bool,
}

impl Problem {
    pub(super) fn new(code: Code, place: Place, message: String) -> Self {
        Self {
            code,
            place,
            message,
            help: None,
            replacement: None,
            is_warning: false,
        }
    }

    pub(super) fn with_help(self, help: String) -> Self {
        Self {
            help: Some(help),
            ..self
        }
    }

    pub(super) fn with_replacement(self, text: &str) -> Self {
        let help = match text {
            "" => "remove it".to_owned(),
            _ => format!("did you mean `{text}`?"),
        };
        Self {
            replacement: Some(text.to_owned()),
            ..self.with_help(help)
        }
    }
}

/// A part of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// All of it.
    Instruction,
    /// The opcode and all the modifiers.
    Mnemonic,
    /// The first word.
    Opcode,
    /// The modifier at this index.
    Modifier(usize),
    /// An operand, or an item within it.
    Operand {
        /// Which top-level operand.
        index: usize,
        /// The position of the part at fault in the flat list that was checked.
        item: Option<usize>,
    },
}

spelled! {
    /// The kind of a [`Problem`]. Its spelling is stable.
    #[non_exhaustive]
    Code {
        /// No instruction starts with this word.
        UnknownOpcode = "unknown-opcode",
        /// No form of the instruction takes this modifier.
        UnknownModifier = "unknown-modifier",
        /// A modifier is needed.
        MissingModifier = "missing-modifier",
        /// A modifier appears twice.
        RepeatedModifier = "repeated-modifier",
        /// A modifier is out of order.
        MisplacedModifier = "misplaced-modifier",
        /// Modifiers, or a modifier and an operand, do not go together.
        ConflictingModifiers = "conflicting-modifiers",
        /// Too many or too few operands.
        OperandCount = "operand-count",
        /// A constant where a register is needed, or the like.
        OperandKind = "operand-kind",
        /// A register or constant of the wrong type.
        OperandType = "operand-type",
        /// A vector with too many or too few elements.
        VectorLength = "vector-length",
        /// A constant that is not among the allowed values.
        ConstantRange = "constant-range",
        /// A destination that cannot be written.
        NotWritable = "not-writable",
        /// An address in the wrong state space.
        AddressSpace = "address-space",
        /// A 32-bit address in a module of 64-bit addresses.
        AddressSize = "address-size",
        /// A selector that the operand cannot take.
        InvalidSelector = "invalid-selector",
        /// The `.version` is too old.
        NeedsVersion = "needs-version",
        /// The `.target` lacks the feature.
        NeedsTarget = "needs-target",
        /// The `.version` is too new for the feature.
        Removed = "removed-feature",
    }
}
