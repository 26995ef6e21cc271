//! The value of an `#if` condition, as far as the target decides it.

use crate::grammar::Grammar;
use crate::{Language, literal};
use ptx_isa_table::Target;
use tree_sitter::Node;

/// What nvcc defines in its pass over device code, on a 64-bit system.
const DEFINED: [&str; 5] = [
    "__CUDA_ARCH__",
    "__CUDACC__",
    "__NVCC__",
    "__cplusplus",
    "__LP64__",
];

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Unknown,
    Number(i128),
    /// `__CUDA_ARCH__`
    Architecture,
    /// `defined(__CUDA_ARCH_FEAT_SM90_ALL)`
    IsTarget(Target),
    Binary(Box<[Condition; 2]>, String),
}

impl Condition {
    pub fn parse(condition: &str, grammar: &mut Grammar) -> Self {
        let text = format!("#if {condition}\n#endif\n");
        let tree = grammar
            .parse(&text)
            .filter(|it| !it.root_node().has_error());
        let read = tree.and_then(|tree| {
            let directive = tree.root_node().child(0)?;
            Self::of(directive.child_by_field_name("condition")?, &text)
        });
        read.unwrap_or(Self::Unknown)
    }

    fn of(node: Node<'_>, text: &str) -> Option<Self> {
        let field = |name| node.child_by_field_name(name);
        let side = |name| {
            field(name)
                .and_then(|it| Self::of(it, text))
                .unwrap_or(Self::Unknown)
        };
        let operator = field("operator").map(|it| it.kind().to_owned());
        Some(match (node.kind(), &text[node.byte_range()]) {
            ("number_literal", number) => Self::Number(literal::integer(number, Language::Cpp)?),
            ("identifier", "__CUDA_ARCH__") => Self::Architecture,
            ("parenthesized_expression", _) => Self::of(node.named_child(0)?, text)?,
            ("preproc_defined", _) => match &text[node.named_child(0)?.byte_range()] {
                name if DEFINED.contains(&name) => Self::Number(1),
                name => {
                    let number = name
                        .strip_prefix("__CUDA_ARCH_FEAT_SM")?
                        .strip_suffix("_ALL")?;
                    Self::IsTarget(format!("sm_{number}a").parse().ok()?)
                }
            },
            ("unary_expression", whole) if whole.starts_with('!') => {
                Self::Binary([side("argument"), Self::Number(0)].into(), "==".into())
            }
            ("binary_expression", _) => {
                Self::Binary([side("left"), side("right")].into(), operator?)
            }
            _ => return None,
        })
    }

    pub fn holds(&self, target: Option<Target>) -> Option<bool> {
        self.value(target).map(|value| value != 0)
    }

    fn value(&self, target: Option<Target>) -> Option<i128> {
        let (sides, operator) = match self {
            Self::Unknown => return None,
            Self::Number(value) => return Some(*value),
            Self::Architecture => return Some(i128::from(target?.number()) * 10),
            Self::IsTarget(wanted) => return Some((target? == *wanted).into()),
            Self::Binary(sides, operator) => {
                (sides.each_ref().map(|it| it.value(target)), operator)
            }
        };
        let truths = sides.map(|side| side.map(|value| value != 0));
        let truth = match (operator.as_str(), sides) {
            ("&&", _) if truths.contains(&Some(false)) => false,
            ("||", _) if truths.contains(&Some(true)) => true,
            ("&&" | "||", _) => truths[0].and(truths[1])?,
            ("<", [left, right]) => left? < right?,
            ("<=", [left, right]) => left? <= right?,
            (">", [left, right]) => left? > right?,
            (">=", [left, right]) => left? >= right?,
            ("==", [left, right]) => left? == right?,
            ("!=", [left, right]) => left? != right?,
            _ => return None,
        };
        Some(truth.into())
    }
}
