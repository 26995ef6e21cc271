//! Compiles `table/*.isa`, whose notation `table/README.md` describes, into static Rust data.

mod condition;
mod directive;
mod effect;
mod form;
mod operand;
mod output;
mod scope;
mod tokens;
mod view;

use std::path::Path;
use std::{env, fs};

use form::Head;
use output::{Output, TypeRow, variant};
use scope::Scope;
use tokens::{Cursor, Line, Result, Token};

/// Read first, because every other file builds on them.
const SHARED_FILES: [&str; 2] = ["targets.isa", "common.isa"];
const DECLARATIONS: [&str; 8] = [
    "keyword",
    "feature",
    "family",
    "type",
    "target",
    "special",
    "ignored",
    "repeatable",
];

fn main() {
    println!("cargo::rerun-if-changed=table");
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    match compile().and_then(|out| Ok((view::generate(&out.views)?, out))) {
        Ok((views, out)) => {
            let write = |name, text| fs::write(Path::new(&folder).join(name), text).unwrap();
            write("views.rs", views);
            write("enums.rs", out.enums());
            write("directives.rs", out.directive_enums());
            write("arrays.rs", out.arrays());
        }
        Err(problem) => println!("cargo::error={problem}"),
    }
}

fn compile() -> Result<Output> {
    let entries = fs::read_dir("table")
        .map_err(|error| format!("table: {error}"))?
        .flatten();
    let mut files: Vec<_> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    files.retain(|name| name.ends_with(".isa") && !SHARED_FILES.contains(&name.as_str()));
    files.sort();

    let (mut out, mut shared) = (Output::default(), Scope::default());
    for name in SHARED_FILES {
        compile_file(name, &mut shared, &mut out)?;
    }
    for name in files {
        compile_file(&name, &mut shared.clone(), &mut out)?;
    }
    let is_misspelt = |modifier: &String| !out.offered.contains(modifier) && !out.is_type(modifier);
    match out
        .tested
        .iter()
        .find(|(modifier, _)| is_misspelt(modifier))
    {
        Some((_, error)) => Err(error.clone()),
        None => Ok(out),
    }
}

fn compile_file(name: &str, scope: &mut Scope, out: &mut Output) -> Result<()> {
    let source = fs::read_to_string(Path::new("table").join(name));
    let source = source.map_err(|error| format!("table/{name}: {error}"))?;
    let mut family = String::new();
    for block in tokens::blocks(name, &source)? {
        let is_declaration =
            |line: &Line| !line.indented && DECLARATIONS.iter().any(|word| line.starts_with(word));
        let (declarations, lines): (Vec<_>, Vec<_>) = block.into_iter().partition(is_declaration);
        scope.open();
        for line in declarations {
            line.read(|cursor| declare(cursor, &mut family, scope, out))?;
        }
        if lines.first().is_some_and(|line| line.starts_with("group")) {
            let name = lines[0].read(|cursor| {
                cursor
                    .expect("group")
                    .and_then(|()| cursor.word().map(str::to_owned))
            })?;
            scope.groups.insert(name, lines[1..].to_vec());
        } else if lines.iter().any(|line| line.indented) {
            scope.open();
            compile_forms(&lines, &family, scope, out)?;
            scope.close();
        } else {
            let mut rules = Vec::new();
            lines
                .iter()
                .try_for_each(|line| scope.add(line, &mut rules, out))?;
            if let Some(rule) = rules.first() {
                return Err(rule.error("a rule belongs in a form or a group"));
            }
        }
    }
    Ok(())
}

fn compile_forms(lines: &[Line], family: &str, scope: &mut Scope, out: &mut Output) -> Result<()> {
    let (mut heads, mut rules) = (Vec::<Head>::new(), Vec::new());
    for line in lines {
        match (line.indented, &line.tokens[..], heads.last_mut()) {
            (false, _, above) => {
                let summary = above.map_or("", |head| head.summary);
                heads.push(Head {
                    line,
                    summary,
                    family,
                });
            }
            (true, _, None) => return Err(line.error("an indented line needs a head above it")),
            (true, [Token::Quoted(summary)], Some(head)) => head.summary = summary,
            (true, ..) => scope.add(line, &mut rules, out)?,
        }
    }
    heads.iter().try_for_each(|head| {
        if head.summary.is_empty() || family.is_empty() {
            return Err(head
                .line
                .error("a form needs a summary below it and a family above"));
        }
        form::compile(head, &rules, scope, out)
    })
}

fn declare(
    cursor: &mut Cursor,
    family: &mut String,
    scope: &mut Scope,
    out: &mut Output,
) -> Result<()> {
    match cursor.word()? {
        "family" => {
            *family = cursor.word()?.to_owned();
            out.families.insert(family.clone());
        }
        "type" => {
            let name = cursor
                .modifier()
                .ok_or_else(|| cursor.expected("a type"))?
                .to_owned();
            let bits = cursor.number().ok_or_else(|| cursor.expected("its bits"))?;
            let class = cursor.word()?.to_owned();
            let meaning = cursor
                .quoted()
                .ok_or_else(|| cursor.expected("a meaning"))?
                .to_owned();
            scope.explain(name.clone(), &meaning);
            out.word(&name);
            out.types.push((
                name,
                TypeRow {
                    bits,
                    class,
                    meaning,
                },
            ));
        }
        "keyword" => directive::declare_keywords(cursor, out)?,
        "feature" => directive::declare_feature(cursor, out)?,
        "target" => declare_target(cursor, out)?,
        "special" => declare_special_registers(cursor, out)?,
        "ignored" => declare_ignored(cursor, out)?,
        _ => out
            .repeatable
            .extend(std::iter::from_fn(|| cursor.modifier().map(str::to_owned))),
    }
    Ok(())
}

fn declare_ignored(cursor: &mut Cursor, out: &mut Output) -> Result<()> {
    let modifiers: Vec<_> = std::iter::from_fn(|| cursor.modifier().map(str::to_owned)).collect();
    if !cursor.take("by") {
        out.ignored.extend(modifiers);
        return Ok(());
    }
    let words: Vec<_> = modifiers
        .iter()
        .map(|modifier| out.word(modifier))
        .collect();
    while cursor.peek().is_some() {
        out.ignored_by
            .entry(cursor.word()?.to_owned())
            .or_default()
            .extend(words.clone());
    }
    Ok(())
}

fn declare_target(cursor: &mut Cursor, out: &mut Output) -> Result<()> {
    let name = cursor.word()?;
    let since = scope::version(cursor).ok_or_else(|| cursor.expected("a version"))?;
    let number = name.trim_start_matches("sm_").trim_end_matches(['a', 'f']);
    let features = match name.chars().last() {
        Some('a') => "Architecture",
        Some('f') => "Family",
        _ => "Portable",
    };
    let target = format!("Target{{number:{number},features:FeatureSet::{features}}}");
    out.targets.push((name.to_owned(), target, since));
    Ok(())
}

fn declare_special_registers(cursor: &mut Cursor, out: &mut Output) -> Result<()> {
    let pattern = cursor.word()?;
    let ty = variant(cursor.modifier().ok_or_else(|| cursor.expected("a type"))?);
    let (axes, narrow) = (cursor.take("axes"), cursor.take("narrow"));
    let needs = scope::needs_in_parentheses(cursor, out)?;
    let needs = out.list("Needs", needs.into_iter().collect());
    let summary = out.text(
        cursor
            .quoted()
            .ok_or_else(|| cursor.expected("a summary"))?,
    );
    for name in tokens::expand(pattern)? {
        let digits = pattern
            .find('<')
            .and_then(|start| name[start..].split('_').next());
        let index = digits.and_then(|digits| digits.parse::<u8>().ok());
        let row = format!(
            "SpecialRow{{name:{},index:{index:?},ty:Type::{ty},axes:{axes},narrow:{narrow},\
             needs:{needs},summary:{summary}}}",
            out.text(&name),
        );
        out.special_registers.insert(name, row);
    }
    Ok(())
}
