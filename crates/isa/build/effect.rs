//! Compiles the effects of a form: what it does besides writing its destinations.

use crate::form::FormCompiler;
use crate::output::{Code, variant};
use crate::tokens::{Cursor, Line, Result, Token};

/// The words that start an effect's line.
pub const EFFECT_WORDS: [&str; 14] = [
    "reads",
    "writes",
    "updates",
    "untouched",
    "flow",
    "barrier",
    "mbarrier",
    "fence",
    "aligned",
    "members",
    "async",
    "carry",
    "tensor_core",
    "only_moves",
];

const MEMORIES: &[&str] = &["global", "shared", "texture", "surface", "fabric"];
const FLOWS: &[&str] = &["branch", "branch_table", "call", "return", "exit", "trap"];
const THREADS: &[&str] = &["warp", "warpgroup", "block", "cluster"];
const MBARRIER_ACTIONS: &[&str] = &[
    "init", "inval", "arrive", "expect", "complete", "wait", "inspect",
];
const FENCES: &[&str] = &["memory", "proxy"];
const QUEUES: &[&str] = &[
    "cp_async",
    "bulk",
    "wgmma",
    "tcgen05_ld",
    "tcgen05_st",
    "tcgen05",
    "fabric",
    "mbarrier",
    "untracked",
];
const STEPS: &[&str] = &[
    "start",
    "commit",
    "wait",
    "wait_read",
    "wait_all",
    "signal",
    "fence",
];
const ROLES: &[&str] = &["read", "write", "read_write"];

/// What one line says.
struct Effect {
    /// A variant of `Does`; none for `untouched`.
    does: Option<Code>,
    /// The operand that the line is about.
    subject: Option<String>,
}

/// The variant that the next word names.
fn one_of(words: &[&'static str], cursor: &mut Cursor) -> Result<Code> {
    cursor.one_of(words).map(variant)
}

impl FormCompiler<'_> {
    /// The effects in scope that concern this head.
    pub fn effects(&mut self) -> Result<Code> {
        let (mut effects, mut subjects) = (Vec::new(), Vec::new());
        for line in self.scope.effects() {
            let (Effect { does, subject }, when) =
                line.read(|cursor| Ok((self.effect(cursor, line)?, self.guard(cursor, line)?)))?;
            let lacks_subject = subject
                .as_ref()
                .is_some_and(|it| self.own_operand(it).is_none());
            if lacks_subject || self.lacks_modifiers_of(line) {
                continue;
            }
            subjects.extend(subject);
            effects.extend(does.map(|does| format!("EffectRow{{when:{when},does:Does::{does}}}")));
        }
        for operand in &self.operands {
            let is_address = |case: &Line| {
                let mut cursor = Cursor(&case.tokens);
                cursor.take("unchecked");
                let follows_or = |pair: &[Token]| {
                    let mut cursor = Cursor(pair);
                    cursor.take("or") && cursor.at("address")
                };
                cursor.at("[") || cursor.at("address") || case.tokens.windows(2).any(follows_or)
            };
            let name = &operand.name;
            if self.scope.operand(name)?.iter().any(is_address) && !subjects.contains(name) {
                return Err(format!(
                    "the address `{name}` has no effect: say `reads`, `writes`, `updates`, \
                     `mbarrier` or `untouched`"
                ));
            }
        }
        Ok(self.out.list("EffectRow", effects))
    }

    /// Whether the line ends in `if .a|.b`, and the head offers neither.
    fn lacks_modifiers_of(&self, line: &Line) -> bool {
        !line.guard().is_empty()
            && line.guard().iter().all(|token| match token {
                Token::Modifier(modifier) => !modifier.contains('<') && !self.offers(modifier),
                _ => *token == Token::Mark("|"),
            })
    }

    fn effect(&mut self, cursor: &mut Cursor, line: &Line) -> Result<Effect> {
        let mut subject = None;
        let mut about = |compiler: &Self, cursor: &mut Cursor| {
            subject = Some(cursor.clone().word()?.to_owned());
            compiler.operand_number(cursor)
        };
        let does = match cursor.word()? {
            "untouched" => about(self, cursor).map(|_| None)?,
            verb @ ("reads" | "writes" | "updates") => {
                let operand = about(self, cursor)?;
                Some(self.memory(verb, &operand, cursor, line)?)
            }
            "mbarrier" => {
                let action = one_of(MBARRIER_ACTIONS, cursor)?;
                let operand = about(self, cursor)?;
                Some(format!("Mbarrier(MbarrierAction::{action},{operand})"))
            }
            "members" => Some(format!("Members({})", about(self, cursor)?)),
            "barrier" => Some(self.barrier(cursor)?),
            "async" => {
                let (queue, step) = (one_of(QUEUES, cursor)?, one_of(STEPS, cursor)?);
                let pending = self.operand_after("pending", cursor)?;
                Some(format!("Async(Queue::{queue},Step::{step},{pending})"))
            }
            "flow" => Some(format!("Flow(Control::{})", one_of(FLOWS, cursor)?)),
            "fence" => Some(format!("Fence(Fence::{})", one_of(FENCES, cursor)?)),
            "aligned" => Some(format!("Aligned(Threads::{})", one_of(THREADS, cursor)?)),
            "carry" => Some(format!("Carry(Role::{})", one_of(ROLES, cursor)?)),
            flag => Some(variant(flag)),
        };
        Ok(Effect { does, subject })
    }

    /// What follows `reads a`.
    fn memory(
        &mut self,
        verb: &str,
        operand: &str,
        cursor: &mut Cursor,
        line: &Line,
    ) -> Result<Code> {
        let space = match cursor.take("in") {
            true => format!("Some(Memory::{})", one_of(MEMORIES, cursor)?),
            false => "None".to_owned(),
        };
        let (mut bytes, mut size, mut lanes) = (Vec::new(), "ABSENT".to_owned(), Vec::new());
        if cursor.take("bytes") {
            if cursor
                .clone()
                .word()
                .is_ok_and(|name| self.scope.operand(name).is_ok())
            {
                size = self.operand_number(cursor)?;
            } else {
                bytes.push(self.expression(cursor, line)?);
            }
        }
        if cursor.take("lanes") {
            lanes.push(self.expression(cursor, line)?);
        }
        Ok(format!(
            "Memory(MemoryRow{{direction:Direction::{},operand:{operand},space:{space},bytes:{},\
             size:{size},lanes:{}}})",
            variant(verb.trim_end_matches('s')),
            self.out.list("Expression", bytes),
            self.out.list("Expression", lanes),
        ))
    }

    fn barrier(&mut self, cursor: &mut Cursor) -> Result<Code> {
        let threads = one_of(THREADS, cursor)?;
        let (arrives, waits) = (cursor.take("arrive"), cursor.take("wait"));
        if !arrives && !waits {
            return Err(cursor.expected("`arrive` or `wait`"));
        }
        let number = self.operand_after("number", cursor)?;
        let count = self.operand_after("count", cursor)?;
        Ok(format!(
            "Barrier{{threads:Threads::{threads},arrives:{arrives},waits:{waits},\
             number:{number},count:{count}}}"
        ))
    }

    pub fn own_operand(&self, name: &str) -> Option<usize> {
        self.operands.iter().position(|it| it.name == name)
    }

    /// The position of the operand named next, or `ABSENT` if only other heads have it.
    pub fn operand_number(&self, cursor: &mut Cursor) -> Result<Code> {
        let name = cursor.word()?;
        self.scope.operand(name)?;
        let number = self.own_operand(name);
        Ok(number.map_or("ABSENT".to_owned(), |number| number.to_string()))
    }

    fn operand_after(&self, word: &str, cursor: &mut Cursor) -> Result<Code> {
        match cursor.take(word) {
            true => self.operand_number(cursor),
            false => Ok("ABSENT".to_owned()),
        }
    }
}
