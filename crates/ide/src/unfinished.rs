//! A statement that is still being typed, and so has no tree to go by.

use ptx_isa_table::Opcode;

/// How far back its start is looked for.
const MAX_BYTES: usize = 32 << 10;

/// The text from the last `;` to the cursor, without comments and strings.
pub(crate) struct Unfinished(String);

/// An instruction up to the cursor, which is past its mnemonic.
pub(crate) struct Typed<'a> {
    pub mnemonic: &'a str,
    /// Trimmed. The last is the one at the cursor, and may be empty.
    pub operands: Vec<&'a str>,
}

impl Unfinished {
    /// Nothing if `text` ends within a comment or a string.
    pub fn at_end_of(text: &str) -> Option<Self> {
        let mut text = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_BYTES))..];
        let mut code = String::new();
        while let Some(start) = text.find(['/', '"', ';']) {
            let rest;
            (text, rest) = text.split_at(start);
            code.push_str(text);
            let stand_in;
            (stand_in, text) = match rest.as_bytes() {
                [b'/', b'/', ..] => ("\n", rest.split_once('\n')?.1),
                [b'/', b'*', ..] => (" ", rest["/*".len()..].split_once("*/")?.1),
                [b'"', ..] => (" ", rest[1..].split_once(['"', '\n'])?.1),
                _ => rest.split_at(1),
            };
            match stand_in {
                ";" => code.clear(),
                _ => code.push_str(stand_in),
            }
        }
        Some(Self(code + text))
    }

    /// The first word on the cursor's line, past any brace, label and guard.
    pub fn first_word_of_line(&self) -> Option<&str> {
        without_prefix(self.0.rsplit('\n').next()?)
            .split_whitespace()
            .next()
    }

    /// The statement before may lack its `;`, so the instruction starts with the last line that
    /// starts with an opcode.
    pub fn instruction(&self) -> Option<Typed<'_>> {
        let mut line_end = self.0.len();
        self.0.split_inclusive('\n').rev().find_map(|line| {
            let start = line_end - without_prefix(line).len();
            line_end -= line.len();
            let (mnemonic, operands) = self.0[start..].split_once(char::is_whitespace)?;
            let is_opcode = Opcode::from_name(mnemonic.split('.').next()?) != Opcode::Unknown;
            is_opcode.then(|| Typed {
                mnemonic,
                operands: split_operands(operands),
            })
        })
    }
}

impl Typed<'_> {
    pub fn is_call(&self) -> bool {
        Opcode::from_name(self.mnemonic.split('.').next().unwrap_or_default()) == Opcode::Call
    }

    /// Whether it cannot end here. Compilers break a `call` even before its first operand.
    pub fn wants_operand(&self) -> bool {
        match self.operands[..] {
            [""] => self.is_call(),
            [.., last] => last.is_empty() || last.ends_with([',', '(', '[', '{']),
            [] => false,
        }
    }
}

fn without_prefix(mut line: &str) -> &str {
    loop {
        line = line.trim_start_matches(|c: char| c.is_whitespace() || "{}".contains(c));
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if !word.starts_with('@') && !word.ends_with(':') {
            return line;
        }
        line = rest;
    }
}

fn split_operands(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let operands = text.split(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        c == ',' && depth <= 0
    });
    operands.map(str::trim).collect()
}
