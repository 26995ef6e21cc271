//! Definitions: sets, meanings, operands, numbers and groups, and the requirements they carry.

use std::collections::HashMap;

use crate::effect::EFFECT_WORDS;
use crate::output::{Code, Output};
use crate::tokens::{Cursor, Line, Result, Token, expand};

/// A modifier in a set, with the `Needs` that choosing it brings.
#[derive(Clone)]
pub struct Member {
    pub modifier: String,
    pub needs: Vec<Code>,
}

/// The definitions of one block.
#[derive(Clone, Default)]
struct Layer {
    sets: HashMap<String, Vec<Member>>,
    /// Keyed by `.modifier`, `$slot` or an operand's name.
    meanings: HashMap<String, String>,
    operands: HashMap<String, Vec<Line>>,
    numbers: HashMap<String, Vec<Line>>,
    effects: Vec<Line>,
    view_lines: Vec<Line>,
}

#[derive(Clone, Default)]
pub struct Scope {
    layers: Vec<Layer>,
    pub groups: HashMap<String, Vec<Line>>,
}

const RULE_WORDS: [&str; 10] = [
    "needs",
    "removed",
    "require",
    "forbid",
    "ordered",
    "ignores",
    "moves",
    "moves_bytes",
    "full_addresses",
    "word_addresses",
];

impl Scope {
    fn find<'a, T>(&'a self, get: impl Fn(&'a Layer) -> Option<T>) -> Option<T> {
        self.layers.iter().rev().find_map(get)
    }

    pub fn set(&self, name: &str) -> Result<&[Member]> {
        let members = self.find(|layer| layer.sets.get(name));
        members
            .map(Vec::as_slice)
            .ok_or_else(|| format!("`${name}` is not defined"))
    }

    pub fn meaning(&self, key: &str) -> &str {
        self.find(|layer| layer.meanings.get(key))
            .map_or("", String::as_str)
    }

    pub fn operand(&self, name: &str) -> Result<&[Line]> {
        let lines = self.find(|layer| layer.operands.get(name));
        lines
            .map(Vec::as_slice)
            .ok_or_else(|| format!("operand `{name}` is not defined"))
    }

    pub fn number(&self, name: &str) -> Result<&[Line]> {
        let lines = self.find(|layer| layer.numbers.get(name));
        lines
            .map(Vec::as_slice)
            .ok_or_else(|| format!("number `{name}` is not defined"))
    }

    /// The lines of every effect in force, the latest block's first.
    pub fn effects(&self) -> impl Iterator<Item = &Line> {
        self.layers.iter().rev().flat_map(|layer| &layer.effects)
    }

    pub fn view_lines(&self) -> impl Iterator<Item = &Line> {
        self.layers.iter().flat_map(|layer| &layer.view_lines)
    }

    pub fn open(&mut self) {
        self.layers.push(Layer::default());
    }

    pub fn close(&mut self) {
        self.layers.pop();
    }

    fn innermost(&mut self) -> &mut Layer {
        self.layers.last_mut().expect("a layer is open")
    }

    pub fn explain(&mut self, key: String, meaning: &str) {
        self.innermost().meanings.insert(key, meaning.to_owned());
    }

    /// Records the definition on `line` in the open layer, or adds its rules to `rules`.
    pub fn add(&mut self, line: &Line, rules: &mut Vec<Line>, out: &mut Output) -> Result<()> {
        if RULE_WORDS.iter().any(|word| line.starts_with(word)) {
            rules.push(line.clone());
            return Ok(());
        }
        if EFFECT_WORDS.iter().any(|word| line.starts_with(word)) {
            self.innermost().effects.push(line.clone());
            return Ok(());
        }
        if line.starts_with("view") {
            self.innermost().view_lines.push(line.clone());
            return Ok(());
        }
        line.read(|cursor| match cursor.0 {
            [Token::Slot(name), Token::Mark("="), ..] => {
                cursor.0 = &cursor.0[2..];
                let members = self.members(cursor, out)?;
                self.innermost().sets.insert(name.clone(), members);
                if let Some(meaning) = cursor.quoted() {
                    self.explain(format!("${name}"), meaning);
                }
                Ok(())
            }
            [Token::Slot(_) | Token::Modifier(_), ..] => self.add_meaning(cursor),
            _ if cursor.at("use") => {
                cursor.next();
                let name = cursor.word()?;
                let lines = self
                    .groups
                    .get(name)
                    .ok_or(format!("no group `{name}`"))?
                    .clone();
                lines.iter().try_for_each(|line| self.add(line, rules, out))
            }
            _ => self.add_cases(line, cursor),
        })
    }

    pub fn members(&self, cursor: &mut Cursor, out: &mut Output) -> Result<Vec<Member>> {
        let mut all: Vec<Member> = Vec::new();
        loop {
            let mut members = if let Some(name) = cursor.slot() {
                self.set(name)?.to_vec()
            } else if let Some(pattern) = cursor.modifier() {
                let member = |modifier| Member {
                    modifier,
                    needs: Vec::new(),
                };
                expand(pattern)?.into_iter().map(member).collect()
            } else if all.is_empty() {
                return Err(cursor.expected("a modifier"));
            } else {
                return Ok(all);
            };
            if let Some(needs) = needs_in_parentheses(cursor, out)? {
                members
                    .iter_mut()
                    .for_each(|member| member.needs.push(needs.clone()));
            }
            members.retain(|new| all.iter().all(|old| old.modifier != new.modifier));
            all.extend(members);
        }
    }

    fn add_meaning(&mut self, cursor: &mut Cursor) -> Result<()> {
        let mut keys = Vec::new();
        loop {
            if let Some(name) = cursor.slot() {
                keys.push(format!("${name}"));
            } else if let Some(pattern) = cursor.modifier() {
                keys.extend(expand(pattern)?);
            } else {
                let meaning = cursor
                    .quoted()
                    .ok_or_else(|| cursor.expected("a meaning"))?;
                keys.into_iter().for_each(|key| self.explain(key, meaning));
                return Ok(());
            }
        }
    }

    /// Keeps what follows the `=` unread: it means something only within a form.
    fn add_cases(&mut self, line: &Line, cursor: &mut Cursor) -> Result<()> {
        let is_number = cursor.take("let");
        let mut names = vec![cursor.word()?];
        while cursor.take(",") {
            names.push(cursor.word()?);
        }
        cursor.expect("=")?;
        let mut case = line.clone();
        case.tokens = std::mem::take(&mut cursor.0).to_vec();
        let layer = self.innermost();
        for name in names {
            if let Some(Token::Quoted(meaning)) = case.tokens.last() {
                layer
                    .meanings
                    .entry(name.to_owned())
                    .or_insert_with(|| meaning.clone());
            }
            let cases = if is_number {
                &mut layer.numbers
            } else {
                &mut layer.operands
            };
            cases.entry(name.to_owned()).or_default().push(case.clone());
        }
        Ok(())
    }
}

pub fn version(cursor: &mut Cursor) -> Option<Code> {
    cursor.take_map(|token| match token {
        Token::Version(major, minor) => Some(format!("Version{{major:{major},minor:{minor}}}")),
        _ => None,
    })
}

/// `8.0 sm_90 or 8.4 sm_89`, as a `Needs`.
pub fn needs(cursor: &mut Cursor, out: &mut Output) -> Result<Code> {
    let mut alternatives = Vec::new();
    loop {
        let version = version(cursor);
        let mut targets = Vec::new();
        while matches!(cursor.peek(), Some(Token::Word(word)) if word.starts_with("sm_")) {
            targets.push(out.target(cursor.word()?)?);
        }
        if version.is_none() && targets.is_empty() {
            return Err(cursor.expected("a version or target"));
        }
        let version = version.unwrap_or("Version::FIRST".to_owned());
        let targets = out.list("Target", targets);
        alternatives.push(format!(
            "Alternative{{version:{version},targets:{targets}}}"
        ));
        if !cursor.take("or") {
            return Ok(format!("Needs({})", out.list("Alternative", alternatives)));
        }
    }
}

pub fn needs_in_parentheses(cursor: &mut Cursor, out: &mut Output) -> Result<Option<Code>> {
    if !cursor.take("(") {
        return Ok(None);
    }
    let needs = needs(cursor, out)?;
    cursor.expect(")")?;
    Ok(Some(needs))
}
