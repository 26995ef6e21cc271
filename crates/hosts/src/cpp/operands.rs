//! The operands and clobbers of an `asm`, by nvcc's rules.

use super::form::{Form, OperandForm};
use super::lexer::{Kind, Token};
use super::outline::Outline;
use crate::template::Template;
use crate::{Language, Mistake, Operand, OperandClass};
use ptx_tree_syntax::Span;
use std::borrow::Cow;
use std::ops::Range;

/// The tokens of one statement.
pub(super) struct Parts<'a, 't> {
    pub outline: &'t Outline<'a>,
    pub tokens: &'t [Token],
    pub items: &'t [Range<usize>],
}

impl<'a> Parts<'a, '_> {
    /// Returns the place of any macro that may stand for several operands, and was taken for one.
    pub fn add_operands(&self, form: &Form, template: &mut Template<'a>) -> Option<Span> {
        let mut guess = None;
        for operand in &form.operands {
            let constraint = self.span(operand.constraint);
            let class = match self.string(operand.constraint) {
                Some(text) => self.class(&text, operand).unwrap_or_else(|mistake| {
                    template.mistakes.push(mistake);
                    OperandClass::Unknown
                }),
                None if self.is_one_constraint(operand.constraint) => OperandClass::Unknown,
                None => {
                    guess.get_or_insert(constraint);
                    OperandClass::Unknown
                }
            };
            if let Some(name) = operand.name {
                template
                    .names
                    .insert(self.inside(name), template.operands.len());
            }
            template.operands.push(Operand { constraint, class });
        }
        for &clobber in &form.clobbers {
            if self.string(clobber).is_some_and(|name| name != "memory") {
                let message = "device code can clobber only `\"memory\"`";
                template
                    .mistakes
                    .push(Mistake::new(self.span(clobber), message, "remove it"));
            }
        }
        guess
    }

    fn class(&self, constraint: &str, operand: &OperandForm) -> Result<OperandClass, Mistake> {
        let span = self.span(operand.constraint);
        let written = constraint.strip_prefix(['=', '+']);
        let letter = written.unwrap_or(constraint).trim_start_matches('&');
        let class = Language::Cpp.class(letter, span)?;
        let (message, help) = match (operand.is_output, written.is_some(), class) {
            (true, false, _) => (
                format!("the output `\"{constraint}\"` has no `=` or `+`"),
                format!("write `\"={letter}\"`, or `\"+{letter}\"` if it is read too"),
            ),
            (false, true, _) => (
                format!("the input `\"{constraint}\"` cannot be written"),
                format!("write `\"{letter}\"`, or move it before the second `:`"),
            ),
            (true, _, OperandClass::Constant(_) | OperandClass::Text) => (
                format!("the constant `\"{constraint}\"` cannot be an output"),
                "use the constraint of a register, such as `\"=r\"`".to_owned(),
            ),
            (.., OperandClass::Constant(_)) => {
                let value = self
                    .outline
                    .preprocessor
                    .integer(self.inside(operand.value));
                return Ok(OperandClass::Constant(value));
            }
            _ => return Ok(class),
        };
        Err(Mistake::new(span, message, help))
    }

    fn tokens_of(&self, item: usize) -> &[Token] {
        &self.tokens[self.items[item].clone()]
    }

    fn span(&self, item: usize) -> Span {
        let spans = self.tokens_of(item).iter().map(|token| token.span);
        spans.reduce(Span::cover).unwrap_or_default()
    }

    /// What lies between an item's brackets.
    fn inside(&self, item: usize) -> &'a str {
        let text = &self.outline.source[self.span(item).range()][1..];
        text.strip_suffix([')', ']']).unwrap_or(text).trim()
    }

    fn string(&self, item: usize) -> Option<Cow<'a, str>> {
        let tokens = self.tokens_of(item);
        if let [
            Token {
                kind: Kind::String { content, .. },
                ..
            },
        ] = tokens
        {
            return Some(self.outline.source[content.range()].into());
        }
        let joined = self.outline.preprocessor.join(tokens.iter().copied());
        joined
            .hole
            .is_none()
            .then(|| joined.text.text().to_owned().into())
    }

    fn is_one_constraint(&self, item: usize) -> bool {
        let is_string = |&token: &Token| {
            token.kind != Kind::Word
                || self
                    .outline
                    .preprocessor
                    .is_always_string(self.outline.text(token))
        };
        self.tokens_of(item).iter().all(is_string)
    }
}
