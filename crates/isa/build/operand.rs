//! Compiles the operands of a form.

use crate::form::FormCompiler;
use crate::output::{Code, variant};
use crate::scope::needs_in_parentheses;
use crate::tokens::{Cursor, Line, Result, Token};

const CODE_NAMES: [&str; 5] = [
    "label",
    "branch_targets",
    "function",
    "call_targets",
    "list",
];
const FLAGS: [&str; 9] = [
    "register", "constant", "relaxed", "exact", "sink", "negate", "special", "symbol", "sized",
];

/// An operand as a head, or a pair of brackets, lists it.
#[derive(Clone)]
pub struct Mention {
    pub name: String,
    pub optional: bool,
    /// The `p` of `d|p`, and whether it is optional.
    pub partner: Option<(String, bool)>,
}

/// `d{|p}, a, {b}`.
pub fn mentions(cursor: &mut Cursor) -> Result<Vec<Mention>> {
    let mut mentions = Vec::new();
    loop {
        let optional = cursor.take("{");
        let name = cursor.word()?.to_owned();
        let partner = if cursor.take("|") {
            Some((cursor.word()?.to_owned(), false))
        } else if cursor.take("{") {
            cursor.expect("|")?;
            let name = cursor.word()?.to_owned();
            cursor.expect("}")?;
            Some((name, true))
        } else {
            None
        };
        if optional {
            cursor.expect("}")?;
        }
        mentions.push(Mention {
            name,
            optional,
            partner,
        });
        if !cursor.take(",") {
            return Ok(mentions);
        }
    }
}

impl FormCompiler<'_> {
    pub fn parameters(&mut self, mentions: &[Mention]) -> Result<Code> {
        let mut parameters = Vec::new();
        for Mention {
            name,
            optional,
            partner,
        } in mentions
        {
            let partner = partner.iter().map(|(name, optional)| Mention {
                name: name.clone(),
                optional: *optional,
                partner: None,
            });
            let partner = self.parameters(&partner.collect::<Vec<_>>())?;
            let mut cases = Vec::new();
            for line in self.scope.operand(name)? {
                cases.push(line.read(|cursor| self.operand_case(name, cursor, line))?);
            }
            let (name, cases) = (self.out.text(name), self.out.list("OperandCase", cases));
            parameters.push(format!(
                "Parameter{{name:{name},optional:{optional},cases:{cases},partner:{partner}}}"
            ));
        }
        Ok(self.out.list("Parameter", parameters))
    }

    fn operand_case(&mut self, name: &str, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        let role = ["write", "read_write"]
            .into_iter()
            .find(|role| cursor.take(role));
        let unchecked = cursor.take("unchecked");
        let mut accepts = vec![self.accept(cursor, line)?];
        while cursor.take("or") {
            accepts.push(self.accept(cursor, line)?);
        }
        let when = self.guard(cursor, line)?;
        let meaning = self
            .out
            .text(cursor.quoted().unwrap_or(self.scope.meaning(name)));
        let (role, accepts) = (
            variant(role.unwrap_or("read")),
            self.out.list("Accept", accepts),
        );
        Ok(format!(
            "OperandCase{{when:{when},role:Role::{role},meaning:{meaning},accepts:{accepts},\
             unchecked:{unchecked}}}"
        ))
    }

    fn accept(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        if let Some(name) = CODE_NAMES.iter().find(|name| cursor.take(name)) {
            return Ok(format!("Accept::Code(CodeKind::{})", variant(name)));
        }
        if cursor.take("[") {
            let items = self.parameters(&mentions(cursor)?)?;
            cursor.expect("]")?;
            return Ok(format!("Accept::Brackets({items})"));
        }
        if cursor.take("{") {
            let items = self.parameters(&mentions(cursor)?)?;
            cursor.expect("}")?;
            return Ok(format!("Accept::Braces({items})"));
        }
        if cursor.take("address") {
            let space = self.space_source(cursor)?;
            let unified = cursor.take("unified");
            return Ok(format!(
                "Accept::Address{{space:{space},unified:{unified}}}"
            ));
        }
        self.value(cursor, line)
    }

    /// `($space)`, `(.shared)`, `(tmem)` or `(generic)`.
    fn space_source(&mut self, cursor: &mut Cursor) -> Result<Code> {
        cursor.expect("(")?;
        let space = if let Some(modifier) = cursor.modifier() {
            format!("Fixed({})", self.out.word(modifier))
        } else if cursor.take("tmem") {
            format!("Tensor({})", cursor.take("exact"))
        } else if cursor.take("generic") {
            "Slot(ABSENT)".to_owned()
        } else {
            format!("Slot({})", self.named_slot(cursor)?)
        };
        cursor.expect(")")?;
        Ok(format!("SpaceSource::{space}"))
    }

    fn type_source(&mut self, cursor: &mut Cursor) -> Result<Code> {
        if let Some(modifier) = cursor.modifier() {
            if !self.out.is_type(modifier) {
                return Err(format!("`{modifier}` is not a type"));
            }
            return Ok(format!("Fixed(Type::{})", variant(modifier)));
        }
        if !cursor.take("wide") {
            return Ok(format!("Slot({})", self.named_slot(cursor)?));
        }
        cursor.expect("(")?;
        let slot = self.named_slot(cursor)?;
        cursor.expect(")")?;
        Ok(format!("Wide({slot})"))
    }

    fn value(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        let ty = self.type_source(cursor)?;
        let needs = needs_in_parentheses(cursor, self.out)?;
        let needs = self.out.list("Needs", needs.into_iter().collect());
        let (mut length, mut symbol_space) = (Vec::new(), Vec::new());
        if cursor.take("[") {
            length.push(self.expression(cursor, line)?);
            cursor.expect("]")?;
        }
        let (mut flags, mut selectors) = (Vec::new(), Vec::new());
        loop {
            if let Some(flag) = FLAGS.iter().find(|flag| cursor.take(flag)) {
                flags.push(format!("Flags::{}", flag.to_uppercase()));
                if *flag == "symbol" && cursor.at("(") {
                    symbol_space.push(self.space_source(cursor)?);
                }
            } else if cursor.take("select") {
                cursor.expect("(")?;
                let name = cursor.slot().ok_or_else(|| cursor.expected("a set"))?;
                let members = self.scope.set(name)?;
                selectors.extend(members.iter().map(|member| self.out.text(&member.modifier)));
                cursor.expect(")")?;
            } else {
                break;
            }
        }
        let values = if cursor.take("in") {
            self.ranges(cursor)?
        } else {
            Vec::new()
        };
        Ok(format!(
            "Accept::Value(Value{{ty:TypeSource::{ty},length:{},flags:Flags({}),values:{},\
             selectors:{},symbol_space:{},needs:{needs}}})",
            self.out.list("Expression", length),
            if flags.is_empty() {
                "0".to_owned()
            } else {
                flags.join("|")
            },
            self.out.list("ValueRange", values),
            self.out.list("Text", selectors),
            self.out.list("SpaceSource", symbol_space),
        ))
    }

    fn ranges(&mut self, cursor: &mut Cursor) -> Result<Vec<Code>> {
        let mut ranges = Vec::new();
        while ranges.is_empty()
            || matches!(cursor.peek(), Some(Token::Number(_) | Token::Mark("-")))
        {
            let number = |cursor: &mut Cursor| cursor.number().ok_or(cursor.expected("a number"));
            let first = number(cursor)?;
            let last = if cursor.take("..") {
                number(cursor)?
            } else {
                first
            };
            let step = if cursor.take("/") { number(cursor)? } else { 1 };
            let needs = needs_in_parentheses(cursor, self.out)?;
            let needs = self.out.list("Needs", needs.into_iter().collect());
            ranges.push(format!(
                "ValueRange{{first:{first},last:{last},step:{step},needs:{needs}}}"
            ));
        }
        Ok(ranges)
    }
}
