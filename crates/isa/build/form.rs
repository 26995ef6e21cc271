//! Compiles one head, with the rules of its block, into a `Form`.

use crate::operand::{Mention, mentions};
use crate::output::{Code, Output, variant};
use crate::scope::{Member, Scope, needs};
use crate::tokens::{Cursor, Line, Result, Token, tokenize};

/// The sizes of the matcher's arrays, in `src/binding.rs`.
const MAX_SLOTS: usize = 24;
const MAX_OPERANDS: usize = 16;

const SPACES: [&str; 5] = [".const", ".global", ".local", ".param", ".shared"];

pub fn is_space(modifier: &str) -> bool {
    SPACES.contains(&modifier.split("::").next().unwrap_or(modifier))
}

pub struct Slot {
    /// `$type`, or the modifier itself for a slot of one literal.
    pub name: String,
    pub members: Vec<Member>,
    pub optional: bool,
    /// Slots that share a number above zero keep their order.
    order: u8,
}

pub struct FormCompiler<'a> {
    pub scope: &'a Scope,
    pub out: &'a mut Output,
    pub operands: Vec<Mention>,
    pub slots: Vec<Slot>,
    ignored: Vec<Code>,
    counted_by: Code,
    full_addresses: bool,
    word_addresses: bool,
}

pub struct Head<'a> {
    pub line: &'a Line,
    pub summary: &'a str,
    pub family: &'a str,
}

pub fn compile(head: &Head, rules: &[Line], scope: &Scope, out: &mut Output) -> Result<()> {
    let mut compiler = FormCompiler {
        scope,
        out,
        operands: Vec::new(),
        slots: Vec::new(),
        ignored: Vec::new(),
        counted_by: "ABSENT".to_owned(),
        full_addresses: false,
        word_addresses: false,
    };
    head.line.read(|cursor| compiler.form(head, rules, cursor))
}

/// The head as the manual would write it.
fn syntax(head: &str) -> String {
    let head = head.split('#').next().unwrap_or(head);
    let (mnemonic, operands) = head.split_once(" : ").unwrap_or((head, ""));
    let mnemonic = mnemonic.replace(' ', "").replace('$', ".");
    format!("{mnemonic} {}", operands.trim())
        .trim_end()
        .to_owned()
}

impl FormCompiler<'_> {
    fn form(&mut self, head: &Head, rules: &[Line], cursor: &mut Cursor) -> Result<()> {
        let name = head.line.text.split(' ').next().unwrap_or_default();
        let (name, rest) = cursor.0.split_at(tokenize(name)?.len());
        let mut name = Cursor(name);
        let opcode = name.word()?;
        self.add_slots(&mut name)?;
        let name_parts = self.slots.len();
        cursor.0 = rest;
        self.add_slots(cursor)?;
        if cursor.take(":") {
            self.operands = mentions(cursor)?;
        }
        if self.slots.len() > MAX_SLOTS || self.operands.len() > MAX_OPERANDS {
            return Err(format!(
                "at most {MAX_SLOTS} slots and {MAX_OPERANDS} operands fit"
            ));
        }

        let (moves, rules): (Vec<_>, Vec<_>) = rules
            .iter()
            .cloned()
            .partition(|line| line.starts_with("moves"));
        let moves = self.cases(&moves)?;
        let mut compiled = Vec::new();
        for line in &rules {
            compiled.extend(line.read(|cursor| self.rule(cursor, line))?);
        }
        let rules = self.out.list("Rule", compiled);
        let parameters = self.parameters(&self.operands.clone())?;
        let effects = self.effects()?;
        let slots = self.slot_list(name_parts);
        if let Some(words) = self.out.ignored_by.get(opcode).filter(|_| name_parts == 0) {
            self.ignored.extend_from_slice(words);
        }
        let ignored = self.out.list("Word", self.ignored.clone());
        let syntax = syntax(&head.line.text);
        let view = self.add_to_view(opcode, name_parts, head, &syntax)?;
        let form = format!(
            "Form{{opcode:Opcode::{},family:Family::{},view:{view},syntax:{},summary:{},\
             name_parts:{name_parts},slots:{slots},parameters:{parameters},rules:{rules},\
             effects:{effects},ignored:{ignored},moves:{moves},counted_by:{},full_addresses:{},\
             word_addresses:{}}}",
            variant(opcode),
            variant(head.family),
            self.out.text(&syntax),
            self.out.text(head.summary),
            self.counted_by,
            self.full_addresses,
            self.word_addresses,
        );
        self.out
            .forms
            .entry(opcode.to_owned())
            .or_default()
            .push((form, head.summary.to_owned()));
        Ok(())
    }

    fn add_slots(&mut self, cursor: &mut Cursor) -> Result<()> {
        while cursor.peek().is_some() && !cursor.at(":") {
            let optional = cursor.take("{");
            let (name, members) = match cursor.next() {
                Some(Token::Slot(name)) => (format!("${name}"), self.scope.set(name)?.to_vec()),
                Some(Token::Modifier(modifier)) if !modifier.contains('<') => {
                    let member = Member {
                        modifier: modifier.clone(),
                        needs: Vec::new(),
                    };
                    (modifier.clone(), vec![member])
                }
                other => return Err(format!("expected a modifier or a set, found {other:?}")),
            };
            if optional {
                cursor.expect("}")?;
            }
            let first = members[0].modifier.as_str();
            let order = match first {
                _ if self.out.is_type(first) => 1,
                _ if is_space(first) => 2,
                ".row" | ".col" => 3,
                _ => 0,
            };
            self.slots.push(Slot {
                name,
                members,
                optional,
                order,
            });
        }
        Ok(())
    }

    fn slot_list(&mut self, name_parts: usize) -> Code {
        let mut slots = Vec::new();
        for (
            number,
            Slot {
                name,
                members,
                optional,
                order,
            },
        ) in self.slots.iter().enumerate()
        {
            let mut choices = Vec::new();
            for Member { modifier, needs } in members {
                self.out.offered.insert(modifier.clone());
                let meaning = match self.scope.meaning(modifier) {
                    "" if number < name_parts && !name.starts_with('$') => {
                        "Part of the instruction's name."
                    }
                    meaning => meaning,
                };
                choices.push(format!(
                    "Choice{{word:{},needs:{},meaning:{}}}",
                    self.out.word(modifier),
                    self.out.list("Needs", needs.clone()),
                    self.out.text(meaning),
                ));
            }
            let is_set = name.starts_with('$');
            slots.push(format!(
                "Slot{{name:{},meaning:{},choices:{},optional:{optional},order:{order}}}",
                self.out.text(&name.replace('$', ".")),
                self.out
                    .text(if is_set { self.scope.meaning(name) } else { "" }),
                self.out.list("Choice", choices),
            ));
        }
        self.out.list("Slot", slots)
    }

    pub fn offers(&self, modifier: &str) -> bool {
        let mut members = self.slots.iter().flat_map(|slot| &slot.members);
        members.any(|member| member.modifier == modifier)
    }

    pub fn own_slot(&self, name: &str) -> Option<usize> {
        self.slots
            .iter()
            .position(|slot| slot.name.strip_prefix('$') == Some(name))
    }

    /// The slot's position, or `ABSENT` for a set that this head does not use.
    pub fn slot_number(&self, name: &str) -> Result<Code> {
        self.scope.set(name)?;
        Ok(self
            .own_slot(name)
            .map_or("ABSENT".to_owned(), |index| index.to_string()))
    }

    pub fn named_slot(&self, cursor: &mut Cursor) -> Result<Code> {
        self.slot_number(
            cursor
                .slot()
                .ok_or_else(|| cursor.expected("a slot or type"))?,
        )
    }

    fn rule(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Option<Code>> {
        let effect = match cursor.word()? {
            "needs" => format!("Needs({})", needs(cursor, self.out)?),
            "removed" => format!("Removed({})", needs(cursor, self.out)?),
            "require" => format!("Require({})", self.condition(cursor, line)?),
            "forbid" => format!("Forbid({})", self.condition(cursor, line)?),
            "ignores" => return self.ignore(cursor).map(|()| None),
            "moves_bytes" => {
                self.counted_by = self.operand_number(cursor)?;
                return Ok(None);
            }
            "full_addresses" => {
                self.full_addresses = true;
                return Ok(None);
            }
            "word_addresses" => {
                self.word_addresses = true;
                return Ok(None);
            }
            _ => return self.order(cursor).map(|()| None),
        };
        let when = self.guard(cursor, line)?;
        let reason = self.out.text(cursor.quoted().unwrap_or_default());
        Ok(Some(format!(
            "Rule{{when:{when},effect:Effect::{effect},reason:{reason}}}"
        )))
    }

    fn ignore(&mut self, cursor: &mut Cursor) -> Result<()> {
        for Member { modifier, .. } in self.scope.members(cursor, self.out)? {
            self.ignored.push(self.out.word(&modifier));
        }
        Ok(())
    }

    fn order(&mut self, cursor: &mut Cursor) -> Result<()> {
        let order = self.slots.iter().map(|slot| slot.order).fold(3, u8::max) + 1;
        while let Some(token) = cursor.next() {
            let name = match token {
                Token::Slot(name) => self.scope.set(name).map(|_| format!("${name}"))?,
                Token::Modifier(modifier) => modifier.clone(),
                other => return Err(format!("expected a slot, found {other:?}")),
            };
            let named = self.slots.iter_mut().filter(|slot| slot.name == name);
            named.for_each(|slot| slot.order = order);
        }
        Ok(())
    }
}
