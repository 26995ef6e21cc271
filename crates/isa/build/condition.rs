//! Compiles conditions and expressions, whose slots and operands belong to one form.

use crate::form::FormCompiler;
use crate::output::{Code, variant};
use crate::tokens::{Cursor, Line, Result, Token, expand};

const COMPARISONS: [(&str, &str); 6] = [
    ("==", "Equal"),
    ("!=", "Unequal"),
    ("<", "Less"),
    ("<=", "AtMost"),
    (">", "Greater"),
    (">=", "AtLeast"),
];
const OPERAND_TESTS: [&str; 5] = ["given", "sink", "constant", "vector", "address"];

impl FormCompiler<'_> {
    /// The condition after `if`, or one that always holds.
    pub fn guard(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        if cursor.take("if") {
            return self.condition(cursor, line);
        }
        Ok(format!(
            "Condition({})",
            self.out.list("Clause", Vec::new())
        ))
    }

    pub fn condition(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        let mut clauses = Vec::new();
        loop {
            let mut tests = vec![self.test(cursor, line)?];
            while !(matches!(cursor.peek(), None | Some(Token::Quoted(_)))
                || cursor.at("or")
                || cursor.at("if"))
            {
                tests.push(self.test(cursor, line)?);
            }
            clauses.push(format!("Clause({})", self.out.list("Test", tests)));
            if !cursor.take("or") {
                return Ok(format!("Condition({})", self.out.list("Clause", clauses)));
            }
        }
    }

    fn test(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        let expected = !cursor.take("!");
        let fact = if let Some(Token::Modifier(_)) = cursor.peek() {
            format!("Any({})", self.modifiers(cursor, line)?)
        } else if let Some(name) = cursor.slot() {
            self.slot_fact(name, cursor, line)?
        } else if cursor.take("(") {
            let left = self.expression(cursor, line)?;
            let comparison = COMPARISONS.iter().find(|(mark, _)| cursor.take(mark));
            let (_, operator) = comparison.ok_or_else(|| cursor.expected("a comparison"))?;
            let right = self.expression(cursor, line)?;
            cursor.expect(")")?;
            let comparison = self.binary(operator, left, right);
            format!("Number({})", self.out.list("Expression", vec![comparison]))
        } else if let Some(test) = OPERAND_TESTS.iter().find(|test| cursor.take(test)) {
            cursor.expect("(")?;
            let fact = self.operand_fact(test, cursor.word()?)?;
            cursor.expect(")")?;
            fact
        } else {
            return Err(cursor.expected("a condition"));
        };
        Ok(format!("Test{{expected:{expected},fact:Fact::{fact}}}"))
    }

    fn slot_fact(&mut self, name: &str, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        let slot = self.slot_number(name)?;
        if !cursor.take("=") {
            return Ok(format!("Filled({slot})"));
        }
        if let Some(Token::Slot(other)) = cursor.peek()
            && let Some(other) = self.own_slot(other)
        {
            cursor.next();
            return Ok(format!("Same({slot},{other})"));
        }
        Ok(format!("Holds({slot},{})", self.modifiers(cursor, line)?))
    }

    fn operand_fact(&mut self, test: &str, name: &str) -> Result<Code> {
        for (index, operand) in self.operands.iter().enumerate() {
            if operand.name == name {
                return Ok(format!("Operand({index},Written::{})", variant(test)));
            }
            if test == "given" && operand.partner.as_ref().is_some_and(|(p, _)| p == name) {
                return Ok(format!("Operand({index},Written::Pair)"));
            }
        }
        // Another head of the block may have the operand.
        self.scope.operand(name)?;
        Ok("Filled(ABSENT)".to_owned())
    }

    /// `.a|.b|$set`, as a list of words.
    fn modifiers(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        let mut modifiers = Vec::new();
        loop {
            if let Some(name) = cursor.slot() {
                let members = self.scope.set(name)?;
                modifiers.extend(members.iter().map(|member| member.modifier.clone()));
            } else {
                let pattern = cursor
                    .modifier()
                    .ok_or_else(|| cursor.expected("a modifier"))?;
                for modifier in expand(pattern)? {
                    let error = line.error(&format!("no form offers `{modifier}`"));
                    self.out.tested.insert(modifier.clone(), error);
                    modifiers.push(modifier);
                }
            }
            if !cursor.take("|") {
                let words = modifiers
                    .iter()
                    .map(|modifier| self.out.word(modifier))
                    .collect();
                return Ok(self.out.list("Word", words));
            }
        }
    }

    fn binary(&mut self, operator: &str, left: Code, right: Code) -> Code {
        let sides = self.out.list("Expression", vec![left, right]);
        format!("Expression::Binary(Operator::{operator},{sides})")
    }

    pub fn expression(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        self.chain(
            &[
                [("+", "Add"), ("-", "Subtract")],
                [("*", "Multiply"), ("/", "Divide")],
            ],
            cursor,
            line,
        )
    }

    /// Operators of falling precedence, each level associating to the left.
    fn chain(
        &mut self,
        levels: &[[(&str, &str); 2]],
        cursor: &mut Cursor,
        line: &Line,
    ) -> Result<Code> {
        let Some((operators, tighter)) = levels.split_first() else {
            return self.factor(cursor, line);
        };
        let mut left = self.chain(tighter, cursor, line)?;
        while let Some((_, operator)) = operators.iter().find(|(mark, _)| cursor.take(mark)) {
            let right = self.chain(tighter, cursor, line)?;
            left = self.binary(operator, left, right);
        }
        Ok(left)
    }

    fn factor(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Code> {
        if let Some(value) = cursor.number() {
            return Ok(format!("Expression::Number({value})"));
        }
        if let Some(name) = cursor.slot() {
            return Ok(format!("Expression::Count({})", self.slot_number(name)?));
        }
        let name = if cursor.at("(") { "" } else { cursor.word()? };
        if !cursor.take("(") {
            let lines = self.scope.number(name)?;
            return self.cases(lines);
        }
        let value = match name {
            "" => self.expression(cursor, line)?,
            "min" | "max" => {
                let left = self.expression(cursor, line)?;
                cursor.expect(",")?;
                let right = self.expression(cursor, line)?;
                self.binary(&variant(name), left, right)
            }
            "bits" => format!("Expression::Bits({})", self.named_slot(cursor)?),
            "m" | "n" | "k" => format!("Expression::After({},'{name}')", self.named_slot(cursor)?),
            _ => return Err(format!("no function `{name}`")),
        };
        cursor.expect(")")?;
        Ok(value)
    }

    /// Lines of `EXPRESSION if CONDITION`, as one expression.
    pub fn cases(&mut self, lines: &[Line]) -> Result<Code> {
        let mut cases = Vec::new();
        for line in lines {
            cases.push(line.read(|cursor| {
                cursor.take("moves");
                let (value, when) = (self.expression(cursor, line)?, self.guard(cursor, line)?);
                Ok(format!("NumberCase{{when:{when},value:{value}}}"))
            })?);
        }
        Ok(format!(
            "Expression::Cases({})",
            self.out.list("NumberCase", cases)
        ))
    }
}
