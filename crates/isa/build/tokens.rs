//! Splits a table file into blocks of lines, and a line into tokens.

/// A mistake in the table, in words.
pub type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// `.sat`, perhaps with `<…>` patterns.
    Modifier(String),
    /// `$type`, without the dollar sign.
    Slot(String),
    Word(String),
    Number(i64),
    Version(u8, u8),
    Quoted(String),
    Mark(&'static str),
}

const MARKS: [&str; 23] = [
    "..", "==", "!=", "<=", ">=", "<", ">", "=", "!", "|", ",", ":", "(", ")", "[", "]", "{", "}",
    "+", "-", "*", "/", ";",
];

/// One line, with its continuations joined and its comment removed.
#[derive(Clone)]
pub struct Line {
    place: String,
    pub indented: bool,
    pub text: String,
    pub tokens: Vec<Token>,
}

impl Line {
    /// Reads the whole line with `read`, naming the line in any error.
    pub fn read<T>(&self, read: impl FnOnce(&mut Cursor) -> Result<T>) -> Result<T> {
        let mut cursor = Cursor(&self.tokens);
        let value = read(&mut cursor).and_then(|value| match cursor.peek() {
            None => Ok(value),
            Some(token) => Err(format!("unexpected {token:?}")),
        });
        value.map_err(|problem| self.error(&problem))
    }

    pub fn error(&self, problem: &str) -> String {
        if problem.starts_with("table/") {
            return problem.to_owned();
        }
        format!("{}: {problem}", self.place)
    }

    /// The condition after its `if`, if it has one.
    pub fn guard(&self) -> &[Token] {
        let mut cursor = Cursor(&self.tokens);
        while !cursor.take("if") && cursor.next().is_some() {}
        match cursor.0 {
            [condition @ .., Token::Quoted(_)] | condition => condition,
        }
    }

    pub fn starts_with(&self, word: &str) -> bool {
        Cursor(&self.tokens).take(word)
    }
}

/// The runs of lines between blank lines.
pub fn blocks(file: &str, source: &str) -> Result<Vec<Vec<Line>>> {
    let mut blocks = vec![Vec::new()];
    let mut lines = source.lines().zip(1..);
    while let Some((first, number)) = lines.next() {
        if first.trim().is_empty() {
            blocks.push(Vec::new());
            continue;
        }
        let mut text = first.trim().to_owned();
        while text.ends_with('\\') {
            text.pop();
            text.push_str(lines.next().map_or("", |(next, _)| next.trim()));
        }
        let place = format!("table/{file}:{number}");
        let tokens = tokenize(&text).map_err(|problem| format!("{place}: {problem}"))?;
        if !tokens.is_empty() {
            let indented = first.starts_with(' ');
            let block = blocks.last_mut().expect("there is always a block");
            block.push(Line {
                place,
                indented,
                text,
                tokens,
            });
        }
    }
    blocks.retain(|block| !block.is_empty());
    Ok(blocks)
}

pub fn tokenize(text: &str) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() && !rest.starts_with('#') {
        let (token, length) = first_token(rest).ok_or_else(|| format!("cannot read `{rest}`"))?;
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn first_token(text: &str) -> Option<(Token, usize)> {
    if let Some(mark) = MARKS.iter().find(|mark| text.starts_with(**mark)) {
        return Some((Token::Mark(mark), mark.len()));
    }
    if let Some(quoted) = text.strip_prefix('"') {
        let (inside, _) = quoted.split_once('"')?;
        return Some((Token::Quoted(inside.to_owned()), inside.len() + 2));
    }
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits(text);
    if whole > 0 {
        let fraction = text[whole..].strip_prefix('.').map_or(0, digits);
        if fraction == 0 {
            return Some((Token::Number(text[..whole].parse().ok()?), whole));
        }
        let end = whole + 1 + fraction;
        let (major, minor) = (
            text[..whole].parse().ok()?,
            text[whole + 1..end].parse().ok()?,
        );
        return Some((Token::Version(major, minor), end));
    }
    let first = text.chars().next().filter(char::is_ascii)?;
    let mut end = 1;
    while let Some(next) = text[end..].chars().next() {
        end += match next {
            '<' if matches!(first, '.' | '%') => text[end..].find('>')? + 1,
            ':' if first == '.' => 1,
            '-' if first.is_alphabetic() && text[end + 1..].starts_with(char::is_alphabetic) => 1,
            _ if next.is_ascii_alphanumeric() || next == '_' => 1,
            _ => break,
        };
    }
    let token = match first {
        '.' => Token::Modifier(text[..end].to_owned()),
        '$' => Token::Slot(text[1..end].to_owned()),
        _ => Token::Word(text[..end].to_owned()),
    };
    Some((token, end))
}

/// Every spelling of a name with `<a,b>` and `<first..last/step>` patterns.
pub fn expand(pattern: &str) -> Result<Vec<String>> {
    let Some((before, rest)) = pattern.split_once('<') else {
        return Ok(vec![pattern.to_owned()]);
    };
    let (inside, after) = rest.split_once('>').ok_or("unclosed `<`")?;
    let number = |text: &str| {
        text.parse::<usize>()
            .map_err(|_| format!("bad range `{inside}`"))
    };
    let mut middles = Vec::new();
    for item in inside.split(',') {
        match item.split_once("..") {
            None => middles.push(item.to_owned()),
            Some((first, rest)) => {
                let (last, step) = rest.split_once('/').unwrap_or((rest, "1"));
                let range = (number(first)?..=number(last)?).step_by(number(step)?);
                middles.extend(range.map(|value| value.to_string()));
            }
        }
    }
    let ends = expand(after)?;
    let spell = |middle| ends.iter().map(move |end| format!("{before}{middle}{end}"));
    Ok(middles.iter().flat_map(spell).collect())
}

/// The tokens of a line that are still to be read.
#[derive(Clone)]
pub struct Cursor<'a>(pub &'a [Token]);

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Option<&'a Token> {
        self.0.first()
    }

    pub fn next(&mut self) -> Option<&'a Token> {
        self.0.split_off_first()
    }

    /// Whether this word or mark comes next.
    pub fn at(&self, text: &str) -> bool {
        match self.peek() {
            Some(Token::Word(word)) => word == text,
            Some(Token::Mark(mark)) => *mark == text,
            _ => false,
        }
    }

    pub fn take(&mut self, text: &str) -> bool {
        self.at(text) && self.next().is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{text}`")))
        }
    }

    /// Takes whichever of `words` comes next.
    pub fn one_of(&mut self, words: &[&'static str]) -> Result<&'static str> {
        let word = words.iter().copied().find(|word| self.take(word));
        word.ok_or_else(|| self.expected(&format!("one of {}", words.join(", "))))
    }

    pub fn expected(&self, what: &str) -> String {
        match self.peek() {
            Some(token) => format!("expected {what}, found {token:?}"),
            None => format!("expected {what} before the end of the line"),
        }
    }

    /// Takes the next token if `pick` makes something of it.
    pub fn take_map<T>(&mut self, pick: impl FnOnce(&'a Token) -> Option<T>) -> Option<T> {
        self.peek()
            .and_then(pick)
            .inspect(|_| self.0 = &self.0[1..])
    }

    pub fn word(&mut self) -> Result<&'a str> {
        self.take_map(|token| {
            if let Token::Word(word) = token {
                Some(&**word)
            } else {
                None
            }
        })
        .ok_or_else(|| self.expected("a name"))
    }

    pub fn modifier(&mut self) -> Option<&'a str> {
        self.take_map(|token| {
            if let Token::Modifier(text) = token {
                Some(&**text)
            } else {
                None
            }
        })
    }

    pub fn slot(&mut self) -> Option<&'a str> {
        self.take_map(|token| {
            if let Token::Slot(name) = token {
                Some(&**name)
            } else {
                None
            }
        })
    }

    pub fn quoted(&mut self) -> Option<&'a str> {
        self.take_map(|token| {
            if let Token::Quoted(text) = token {
                Some(&**text)
            } else {
                None
            }
        })
    }

    pub fn number(&mut self) -> Option<i64> {
        let (value, rest) = match self.0 {
            [Token::Mark("-"), Token::Number(value), rest @ ..] => (-value, rest),
            [Token::Number(value), rest @ ..] => (*value, rest),
            _ => return None,
        };
        self.0 = rest;
        Some(value)
    }
}
