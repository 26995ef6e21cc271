//! How each host's template names its operands, and which characters it escapes.

use crate::literal::Joined;
use crate::{MappedText, Mistake, Operand, Use, Variant};
use ptx_tree_syntax::Span;
use std::borrow::Cow;
use std::ops::Range;

/// No one reads more of one template's mistakes.
const MOST_MISTAKES: usize = 100;

/// A template with what it is given.
#[derive(Default)]
pub(crate) struct Template<'a> {
    pub joined: Joined,
    pub operands: Vec<Operand>,
    /// The operands that have a name, with their numbers.
    pub names: foldhash::HashMap<&'a str, usize>,
    pub mistakes: Vec<Mistake>,
}

impl Template<'_> {
    /// As nvcc reads it: `%0`, `%%` and `%=`, and nothing at all if there is no operand.
    pub fn into_gnu(self, source: &str, statement: Span) -> Variant {
        self.resolve(source, &['%'], |reader, start| {
            let rest = &reader.text[start + 1..];
            let digits = leading_digits(rest);
            let span = |length: usize| start..start + 1 + length;
            match rest.as_bytes() {
                _ if reader.operands.is_empty() => reader.text.len(),
                [b'0'..=b'9', ..] => reader.numbered(span(digits.len()), '%', digits),
                [b'%', ..] => reader.replace(span(1), "%"),
                [b'=', ..] => reader.unique(span(1), statement),
                [b'[', ..] => {
                    let name = &rest[1..rest.find([']', '%']).unwrap_or(1)];
                    let whole =
                        span(1 + name.len() + usize::from(rest[1 + name.len()..].starts_with(']')));
                    let number = reader.names.get(name).copied();
                    let help =
                        number.map_or("write its number".into(), |n| format!("write `%{n}`"));
                    reader.refuse(
                        whole.clone(),
                        "nvcc cannot refer to an operand by name",
                        help,
                    );
                    reader.operand(whole, '%', number.unwrap_or(reader.operands.len()))
                }
                [letter, b'0'..=b'9', ..] if letter.is_ascii_alphabetic() => {
                    let whole = span(1 + leading_digits(&rest[1..]).len());
                    let word = &reader.text[whole.clone()];
                    let message = format!("nvcc reads `{word}` as an operand with a modifier");
                    reader.refuse(
                        whole.clone(),
                        message,
                        format!("write `%{word}` for a register"),
                    );
                    whole.end
                }
                [letter, ..] if letter.is_ascii_alphabetic() || !letter.is_ascii() => start + 1,
                [_, ..] => reader.replace(span(1), ""),
                [] => {
                    reader.refuse(span(0), "the template ends in `%`", "remove it");
                    reader.replace(span(0), "")
                }
            }
        })
    }

    /// As LLVM reads it: `$0`, `${0}`, `$$` and `${:uid}`.
    pub fn into_llvm(self, source: &str, statement: Span, are_operands_known: bool) -> Variant {
        self.resolve(source, &['$'], |reader, start| {
            let rest = &reader.text[start + 1..];
            let span = |length: usize| start..start + 1 + length;
            let braced = (rest.strip_prefix('{'))
                .and_then(|inner| inner.split_inclusive(['}', '$']).next()?.strip_suffix('}'));
            let digits = leading_digits(braced.unwrap_or(rest));
            let whole = span(braced.map_or(digits.len(), |inner| inner.len() + 2));
            match (braced, digits.parse()) {
                (_, Ok(number)) if !are_operands_known => reader.operand(whole, '$', number),
                _ if !digits.is_empty() => reader.numbered(whole, '$', digits),
                (Some(":uid"), _) => reader.unique(whole, statement),
                (Some(":comment"), _) => reader.replace(whole, "//"),
                (Some(":private"), _) => reader.replace(whole, "$L__"),
                _ if rest.starts_with('$') => reader.replace(span(1), "$"),
                _ => {
                    let help = "write `$$` for a dollar sign";
                    reader.refuse(span(0), "this `$` names no operand", help);
                    start + 1
                }
            }
        })
    }

    /// As rustc reads it: `{}`, `{0}`, `{name}`, `{{` and `}}`.
    pub fn into_rust(self, source: &str) -> Variant {
        let mut next = 0..;
        let mut variant = self.resolve(source, &['{', '}'], |reader, start| {
            let (brace, rest) = reader.text[start..].split_at(1);
            if rest.starts_with(brace) {
                return reader.replace(start..start + 2, brace);
            }
            let is_inside = |c: char| c.is_alphanumeric() || "_: ".contains(c);
            let inner = &rest[..rest.find(|c| !is_inside(c)).unwrap_or(rest.len())];
            if brace == "}" || !rest[inner.len()..].starts_with('}') {
                let message = format!("this `{brace}` is not part of an operand");
                reader.refuse(start..start + 1, message, format!("write `{brace}{brace}`"));
                return start + 1;
            }
            let whole = start..start + inner.len() + 2;
            let (name, modifier) = inner.split_once(':').unwrap_or((inner, ""));
            if !modifier.trim().is_empty() {
                reader.refuse(whole.clone(), "PTX operands take no modifier", "remove it");
            }
            let number = match name.trim() {
                "" => next.next(),
                name => reader.names.get(name).copied().or(name.parse().ok()),
            };
            reader.checked(whole, '%', number)
        });
        let mut is_used = vec![!variant.mistakes.is_empty(); variant.operands.len()];
        for used in variant
            .uses
            .iter()
            .filter(|it| it.operand < variant.operands.len())
        {
            is_used[used.operand] = true;
        }
        for (operand, _) in variant.operands.iter().zip(is_used).filter(|it| !it.1) {
            let (message, help) = (
                "this operand is never used",
                "name it, if only in a comment",
            );
            variant
                .mistakes
                .push(Mistake::new(operand.constraint, message, help));
        }
        variant
    }

    /// Calls `read` at each of the special characters. That returns where to go on.
    fn resolve(
        self,
        source: &str,
        special: &[char],
        mut read: impl FnMut(&mut Reader<'_>, usize) -> usize,
    ) -> Variant {
        let template = &self.joined.text;
        let mut reader = Reader {
            source,
            template,
            text: template.text(),
            operands: &self.operands,
            names: &self.names,
            edits: Vec::new(),
            mistakes: self.mistakes,
        };
        let mut at = 0;
        while let Some(offset) = reader.text[at..].find(special) {
            at = read(&mut reader, at + offset);
        }
        let (ptx, places) = template.replaced(reader.edits.iter().map(|it| (it.span, &it.text)));
        let uses = (reader.edits.iter().zip(places))
            .filter_map(|(edit, span)| edit.operand.map(|operand| Use { span, operand }));
        Variant {
            ptx,
            uses: uses.collect(),
            mistakes: reader.mistakes,
            operands: self.operands,
            branches: Vec::new(),
        }
    }
}

struct Edit<'a> {
    span: Span,
    text: Cow<'a, str>,
    operand: Option<usize>,
}

struct Reader<'a> {
    source: &'a str,
    template: &'a MappedText,
    text: &'a str,
    operands: &'a [Operand],
    names: &'a foldhash::HashMap<&'a str, usize>,
    edits: Vec<Edit<'a>>,
    mistakes: Vec<Mistake>,
}

impl<'a> Reader<'a> {
    fn replace(&mut self, range: Range<usize>, text: &'a str) -> usize {
        self.edit(range, text.into(), None)
    }

    /// Puts a number there that no other statement gets.
    fn unique(&mut self, range: Range<usize>, statement: Span) -> usize {
        self.edit(range, statement.start.to_string().into(), None)
    }

    fn edit(&mut self, range: Range<usize>, text: Cow<'a, str>, operand: Option<usize>) -> usize {
        let span = Span::from(range);
        self.edits.push(Edit {
            span,
            text,
            operand,
        });
        span.end as usize
    }

    fn operand(&mut self, range: Range<usize>, sigil: char, number: usize) -> usize {
        let written = &self.text[range.clone()];
        let is_plain = written.strip_prefix(sigil).is_some_and(|digits| {
            digits.parse() == Ok(number) && (digits == "0" || !digits.starts_with('0'))
        });
        let text = match is_plain {
            true => written.into(),
            false => format!("{sigil}{number}").into(),
        };
        self.edit(range, text, Some(number))
    }

    fn numbered(&mut self, range: Range<usize>, sigil: char, digits: &str) -> usize {
        self.checked(range, sigil, digits.parse().ok())
    }

    fn checked(&mut self, range: Range<usize>, sigil: char, number: Option<usize>) -> usize {
        /// How many constraints a message lists.
        const LISTED: usize = 6;
        let count = self.operands.len();
        let number = number.unwrap_or(count);
        if number >= count && self.mistakes.len() < MOST_MISTAKES {
            let constraints = self.operands.iter().take(LISTED);
            let list = constraints.map(|it| format!("`{}`", &self.source[it.constraint.range()]));
            let more = if count > LISTED { ", …" } else { "" };
            let list = Vec::from_iter(list).join(", ");
            let given = match count {
                0 => "there are none".to_owned(),
                1 => format!("there is 1 operand, with the constraint {list}"),
                _ => format!("there are {count} operands, with the constraints {list}{more}"),
            };
            let message = format!("`{}` names no operand: {given}", &self.text[range.clone()]);
            self.refuse(
                range.clone(),
                message,
                "operands are counted from 0, in the order of their constraints",
            );
        }
        self.operand(range, sigil, number)
    }

    fn refuse(&mut self, range: Range<usize>, message: impl Into<String>, help: impl Into<String>) {
        if self.mistakes.len() < MOST_MISTAKES {
            let span = self.template.host_span(range.into());
            self.mistakes.push(Mistake::new(span, message, help));
        }
    }
}

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}
