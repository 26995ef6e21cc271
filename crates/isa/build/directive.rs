//! Compiles the `keyword` and `feature` declarations.

use crate::output::{Code, Entry, Output, variant};
use crate::scope;
use crate::tokens::{Cursor, Result, Token};

const PLACES: [&str; 17] = [
    "module",
    "body",
    "section",
    "list",
    "parameter",
    "declaration",
    "attribute",
    "initializer",
    "kernel",
    "func",
    "prototype",
    "target",
    "pragma",
    "function_pragma",
    "loc",
    "braces",
    "linkage",
];
const ENDINGS: &[&str] = &["line", "header", "braces"];

pub fn declare_keywords(cursor: &mut Cursor, out: &mut Output) -> Result<()> {
    let mut names: Vec<_> = std::iter::from_fn(|| cursor.modifier()).collect();
    if names.is_empty() {
        names.push(cursor.word()?);
    }
    let operands = cursor.quoted().unwrap_or_default();
    let availability = availability(cursor, out)?;
    cursor.expect("in")?;
    let places = std::iter::from_fn(|| PLACES.iter().find(|place| cursor.take(place)));
    let places: Vec<_> = places
        .map(|place| format!("1<<Place::{} as u32", variant(place)))
        .collect();
    if places.is_empty() {
        return Err(cursor.expected("a place"));
    }
    let ending = match cursor.take("ends") {
        true => variant(cursor.one_of(ENDINGS)?),
        false => "Semicolon".to_owned(),
    };
    let order = number_after("order", cursor)?.unwrap_or(0);
    let fewest = number_after("values", cursor)?.unwrap_or(0);
    let most = number_after("..", cursor)?.unwrap_or(fewest);
    let positive = cursor.take("positive");
    let excludes = match cursor.take("excludes") {
        true => {
            let other = cursor
                .modifier()
                .ok_or_else(|| cursor.expected("a keyword"))?;
            format!("Some(Keyword::{})", variant(other))
        }
        false => "None".to_owned(),
    };
    let summary = summary(cursor)?;
    for name in names {
        let gap = if operands.starts_with(['(', ':']) {
            ""
        } else {
            " "
        };
        let syntax = format!("{name}{gap}{operands}");
        let row = format!(
            "KeywordRow{{syntax:{},summary:{},availability:{availability},places:{},\
             ending:Ending::{ending},order:{order},values:({fewest},{most}),positive:{positive},\
             excludes:{excludes}}}",
            out.text(syntax.trim_end()),
            out.text(summary),
            places.join("|"),
        );
        out.keywords.push(Entry::new(name, summary, row));
    }
    Ok(())
}

pub fn declare_feature(cursor: &mut Cursor, out: &mut Output) -> Result<()> {
    let (name, row) = (cursor.word()?, availability(cursor, out)?);
    out.features.push(Entry::new(name, summary(cursor)?, row));
    Ok(())
}

fn summary<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str> {
    cursor.quoted().ok_or_else(|| cursor.expected("a summary"))
}

fn number_after(word: &str, cursor: &mut Cursor) -> Result<Option<i64>> {
    if !cursor.take(word) {
        return Ok(None);
    }
    cursor
        .number()
        .map(Some)
        .ok_or_else(|| cursor.expected("a number"))
}

/// `(1.3 sm_20) removed 2.1 "advice"`, each part optional.
fn availability(cursor: &mut Cursor, out: &mut Output) -> Result<Code> {
    let version =
        |cursor: &mut Cursor| scope::version(cursor).ok_or_else(|| cursor.expected("a version"));
    let (mut since, mut target) = ("Version::FIRST".to_owned(), "None".to_owned());
    if cursor.take("(") {
        since = version(cursor)?;
        if let Some(Token::Word(_)) = cursor.peek() {
            target = format!("Some({})", out.target(cursor.word()?)?);
        }
        cursor.expect(")")?;
    }
    let mut removal = "None".to_owned();
    if cursor.take("removed") {
        let version = version(cursor)?;
        let advice = cursor.quoted().ok_or_else(|| cursor.expected("advice"))?;
        removal = format!("Some(({version},{}))", out.text(advice));
    }
    Ok(format!(
        "Availability{{version:{since},target:{target},removal:{removal}}}"
    ))
}
