//! The format of `ptxq.toml`.
//!
//! Every later release must read what this one does, with the same meaning. So keys are only ever
//! added, a code stays known once it has been, and a rule keeps its id even if a lint takes that
//! name. Unknown keys are refused, or a misspelling would turn a gate off.

use super::levels::{self, Levels};
use super::{Config, KernelSettings, Level};
use crate::rule::{Rule, Test};
use foldhash::HashSet;
use ptx_tree_analysis::BlockShape;
use ptx_tree_records::{Locator, Position, Selector, Span};
use ptx_tree_tools::find::{Expected, Pattern, Search};
use ptx_tree_tools::query::Query;
use serde::Deserialize;
use std::fmt::Display;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use toml::{Spanned, Value};

/// The newest `version` that this release reads, and the meaning of a file without one.
const VERSION: u64 = 1;

/// A mistake in the file. It displays as `line:column: message`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: {message}")]
#[non_exhaustive]
pub struct ConfigError {
    /// The text at fault.
    pub span: Span,
    /// Where that starts.
    pub position: Position,
    /// What is wrong.
    pub message: String,
}

struct Mistake(Range<usize>, String);

type Codes = Vec<Spanned<String>>;

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<u64>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u64,
    allow: Codes,
    warn: Codes,
    deny: Codes,
    kernel: Vec<KernelTable>,
    rule: Vec<RuleTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KernelTable {
    name: Spanned<Value>,
    block: Option<Spanned<Value>>,
    #[serde(default)]
    allow: Codes,
    #[serde(default)]
    warn: Codes,
    #[serde(default)]
    deny: Codes,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleTable {
    id: Spanned<String>,
    find: Option<Spanned<String>>,
    query: Option<Spanned<String>>,
    #[serde(rename = "where")]
    condition: Option<Spanned<String>>,
    kernel: Option<Spanned<Value>>,
    expect: Option<Spanned<Value>>,
    message: Option<String>,
    help: Option<String>,
    #[serde(default)]
    severity: SeverityWord,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SeverityWord {
    Error,
    #[default]
    Warning,
    Off,
}

pub(super) fn read(text: &str) -> Result<Config, ConfigError> {
    config(text).map_err(|Mistake(range, message)| ConfigError {
        position: Locator::new(text).position(range.start as u32),
        span: range.into(),
        message,
    })
}

fn config(text: &str) -> Result<Config, Mistake> {
    let of_toml = |error: toml::de::Error| {
        let message = error.message().replace(" field `", " key `");
        Mistake(error.span().unwrap_or_default(), message)
    };
    // A later version's keys are not to be called misspellings.
    let Versioned { version } = toml::from_str(text).map_err(of_toml)?;
    if let Some(version) = version.filter(|it| !(1..=VERSION).contains(it.get_ref())) {
        let message = format!("this release of ptxq reads version {VERSION} of the format");
        return Err(mistake(&version, message));
    }
    let file: File = toml::from_str(text).map_err(of_toml)?;
    let (mut config, mut ids) = (Config::default(), HashSet::default());
    for table in &file.rule {
        if !ids.insert(table.id.get_ref()) {
            return Err(mistake(&table.id, "an earlier rule has this id"));
        }
        config.rules.push(rule(table, text)?);
    }
    config.levels = levels(&config, [&file.allow, &file.warn, &file.deny])?;
    for table in &file.kernel {
        config.kernels.push(KernelSettings {
            names: selectors(&table.name)?,
            block: table.block.as_ref().map(block).transpose()?,
            levels: levels(&config, [&table.allow, &table.warn, &table.deny])?,
        });
    }
    Ok(config)
}

fn mistake<T>(at: &Spanned<T>, message: impl Display) -> Mistake {
    Mistake(at.span(), message.to_string())
}

fn levels(config: &Config, lists: [&Codes; 3]) -> Result<Levels, Mistake> {
    let mut levels = Levels::default();
    for (list, level) in lists
        .into_iter()
        .zip([Level::Allow, Level::Warn, Level::Deny])
    {
        for entry in list {
            let code = entry.get_ref();
            config.recognize(code).map_err(|it| mistake(entry, it))?;
            if levels.of(code).is_some_and(|other| other != level) {
                return Err(mistake(entry, format!("`{code}` has two levels")));
            }
            levels.set(code, level);
        }
    }
    Ok(levels)
}

fn one_or_many(value: &Spanned<Value>) -> &[Value] {
    match value.get_ref() {
        Value::Array(values) => values,
        value => std::slice::from_ref(value),
    }
}

fn selectors(value: &Spanned<Value>) -> Result<Vec<Selector>, Mistake> {
    let names = one_or_many(value).iter().map(|name| {
        let name = name.as_str().filter(|name| !name.is_empty());
        name.map(Selector::new)
    });
    (names
        .collect::<Option<Vec<_>>>()
        .filter(|it| !it.is_empty()))
    .ok_or_else(|| mistake(value, "expected a kernel's name or glob, or a list of them"))
}

fn block(value: &Spanned<Value>) -> Result<BlockShape, Mistake> {
    if let Value::String(text) = value.get_ref() {
        return text.parse().map_err(|error| mistake(value, error));
    }
    let sizes = one_or_many(value).iter();
    let sizes: Option<Vec<u64>> = sizes.map(|it| it.as_integer()?.try_into().ok()).collect();
    let sizes = sizes.ok_or_else(|| mistake(value, "expected sizes, such as 256 or [32, 8]"))?;
    BlockShape::new(&sizes).map_err(|error| mistake(value, error))
}

fn rule(table: &RuleTable, text: &str) -> Result<Rule, Mistake> {
    let id = table.id.get_ref();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    if id.is_empty() || !id.chars().all(is_allowed) {
        let message = "an id is made of letters, digits, `-`, `_`, `.` and `/`";
        return Err(mistake(&table.id, message));
    }
    if [levels::ALL, levels::WARNINGS].contains(&id.as_str()) {
        return Err(mistake(&table.id, format!("`{id}` stands for many codes")));
    }
    let expected = |value: &Spanned<Value>| {
        let text = match value.get_ref() {
            Value::Integer(count) => count.to_string(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        text.parse().map_err(|error| mistake(value, error))
    };
    let expected: Option<Expected> = table.expect.as_ref().map(expected).transpose()?;
    let of_kernel = table.kernel.as_ref().map(selectors).transpose()?;
    Ok(Rule {
        id: interned(id),
        test: test(table, text)?,
        kernels: of_kernel.unwrap_or_default(),
        expected: expected.filter(|expected| !expected.is_none()),
        message: (table.message.clone()).unwrap_or_else(|| format!("breaks the rule `{id}`")),
        help: table.help.clone(),
        level: match table.severity {
            SeverityWord::Error => Level::Deny,
            SeverityWord::Warning => Level::Warn,
            SeverityWord::Off => Level::Allow,
        },
    })
}

fn test(table: &RuleTable, text: &str) -> Result<Test, Mistake> {
    let pattern = match (&table.find, &table.query, &table.condition) {
        (Some(_), Some(query), _) => {
            return Err(mistake(query, "a rule has `find` or `query`, not both"));
        }
        (None, None, None) => {
            return Err(mistake(
                &table.id,
                "a rule needs `find`, `query` or `where`",
            ));
        }
        (Some(find), ..) => Some(pattern(find.get_ref()).map_err(|it| mistake(find, it))?),
        (None, _, condition) => condition.as_ref().and_then(|_| "*".parse().ok()),
    };
    let mut search = pattern.map(Search::new);
    if let Some(condition) = &table.condition {
        let filter = condition
            .get_ref()
            .parse()
            .map_err(|it| mistake(condition, it))?;
        search = search.map(|search| search.only(filter));
    }
    let query = table.query.as_ref().map(|source| query(source, text));
    Ok(Test {
        search,
        query: query.transpose()?.map(Arc::new),
    })
}

fn query(source: &Spanned<String>, text: &str) -> Result<Query, Mistake> {
    let compiled = Query::new(source.get_ref());
    let undoubted = compiled.and_then(|query| query.doubt().cloned().map_or(Ok(query), Err));
    undoubted.map_err(|error| {
        let help = error.help.iter().map(|help| format!("; {help}"));
        let Mistake(whole, message) = mistake(source, error.message + &String::from_iter(help));
        // A query spans lines, so point at the word itself unless escapes have moved it.
        let (written, fault) = (&text[whole.clone()], error.span.range());
        let mut before = source.get_ref()[..fault.start].to_owned();
        if written.contains("\r\n") && !before.contains("\r\n") {
            before = before.replace('\n', "\r\n");
        }
        match written.find(&before).filter(|_| !before.is_empty()) {
            Some(offset) => {
                let start = whole.start + offset + before.len();
                Mistake(start..(start + fault.len()).min(whole.end), message)
            }
            None => Mistake(whole, message),
        }
    })
}

/// A word that no instruction has would make a rule that never fails.
fn pattern(text: &str) -> Result<Pattern, String> {
    let pattern = text.parse::<Pattern>().map_err(|it| it.to_string())?;
    pattern.doubt().map_or(Ok(pattern), Err)
}

/// Codes are `Copy`, so each distinct id is kept for as long as the process runs.
fn interned(id: &str) -> &'static str {
    static IDS: LazyLock<Mutex<HashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut ids = IDS.lock().unwrap_or_else(PoisonError::into_inner);
    ids.get(id).copied().unwrap_or_else(|| {
        let id = &*id.to_owned().leak();
        ids.insert(id);
        id
    })
}
