//! The default command, and what to say when a command or its first argument is left out.

use crate::command_line;
use crate::commands::Command;
use clap::error::ErrorKind;
use ptx_tree::container::FileKind;
use ptx_tree::isa::{Opcode, nearest_spelling};
use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::Path;

/// The commands whose paths follow another argument: what that is, and an example.
const FIRST_ARGUMENTS: [(&str, &str, &str); 4] = [
    ("query", "a query", "'(instruction) @i'"),
    ("find", "a pattern", "ld.global"),
    ("cfg", "a kernel's name, as `ptxq ls` lists it,", "KERNEL"),
    (
        "extract",
        "a kernel's name, as `ptxq ls` lists it,",
        "KERNEL",
    ),
];

/// Inserts `query` unless the first word after the global options is a command or asks for help.
pub fn complete(mut arguments: Vec<OsString>) -> Result<Vec<OsString>, clap::Error> {
    let words = Vec::from_iter(arguments.iter().map(|it| it.to_string_lossy().into_owned()));
    let mut rest = words.get(1..).unwrap_or_default();
    let (first, after) = loop {
        let Some((word, after)) = rest.split_first() else {
            return Ok(arguments);
        };
        let is_global = ["--color=", "--threads=", "-j"].map(|flag| word.starts_with(flag));
        rest = match word.as_str() {
            "help" | "-h" | "--help" | "-V" | "--version" => return Ok(arguments),
            "--color" | "--threads" | "-j" => after.get(1..).unwrap_or_default(),
            _ if is_global.contains(&true) => after,
            word => break (word, after),
        };
    };
    if <Command as clap::Subcommand>::has_subcommand(first) {
        check_first_argument(first, after)?;
    } else if first.starts_with('-')
        || names_query_file(rest)
        || first.contains(['(', '[', '"', '@']) && !is_path(first, false)
    {
        check_first_argument("query", rest)?;
        arguments.insert(1, "query".into());
    } else {
        return Err(no_command(first));
    }
    Ok(arguments)
}

/// With `-f`, every other argument of a query is a path.
fn names_query_file(words: &[String]) -> bool {
    words.iter().any(|word| match word.strip_prefix("--") {
        Some(long) => long == "file" || long.starts_with("file="),
        None => word.starts_with('-') && word.contains('f'),
    })
}

/// A kernel may share a bare name with a file, as a program does with its only kernel.
fn is_path(word: &str, is_last: bool) -> bool {
    let would_wait = is_last && std::io::stdin().is_terminal();
    FileKind::named(word).is_some()
        || (word.contains(['.', '/']) || would_wait) && Path::new(word).exists()
}

fn check_first_argument(name: &str, words: &[String]) -> Result<(), clap::Error> {
    let Some((_, what, example)) = FIRST_ARGUMENTS.iter().find(|(it, ..)| *it == name) else {
        return Ok(());
    };
    let Some(at) = words.iter().position(|word| !word.starts_with('-')) else {
        return Ok(());
    };
    let (flags, path) = (&words[..at], &words[at]);
    if !is_path(path, at + 1 == words.len()) || name == "query" && names_query_file(words) {
        return Ok(());
    }
    let mut all = command_line();
    all.build();
    let Some(command) = all.find_subcommand_mut(name) else {
        return Ok(());
    };
    let is_value = flags.last().is_some_and(|flag| {
        let arguments = command.get_arguments();
        let mut switches = arguments.filter(|it| !it.get_action().takes_values());
        !switches.any(|it| match flag.strip_prefix("--") {
            Some(long) => it.get_long() == Some(long),
            None => it.get_short().is_some_and(|short| flag.ends_with(short)),
        })
    });
    let message =
        format!("`{path}` is a path, and {what} comes first: ptxq {name} {example} {path}");
    match is_value {
        true => Ok(()),
        false => Err(command.error(ErrorKind::MissingRequiredArgument, message)),
    }
}

fn no_command(word: &str) -> clap::Error {
    let mut all = command_line();
    let names = Vec::from_iter(all.get_subcommands().map(|it| it.get_name().to_owned()));
    let first_word = word.split(['.', '|']).next().unwrap_or_default();
    let is_opcode = Opcode::ALL.iter().any(|opcode| opcode.name() == first_word);
    let advice = match nearest_spelling(word, names.iter().map(String::as_str)) {
        _ if is_path(word, false) => format!("say what to do with it, as in `ptxq ls {word}`"),
        _ if is_opcode => format!("did you mean `ptxq find {word}`?"),
        Some(name) => format!("did you mean `ptxq {name}`?"),
        None if Path::new(word).exists() => {
            format!("say what to do with it, as in `ptxq ls {word}`")
        }
        None => "a query has parentheses, as in '(instruction) @i'".to_owned(),
    };
    let message = format!(
        "`{word}` is not a command; {advice}\n\nCommands: {}",
        names.join(", ")
    );
    all.error(ErrorKind::InvalidSubcommand, message)
}
